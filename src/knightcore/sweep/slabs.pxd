cimport cython

from knightcore.sweep.buffers cimport Buffer


cdef enum:
    MAX_SPARES = 12


@cython.final
cdef class Pool:
    cdef Buffer spares[MAX_SPARES]
    cdef int spare_count
    cdef double room

    cdef Slab blank(self, size_t expected)
    cdef void take_back(self, Buffer buffer) noexcept


@cython.final
@cython.no_gc
cdef class Slab:
    cdef Pool pool
    cdef Buffer buffer
    cdef size_t size

    cdef char* extend(self, size_t size) except NULL nogil
    cdef void trim(self) noexcept nogil
