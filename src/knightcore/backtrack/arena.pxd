cimport cython


@cython.final
cdef class Arena:
    cdef tuple arrays  # the newest large one, and a pair like this for the rest
    cdef void* newest

    cdef void* zeros(self, size_t count, size_t itemsize) except NULL
