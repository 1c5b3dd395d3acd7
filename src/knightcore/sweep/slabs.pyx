"""Memory for chunks, which is used again instead of being returned to the system.

Touching a fresh page costs more than filling it with counts, and a heap of chunks of every size
fragments by a third. So a dead chunk's pages go to the next chunk, and a large slab is first made
larger than any size that `malloc` would take from its heap. It then has pages of its own, which
`realloc` adds and gives back without copying; the part that is never written costs nothing.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.math cimport INFINITY
from libc.stdlib cimport free, realloc

from knightcore.sweep.buffers cimport Buffer, reserve

cdef enum:
    SMALL = 1 << 18
    OWN_PAGES = 33 << 20

SPARES_LIMIT = MAX_SPARES


@cython.final
cdef class Pool:
    """Keeps the memory of a few dead slabs, up to `room` bytes. The GIL guards it."""

    def __cinit__(self, double room=INFINITY):
        self.room = room

    def __dealloc__(self):
        cdef int spare
        for spare in range(self.spare_count):
            free(self.spares[spare].data)

    def slab(self, size_t size):
        """A slab of `size` bytes, which are not cleared."""
        cdef Slab slab = self.blank(size)
        slab.extend(max(size, <size_t>1))
        slab.size = size
        slab.trim()
        return memoryview(slab)

    cdef Slab blank(self, size_t expected):
        """An empty slab, on the spare memory that is nearest to the size `expected`."""
        cdef Slab slab = Slab.__new__(Slab)
        cdef int spare, best = 0
        slab.pool = self
        if self.spare_count:
            for spare in range(1, self.spare_count):
                if misfit(self.spares[spare], expected) < misfit(self.spares[best], expected):
                    best = spare
            self.spare_count -= 1
            slab.buffer, self.spares[best] = self.spares[best], self.spares[self.spare_count]
            self.room += slab.buffer.capacity
        return slab

    cdef void take_back(self, Buffer buffer) noexcept:
        if self.spare_count < MAX_SPARES and buffer.capacity <= self.room:
            self.spares[self.spare_count] = buffer
            self.spare_count += 1
            self.room -= buffer.capacity
        else:
            free(buffer.data)


@cython.final
@cython.no_gc
cdef class Slab:
    """Bytes that can be extended until they are first viewed."""

    def __dealloc__(self):
        if self.pool is not None:
            self.pool.take_back(self.buffer)
        else:
            free(self.buffer.data)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer.data, self.size, False, flags)

    cdef char* extend(self, size_t size) except NULL nogil:
        """Add `size` bytes, and return where they start. Earlier pointers may go stale."""
        self.size += size
        if self.size > self.buffer.capacity:
            reserve(&self.buffer, self.size if self.size <= SMALL else self.size + OWN_PAGES)
        return self.buffer.data + self.size - size

    cdef void trim(self) noexcept nogil:
        """Give back the spare room, unless there is little."""
        cdef size_t kept = self.size + self.size // 8 + 1
        cdef char* data
        if self.buffer.capacity > kept + SMALL:
            data = <char*>realloc(self.buffer.data, kept)
            if data != NULL:
                self.buffer = Buffer(data, kept)


cdef inline size_t misfit(Buffer buffer, size_t size) noexcept:
    return max(buffer.capacity, size) - min(buffer.capacity, size)
