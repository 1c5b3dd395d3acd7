"""A finished layer, in which a pattern's block can be looked up.

A chunk holds the blocks of a range of patterns, as one run of bytes: an `Entry` for each pattern,
then the blocks, each at a multiple of eight bytes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free

from knightcore.sweep.blocks cimport LIMB_BITS, Block, limb_count, padded
from knightcore.sweep.buffers cimport allocate
from knightcore.sweep.linker cimport IndexedNode, indexed_nodes
from knightcore.sweep.patterns cimport EMPTY, root_of


@cython.final
cdef class Layer:
    """The patterns of a diagram with `width` levels, and (first, stop, bytes) for each chunk."""

    def __cinit__(self, bytes diagram not None, int width, list chunks not None):
        cdef const uint8_t[::1] view
        cdef uint32_t patterns, pattern
        cdef size_t x
        self.chunks, self.chunk_count, self.width = chunks, len(chunks), width
        self.nodes, self.root = indexed_nodes(diagram, &patterns), root_of(diagram)
        self.table = <Chunk*>allocate(len(chunks) * sizeof(Chunk))
        for x, (first, stop, view) in enumerate(chunks):
            self.table[x] = Chunk(<const char*>&view[0], first, stop)
            for pattern in range(self.table[x].first, self.table[x].stop):
                self.bits = max(self.bits, block_in(&self.table[x], pattern).bits)

    def __dealloc__(self):
        free(self.table)
        free(self.nodes)

    def count(self, uint32_t pattern, uint32_t rank):
        cdef Block block
        self.find(pattern, &block)
        return count_in(&block, rank)

    cdef int find(self, uint32_t pattern, Block* block) except -1 nogil:
        cdef size_t low = 0, high = self.chunk_count, middle
        while low < high:
            middle = (low + high) // 2
            if self.table[middle].stop <= pattern:
                low = middle + 1
            else:
                high = middle
        if low == self.chunk_count or pattern < self.table[low].first:
            with gil:
                raise ValueError("a chunk is missing")
        block[0] = block_in(&self.table[low], pattern)
        return 0

    cdef void spell(self, uint32_t pattern, uint8_t* degrees) noexcept nogil:
        cdef const IndexedNode* node = &self.nodes[self.root]
        cdef int level, degree
        for level in range(self.width):
            degree = (node.skipped[2] <= pattern) + (node.skipped[3] <= pattern)
            degrees[level] = degree
            pattern -= node.skipped[degree + 1]
            node = &self.nodes[node.children[degree + 1]]

    cdef int index_of(self, const uint8_t* degrees, uint32_t* pattern) except -1 nogil:
        cdef int32_t node = self.root
        cdef uint32_t before = 0
        cdef int level
        for level in range(self.width):
            before += self.nodes[node].skipped[degrees[level] + 1]
            node = self.nodes[node].children[degrees[level] + 1]
        if node == EMPTY:
            with gil:
                raise ValueError("a pattern is missing")
        pattern[0] = before
        return 0


cdef object count_in(const Block* block, uint32_t rank):
    """One count of a block, as a Python integer."""
    cdef Py_ssize_t place = place_in(block, rank)
    cdef size_t limbs = limb_count(block.bits), limb
    if place < 0:
        return 0
    if block.bits <= 8:
        return (<const uint8_t*>block.data)[place]
    if block.bits <= 16:
        return (<const uint16_t*>block.data)[place]
    if block.bits <= 32:
        return (<const uint32_t*>block.data)[place]
    total = 0
    for limb in reversed(range(limbs)):
        total = (total << <int>LIMB_BITS) + (<const uint64_t*>block.data)[place * limbs + limb]
    return total


def first_chunk():
    """The layer before the first turn: one empty pattern, reached in one way."""
    cdef Entry entry = Entry(padded(sizeof(Entry)) // 8, 0, 1)
    return (<char*>&entry)[:sizeof(Entry)].ljust(8 * entry.offset, b"\0") + b"\1".ljust(8, b"\0")
