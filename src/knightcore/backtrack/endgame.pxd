cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from knightcore.backtrack.edges cimport Edges
from knightcore.backtrack.moves cimport Arena, Moves, Slots


cdef enum:
    ENDGAME_SIZE = 30  # they fit in a word, and are counted within milliseconds
    TOO_DENSE = -1  # in place of a count that would take longer


cdef struct Position:
    uint32_t unvisited
    uint32_t ends  # where the tour may still end
    uint32_t untried  # moves from here
    # Each vertex's number of unvisited neighbours, in binary: a word for each digit.
    uint32_t ones
    uint32_t twos
    uint32_t fours
    uint32_t eights


cdef struct Memo:
    uint32_t unvisited
    uint32_t moves
    int64_t game
    int64_t tours


@cython.final
cdef class Endgame:
    cdef Arena arena
    cdef Moves moves
    cdef Edges edges
    cdef const Slots* required  # by vertex; its owner points this at them
    cdef uint32_t* bit  # by vertex; all 0 between counts
    cdef uint32_t attacks[ENDGAME_SIZE]  # by bit position
    cdef uint32_t partners[ENDGAME_SIZE]  # those of them to which an edge is required
    cdef Memo* memos
    cdef int64_t game  # a serial number, as each count gives the bits another meaning
    cdef int64_t work  # moves made so far

    cdef int64_t count(self, int32_t top, const int32_t* vertices, int32_t count) noexcept nogil

    cdef int64_t _play(self, Position at) noexcept nogil
    cdef inline uint32_t _bits(self, int32_t vertex, Slots slots) noexcept nogil
