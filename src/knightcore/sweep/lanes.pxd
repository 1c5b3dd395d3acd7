cimport cython
from libc.stdint cimport uint16_t, uint32_t, uint64_t

from knightcore.portable cimport bit_length
from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.pairings cimport Maps


cdef extern from "sweep/lanes_types.h" nogil:
    enum:
        MOST_LANES
        LANE_ENDS
        DIGIT_BITS
        WHOLE

    ctypedef struct Run:
        const char* counts
        const uint32_t* ranks
        uint32_t length
        uint32_t base
        uint32_t bits

    ctypedef struct Form:
        const char* name
        int lanes
        void (*load)(uint32_t*, size_t, const Run*, int, int, const uint16_t*) noexcept nogil
        void (*meet)(
            int, uint32_t*, uint32_t*, size_t, size_t, const uint16_t**, uint64_t*
        ) noexcept nogil


cdef struct Batch:
    int count
    Run ones[MOST_LANES]
    Run others[MOST_LANES]
    uint64_t* totals[MOST_LANES]
    uint32_t weights[MOST_LANES]
    Buffer copies[MOST_LANES]


@cython.final
cdef class Lanes:
    cdef Form form
    cdef Maps maps
    cdef bint reversed
    cdef Batch batches[7][2]  # by pairs of ends, and whether the counts are cut into digits
    cdef uint16_t* origins[7]
    cdef uint16_t* reversals[7]
    cdef Buffer rows, sums

    cdef void reset(self, bint reversed) noexcept
    cdef int add(
        self, int ends, Run one, size_t lent, Run other, uint64_t* total, uint32_t weight
    ) except -1 nogil
    cdef int flush(self) except -1 nogil
    cdef int run(self, int ends, bint in_digits) except -1 nogil
    cdef int prepare(self, int ends) except -1 nogil


cdef inline uint32_t growth(int ends) noexcept nogil:
    """The bits of how many pairings make one cycle with any given one: 2 * 4 * ... * (ends - 2)."""
    cdef uint64_t count = 1
    while ends > 2:
        ends -= 2
        count *= ends
    return bit_length(count - 1)


cdef inline size_t digit_count(uint32_t bits) noexcept nogil:
    return (bits + DIGIT_BITS - 1) // DIGIT_BITS


cdef inline size_t total_length(uint32_t bits, uint32_t other_bits) noexcept nogil:
    """The digits that `Lanes` may add to, for two blocks whose counts have these bits."""
    return digit_count(bits) + digit_count(other_bits) + 3
