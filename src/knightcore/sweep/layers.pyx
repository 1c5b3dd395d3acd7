"""A finished layer, in which a pattern's block can be looked up.

A chunk holds the blocks of a range of patterns, as one run of bytes: an `Entry` for each pattern,
then the blocks, each at a multiple of eight bytes.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from knightcore.portable cimport bit_length, multiply
from knightcore.sweep.blocks cimport LIMB_BITS, Block, limb_count, padded, word_at
from knightcore.sweep.buffers cimport allocate
from knightcore.sweep.linker cimport IndexedNode, indexed_nodes
from knightcore.sweep.pairings cimport pairing_count
from knightcore.sweep.patterns cimport EMPTY, MAX_LEVELS, root_of

cdef enum:
    UNCARRIED = 64  # terms of up to 57 bits that a limb may take

cdef uint64_t LIMB_MASK = (<uint64_t>1 << LIMB_BITS) - 1


@cython.final
cdef class Layer:
    """The patterns of a diagram with `width` levels, and (first, stop, bytes) for each chunk."""

    def __cinit__(self, bytes diagram not None, int width, list chunks not None):
        cdef const uint8_t[::1] view
        cdef uint32_t pattern
        cdef size_t x
        self.chunks, self.chunk_count, self.width = chunks, len(chunks), width
        self.nodes, self.root = indexed_nodes(diagram), root_of(diagram)
        self.table = <Chunk*>allocate((len(chunks) + 1) * sizeof(Chunk))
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

    def weigh(self, Layer finishes not None, uint32_t first, uint32_t stop):
        """Over the cycles through these patterns: the sum of each level's degree, and their number.

        `finishes` has the ways to finish each state, at the same ranks. Returns rows of limbs.
        """
        import numpy as np

        cdef size_t limbs = limb_count(self.bits) + limb_count(finishes.bits) + 2, limb
        sums = np.zeros((self.width + 2, limbs), np.uint64)
        cdef uint64_t[:, ::1] rows = sums
        cdef uint64_t* cycles = &rows[self.width + 1, 0]
        cdef uint8_t degrees[MAX_LEVELS + 1]
        cdef uint32_t pattern, weighed = 0
        cdef int level, ends
        cdef Block ways, onward
        with nogil:
            for pattern in range(first, stop):
                if not (self.find(pattern, &ways) and finishes.find(pattern, &onward)):
                    continue
                self.spell(pattern, degrees)
                ends, degrees[self.width] = 0, 1
                for level in range(self.width):
                    ends += degrees[level] == 1
                multiply_blocks(&ways, &onward, ways.listed or pairing_count(ends), cycles, limbs)
                for level in range(self.width + 1):
                    for limb in range(limbs):
                        rows[level, limb] += degrees[level] * cycles[limb]
                weighed += 1
                for level in range(self.width + 1 if weighed % UNCARRIED == 0 else 0):
                    carry(&rows[level, 0], limbs)
        return sums[:self.width + 1]

    cdef int find(self, uint32_t pattern, Block* block) except -1 nogil:
        """Returns whether the block has any count."""
        cdef const Chunk* chunk = self.table
        cdef size_t left = self.chunk_count
        while left > 1:
            chunk += left // 2 * (chunk[left // 2].first <= pattern)
            left -= left // 2
        if not chunk.first <= pattern < chunk.stop:
            with gil:
                raise ValueError("a chunk is missing")
        block[0] = block_in(chunk, pattern)
        return block.bits != 0

    cdef void spell(self, uint32_t pattern, uint8_t* degrees) noexcept nogil:
        cdef const IndexedNode* node = &self.nodes[self.root]
        cdef int level, degree
        for level in range(self.width):
            degree = (node.skipped[1] <= pattern) + (node.skipped[2] <= pattern)
            degrees[level] = degree
            pattern -= node.skipped[degree]
            node = &self.nodes[node.children[degree]]

    cdef int index_of(self, const uint8_t* degrees, uint32_t* pattern) except -1 nogil:
        cdef int32_t node = self.root
        cdef uint32_t before = 0
        cdef int level
        for level in range(self.width):
            before += self.nodes[node].skipped[degrees[level]]
            node = self.nodes[node].children[degrees[level]]
        if node == EMPTY:
            with gil:
                raise ValueError("a pattern is missing")
        pattern[0] = before
        return 0


cdef void multiply_blocks(
    const Block* one, const Block* other, size_t size, uint64_t* total, size_t limbs
) noexcept nogil:
    """The sum of the products of their counts, place by place."""
    cdef size_t own = limb_count(one.bits), theirs = limb_count(other.bits), x, a, b, terms = 0
    cdef uint64_t factor, low = 0, high
    memset(total, 0, limbs * sizeof(uint64_t))
    if own == theirs == 1 and one.bits + other.bits + bit_length(size) <= 63:
        for x in range(size):
            low += word_at(one.data, one.bits, x) * word_at(other.data, other.bits, x)
        total[0], size = low, 0
    for x in range(size):
        for a in range(own):
            factor, terms = word_at(one.data, one.bits, x * own + a), terms + 1
            for b in range(theirs):
                low = multiply(factor, word_at(other.data, other.bits, x * theirs + b), &high)
                total[a + b] += low & LIMB_MASK
                total[a + b + 1] += high << (64 - LIMB_BITS) | low >> LIMB_BITS
            if terms % UNCARRIED == 0:
                carry(total, limbs)
    carry(total, limbs)


cdef inline void carry(uint64_t* row, size_t limbs) noexcept nogil:
    cdef size_t limb
    for limb in range(1, limbs):
        row[limb] += row[limb - 1] >> LIMB_BITS
        row[limb - 1] &= LIMB_MASK


cdef object count_in(const Block* block, uint32_t rank):
    """One count of a block, as a Python integer."""
    cdef Py_ssize_t place = place_in(block, rank)
    cdef size_t limbs = limb_count(block.bits), limb
    if place < 0:
        return 0
    total = 0
    for limb in reversed(range(limbs)):
        total = (total << <int>LIMB_BITS) + word_at(block.data, block.bits, place * limbs + limb)
    return total


def first_chunk():
    """The layer before the first turn: one empty pattern, reached in one way."""
    cdef Entry entry = Entry(padded(sizeof(Entry)) // 8, 0, 1)
    return (<char*>&entry)[:sizeof(Entry)].ljust(8 * entry.offset, b"\0") + b"\1".ljust(8, b"\0")
