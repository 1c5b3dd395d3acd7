cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from knightcore.backtrack.edges cimport Edges
from knightcore.backtrack.moves cimport Arena, Moves, Slots


cdef enum:
    FEWEST_SURVEYED = 20  # unvisited vertices; fewer are searched sooner than surveyed
    MOST_MATCHED = 4096  # vertices; the work may grow as the square of their number
    MOST_TIMED = 160  # vertices; the work does grow so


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
