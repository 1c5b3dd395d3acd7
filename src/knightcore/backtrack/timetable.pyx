"""Pruning by clues: rules out the edges that no walk can use while keeping to the clues.

A *walk* is a tour that may repeat vertices: it goes from the top of the stack to a possible end in
the right number of moves, is on each clue at its step and at no other, never turns straight back,
and passes through a vertex only by way of that vertex's chosen edges. All walks can be followed
together, a move at a time: forwards, and then back from those that came to an end.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memset

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.edges cimport END_EDGE, MOVE_EDGES, Edges, Site
from knightcore.backtrack.moves cimport NO_VERTEX, Moves, Slots, only
from knightcore.portable cimport lowest_bit


cdef inline Slots partners(Site site, Slots edges) noexcept nogil:
    """The edges that a vertex may use together with one of `edges`, which is not empty."""
    cdef Slots chosen = site.chosen, others = site.possible ^ site.chosen
    if chosen and not chosen & (chosen - 1):
        return (others if edges & chosen else 0) | (chosen if edges & others else 0)
    return site.possible if edges & (edges - 1) else site.possible ^ edges


@cython.final
cdef class Timetable:
    """Its owner points `clue_step` and `clue_vertex` at the clues."""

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
