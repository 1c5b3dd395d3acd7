"""Pruning that looks at every unvisited vertex, and so is kept for where the search turns back.

The unvisited vertices must hang together, and the next clue must be near enough. Where they are few
enough, `Matching` and `Timetable` rule out more edges. The checks take turns until none learns
anything, so the outcome does not depend on their order.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t
from libc.string cimport memset

from knightcore.backtrack.edges cimport END_EDGE, END_SLOT, MOVE_EDGES, Edges, Mark, Site
from knightcore.backtrack.moves cimport NO_VERTEX, Arena, Moves, Slots, only
from knightcore.portable cimport count_bits, lowest_bit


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


cdef enum:
    COMPLETE = 0x7FFFFFFF  # the number of a vertex whose component is known


@cython.final
cdef class Matching:
    """Pruning by counting: rules out the edges that belong to no *cover*.

    A cover gives every vertex two edges, in one cycle or several, so a tour is one. Where every
    edge joins two colours, a cover is a bipartite matching. Call the end's colour *left*, and let a
    search leave left vertices by unused edges and the others by used ones. A path to a vertex that
    lacks an edge then enlarges the matching, and a cycle turns one cover into another. So an unused
    edge is in some cover only if it lies within a strongly connected component (Régin, 1994).
    """

    def __cinit__(self, Moves moves not None, Edges edges not None):
        self.moves = moves
        self.edges = edges
        self.arena = Arena()
        self.nodes = <Node*>self.arena.zeros(moves.size + 1, sizeof(Node))
        self.waiting = <int32_t*>self.arena.zeros(moves.size + 1, sizeof(int32_t))

    cdef bint narrow(self, const int32_t* vertices, int32_t count, int8_t left) noexcept nogil:
        """Rule out edges at `vertices`, which hold all undecided ones. False if no cover exists."""
        cdef Node* node = &self.nodes[self.edges.apex]
        cdef int32_t place
        self.left_colour = left
        node.used = node.number = 0
        node.lack = not self.edges.sites[self.edges.apex].chosen & END_EDGE
        for place in range(count):
            node = &self.nodes[vertices[place]]
            node.used = node.number = 0
            node.lack = <int8_t>(2 - count_bits(self.edges.sites[vertices[place]].chosen))
        for place in range(count):
            while self._is_left(vertices[place]) and self.nodes[vertices[place]].lack:
                if not self._augment(vertices[place]):
                    return False
        self.clock = 0
        for place in range(count):
            if not self.nodes[vertices[place]].number:
                self._find_components(vertices[place])
        for place in range(count):
            if self._is_left(vertices[place]):
                self._rule_out_crossings(vertices[place])
        return self.edges.settle()

    cdef bint _augment(self, int32_t source) noexcept nogil:
        """Give `source` one more edge, by a breadth-first search. False if it cannot have one."""
        cdef int32_t vertex, target, done = 0, reached = 1, sink = NO_VERTEX
        cdef Slots exits
        cdef int slot
        self.waiting[0] = source
        self.nodes[source].number = 1
        while done < reached and sink == NO_VERTEX:
            vertex = self.waiting[done]
            done += 1
            exits = self._exits(vertex)
            while exits and sink == NO_VERTEX:
                slot = lowest_bit(exits)
                exits &= exits - 1
                target = self._across(vertex, slot)
                if not self.nodes[target].number:
                    self.nodes[target].number = 1
                    self.nodes[target].parent = vertex
                    self.nodes[target].slot = <int8_t>slot
                    self.waiting[reached] = target
                    reached += 1
                    if self.nodes[target].lack and not self._is_left(target):
                        sink = target
        for done in range(reached):
            self.nodes[self.waiting[done]].number = 0
        if sink != NO_VERTEX:
            self._flip_path(source, sink)
        return sink != NO_VERTEX

    cdef void _flip_path(self, int32_t source, int32_t sink) noexcept nogil:
        cdef int32_t parent, vertex = sink
        cdef int slot, back
        self.nodes[source].lack -= 1
        self.nodes[sink].lack -= 1
        while vertex != source:
            parent, slot = self.nodes[vertex].parent, self.nodes[vertex].slot
            if vertex == self.edges.apex:
                self.end, back = parent, 0
            elif parent == self.edges.apex:
                back = END_SLOT
            else:
                back = self.moves.back[parent * self.moves.width + slot]
            self.nodes[parent].used ^= only(slot)
            self.nodes[vertex].used ^= only(back)
            vertex = parent

    cdef void _find_components(self, int32_t root) noexcept nogil:
        """Tarjan's depth-first search, which leaves each component's name in `low`."""
        cdef int32_t target, current = root, unplaced = 1
        cdef Node* node
        self._enter(root, NO_VERTEX)
        self.waiting[0] = root
        while current != NO_VERTEX:
            node = &self.nodes[current]
            if node.unexplored:
                target = self._across(current, lowest_bit(node.unexplored))
                if not self.nodes[target].number:
                    self._enter(target, current)
                    self.waiting[unplaced] = current = target
                    unplaced += 1
                    continue  # the edge is looked at again when the search comes back
                if self.nodes[target].number != COMPLETE:
                    node.low = min(node.low, self.nodes[target].low)
                node.unexplored &= node.unexplored - 1
                continue
            while node.low == node.number:
                unplaced -= 1
                self.nodes[self.waiting[unplaced]].low = node.low
                self.nodes[self.waiting[unplaced]].number = COMPLETE
            current = node.parent

    cdef inline void _enter(self, int32_t vertex, int32_t parent) noexcept nogil:
        self.clock += 1
        self.nodes[vertex].number = self.nodes[vertex].low = self.clock
        self.nodes[vertex].parent = parent
        self.nodes[vertex].unexplored = self._exits(vertex)

    cdef void _rule_out_crossings(self, int32_t vertex) noexcept nogil:
        cdef Slots unused = self._exits(vertex)
        cdef int slot
        while unused:
            slot = lowest_bit(unused)
            unused &= unused - 1
            if self.nodes[self._across(vertex, slot)].low != self.nodes[vertex].low:
                self.edges.rule_out(vertex, slot)

    cdef inline bint _is_left(self, int32_t vertex) noexcept nogil:
        return vertex != self.edges.apex and self.moves.colour[vertex] == self.left_colour

    cdef inline Slots _exits(self, int32_t vertex) noexcept nogil:
        cdef Site site = self.edges.sites[vertex]
        cdef Slots used = self.nodes[vertex].used
        return site.possible & ~site.chosen & ~used if self._is_left(vertex) else used

    cdef inline int32_t _across(self, int32_t vertex, int slot) noexcept nogil:
        if vertex == self.edges.apex:
            return self.end
        if slot == END_SLOT:
            return self.edges.apex
        return self.moves.target[vertex * self.moves.width + slot]


cdef inline Slots partners(Site site, Slots edges) noexcept nogil:
    """The edges that a vertex may use together with one of `edges`, which is not empty."""
    cdef Slots chosen = site.chosen, others = site.possible ^ site.chosen
    if chosen and not chosen & (chosen - 1):
        return (others if edges & chosen else 0) | (chosen if edges & others else 0)
    return site.possible if edges & (edges - 1) else site.possible ^ edges


@cython.final
cdef class Timetable:
    """Pruning by clues: rules out the edges that no walk can use while keeping to the clues.

    A *walk* is a tour that may repeat vertices: it goes from the top of the stack to a possible end
    in the right number of moves, is on each clue at its step and at no other, never turns straight
    back, and passes through a vertex only by way of that vertex's chosen edges. All walks can be
    followed together, a move at a time: forwards, and then back from those that came to an end.

    Its owner points `clue_step` and `clue_vertex` at the clues.
    """

    def __cinit__(self, Moves moves not None, Edges edges not None):
        cdef size_t most = min(moves.size, <int32_t>MOST_TIMED)
        self.moves = moves
        self.edges = edges
        self.arena = Arena()
        self.place = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))
        self.arrivals = <Slots*>self.arena.zeros(most * most, sizeof(Slots))
        self.departures = <Slots*>self.arena.zeros(most * most, sizeof(Slots))
        self.walked = <Slots*>self.arena.zeros(most, sizeof(Slots))

    cdef bint narrow(self, const int32_t* vertices, int32_t count, Slots way_in) noexcept nogil:
        """Rule out edges. False if no tour is left.

        `vertices` has the top of the stack, entered by the edge `way_in`, then the unvisited.
        """
        cdef int32_t place
        self.vertices = vertices
        self.count = count
        for place in range(count):
            self.place[vertices[place]] = place
        memset(self.arrivals, 0, count * count * sizeof(Slots))
        memset(self.departures, 0, count * count * sizeof(Slots))
        memset(self.walked, 0, count * sizeof(Slots))
        self._walk_forwards(way_in)
        self._walk_back()
        return self._rule_out_unwalked()

    cdef void _walk_forwards(self, Slots way_in) noexcept nogil:
        cdef int32_t time, place, vertex, move, target, count = self.count
        cdef Slots* now
        cdef Slots exits
        self.arrivals[0] = way_in
        for time in range(count - 1):
            now = &self.arrivals[time * count]
            for place in range(count):
                if not now[place]:
                    continue
                vertex = self.vertices[place]
                exits = partners(self.edges.sites[vertex], now[place]) & MOVE_EDGES
                while exits:
                    move = vertex * self.moves.width + lowest_bit(exits)
                    exits &= exits - 1
                    target = self.moves.target[move]
                    if self._fits(target, self.moves.size - count + time + 2):
                        now[count + self.place[target]] |= only(self.moves.back[move])

    cdef void _walk_back(self) noexcept nogil:
        cdef int32_t time, place, vertex, move, here, origin, count = self.count
        cdef Slots entries
        for place in range(count):
            here = (count - 1) * count + place
            self.departures[here] = self.edges.sites[self.vertices[place]].possible & END_EDGE
        for time in range(count - 1, -1, -1):
            for place in range(count):
                here = time * count + place
                if not self.departures[here]:
                    continue
                vertex = self.vertices[place]
                entries = partners(self.edges.sites[vertex], self.departures[here])
                entries &= self.arrivals[here]
                if entries:
                    self.walked[place] |= entries | self.departures[here]
                while entries and time:
                    move = vertex * self.moves.width + lowest_bit(entries)
                    entries &= entries - 1
                    origin = self.place[self.moves.target[move]]
                    self.departures[(time - 1) * count + origin] |= only(self.moves.back[move])

    cdef bint _rule_out_unwalked(self) noexcept nogil:
        cdef int32_t place, vertex
        cdef Slots unwalked
        for place in range(self.count):
            vertex = self.vertices[place]
            unwalked = self.edges.sites[vertex].possible & ~self.walked[place]
            if unwalked & self.edges.sites[vertex].chosen:
                return False
            while unwalked:
                self.edges.rule_out(vertex, lowest_bit(unwalked))
                unwalked &= unwalked - 1
        return self.edges.settle()

    cdef inline bint _fits(self, int32_t vertex, int32_t step) noexcept nogil:
        if self.clue_vertex[step] != NO_VERTEX:
            return vertex == self.clue_vertex[step]
        return not self.clue_step[vertex] and vertex != self.vertices[0]
