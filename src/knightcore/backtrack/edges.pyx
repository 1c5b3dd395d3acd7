"""Pruning by deduction: which moves the rest of a tour must use, and which it cannot.

Join the start and the end of a tour to one more vertex, the *apex*. The tour becomes a cycle, in
which every vertex uses two edges. Three rules then feed each other until none applies:

- a vertex with two possible edges left uses both;
- a vertex with two chosen edges loses the others;
- a chain of chosen edges may not close on itself before it holds every vertex.

A vertex left with fewer than two possible edges proves that the path so far leads to no tour. The
outcome does not depend on the order in which the rules fire. Vandegriend and Culberson (1998)
prune their search for Hamiltonian cycles in the same way.
"""

cimport cython
from libc.stdint cimport int32_t

from knightcore.backtrack.moves cimport NO_SLOT, Arena, Moves, Slots, only
from knightcore.portable cimport lowest_bit


cdef inline Slots without_lowest(Slots bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline bint at_most_two(Slots bits) noexcept nogil:
    return without_lowest(without_lowest(bits)) == 0


@cython.final
cdef class Edges:
    """What is known of each edge, with a trail of changes by which to go back."""

    def __cinit__(self, Moves moves not None):
        # A site changes once for each of its edges, and each chosen edge moves two mates.
        cdef size_t most_changes = (moves.width + 3) * (<size_t>moves.size + 1)
        self.moves = moves
        self.apex = moves.size
        self.arena = Arena()
        self.sites = <Site*>self.arena.zeros(moves.size + 1, sizeof(Site))
        self.trail = <Site*>self.arena.zeros(most_changes, sizeof(Site))
        self.ends = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))
        self.place_in_ends = <int32_t*>self.arena.zeros(moves.size, sizeof(int32_t))
        self.tight = <int32_t*>self.arena.zeros(most_changes, sizeof(int32_t))

    cdef void begin(self, int32_t start) noexcept nogil:
        """Forget everything but the start. Call `allow_end` next, and then `settle_all`."""
        cdef int32_t vertex
        for vertex in range(self.moves.size):
            self.sites[vertex] = Site(only(self.moves.degree[vertex]) - 1, 0, vertex, vertex)
        self.sites[start].possible |= START_EDGE
        self.sites[start].chosen = START_EDGE
        self.sites[start].mate = self.apex
        self.sites[self.apex] = Site(0, START_EDGE, start, self.apex)
        self.mark.changes = self.mark.ends = self.tight_count = 0
        self.mark.missing = self.moves.size

    cdef void allow_end(self, int32_t vertex) noexcept nogil:
        self.sites[vertex].possible |= END_EDGE
        self.ends[self.mark.ends] = vertex
        self.place_in_ends[vertex] = self.mark.ends
        self.mark.ends += 1

    cdef bint settle_all(self) noexcept nogil:
        cdef int32_t vertex
        for vertex in range(self.moves.size):
            if at_most_two(self.sites[vertex].possible):
                self.tight[self.tight_count] = vertex
                self.tight_count += 1
        return self.settle()

    cdef bint follow(self, int32_t vertex, int slot) noexcept nogil:
        """Choose an edge and draw the consequences. False if no tour is left."""
        if not self.sites[vertex].possible >> slot & 1:
            return False
        if not self.sites[vertex].chosen >> slot & 1:
            self._choose(vertex, slot)
        return self.settle()

    cdef void rule_out(self, int32_t vertex, int slot) noexcept nogil:
        """Drop an edge that is possible but not chosen. Call `settle` afterwards."""
        cdef int32_t move = vertex * self.moves.width + slot
        self._detach(vertex, slot)
        if slot == END_SLOT:
            self._forget_end(vertex)
        else:
            self._detach(self.moves.target[move], self.moves.back[move])

    cdef bint settle(self) noexcept nogil:
        """Apply the rules until none applies. False if no tour is left."""
        cdef int32_t vertex
        cdef Site site
        while True:
            while self.tight_count:
                vertex = self.tight[self.tight_count - 1]
                site = self.sites[vertex]
                if not without_lowest(site.possible):
                    return False
                if site.possible == site.chosen:
                    self.tight_count -= 1
                else:
                    self._choose(vertex, lowest_bit(site.possible ^ site.chosen))
            if self.mark.ends != 1:
                return self.mark.ends > 0 or (self.sites[self.apex].chosen & END_EDGE) != 0
            self._choose(self.ends[0], END_SLOT)

    cdef void rewind(self, Mark mark) noexcept nogil:
        """Go back to what was known when `self.mark` had this value."""
        cdef Site* sites = self.sites
        cdef Site* saved = &self.trail[self.mark.changes]
        cdef Site* oldest = &self.trail[mark.changes]
        while saved != oldest:
            saved -= 1
            sites[saved.vertex] = saved[0]
        self.mark = mark
        self.tight_count = 0

    cdef inline void _choose(self, int32_t vertex, int slot) noexcept nogil:
        cdef int32_t other, place
        if slot == END_SLOT:
            other = self.apex
            self._edit(other).chosen |= END_EDGE
            for place in range(self.mark.ends):
                if self.ends[place] != vertex:
                    self._detach(self.ends[place], END_SLOT)
            self.mark.ends = 0
        else:
            other = self.moves.target[vertex * self.moves.width + slot]
            self._attach(other, self.moves.back[vertex * self.moves.width + slot])
        self._attach(vertex, slot)
        self.mark.missing -= 1
        if self.mark.missing > 1:
            self._join(self.sites[vertex].mate, self.sites[other].mate)

    cdef inline void _attach(self, int32_t vertex, int slot) noexcept nogil:
        """Choose one side of an edge. If it is the vertex's second, rule out the rest."""
        cdef Site* site = self._edit(vertex)
        cdef bint is_second = site.chosen != 0
        cdef Slots rest
        cdef int32_t move
        site.chosen |= only(slot)
        if not is_second:
            return
        rest = site.possible ^ site.chosen
        site.possible = site.chosen
        if rest & END_EDGE:
            self._forget_end(vertex)
        rest &= MOVE_EDGES
        while rest:
            move = vertex * self.moves.width + lowest_bit(rest)
            self._detach(self.moves.target[move], self.moves.back[move])
            rest = without_lowest(rest)

    cdef inline void _join(self, int32_t tip, int32_t other_tip) noexcept nogil:
        """Record the tips of a chain that has grown, and rule out the edge between them."""
        cdef Slots undecided
        cdef int slot
        self._edit(tip).mate = other_tip
        self._edit(other_tip).mate = tip
        if tip == self.apex:
            tip, other_tip = other_tip, tip
        undecided = self.sites[tip].possible ^ self.sites[tip].chosen
        if other_tip == self.apex:
            if undecided & END_EDGE:
                self.rule_out(tip, END_SLOT)
        elif self.moves.colour[tip] != self.moves.colour[other_tip] or not self.moves.is_bipartite:
            slot = self.moves.slot_towards(tip, other_tip)
            if slot != NO_SLOT and undecided >> slot & 1:
                self.rule_out(tip, slot)

    cdef inline void _detach(self, int32_t vertex, int slot) noexcept nogil:
        """Rule out one side of an edge."""
        cdef Site* site = self._edit(vertex)
        site.possible &= ~only(slot)
        self.tight[self.tight_count] = vertex  # kept only if it is tight: a branch would mispredict
        self.tight_count += at_most_two(site.possible)

    cdef inline void _forget_end(self, int32_t vertex) noexcept nogil:
        cdef int32_t place = self.place_in_ends[vertex]
        cdef int32_t last = self.mark.ends - 1
        self.ends[place] = self.ends[last]
        self.place_in_ends[self.ends[last]] = place
        self.ends[last] = vertex
        self.place_in_ends[vertex] = last
        self.mark.ends = last

    cdef inline Site* _edit(self, int32_t vertex) noexcept nogil:
        """The site of `vertex`, saved on the trail so that it may be changed."""
        self.trail[self.mark.changes] = self.sites[vertex]
        self.mark.changes += 1
        return &self.sites[vertex]
