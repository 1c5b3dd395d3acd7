cimport cython
from libc.stdint cimport int32_t, uint16_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.links cimport Links
from knightcore.backtrack.moves cimport Moves


cdef enum:
    MOST_TIMED = 160  # cells; the work grows as the square of their number


@cython.final
cdef class Timetable:
    cdef Arena arena
    cdef Moves moves
    cdef Links links
    cdef const int32_t* clue_step
    cdef const int32_t* clue_cell

    cdef const int32_t* cells
    cdef int32_t count
    cdef int32_t* place  # by cell: its index in `cells`

    # Sets of links, by `moves from now * count + place`.
    cdef uint16_t* arrivals
    cdef uint16_t* departures
    cdef uint16_t* walked  # by place: the links that some walk uses

    cdef bint narrow(self, const int32_t* cells, int32_t count, unsigned way_in) noexcept nogil

    cdef void _walk_forwards(self, unsigned way_in) noexcept nogil
    cdef void _walk_back(self) noexcept nogil
    cdef bint _rule_out_unwalked(self) noexcept nogil
    cdef inline bint _fits(self, int32_t cell, int32_t step) noexcept nogil
