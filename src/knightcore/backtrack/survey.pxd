cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport Edges
from knightcore.backtrack.matching cimport Matching
from knightcore.backtrack.moves cimport Moves, Slots
from knightcore.backtrack.timetable cimport Timetable


cdef enum:
    FEWEST_SURVEYED = 20  # unvisited vertices; fewer are searched sooner than surveyed
    MOST_MATCHED = 4096  # vertices; the work may grow as the square of their number


@cython.final
cdef class Survey:
    cdef Arena arena
    cdef Moves moves
    cdef Edges edges
    cdef Matching matching
    cdef Timetable timetable  # None without clues
    cdef const int8_t* visited
    cdef const int32_t* clue_vertex
    cdef int32_t* vertices  # the top of the stack, then the unvisited vertices
    cdef int32_t reached  # by the last flood
    cdef int32_t* distance  # by vertex: 1 at that flood's source, and 0 where it did not reach
    cdef int64_t work  # so far, in steps that would take as long

    cdef void attach(
        self, const int8_t* visited, const int32_t* clue_step, const int32_t* clue_vertex
    ) noexcept
    cdef Slots viable_slots(self, int32_t top, int32_t depth, Slots way_in) noexcept nogil
    cdef int32_t flood(self, int32_t source) noexcept nogil

    cdef bint _narrow(self, int32_t depth, Slots way_in) noexcept nogil
    cdef bint _check_distances(self, int32_t depth, Slots way_in) noexcept nogil
    cdef int32_t _next_clue(self, int32_t depth) noexcept nogil
