from libc.stdint cimport uint64_t


cdef extern from "portable.h" nogil:
    int count_bits(uint64_t bits) noexcept
    int lowest_bit(uint64_t bits) noexcept
    int bit_length(uint64_t bits) noexcept
    uint64_t multiply(uint64_t a, uint64_t b, uint64_t* high) noexcept
    void prefetch(const void* address, size_t ahead) noexcept
