"""The backtracker: a path on an explicit stack, extended and undone one move at a time.

A *step* is one push or one pop. What the search does next depends only on the path and on the
moves tried at each depth, so it can stop after any step and be rebuilt by replaying them.
`knights._fallback.backtrack` takes exactly the same steps in Python.

Pruning has two tiers. Every push goes through `edges`, which is cheap. Before the search tries a
second move from a vertex it makes a `survey`, which is dear, but spares it from working through
a whole branch that went wrong near its root.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from knightcore.backtrack.edges cimport END_EDGE, END_SLOT, MOVE_EDGES, START_EDGE, Edges, Mark
from knightcore.backtrack.endgame cimport ENDGAME_SIZE, TOO_DENSE, Endgame
from knightcore.backtrack.moves cimport MOST_SLOTS, NO_SLOT, NO_VERTEX, Arena, Moves, Slots, only
from knightcore.backtrack.survey cimport FEWEST_SURVEYED, Survey
from knightcore.portable cimport lowest_bit


cdef enum:
    NEVER = 0x7FFFFFFF


@cython.final
cdef class Stack:
    """One search. Only one thread may use it at a time.

    `end` is the last vertex, or -1, and `clues` maps the steps between the first and the last to
    vertices. A tour uses each edge in `required`, perhaps as the move that closes it. `one_way`
    keeps the tours whose second vertex is below their last. `warnsdorff` tries the moves with the
    fewest onward moves first, and leaves ties as `moves` has them.
    """

    cdef Arena arena
    cdef Moves graph
    cdef Edges edges
    cdef Survey survey
    cdef Endgame endgame
    cdef int32_t end
    cdef int32_t endgame_depth
    cdef bint closed, one_way, warnsdorff, prune, has_clues

    cdef readonly int32_t depth
    cdef readonly int64_t pushes, pops, tours
    cdef int32_t dead_depth  # pruning has shown that the path up to here leads to no tour

    # By vertex.
    cdef int8_t* visited
    cdef int32_t* clue_step  # or 0
    cdef Slots* required

    # By depth, from 1.
    cdef int32_t* vertex
    cdef int32_t* clue_vertex  # or NO_VERTEX
    cdef int8_t* slot  # of the move made from here
    cdef uint8_t* direction  # of that move
    cdef Slots* allowed  # the slots that are legal and not pruned
    cdef Slots* tried
    cdef int8_t* surveyed
    cdef Mark* marks

    def __cinit__(
        self,
        Moves moves not None,
        *,
        int32_t end,
        dict clues not None,
        required not None,
        bint closed,
        bint one_way,
        bint warnsdorff,
        bint prune,
    ):
        cdef int32_t step, vertex, other, depths = moves.size + 2
        self.graph = moves
        self.end = end
        self.closed = closed
        self.one_way = one_way
        self.warnsdorff = warnsdorff
        self.prune = prune and moves.size > 2 and moves.width <= END_SLOT  # see `edges.pxd`
        self.has_clues = len(clues) > 0
        self.dead_depth = NEVER

        self.arena = Arena()
        self.visited = <int8_t*>self.arena.zeros(moves.size, sizeof(int8_t))
        self.clue_step = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))
        self.required = <Slots*>self.arena.zeros(moves.size, sizeof(Slots))
        self.vertex = <int32_t*>self.arena.zeros(depths, sizeof(int32_t))
        self.clue_vertex = <int32_t*>self.arena.zeros(depths, sizeof(int32_t))
        self.slot = <int8_t*>self.arena.zeros(depths, sizeof(int8_t))
        self.direction = <uint8_t*>self.arena.zeros(depths, sizeof(uint8_t))
        self.allowed = <Slots*>self.arena.zeros(depths, sizeof(Slots))
        self.tried = <Slots*>self.arena.zeros(depths, sizeof(Slots))
        self.surveyed = <int8_t*>self.arena.zeros(depths, sizeof(int8_t))
        self.marks = <Mark*>self.arena.zeros(depths, sizeof(Mark))
        for step in range(depths):
            self.clue_vertex[step] = NO_VERTEX
        for step, vertex in clues.items():
            self.clue_vertex[step] = vertex
            self.clue_step[vertex] = step
        for vertex, other in required:
            self.required[vertex] |= only(moves.slot_towards(vertex, other))
            self.required[other] |= only(moves.slot_towards(other, vertex))
        self.edges = Edges(moves)
        self.survey = Survey(moves, self.edges, self.has_clues)
        self.survey.attach(self.visited, self.clue_step, self.clue_vertex)
        self.endgame = Endgame(moves, self.edges)
        self.endgame.required = self.required
        # The endgame knows no steps, nor what the first move says of the last.
        last_given = max(clues, default=1 + (one_way or (closed and len(required) > 0)))
        self.endgame_depth = max(moves.size - ENDGAME_SIZE, last_given)

    @property
    def work(self):
        """The cost of the search so far, in steps that would take as long."""
        return self._work()

    def run(self, int32_t floor, int64_t max_steps, int64_t max_work, uint8_t[:, ::1] batch=None):
        """Search, keeping the first `floor` vertices, and return the number of tours found.

        It stops after `max_steps`, or after the step that brings its work to `max_work`. Each
        tour's directions fill a row of `batch`, and it also stops on the one that fills the last.
        """
        cdef int64_t found = 0
        cdef int64_t room = max_steps if batch is None else batch.shape[0]
        cdef int64_t last_work = self._work() + max_work
        cdef bint keep = batch is not None
        cdef Slots slots
        self._check_depth(floor)
        if keep and batch.shape[1] != self.graph.size - 1:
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
        """Like `run`, but only to count, which leaves the last vertices to the endgame."""
        cdef int64_t finishes, found = 0
        cdef int64_t last_work = self._work() + max_work
        cdef Slots slots
        self._check_depth(floor)
        with nogil:
            while self._work() < last_work:
                slots = self._untried_slots()
                finishes = self._count_endgame(slots) if slots and self._is_endgame() else TOO_DENSE
                if finishes != TOO_DENSE:
                    found += finishes
                    self.allowed[self.depth] = 0
                elif slots:
                    self._push(lowest_bit(slots))
                    found += self._holds_tour()
                elif self.depth > floor:
                    self._pop()
                else:
                    break
        self.tours += found
        return found

    def push(self, int32_t vertex):
        """Make a legal move, whether or not it was tried or pruned."""
        cdef int slot
        if self.depth:
            slot = self.graph.slot_towards(self.vertex[self.depth], vertex)
            if slot == NO_SLOT or not self._legal_slots() >> slot & 1:
                raise ValueError("not a legal move")
            self._push(slot)
        elif 0 <= vertex < self.graph.size:
            self._push_start(vertex)
        else:
            raise ValueError("not a vertex")
        self.tours += self._holds_tour()

    def pop(self):
        """Undo the top move, which then counts as tried, and return its vertex."""
        if not self.depth:
            raise IndexError("the stack is empty")
        self._pop()
        return self.vertex[self.depth + 1]

    def vertex_at(self, int32_t depth):
        self._check_depth(depth)
        return self.vertex[depth]

    def tried_at(self, int32_t depth):
        """The vertices that have been tried as the next after the one at `depth`."""
        self._check_depth(depth)
        return self._targets(depth, self.tried[depth])

    def untried_at(self, int32_t depth):
        """The vertices yet to be tried after the one at `depth`, with any that is being tried."""
        self._check_depth(depth)
        if depth == self.depth:
            return self._targets(depth, self._untried_slots())
        return self._targets(depth, self.allowed[depth] & ~self.tried[depth])

    def moves(self):
        """Each legal move from the top, in trying order, with its number of onward moves."""
        cdef int32_t top = self.vertex_at(self.depth)
        cdef Slots slots = self._legal_slots()
        cdef int slot
        moves = []
        while slots:
            slot = self._first_of(slots)
            slots ^= only(slot)
            target = self.graph.target[top * self.graph.width + slot]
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

    cdef list _targets(self, int32_t depth, Slots slots):
        cdef int32_t* targets = &self.graph.target[self.vertex[depth] * self.graph.width]
        return [targets[slot] for slot in range(self.graph.width) if slots >> slot & 1]

    cdef inline int64_t _work(self) noexcept nogil:
        return self.pushes + self.pops + self.survey.work + self.endgame.work

    cdef inline bint _is_endgame(self) noexcept nogil:
        return self.prune and self.depth >= self.endgame_depth and not self.tried[self.depth]

    cdef int64_t _count_endgame(self, Slots slots) noexcept nogil:
        cdef int32_t top = self.vertex[self.depth], unvisited = self.graph.size - self.depth
        cdef int32_t move = top * self.graph.width + lowest_bit(slots)
        if self.survey.flood(self.graph.target[move]) < unvisited:
            return 0
        return self.endgame.count(top, &self.survey.vertices[1], unvisited)

    # Choosing a move

    cdef inline Slots _untried_slots(self) noexcept nogil:
        cdef Slots slots = self.allowed[self.depth] & ~self.tried[self.depth]
        if slots and self.tried[self.depth] and self._wants_survey():
            return slots & self._survey()
        return slots

    cdef inline bint _wants_survey(self) noexcept nogil:
        cdef int32_t unvisited = self.graph.size - self.depth
        return self.prune and unvisited >= FEWEST_SURVEYED and not self.surveyed[self.depth]

    cdef Slots _survey(self) noexcept nogil:
        cdef int32_t move, depth = self.depth
        cdef Slots way_in = START_EDGE
        if depth > 1:
            move = self.vertex[depth - 1] * self.graph.width + self.slot[depth - 1]
            way_in = only(self.graph.back[move])
        self.surveyed[depth] = 1
        self.allowed[depth] &= self.survey.viable_slots(self.vertex[depth], depth, way_in)
        return self.allowed[depth]

    cdef inline int _first_of(self, Slots slots) noexcept nogil:
        """The first in trying order of some moves from the top."""
        cdef int32_t* targets
        cdef int slot, onward, fewest = MOST_SLOTS + 1, first = lowest_bit(slots)
        if self.warnsdorff and slots & (slots - 1):
            targets = &self.graph.target[self.vertex[self.depth] * self.graph.width]
            while slots:
                slot = lowest_bit(slots)
                slots &= slots - 1
                onward = self._onward(targets[slot])
                if onward < fewest:
                    first, fewest = slot, onward
        return first

    cdef inline int _onward(self, int32_t vertex) noexcept nogil:
        cdef int slot, onward = self.graph.degree[vertex]
        for slot in range(self.graph.degree[vertex]):
            onward -= self.visited[self.graph.target[vertex * self.graph.width + slot]]
        return onward

    cdef Slots _legal_slots(self) noexcept nogil:
        """The moves from the top to an unvisited vertex that break no rule."""
        cdef int32_t target, top = self.vertex[self.depth]
        cdef int32_t wanted = self.clue_vertex[self.depth + 1]
        cdef Slots slots = 0
        cdef int slot
        cdef bint fits
        for slot in range(self.graph.degree[top]):
            target = self.graph.target[top * self.graph.width + slot]
            fits = self.clue_step[target] == 0 if wanted == NO_VERTEX else target == wanted
            slots |= <Slots>(fits & (self.visited[target] == 0)) << slot
        return slots & self._keeping_required(top) if self.required[top] else slots

    cdef Slots _keeping_required(self, int32_t top) noexcept nogil:
        """A required move that is yet to be made comes next, unless it can close the tour."""
        cdef Slots owed = self.required[top]
        cdef int slot
        for slot in range(self.graph.degree[top]):
            if self.visited[self.graph.target[top * self.graph.width + slot]]:
                owed &= ~only(slot)
        if not owed or (self.closed and self.depth == 1):
            return ~<Slots>0
        return 0 if owed & (owed - 1) else owed

    cdef inline Slots _owed_at_start(self) noexcept nogil:
        """The start's required moves but for the first, which are left to close the tour."""
        return self.required[self.vertex[1]] & ~only(self.slot[1]) if self.closed else 0

    cdef inline bint _holds_tour(self) noexcept nogil:
        if self.depth != self.graph.size:
            return False
        if self.prune:
            return self.depth < self.dead_depth
        cdef int32_t last = self.vertex[self.depth]
        if not self._may_end_on(last) or (self.one_way and self.vertex[2] > last):
            return False
        cdef Slots owed = self._owed_at_start()
        return not owed or owed == only(self.graph.slot_towards(self.vertex[1], last))

    cdef bint _may_end_on(self, int32_t vertex) noexcept nogil:
        if self.end != NO_VERTEX and vertex != self.end:
            return False
        return not self.closed or (
            self.graph.size > 2 and self.graph.slot_towards(self.vertex[1], vertex) != NO_SLOT
        )

    # Pushing and popping

    cdef void _push_start(self, int32_t start) noexcept nogil:
        self._place(start)
        if self.prune and not self._begin_edges(start):
            self.dead_depth = 1
        self._allow_moves(0)

    cdef inline void _push(self, int slot) noexcept nogil:
        cdef int32_t origin = self.vertex[self.depth]
        cdef int32_t move = origin * self.graph.width + slot
        self.slot[self.depth] = <int8_t>slot
        self.direction[self.depth] = self.graph.direction[move]
        self._place(self.graph.target[move])
        if self.prune and self.depth < self.dead_depth:
            self.marks[self.depth] = self.edges.mark
            if not self._extend_edges(origin, slot):
                self.dead_depth = self.depth
        self._allow_moves(only(self.graph.back[move]))

    cdef inline void _place(self, int32_t vertex) noexcept nogil:
        self.pushes += 1
        self.depth += 1
        self.vertex[self.depth] = vertex
        self.tried[self.depth] = self.surveyed[self.depth] = 0
        self.visited[vertex] = 1

    cdef inline void _allow_moves(self, Slots way_back) noexcept nogil:
        cdef Slots slots = 0
        if not self.prune:
            slots = self._legal_slots()
        elif self.depth < self.dead_depth:
            slots = self.edges.sites[self.vertex[self.depth]].possible & MOVE_EDGES & ~way_back
            if self.has_clues:
                slots &= self._legal_slots()
        self.allowed[self.depth] = slots

    cdef inline void _pop(self) noexcept nogil:
        if self.prune and self.depth <= self.dead_depth:
            self.dead_depth = NEVER
            if self.edges.mark.changes != self.marks[self.depth].changes:
                self.edges.rewind(self.marks[self.depth])
        self.visited[self.vertex[self.depth]] = 0
        self.pops += 1
        self.depth -= 1
        self.tried[self.depth] |= only(self.slot[self.depth])

    # Telling `edges` what is known

    cdef bint _begin_edges(self, int32_t start) noexcept nogil:
        """Draw what follows from all that is asked of a tour. False if none is left."""
        cdef int32_t vertex, step, last = self.graph.size
        cdef int slot
        cdef Slots owed
        cdef int32_t like_start = self.graph.vertices_of_colour[self.graph.colour[start]]
        if self.graph.is_bipartite and like_start != (last + 1) // 2:
            return False
        self.edges.begin(start)
        for vertex in range(self.graph.size):
            if self.clue_step[vertex]:
                if not self._colour_fits(vertex, self.clue_step[vertex]):
                    return False
            elif vertex != start and self._colour_fits(vertex, last) and self._may_end_on(vertex):
                self.edges.allow_end(vertex)
        if not self.edges.settle_all():
            return False
        for step in range(2, last):
            vertex = self.clue_vertex[step]
            if vertex != NO_VERTEX and self.clue_vertex[step + 1] != NO_VERTEX:
                slot = self.graph.slot_towards(vertex, self.clue_vertex[step + 1])
                if slot == NO_SLOT or not self.edges.follow(vertex, slot):
                    return False
        for vertex in range(self.graph.size):
            owed = 0 if self.closed and vertex == start else self.required[vertex]
            while owed:
                slot = lowest_bit(owed)
                owed &= owed - 1
                if self.closed and self.graph.target[vertex * self.graph.width + slot] == start:
                    continue  # It may be the first move or the last.
                if not self.edges.follow(vertex, slot):
                    return False
        return True

    cdef inline bint _colour_fits(self, int32_t vertex, int32_t step) noexcept nogil:
        if not self.graph.is_bipartite:
            return True
        return self.graph.colour[vertex] == self.graph.colour[self.vertex[1]] ^ ((step - 1) & 1)

    cdef inline bint _extend_edges(self, int32_t origin, int slot) noexcept nogil:
        """Draw what follows from the move just pushed. False if no tour is left."""
        if self.depth == 2 and not self._narrow_ends(self.vertex[2]):
            return False
        if self.edges.sites[origin].chosen & only(slot):
            return True
        return self.edges.follow(origin, slot)

    cdef bint _narrow_ends(self, int32_t second) noexcept nogil:
        """Draw what the first move says of the last. False if no tour is left."""
        cdef int32_t* targets = &self.graph.target[self.vertex[1] * self.graph.width]
        cdef Slots owed = self._owed_at_start()
        cdef int32_t vertex
        if owed & (owed - 1):
            return False
        if owed and not self.edges.follow(targets[lowest_bit(owed)], END_SLOT):
            return False
        for vertex in range(second + 1 if self.one_way else 0):
            if self.edges.sites[vertex].chosen & END_EDGE:
                return False
            if self.edges.sites[vertex].possible & END_EDGE:
                self.edges.rule_out(vertex, END_SLOT)
        return self.edges.settle()
