cimport cython
from libc.stdint cimport int8_t, int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport Edges
from knightcore.backtrack.moves cimport Moves, Slots


cdef struct Node:
    Slots used  # the undecided edges that the cover uses
    Slots unexplored  # in the search for components
    int8_t lack  # how many more edges it needs
    int8_t slot  # of the edge by which a search came here from `parent`
    int32_t parent
    int32_t number  # when a search came here, from 1
    int32_t low  # the lowest number within reach; once its component is complete, that one's name


@cython.final
cdef class Matching:
    cdef Arena arena
    cdef Moves moves
    cdef Edges edges
    cdef Node* nodes  # by vertex, and then the apex
    cdef int32_t* waiting
    cdef int8_t left_colour
    cdef int32_t end  # where the apex's one undecided edge goes, which counts as its slot 0
    cdef int32_t clock

    cdef bint narrow(self, const int32_t* vertices, int32_t count, int8_t left) noexcept nogil

    cdef bint _augment(self, int32_t source) noexcept nogil
    cdef void _flip_path(self, int32_t source, int32_t sink) noexcept nogil
    cdef void _find_components(self, int32_t root) noexcept nogil
    cdef inline void _enter(self, int32_t vertex, int32_t parent) noexcept nogil
    cdef void _rule_out_crossings(self, int32_t vertex) noexcept nogil
    cdef inline bint _is_left(self, int32_t vertex) noexcept nogil
    cdef inline Slots _exits(self, int32_t vertex) noexcept nogil
    cdef inline int32_t _across(self, int32_t vertex, int slot) noexcept nogil
