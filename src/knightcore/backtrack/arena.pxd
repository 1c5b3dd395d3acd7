cimport cython


@cython.final
cdef class Arena:
    cdef void* newest

    cdef void* zeros(self, size_t count, size_t itemsize) except NULL
