from libc.stdint cimport uint8_t, uint32_t

from knightcore.sweep.pairings cimport Change


cdef int source_ranks(
    Change change, int ends, int i, int j, const uint8_t* mates, uint32_t* ranks
) noexcept nogil
