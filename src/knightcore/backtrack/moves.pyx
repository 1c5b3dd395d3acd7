"""Each square's moves, sorted.

A *cell* is a square's flat index, and a *slot* is a move's place in its cell's sorted list. A set
of moves from one cell is then a byte with a bit for each slot, and its lowest bit comes first.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from knightcore.backtrack.arena cimport Arena


@cython.final
cdef class Moves:
    """The moves of a board. It never changes, so threads may share it.

    `neighbours[cell, direction]` is where a move lands, or -1. `colours` has 0 or 1 for a square,
    such that every move changes colour, and -1 for a hole. Moves are sorted by the `ranks` of the
    cells where they land, lowest first, and then as their directions stand in `ties`.
    """

    def __cinit__(
        self,
        const int32_t[:, ::1] neighbours not None,
        const int8_t[::1] colours not None,
        const int64_t[::1] ranks not None,
        const int8_t[::1] ties not None,
    ):
        cdef int32_t cell, move
        self.cells = <int32_t>neighbours.shape[0]
        self.arena = Arena()
        self.colour = <int8_t*>self.arena.zeros(self.cells, sizeof(int8_t))
        self.degree = <int8_t*>self.arena.zeros(self.cells, sizeof(int8_t))
        self.target = <int32_t*>self.arena.zeros(self.cells * SLOTS, sizeof(int32_t))
        self.direction = <int8_t*>self.arena.zeros(self.cells * SLOTS, sizeof(int8_t))
        self.back = <int8_t*>self.arena.zeros(self.cells * SLOTS, sizeof(int8_t))
        with nogil:
            for cell in range(self.cells):
                self.colour[cell] = colours[cell]
                if colours[cell] != HOLE:
                    self.squares += 1
                    self.squares_of_colour[colours[cell]] += 1
                    self._sort(cell, neighbours, ranks, ties)
            for cell in range(self.cells):
                for move in range(cell * SLOTS, cell * SLOTS + self.degree[cell]):
                    self.back[move] = <int8_t>self.slot_towards(self.target[move], cell)

    cdef void _sort(
        self,
        int32_t cell,
        const int32_t[:, ::1] neighbours,
        const int64_t[::1] ranks,
        const int8_t[::1] ties,
    ) noexcept nogil:
        """Fill the cell's slots by insertion, which keeps equal ranks in the order of `ties`."""
        cdef int32_t* targets = &self.target[cell * SLOTS]
        cdef int8_t* directions = &self.direction[cell * SLOTS]
        cdef int32_t target
        cdef Py_ssize_t tie
        cdef int slot
        for tie in range(ties.shape[0]):
            target = neighbours[cell, ties[tie]]
            if target == NO_CELL:
                continue
            slot = self.degree[cell]
            while slot and ranks[targets[slot - 1]] > ranks[target]:
                targets[slot] = targets[slot - 1]
                directions[slot] = directions[slot - 1]
                slot -= 1
            targets[slot] = target
            directions[slot] = ties[tie]
            self.degree[cell] += 1

    cdef int slot_towards(self, int32_t cell, int32_t target) noexcept nogil:
        """The slot of the move from `cell` to `target`, or -1 if there is none."""
        cdef int slot
        for slot in range(self.degree[cell]):
            if self.target[cell * SLOTS + slot] == target:
                return slot
        return -1
