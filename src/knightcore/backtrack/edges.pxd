cimport cython
from libc.stdint cimport int32_t

from knightcore.backtrack.moves cimport Arena, Moves, Slots


# The last two slots stand for edges to the apex, so a graph whose moves fill them is not pruned.
cdef enum:
    END_SLOT = 62

cdef extern from *:  # an enum has only 32 bits
    const Slots MOVE_EDGES "((1ULL << 62) - 1)"
    const Slots END_EDGE "(1ULL << 62)"
    const Slots START_EDGE "(1ULL << 63)"


cdef struct Site:
    Slots possible  # the edges not ruled out, the chosen ones among them
    Slots chosen
    int32_t mate  # at either tip of a chain of chosen edges, the other tip
    int32_t vertex  # which tells a copy on the trail where it belongs


cdef struct Mark:
    int32_t changes  # the length of the trail
    int32_t ends  # the vertices that may be the end, or 0 once that is chosen
    int32_t missing  # the edges still to choose


@cython.final
cdef class Edges:
    cdef Arena arena
    cdef Moves moves
    cdef int32_t apex
    cdef Site* sites
    cdef Site* trail  # each site as it was before a change, oldest first
    cdef Mark mark

    # The first `mark.ends` entries of `ends` may be the end. One that is ruled out is swapped to
    # just behind them, so that restoring the count brings it back.
    cdef int32_t* ends
    cdef int32_t* place_in_ends

    cdef int32_t* tight  # vertices with at most two possible edges, yet to be looked at
    cdef int32_t tight_count

    cdef void begin(self, int32_t start) noexcept nogil
    cdef void allow_end(self, int32_t vertex) noexcept nogil
    cdef bint settle_all(self) noexcept nogil
    cdef bint follow(self, int32_t vertex, int slot) noexcept nogil
    cdef void rule_out(self, int32_t vertex, int slot) noexcept nogil
    cdef bint settle(self) noexcept nogil
    cdef void rewind(self, Mark mark) noexcept nogil

    cdef inline void _choose(self, int32_t vertex, int slot) noexcept nogil
    cdef inline void _attach(self, int32_t vertex, int slot) noexcept nogil
    cdef inline void _join(self, int32_t tip, int32_t other_tip) noexcept nogil
    cdef inline void _detach(self, int32_t vertex, int slot) noexcept nogil
    cdef inline void _forget_end(self, int32_t vertex) noexcept nogil
    cdef inline Site* _edit(self, int32_t vertex) noexcept nogil
