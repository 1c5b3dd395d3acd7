cimport cython
from libc.stdint cimport int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport Edges
from knightcore.backtrack.moves cimport Moves, Slots


cdef enum:
    MOST_TIMED = 160  # vertices; the work grows as the square of their number


@cython.final
cdef class Timetable:
    cdef Arena arena
    cdef Moves moves
    cdef Edges edges
    cdef const int32_t* clue_step
    cdef const int32_t* clue_vertex

    cdef const int32_t* vertices
    cdef int32_t count
    cdef int32_t* place  # by vertex: its index in `vertices`

    # Sets of edges, by `moves from now * count + place`.
    cdef Slots* arrivals
    cdef Slots* departures
    cdef Slots* walked  # by place: the edges that some walk uses

    cdef bint narrow(self, const int32_t* vertices, int32_t count, Slots way_in) noexcept nogil

    cdef void _walk_forwards(self, Slots way_in) noexcept nogil
    cdef void _walk_back(self) noexcept nogil
    cdef bint _rule_out_unwalked(self) noexcept nogil
    cdef inline bint _fits(self, int32_t vertex, int32_t step) noexcept nogil
