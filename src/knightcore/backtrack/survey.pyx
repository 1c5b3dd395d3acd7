"""Pruning that looks at every unvisited vertex, and so is kept for where the search turns back.

The unvisited vertices must hang together, and the next clue must be near enough. Where they are few
enough, `matching` and `timetable` rule out more edges. The checks take turns until none learns
anything, so the outcome does not depend on their order.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport MOVE_EDGES, Edges, Mark
from knightcore.backtrack.matching cimport Matching
from knightcore.backtrack.moves cimport NO_VERTEX, Moves, Slots
from knightcore.backtrack.timetable cimport MOST_TIMED, Timetable
from knightcore.portable cimport lowest_bit


@cython.final
cdef class Survey:
    def __cinit__(self, Moves moves not None, Edges edges not None, bint has_clues):
        self.moves = moves
        self.edges = edges
        self.matching = Matching(moves, edges)
        self.timetable = Timetable(moves, edges) if has_clues else None
        self.arena = Arena()
        self.vertices = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))
        self.distance = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))

    cdef void attach(
        self, const int8_t* visited, const int32_t* clue_step, const int32_t* clue_vertex
    ) noexcept:
        """Take the arrays of the stack that owns this survey."""
        self.visited = visited
        self.clue_vertex = clue_vertex
        if self.timetable is not None:
            self.timetable.clue_step = clue_step
            self.timetable.clue_vertex = clue_vertex

    cdef Slots viable_slots(self, int32_t top, int32_t depth, Slots way_in) noexcept nogil:
        """The moves from `top`, entered by the edge `way_in`, that may still lead to a tour.

        The edges are left as they were, so what is known of them depends on the path alone.
        """
        cdef Mark before = self.edges.mark
        cdef int32_t changes = -1
        cdef bint alive = True
        cdef Slots slots
        self.vertices[0] = top
        while alive and changes != self.edges.mark.changes:
            changes = self.edges.mark.changes
            alive = self._narrow(depth, way_in)
        slots = self.edges.sites[top].possible & MOVE_EDGES & ~way_in if alive else 0
        self.edges.rewind(before)
        return slots

    cdef int32_t flood(self, int32_t source) noexcept nogil:
        """List from `vertices[1]` the unvisited ones that `source` leads to; return how many."""
        cdef int32_t vertex, target, place, done = 0, reached = 1
        cdef Slots slots
        for place in range(1, self.reached + 1):
            self.distance[self.vertices[place]] = 0
        self.vertices[1] = source
        self.distance[source] = 1
        while done < reached:
            done += 1
            vertex = self.vertices[done]
            slots = self.edges.sites[vertex].possible & MOVE_EDGES
            while slots:
                target = self.moves.target[vertex * self.moves.width + lowest_bit(slots)]
                slots &= slots - 1
                if not self.distance[target] and not self.visited[target]:
                    self.distance[target] = self.distance[vertex] + 1
                    reached += 1
                    self.vertices[reached] = target
        self.reached = reached
        return reached

    cdef bint _narrow(self, int32_t depth, Slots way_in) noexcept nogil:
        cdef int32_t count = self.moves.size - depth + 1
        cdef int8_t end_colour = self.moves.colour[self.vertices[0]] ^ ((count - 1) & 1)
        self.work += 8 * count
        if not self._check_distances(depth, way_in):
            return False
        if self.timetable is not None and count <= MOST_TIMED:
            self.work += count * count // 2
            if not self.timetable.narrow(self.vertices, count, way_in):
                return False
        if count > MOST_MATCHED or not self.moves.is_bipartite:
            return True
        return self.matching.narrow(self.vertices, count, end_colour)

    cdef bint _check_distances(self, int32_t depth, Slots way_in) noexcept nogil:
        """Fill `vertices`, and rule out moves too far from the next clue. False if none is left."""
        cdef int32_t top = self.vertices[0], step = self._next_clue(depth)
        cdef int32_t* targets = &self.moves.target[top * self.moves.width]
        cdef Slots slots = self.edges.sites[top].possible & MOVE_EDGES & ~way_in
        cdef int32_t source = self.clue_vertex[step] if step else targets[lowest_bit(slots)]
        cdef int slot
        if self.flood(source) < self.moves.size - depth:
            return False
        for slot in range(self.moves.width if step else 0):
            if slots >> slot & 1 and self.distance[targets[slot]] > step - depth:
                if self.edges.sites[top].chosen >> slot & 1:
                    return False
                self.edges.rule_out(top, slot)
        return self.edges.settle()

    cdef int32_t _next_clue(self, int32_t depth) noexcept nogil:
        """The step of the first clue after `depth`, or 0."""
        cdef int32_t step
        for step in range(depth + 1, self.moves.size):
            if self.clue_vertex[step] != NO_VERTEX:
                return step
        return 0
