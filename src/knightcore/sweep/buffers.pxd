from libc.stdlib cimport realloc
from libc.string cimport memset


cdef struct Buffer:
    # Memory that grows on demand. A zeroed Buffer is empty; its owner frees `data`.
    char* data
    size_t capacity
    size_t size  # of what `extend` has given out


cdef inline int reserve(Buffer* buffer, size_t size) except -1 nogil:
    """Make room for `size` bytes, keeping the contents. New bytes are not cleared."""
    cdef char* grown
    if size <= buffer.capacity:
        return 0
    size = max(size, buffer.capacity + buffer.capacity // 2)
    grown = <char*>realloc(buffer.data, size)
    if grown == NULL:
        with gil:
            raise MemoryError()
    buffer.data = grown
    buffer.capacity = size
    return 0


cdef inline char* extend(Buffer* buffer, size_t size) except NULL nogil:
    """Add `size` bytes, and return where they start."""
    if buffer.size + size >= buffer.capacity:
        reserve(buffer, buffer.size + size + 1)
    buffer.size += size
    return buffer.data + buffer.size - size


cdef inline void* allocate(size_t size) except NULL nogil:
    """Zeroed memory for the caller to free."""
    cdef Buffer buffer = Buffer(NULL, 0, 0)
    return memset(extend(&buffer, size), 0, size)
