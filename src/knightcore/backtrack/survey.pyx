"""Pruning that looks at every unvisited square, and so is kept for where the search turns back.

The unvisited squares must hang together, and the next clue must be near enough. Where they are few
enough, `matching` and `timetable` rule out more links. The checks take turns until none learns
anything, so the outcome does not depend on their order.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.matching cimport Matching
from knightcore.backtrack.links cimport MOVE_LINKS, Links, Mark
from knightcore.backtrack.moves cimport NO_CELL, SLOTS, Moves
from knightcore.portable cimport lowest_bit
from knightcore.backtrack.timetable cimport MOST_TIMED, Timetable


@cython.final
cdef class Survey:
    def __cinit__(self, Moves moves not None, Links links not None, bint has_clues):
        self.moves = moves
        self.links = links
        self.matching = Matching(moves, links)
        self.timetable = Timetable(moves, links) if has_clues else None
        self.arena = Arena()
        self.cells = <int32_t*>self.arena.zeros(moves.squares, sizeof(int32_t))
        self.distance = <int32_t*>self.arena.zeros(moves.cells, sizeof(int32_t))

    cdef void attach(
        self, const int8_t* visited, const int32_t* clue_step, const int32_t* clue_cell
    ) noexcept:
        """Take the arrays of the stack that owns this survey."""
        self.visited = visited
        self.clue_cell = clue_cell
        if self.timetable is not None:
            self.timetable.clue_step = clue_step
            self.timetable.clue_cell = clue_cell

    cdef unsigned viable_slots(self, int32_t top, int32_t depth, unsigned way_in) noexcept nogil:
        """The moves from `top`, entered by the link `way_in`, that may still lead to a tour.

        The links are left as they were, so what is known of them depends on the path alone.
        """
        cdef Mark before = self.links.mark
        cdef int32_t changes = -1
        cdef bint alive = True
        cdef unsigned slots
        self.cells[0] = top
        while alive and changes != self.links.mark.changes:
            changes = self.links.mark.changes
            alive = self._narrow(depth, way_in)
        slots = self.links.sites[top].possible & MOVE_LINKS & ~way_in if alive else 0
        self.links.rewind(before)
        return slots

    cdef int32_t flood(self, int32_t source) noexcept nogil:
        """List from `cells[1]` the unvisited squares that `source` leads to; return how many."""
        cdef int32_t cell, target, place, done = 0, reached = 1
        cdef unsigned slots
        for place in range(1, self.reached + 1):
            self.distance[self.cells[place]] = 0
        self.cells[1] = source
        self.distance[source] = 1
        while done < reached:
            done += 1
            cell = self.cells[done]
            slots = self.links.sites[cell].possible & MOVE_LINKS
            while slots:
                target = self.moves.target[cell * SLOTS + lowest_bit(slots)]
                slots &= slots - 1
                if not self.distance[target] and not self.visited[target]:
                    self.distance[target] = self.distance[cell] + 1
                    reached += 1
                    self.cells[reached] = target
        self.reached = reached
        return reached

    cdef bint _narrow(self, int32_t depth, unsigned way_in) noexcept nogil:
        cdef int32_t count = self.moves.squares - depth + 1
        cdef int8_t end_colour = self.moves.colour[self.cells[0]] ^ ((count - 1) & 1)
        self.work += 8 * count
        if not self._check_distances(depth, way_in):
            return False
        if self.timetable is not None and count <= MOST_TIMED:
            self.work += count * count // 2
            if not self.timetable.narrow(self.cells, count, way_in):
                return False
        return count > MOST_MATCHED or self.matching.narrow(self.cells, count, end_colour)

    cdef bint _check_distances(self, int32_t depth, unsigned way_in) noexcept nogil:
        """Fill `cells`, and rule out moves too far from the next clue. False if no tour is left."""
        cdef int32_t top = self.cells[0], step = self._next_clue(depth)
        cdef int32_t* targets = &self.moves.target[top * SLOTS]
        cdef unsigned slots = self.links.sites[top].possible & MOVE_LINKS & ~way_in
        cdef int32_t source = self.clue_cell[step] if step else targets[lowest_bit(slots)]
        cdef int slot
        if self.flood(source) < self.moves.squares - depth:
            return False
        for slot in range(SLOTS if step else 0):
            if slots >> slot & 1 and self.distance[targets[slot]] > step - depth:
                if self.links.sites[top].chosen >> slot & 1:
                    return False
                self.links.rule_out(top, slot)
        return self.links.settle()

    cdef int32_t _next_clue(self, int32_t depth) noexcept nogil:
        """The step of the first clue after `depth`, or 0."""
        cdef int32_t step
        for step in range(depth + 1, self.moves.squares):
            if self.clue_cell[step] != NO_CELL:
                return step
        return 0
