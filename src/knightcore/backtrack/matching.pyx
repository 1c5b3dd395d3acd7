"""Pruning by counting: rules out the links that belong to no *cover*.

A cover gives every vertex two links, in one cycle or several, so a tour is one. Links join the two
colours, which makes a cover a bipartite matching. Call the end's colour *left*, and let a search
leave left vertices by unused links and the others by used ones. A path to a vertex that lacks a
link then enlarges the matching, and a cycle turns one cover into another. So an unused link is in
some cover only if it lies within a strongly connected component (Régin, 1994).
"""

cimport cython
from libc.stdint cimport int8_t, int32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.links cimport END_LINK, END_SLOT, Links, Site
from knightcore.backtrack.moves cimport NO_CELL, SLOTS, Moves
from knightcore.portable cimport count_bits, lowest_bit


cdef enum:
    COMPLETE = 0x7FFFFFFF  # the number of a vertex whose component is known


@cython.final
cdef class Matching:
    def __cinit__(self, Moves moves not None, Links links not None):
        self.moves = moves
        self.links = links
        self.arena = Arena()
        self.vertices = <Vertex*>self.arena.zeros(moves.cells + 1, sizeof(Vertex))
        self.waiting = <int32_t*>self.arena.zeros(moves.squares + 1, sizeof(int32_t))

    cdef bint narrow(self, const int32_t* cells, int32_t count, int8_t end_colour) noexcept nogil:
        """Rule out links at `cells`, which hold all undecided ones. False if no cover is left."""
        cdef Vertex* vertex = &self.vertices[self.links.apex]
        cdef int32_t place
        self.left_colour = end_colour
        vertex.used = vertex.number = 0
        vertex.lack = not self.links.sites[self.links.apex].chosen & END_LINK
        for place in range(count):
            vertex = &self.vertices[cells[place]]
            vertex.used = vertex.number = 0
            vertex.lack = <int8_t>(2 - count_bits(self.links.sites[cells[place]].chosen))
        for place in range(count):
            while self._is_left(cells[place]) and self.vertices[cells[place]].lack:
                if not self._augment(cells[place]):
                    return False
        self.clock = 0
        for place in range(count):
            if not self.vertices[cells[place]].number:
                self._find_components(cells[place])
        for place in range(count):
            if self._is_left(cells[place]):
                self._rule_out_crossings(cells[place])
        return self.links.settle()

    cdef bint _augment(self, int32_t source) noexcept nogil:
        """Give `source` one more link, by a breadth-first search. False if it cannot have one."""
        cdef int32_t vertex, target, done = 0, reached = 1, sink = NO_CELL
        cdef unsigned exits
        cdef int slot
        self.waiting[0] = source
        self.vertices[source].number = 1
        while done < reached and sink == NO_CELL:
            vertex = self.waiting[done]
            done += 1
            exits = self._exits(vertex)
            while exits and sink == NO_CELL:
                slot = lowest_bit(exits)
                exits &= exits - 1
                target = self._across(vertex, slot)
                if not self.vertices[target].number:
                    self.vertices[target].number = 1
                    self.vertices[target].parent = vertex
                    self.vertices[target].slot = <int8_t>slot
                    self.waiting[reached] = target
                    reached += 1
                    if self.vertices[target].lack and not self._is_left(target):
                        sink = target
        for done in range(reached):
            self.vertices[self.waiting[done]].number = 0
        if sink != NO_CELL:
            self._flip_path(source, sink)
        return sink != NO_CELL

    cdef void _flip_path(self, int32_t source, int32_t sink) noexcept nogil:
        cdef int32_t parent, vertex = sink
        cdef int slot, back
        self.vertices[source].lack -= 1
        self.vertices[sink].lack -= 1
        while vertex != source:
            parent, slot = self.vertices[vertex].parent, self.vertices[vertex].slot
            if vertex == self.links.apex:
                self.end, back = parent, 0
            elif parent == self.links.apex:
                back = END_SLOT
            else:
                back = self.moves.back[parent * SLOTS + slot]
            self.vertices[parent].used ^= 1 << slot
            self.vertices[vertex].used ^= 1 << back
            vertex = parent

    cdef void _find_components(self, int32_t root) noexcept nogil:
        """Tarjan's depth-first search, which leaves each component's name in `low`."""
        cdef int32_t target, current = root, unplaced = 1
        cdef Vertex* vertex
        self._enter(root, NO_CELL)
        self.waiting[0] = root
        while current != NO_CELL:
            vertex = &self.vertices[current]
            if vertex.unexplored:
                target = self._across(current, lowest_bit(vertex.unexplored))
                if not self.vertices[target].number:
                    self._enter(target, current)
                    self.waiting[unplaced] = current = target
                    unplaced += 1
                    continue  # the link is looked at again when the search comes back
                if self.vertices[target].number != COMPLETE:
                    vertex.low = min(vertex.low, self.vertices[target].low)
                vertex.unexplored &= vertex.unexplored - 1
                continue
            while vertex.low == vertex.number:
                unplaced -= 1
                self.vertices[self.waiting[unplaced]].low = vertex.low
                self.vertices[self.waiting[unplaced]].number = COMPLETE
            current = vertex.parent

    cdef inline void _enter(self, int32_t vertex, int32_t parent) noexcept nogil:
        self.clock += 1
        self.vertices[vertex].number = self.vertices[vertex].low = self.clock
        self.vertices[vertex].parent = parent
        self.vertices[vertex].unexplored = self._exits(vertex)

    cdef void _rule_out_crossings(self, int32_t cell) noexcept nogil:
        cdef unsigned unused = self._exits(cell)
        cdef int slot
        while unused:
            slot = lowest_bit(unused)
            unused &= unused - 1
            if self.vertices[self._across(cell, slot)].low != self.vertices[cell].low:
                self.links.rule_out(cell, slot)

    cdef inline bint _is_left(self, int32_t vertex) noexcept nogil:
        return vertex != self.links.apex and self.moves.colour[vertex] == self.left_colour

    cdef inline unsigned _exits(self, int32_t vertex) noexcept nogil:
        cdef Site site = self.links.sites[vertex]
        cdef unsigned used = self.vertices[vertex].used
        return site.possible & ~site.chosen & ~used if self._is_left(vertex) else used

    cdef inline int32_t _across(self, int32_t vertex, int slot) noexcept nogil:
        if vertex == self.links.apex:
            return self.end
        return self.links.apex if slot == END_SLOT else self.moves.target[vertex * SLOTS + slot]
