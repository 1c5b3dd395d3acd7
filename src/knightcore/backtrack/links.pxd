cimport cython
from libc.stdint cimport int32_t, uint16_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.moves cimport Moves


# A square's links are a set of bits: one for each slot, and two for links to the apex.
cdef enum:
    END_SLOT = 8
    MOVE_LINKS = 0xFF
    END_LINK = 0x100
    START_LINK = 0x200


cdef struct Site:
    uint16_t possible  # the links not ruled out, the chosen ones among them
    uint16_t chosen
    int32_t mate  # at either tip of a chain of chosen links, the other tip


cdef struct Change:
    int32_t cell
    Site before


cdef struct Mark:
    int32_t changes  # the length of the trail
    int32_t ends  # the squares that may be the end, or 0 once that is chosen
    int32_t missing  # the links still to choose


@cython.final
cdef class Links:
    cdef Arena arena
    cdef Moves moves
    cdef int32_t apex
    cdef Site* sites
    cdef Change* trail
    cdef Mark mark

    # The first `mark.ends` entries of `ends` may be the end. One that is ruled out is swapped to
    # just behind them, so that restoring the count brings it back.
    cdef int32_t* ends
    cdef int32_t* place_in_ends

    cdef int32_t* tight  # squares with at most two possible links, yet to be looked at
    cdef int32_t tight_count

    cdef void begin(self, int32_t start) noexcept nogil
    cdef void allow_end(self, int32_t cell) noexcept nogil
    cdef bint settle_all(self) noexcept nogil
    cdef bint follow(self, int32_t cell, int slot) noexcept nogil
    cdef void rule_out(self, int32_t cell, int slot) noexcept nogil
    cdef bint settle(self) noexcept nogil
    cdef void rewind(self, Mark mark) noexcept nogil

    cdef inline void _choose(self, int32_t cell, int slot) noexcept nogil
    cdef inline void _attach(self, int32_t cell, int slot) noexcept nogil
    cdef inline void _join(self, int32_t tip, int32_t other_tip) noexcept nogil
    cdef inline void _detach(self, int32_t cell, int slot) noexcept nogil
    cdef inline void _forget_end(self, int32_t cell) noexcept nogil
    cdef inline Site* _edit(self, int32_t cell) noexcept nogil
