cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memset

from knightcore.sweep.blocks cimport Block, padded, ranks_in
from knightcore.sweep.buffers cimport Buffer, extend
from knightcore.sweep.linker cimport IndexedNode


cdef struct Entry:
    # Where a pattern's block is in its chunk, and its form.
    uint32_t offset  # from the start of the chunk, in words of eight bytes
    uint32_t listed
    uint32_t bits


cdef struct Chunk:
    const char* data
    uint32_t first  # pattern
    uint32_t stop


cdef inline Block block_in(const Chunk* chunk, uint32_t pattern) noexcept nogil:
    cdef Entry entry = (<const Entry*>chunk.data)[pattern - chunk.first]
    return Block(chunk.data + 8 * <size_t>entry.offset, entry.listed, entry.bits)


cdef inline int begin_chunk(Buffer* chunk, size_t patterns) except -1 nogil:
    chunk.size = 0
    memset(extend(chunk, padded(patterns * sizeof(Entry))), 0, padded(patterns * sizeof(Entry)))
    return 0


cdef inline int enter(Buffer* chunk, size_t index, const Block* block) except -1 nogil:
    """Record a block that has just been put in a chunk."""
    if chunk.size // 8 > 0xFFFFFFFFu:
        with gil:
            raise MemoryError("a chunk is too large")
    (<Entry*>chunk.data)[index] = Entry((block.data - chunk.data) // 8, block.listed, block.bits)
    return 0


cdef inline Py_ssize_t place_in(const Block* block, uint32_t rank) noexcept nogil:
    """Where a block has the count of this rank, or -1 if it leaves it out as 0."""
    cdef const uint32_t* ranks = ranks_in(block)
    cdef uint32_t place = 0, high = block.listed, middle
    if not block.listed:
        return <Py_ssize_t>rank if block.bits else -1
    while place < high:
        middle = (place + high) // 2
        if ranks[middle] < rank:
            place = middle + 1
        else:
            high = middle
    return <Py_ssize_t>place if place < block.listed and ranks[place] == rank else -1


@cython.final
cdef class Layer:
    cdef list chunks
    cdef readonly int width
    cdef uint32_t bits  # of the longest count
    cdef Chunk* table
    cdef size_t chunk_count
    cdef IndexedNode* nodes
    cdef int32_t root

    cdef int find(self, uint32_t pattern, Block* block) except -1 nogil
    cdef void spell(self, uint32_t pattern, uint8_t* degrees) noexcept nogil
    cdef int index_of(self, const uint8_t* degrees, uint32_t* pattern) except -1 nogil


cdef object count_in(const Block* block, uint32_t rank)
