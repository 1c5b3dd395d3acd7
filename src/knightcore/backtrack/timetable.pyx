"""Pruning by clues: rules out the links that no walk can use while keeping to the clues.

A *walk* is a tour that may repeat squares: it goes from the top of the stack to a possible end in
the right number of moves, is on each clue at its step and at no other, never turns straight back,
and passes through a square only by way of that square's chosen links. All walks can be followed
together, a move at a time: forwards, and then back from those that came to an end.
"""

cimport cython
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.links cimport END_LINK, MOVE_LINKS, Links, Site
from knightcore.backtrack.moves cimport NO_CELL, SLOTS, Moves
from knightcore.portable cimport lowest_bit


cdef inline unsigned partners(Site site, unsigned links) noexcept nogil:
    """The links that a square may use together with one of `links`, which is not empty."""
    cdef unsigned chosen = site.chosen, others = site.possible ^ site.chosen
    if chosen and not chosen & (chosen - 1):
        return (others if links & chosen else 0) | (chosen if links & others else 0)
    return site.possible if links & (links - 1) else site.possible ^ links


@cython.final
cdef class Timetable:
    """Its owner points `clue_step` and `clue_cell` at the clues."""

    def __cinit__(self, Moves moves not None, Links links not None):
        cdef size_t most = min(moves.squares, <int32_t>MOST_TIMED)
        self.moves = moves
        self.links = links
        self.arena = Arena()
        self.place = <int32_t*>self.arena.zeros(moves.cells, sizeof(int32_t))
        self.arrivals = <uint16_t*>self.arena.zeros(most * most, sizeof(uint16_t))
        self.departures = <uint16_t*>self.arena.zeros(most * most, sizeof(uint16_t))
        self.walked = <uint16_t*>self.arena.zeros(most, sizeof(uint16_t))

    cdef bint narrow(self, const int32_t* cells, int32_t count, unsigned way_in) noexcept nogil:
        """Rule out links. False if no tour is left.

        `cells` has the top of the stack, entered by the link `way_in`, then every unvisited square.
        """
        cdef int32_t place
        self.cells = cells
        self.count = count
        for place in range(count):
            self.place[cells[place]] = place
        memset(self.arrivals, 0, count * count * sizeof(uint16_t))
        memset(self.departures, 0, count * count * sizeof(uint16_t))
        memset(self.walked, 0, count * sizeof(uint16_t))
        self._walk_forwards(way_in)
        self._walk_back()
        return self._rule_out_unwalked()

    cdef void _walk_forwards(self, unsigned way_in) noexcept nogil:
        cdef int32_t time, place, cell, move, target, count = self.count
        cdef uint16_t* now
        cdef unsigned exits
        self.arrivals[0] = <uint16_t>way_in
        for time in range(count - 1):
            now = &self.arrivals[time * count]
            for place in range(count):
                if not now[place]:
                    continue
                cell = self.cells[place]
                exits = partners(self.links.sites[cell], now[place]) & MOVE_LINKS
                while exits:
                    move = cell * SLOTS + lowest_bit(exits)
                    exits &= exits - 1
                    target = self.moves.target[move]
                    if self._fits(target, self.moves.squares - count + time + 2):
                        now[count + self.place[target]] |= 1 << self.moves.back[move]

    cdef void _walk_back(self) noexcept nogil:
        cdef int32_t time, place, cell, move, here, origin, count = self.count
        cdef unsigned entries
        for place in range(count):
            here = (count - 1) * count + place
            self.departures[here] = self.links.sites[self.cells[place]].possible & END_LINK
        for time in range(count - 1, -1, -1):
            for place in range(count):
                here = time * count + place
                if not self.departures[here]:
                    continue
                cell = self.cells[place]
                entries = partners(self.links.sites[cell], self.departures[here])
                entries &= self.arrivals[here]
                if entries:
                    self.walked[place] |= entries | self.departures[here]
                while entries and time:
                    move = cell * SLOTS + lowest_bit(entries)
                    entries &= entries - 1
                    origin = self.place[self.moves.target[move]]
                    self.departures[(time - 1) * count + origin] |= 1 << self.moves.back[move]

    cdef bint _rule_out_unwalked(self) noexcept nogil:
        cdef int32_t place, cell
        cdef unsigned unwalked
        for place in range(self.count):
            cell = self.cells[place]
            unwalked = self.links.sites[cell].possible & ~self.walked[place]
            if unwalked & self.links.sites[cell].chosen:
                return False
            while unwalked:
                self.links.rule_out(cell, lowest_bit(unwalked))
                unwalked &= unwalked - 1
        return self.links.settle()

    cdef inline bint _fits(self, int32_t cell, int32_t step) noexcept nogil:
        if self.clue_cell[step] != NO_CELL:
            return cell == self.clue_cell[step]
        return not self.clue_step[cell] and cell != self.cells[0]
