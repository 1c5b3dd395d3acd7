cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t

ctypedef uint64_t Slots  # a set of moves from one vertex, with a bit for each slot


cdef enum:
    MOST_SLOTS = 64
    NO_SLOT = -1
    NO_VERTEX = -1


cdef inline Slots only(int slot) noexcept nogil:
    return <Slots>1 << slot


@cython.final
cdef class Arena:
    cdef tuple arrays  # the newest large one, and a pair like this for the rest
    cdef void* newest

    cdef void* zeros(self, size_t count, size_t itemsize) except NULL


@cython.final
cdef class Moves:
    cdef Arena arena
    cdef int32_t size  # the number of vertices
    cdef int32_t width  # the most moves that a vertex has
    cdef bint is_bipartite
    cdef int32_t vertices_of_colour[2]

    # By vertex.
    cdef int8_t* colour  # all 0 unless the graph is bipartite
    cdef int8_t* degree

    # By `vertex * width + slot`, for the slots below the vertex's degree.
    cdef int32_t* target
    cdef uint8_t* direction
    cdef int8_t* back  # the slot, at the target, of the same move reversed

    cdef void _sort(
        self,
        int32_t vertex,
        const int32_t[:, ::1] neighbours,
        const int64_t[::1] ranks,
        const int32_t[::1] ties,
    ) noexcept nogil
    cdef int slot_towards(self, int32_t vertex, int32_t target) noexcept nogil
