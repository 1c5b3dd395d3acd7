"""The backtracker: a path on an explicit stack, extended and undone one move at a time.

A *step* is one push or one pop. What the search does next depends only on the path and on the
moves tried at each depth, so it can stop after any step and be rebuilt by replaying them.
`knights._fallback.backtrack.stack` is its twin in Python, and takes exactly the same steps.

Pruning has two tiers. Every push goes through `links`, which is cheap. Before the search tries a
second move from a square it makes a `survey`, which is dear, but spares it from working through
a whole branch that went wrong near its root.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.endgame cimport ENDGAME_SQUARES, Endgame
from knightcore.backtrack.links cimport END_LINK, END_SLOT, MOVE_LINKS, START_LINK, Links, Mark
from knightcore.backtrack.moves cimport HOLE, NO_CELL, SLOTS, Moves
from knightcore.portable cimport lowest_bit
from knightcore.backtrack.survey cimport FEWEST_SURVEYED, Survey


cdef enum:
    NO_SLOT = -1
    NEVER = 0x7FFFFFFF


@cython.final
cdef class Stack:
    """One search. Only one thread may use it at a time.

    `end` is the last cell, or -1, and `clues` maps the steps between the first and the last to
    cells. `one_way` keeps the tours whose second cell is below their last. `warnsdorff` tries the
    moves with the fewest onward moves first, and leaves ties as `moves` has them.
    """

    cdef Arena arena
    cdef Moves board
    cdef Links links
    cdef Survey survey
    cdef Endgame endgame
    cdef int32_t end
    cdef int32_t endgame_depth
    cdef bint closed, one_way, warnsdorff, prune, has_clues

    cdef readonly int32_t depth
    cdef readonly int64_t pushes, pops, tours
    cdef int32_t dead_depth  # pruning has shown that the path up to here leads to no tour

    # By cell.
    cdef int8_t* visited
    cdef int32_t* clue_step  # or 0

    # By depth, from 1.
    cdef int32_t* cell
    cdef int32_t* clue_cell  # or NO_CELL
    cdef int8_t* slot  # of the move made from here
    cdef int8_t* direction  # of that move
    cdef uint8_t* allowed  # the set of slots that are legal and not pruned
    cdef uint8_t* tried
    cdef int8_t* surveyed
    cdef Mark* marks

    def __cinit__(
        self,
        Moves moves not None,
        *,
        int32_t end,
        dict clues not None,
        bint closed,
        bint one_way,
        bint warnsdorff,
        bint prune,
    ):
        cdef int32_t step, cell, depths = moves.squares + 2
        self.board = moves
        self.end = end
        self.closed = closed
        self.one_way = one_way
        self.warnsdorff = warnsdorff
        self.prune = prune and moves.squares > 2
        self.has_clues = len(clues) > 0
        self.dead_depth = NEVER

        self.arena = Arena()
        self.visited = <int8_t*>self.arena.zeros(moves.cells, sizeof(int8_t))
        self.clue_step = <int32_t*>self.arena.zeros(moves.cells, sizeof(int32_t))
        self.cell = <int32_t*>self.arena.zeros(depths, sizeof(int32_t))
        self.clue_cell = <int32_t*>self.arena.zeros(depths, sizeof(int32_t))
        self.slot = <int8_t*>self.arena.zeros(depths, sizeof(int8_t))
        self.direction = <int8_t*>self.arena.zeros(depths, sizeof(int8_t))
        self.allowed = <uint8_t*>self.arena.zeros(depths, sizeof(uint8_t))
        self.tried = <uint8_t*>self.arena.zeros(depths, sizeof(uint8_t))
        self.surveyed = <int8_t*>self.arena.zeros(depths, sizeof(int8_t))
        self.marks = <Mark*>self.arena.zeros(depths, sizeof(Mark))
        for step in range(depths):
            self.clue_cell[step] = NO_CELL
        for step, cell in clues.items():
            self.clue_cell[step] = cell
            self.clue_step[cell] = step
        self.links = Links(moves)
        self.survey = Survey(moves, self.links, self.has_clues)
        self.survey.attach(self.visited, self.clue_step, self.clue_cell)
        self.endgame = Endgame(moves, self.links)
        last_given = max(clues, default=1 + one_way)  # the endgame knows no steps
        self.endgame_depth = max(moves.squares - ENDGAME_SQUARES, last_given)

    @property
    def work(self):
        """The cost of the search so far, in steps that would take as long."""
        return self._work()

    def run(self, int32_t floor, int64_t max_steps, int64_t max_work, uint8_t[:, ::1] batch=None):
        """Search, keeping the first `floor` cells, and return the number of tours found.

        It stops after `max_steps`, or after the step that brings its work to `max_work`. Each
        tour's directions fill a row of `batch`, and it also stops on the one that fills the last.
        """
        cdef int64_t found = 0
        cdef int64_t room = max_steps if batch is None else batch.shape[0]
        cdef int64_t last_work = self._work() + max_work
        cdef bint keep = batch is not None
        cdef unsigned slots
        self._check_depth(floor)
        if keep and batch.shape[1] != self.board.squares - 1:
            raise ValueError("a row of the batch must hold one tour")
        with nogil:
            while max_steps > 0 and found < room and self._work() < last_work:
                max_steps -= 1
                slots = self._untried_slots()
                if slots:
                    self._push(self._first_of(slots))
                    if self._holds_tour():
                        if keep:
                            memcpy(&batch[found, 0], &self.direction[1], batch.shape[1])
                        found += 1
                elif self.depth > floor:
                    self._pop()
                else:
                    break
        self.tours += found
        return found

    def count(self, int32_t floor, int64_t max_work):
        """Like `run`, but only to count, which leaves the last squares to the endgame."""
        cdef int64_t found = 0
        cdef int64_t last_work = self._work() + max_work
        cdef unsigned slots
        self._check_depth(floor)
        with nogil:
            while self._work() < last_work:
                slots = self._untried_slots()
                if slots and self._is_endgame():
                    found += self._count_endgame(slots)
                elif slots:
                    self._push(lowest_bit(slots))
                    found += self._holds_tour()
                elif self.depth > floor:
                    self._pop()
                else:
                    break
        self.tours += found
        return found

    def push(self, int32_t cell):
        """Make a legal move, whether or not it was tried or pruned."""
        cdef int slot
        if self.depth:
            slot = self.board.slot_towards(self.cell[self.depth], cell)
            if slot == NO_SLOT or not self._legal_slots() >> slot & 1:
                raise ValueError("not a legal move")
            self._push(slot)
        elif 0 <= cell < self.board.cells and self.board.colour[cell] != HOLE:
            self._push_start(cell)
        else:
            raise ValueError("not a square")
        self.tours += self._holds_tour()

    def pop(self):
        """Undo the top move, which then counts as tried, and return its cell."""
        if not self.depth:
            raise IndexError("the stack is empty")
        self._pop()
        return self.cell[self.depth + 1]

    def cell_at(self, int32_t depth):
        self._check_depth(depth)
        return self.cell[depth]

    def tried_at(self, int32_t depth):
        """The cells that have been tried as the next after the one at `depth`."""
        self._check_depth(depth)
        return self._targets(depth, self.tried[depth])

    def untried_at(self, int32_t depth):
        """The cells yet to be tried after the one at `depth`, with any that is being tried."""
        self._check_depth(depth)
        if depth == self.depth:
            return self._targets(depth, self._untried_slots())
        return self._targets(depth, self.allowed[depth] & ~self.tried[depth])

    def moves(self):
        """Each legal move from the top, in trying order, with its number of onward moves."""
        cdef int32_t top = self.cell_at(self.depth)
        cdef unsigned slots = self._legal_slots()
        cdef int slot
        moves = []
        while slots:
            slot = self._first_of(slots)
            slots ^= 1 << slot
            target = self.board.target[top * SLOTS + slot]
            moves.append((target, self._onward(target)))
        return moves

    def holds_tour(self):
        return self._holds_tour()

    def directions(self):
        """The direction of each move on the stack."""
        return PyBytes_FromStringAndSize(<char*>&self.direction[1], max(0, self.depth - 1))

    cdef void _check_depth(self, int32_t depth) except *:
        if not 1 <= depth <= self.depth:
            raise IndexError("the stack has no such depth")

    cdef list _targets(self, int32_t depth, unsigned slots):
        cdef int32_t* targets = &self.board.target[self.cell[depth] * SLOTS]
        return [targets[slot] for slot in range(SLOTS) if slots >> slot & 1]

    cdef inline int64_t _work(self) noexcept nogil:
        return self.pushes + self.pops + self.survey.work + self.endgame.work

    cdef inline bint _is_endgame(self) noexcept nogil:
        return self.prune and self.depth >= self.endgame_depth and not self.tried[self.depth]

    cdef int64_t _count_endgame(self, unsigned slots) noexcept nogil:
        cdef int32_t top = self.cell[self.depth], unvisited = self.board.squares - self.depth
        self.allowed[self.depth] = 0
        if self.survey.flood(self.board.target[top * SLOTS + lowest_bit(slots)]) < unvisited:
            return 0
        return self.endgame.count(top, &self.survey.cells[1], unvisited)

    # Choosing a move

    cdef inline unsigned _untried_slots(self) noexcept nogil:
        cdef unsigned slots = self.allowed[self.depth] & ~self.tried[self.depth]
        if slots and self.tried[self.depth] and self._wants_survey():
            return slots & self._survey()
        return slots

    cdef inline bint _wants_survey(self) noexcept nogil:
        cdef int32_t unvisited = self.board.squares - self.depth
        return self.prune and unvisited >= FEWEST_SURVEYED and not self.surveyed[self.depth]

    cdef unsigned _survey(self) noexcept nogil:
        cdef int32_t depth = self.depth
        cdef unsigned way_in = START_LINK
        if depth > 1:
            way_in = 1 << self.board.back[self.cell[depth - 1] * SLOTS + self.slot[depth - 1]]
        self.surveyed[depth] = 1
        self.allowed[depth] &= self.survey.viable_slots(self.cell[depth], depth, way_in)
        return self.allowed[depth]

    cdef inline int _first_of(self, unsigned slots) noexcept nogil:
        """The first in trying order of some moves from the top."""
        cdef int32_t* targets
        cdef int slot, onward, fewest = SLOTS + 1, first = lowest_bit(slots)
        if self.warnsdorff and slots & (slots - 1):
            targets = &self.board.target[self.cell[self.depth] * SLOTS]
            while slots:
                slot = lowest_bit(slots)
                slots &= slots - 1
                onward = self._onward(targets[slot])
                if onward < fewest:
                    first, fewest = slot, onward
        return first

    cdef inline int _onward(self, int32_t cell) noexcept nogil:
        cdef int slot, onward = self.board.degree[cell]
        for slot in range(self.board.degree[cell]):
            onward -= self.visited[self.board.target[cell * SLOTS + slot]]
        return onward

    cdef unsigned _legal_slots(self) noexcept nogil:
        """The moves from the top to an unvisited square that break no clue."""
        cdef int32_t target, top = self.cell[self.depth], wanted = self.clue_cell[self.depth + 1]
        cdef unsigned slots = 0
        cdef int slot
        cdef bint fits
        for slot in range(self.board.degree[top]):
            target = self.board.target[top * SLOTS + slot]
            fits = self.clue_step[target] == 0 if wanted == NO_CELL else target == wanted
            slots |= (fits & (self.visited[target] == 0)) << slot
        return slots

    cdef inline bint _holds_tour(self) noexcept nogil:
        if self.depth != self.board.squares:
            return False
        if self.prune:
            return self.depth < self.dead_depth
        return self._may_end_on(self.cell[self.depth]) and (
            not self.one_way or self.cell[2] < self.cell[self.depth]
        )

    cdef bint _may_end_on(self, int32_t cell) noexcept nogil:
        if self.end != NO_CELL and cell != self.end:
            return False
        return not self.closed or (
            self.board.squares > 2 and self.board.slot_towards(self.cell[1], cell) != NO_SLOT
        )

    # Pushing and popping

    cdef void _push_start(self, int32_t start) noexcept nogil:
        self._place(start)
        if self.prune and not self._begin_links(start):
            self.dead_depth = 1
        self._allow_moves(0)

    cdef inline void _push(self, int slot) noexcept nogil:
        cdef int32_t origin = self.cell[self.depth]
        cdef int32_t move = origin * SLOTS + slot
        self.slot[self.depth] = <int8_t>slot
        self.direction[self.depth] = self.board.direction[move]
        self._place(self.board.target[move])
        if self.prune and self.depth < self.dead_depth:
            self.marks[self.depth] = self.links.mark
            if not self._extend_links(origin, slot):
                self.dead_depth = self.depth
        self._allow_moves(1 << self.board.back[move])

    cdef inline void _place(self, int32_t cell) noexcept nogil:
        self.pushes += 1
        self.depth += 1
        self.cell[self.depth] = cell
        self.tried[self.depth] = self.surveyed[self.depth] = 0
        self.visited[cell] = 1

    cdef inline void _allow_moves(self, unsigned way_back) noexcept nogil:
        cdef unsigned slots = 0
        if not self.prune:
            slots = self._legal_slots()
        elif self.depth < self.dead_depth:
            slots = self.links.sites[self.cell[self.depth]].possible & MOVE_LINKS & ~way_back
            if self.has_clues:
                slots &= self._legal_slots()
        self.allowed[self.depth] = <uint8_t>slots

    cdef inline void _pop(self) noexcept nogil:
        if self.prune and self.depth <= self.dead_depth:
            self.dead_depth = NEVER
            if self.links.mark.changes != self.marks[self.depth].changes:
                self.links.rewind(self.marks[self.depth])
        self.visited[self.cell[self.depth]] = 0
        self.pops += 1
        self.depth -= 1
        self.tried[self.depth] |= 1 << self.slot[self.depth]

    # Telling `links` what is known

    cdef bint _begin_links(self, int32_t start) noexcept nogil:
        """Draw what follows from the start, the ends and the clues. False if no tour is left."""
        cdef int32_t cell, step, last = self.board.squares
        cdef int slot
        if self.board.squares_of_colour[self.board.colour[start]] != (last + 1) // 2:
            return False
        self.links.begin(start)
        for cell in range(self.board.cells):
            if self.clue_step[cell]:
                if not self._has_colour_of_step(cell, self.clue_step[cell]):
                    return False
            elif cell != start and self._has_colour_of_step(cell, last) and self._may_end_on(cell):
                self.links.allow_end(cell)
        if not self.links.settle_all():
            return False
        for step in range(2, last):
            cell = self.clue_cell[step]
            if cell != NO_CELL and self.clue_cell[step + 1] != NO_CELL:
                slot = self.board.slot_towards(cell, self.clue_cell[step + 1])
                if slot == NO_SLOT or not self.links.follow(cell, slot):
                    return False
        return True

    cdef inline bint _has_colour_of_step(self, int32_t cell, int32_t step) noexcept nogil:
        return self.board.colour[cell] == self.board.colour[self.cell[1]] ^ ((step - 1) & 1)

    cdef inline bint _extend_links(self, int32_t origin, int slot) noexcept nogil:
        """Draw what follows from the move just pushed. False if no tour is left."""
        if self.one_way and self.depth == 2 and not self._end_above(self.cell[2]):
            return False
        return self.links.sites[origin].chosen >> slot & 1 or self.links.follow(origin, slot)

    cdef bint _end_above(self, int32_t second) noexcept nogil:
        cdef int32_t cell
        for cell in range(second + 1):
            if self.links.sites[cell].chosen & END_LINK:
                return False
            if self.links.sites[cell].possible & END_LINK:
                self.links.rule_out(cell, END_SLOT)
        return self.links.settle()
