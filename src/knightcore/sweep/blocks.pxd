cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.pairings cimport MAX_PAIRS, Change, Maps


cdef enum:
    # A long count is a row of 64-bit limbs, each below 2^54 + 2^10. That leaves room to add 1,023
    # counts with no carries. A sum has fewer terms: each of 46 choices gives it at most 18, which
    # is how many pairings of 20 loose ends a JOIN sends to one.
    LIMB_BITS = 54

ctypedef fused count_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused sum_t:
    uint16_t
    uint32_t
    uint64_t


cdef struct Block:
    # The counts of one pattern: one for each rank, or, if `listed` is not 0, that many counts
    # followed by their ranks in increasing order.
    const char* data
    uint32_t listed
    uint32_t bits  # every count is below 2^bits, which fixes their width; 0 if all are 0


cdef struct Term:
    Block block
    Change change
    uint32_t target  # the pattern to whose block it adds


cdef struct Sums:
    # The block being summed. `words` is all zeros between blocks.
    Buffer words
    bint tracked
    Buffer marks  # If they are tracked, a bit for each sum that is not 0. Else it is all zeros.
    Buffer ranks  # of those sums, once they are listed
    uint32_t found  # and their number
    uint32_t size
    uint32_t bits  # every sum is below 2^bits
    uint32_t limbs  # 0 for sums of 16 or 32 bits
    bint shuffles


@cython.final
cdef class Adder:
    cdef Maps maps
    cdef Sums sums, spare
    cdef uint32_t sizes[MAX_PAIRS + 1]  # of blocks, by their pairs of ends

    cdef int add_up(self, const Term* terms, int count, Block* result, Buffer* out) except -1 nogil
    cdef int add_up_backwards(
        self, const Term* terms, int count, const Block* mask, Block* result, Buffer* out
    ) except -1 nogil
    cdef inline int add(self, Sums* sums, const Block* block, Change change) except -1 nogil


cdef inline uint32_t limb_count(uint32_t bits) noexcept nogil:
    return (bits + <uint32_t>LIMB_BITS - 1) // <uint32_t>LIMB_BITS


cdef inline size_t count_width(uint32_t bits) noexcept nogil:
    """The bytes in which counts of this many bits are stored."""
    return 1 + (bits > 8) + 2 * (bits > 16) if bits <= 32 else 8 * limb_count(bits)


cdef inline uint64_t word_at(const char* counts, uint32_t bits, size_t index) noexcept nogil:
    """A count of at most 54 bits, or one limb of longer ones."""
    if bits <= 8:
        return (<const uint8_t*>counts)[index]
    if bits <= 16:
        return (<const uint16_t*>counts)[index]
    if bits <= 32:
        return (<const uint32_t*>counts)[index]
    return (<const uint64_t*>counts)[index]


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + 7) & ~<size_t>7


cdef inline const uint32_t* ranks_in(const Block* block) noexcept nogil:
    """NULL unless it is listed."""
    cdef size_t offset = padded(block.listed * count_width(block.bits))
    return <const uint32_t*>(block.data + offset) if block.listed else NULL


cdef inline size_t stored_size(const Block* block, uint32_t size) noexcept nogil:
    cdef size_t counts = (block.listed or size) * count_width(block.bits) if block.bits else 0
    return padded(counts) + padded(block.listed * sizeof(uint32_t))
