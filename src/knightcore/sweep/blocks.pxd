from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.pairings cimport Map


cdef enum:
    # A long count is a row of 64-bit limbs, each below 2^54 + 2^10. That leaves room to add 1,023
    # counts with no carries. A sum has fewer terms: each of 46 choices gives it at most 18, which
    # is how many pairings of 20 loose ends a JOIN sends to one.
    LIMB_BITS = 54
    GROUP_BYTES = 256  # tested for zeros together; the scratch has that much to spare

ctypedef fused count_t:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused sum_t:
    uint32_t
    uint64_t


cdef struct Block:
    # The counts of one pattern: one for each rank, or, if `listed` is not 0, that many counts
    # followed by their ranks in increasing order.
    const char* data
    uint32_t listed
    uint32_t bits  # every count is below 2^bits, which fixes their width; 0 if all are 0


cdef struct Sums:
    # The block being summed. `scratch` is all zeros between blocks.
    Buffer scratch
    Buffer ranks  # of the sums that are not 0, once they are known to be few
    uint64_t added  # counts so far, which bounds the number of such sums
    bint dense  # a source was too full to be listed, so the sums will be too
    uint32_t size
    uint32_t bits  # every sum is below 2^bits
    uint32_t limbs  # 0 for sums of 32 bits


cdef inline uint32_t limb_count(uint32_t bits) noexcept nogil:
    return (bits + LIMB_BITS - 1) // LIMB_BITS


cdef inline size_t count_width(uint32_t bits) noexcept nogil:
    """The bytes in which counts of this many bits are stored."""
    return 1 if bits <= 8 else 2 if bits <= 16 else 4 if bits <= 32 else 8 * limb_count(bits)


cdef inline size_t sum_width(const Sums* sums) noexcept nogil:
    return 8 * sums.limbs if sums.limbs else 4


cdef inline size_t padded(size_t size) noexcept nogil:
    return (size + 7) & ~<size_t>7


cdef inline size_t ranks_offset(const Block* block) noexcept nogil:
    return padded(block.listed * count_width(block.bits))


cdef inline size_t stored_size(const Block* block, uint32_t size) noexcept nogil:
    if block.listed:
        return ranks_offset(block) + padded(block.listed * sizeof(uint32_t))
    return padded(size * count_width(block.bits)) if block.bits else 0


cdef int begin(Sums* sums, uint32_t size, uint32_t bits) except -1 nogil
cdef void add(Sums* sums, const Block* block, const Map* map) noexcept nogil
