"""Pruning by counting: rules out the edges that belong to no *cover*.

A cover gives every vertex two edges, in one cycle or several, so a tour is one. Where every edge
joins two colours, a cover is a bipartite matching. Call the end's colour *left*, and let a search
leave left vertices by unused edges and the others by used ones. A path to a vertex that lacks an
edge then enlarges the matching, and a cycle turns one cover into another. So an unused edge is in
some cover only if it lies within a strongly connected component (Régin, 1994).
"""

cimport cython
from libc.stdint cimport int8_t, int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport END_EDGE, END_SLOT, Edges, Site
from knightcore.backtrack.moves cimport NO_VERTEX, Moves, Slots, only
from knightcore.portable cimport count_bits, lowest_bit


cdef enum:
    COMPLETE = 0x7FFFFFFF  # the number of a vertex whose component is known


@cython.final
cdef class Matching:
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
