"""The backtracker's one allocator."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport calloc, free

import numpy as np


cdef enum:
    LARGE_BYTES = 1 << 22  # from here NumPy asks for huge pages, which are much quicker to fill


cdef union Header:
    void* older  # the block allocated before this one
    uint64_t alignment


@cython.final
cdef class Arena:
    """Owns C arrays, and frees them all when it is dropped."""

    cdef void* zeros(self, size_t count, size_t itemsize) except NULL:
        cdef uint8_t[::1] array
        if count * itemsize >= LARGE_BYTES:
            array = np.zeros(count * itemsize, np.uint8)
            self.arrays = (array, self.arrays)
            return &array[0]
        cdef Header* block = <Header*>calloc(1, sizeof(Header) + count * itemsize)
        if block == NULL:
            raise MemoryError
        block.older = self.newest
        self.newest = block
        return block + 1

    def __dealloc__(self):
        cdef Header* block
        while self.newest != NULL:
            block = <Header*>self.newest
            self.newest = block.older
            free(block)
