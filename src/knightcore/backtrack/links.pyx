"""Pruning by deduction: which moves the rest of a tour must use, and which it cannot.

Join the start and the end of a tour to one more vertex, the *apex*. The tour becomes a cycle, in
which every vertex has two *links*. Three rules then feed each other until none applies:

- a vertex with two possible links left uses both;
- a vertex with two chosen links loses the others;
- a chain of chosen links may not close on itself before it holds every square.

A vertex left with fewer than two possible links proves that the path so far leads to no tour. The
outcome does not depend on the order in which the rules fire. Vandegriend and Culberson (1998)
prune their search for Hamiltonian cycles in the same way.
"""

cimport cython
from libc.stdint cimport int32_t, uint16_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.moves cimport HOLE, SLOTS, Moves
from knightcore.portable cimport lowest_bit


cdef inline unsigned without_lowest(unsigned bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline bint at_most_two(unsigned bits) noexcept nogil:
    return without_lowest(without_lowest(bits)) == 0


@cython.final
cdef class Links:
    """What is known of each link, with a trail of changes by which to go back."""

    def __cinit__(self, Moves moves not None):
        # A site changes once for each of its links, and each chosen link moves two mates.
        cdef size_t most_changes = (SLOTS + 3) * (<size_t>moves.squares + 1)
        self.moves = moves
        self.apex = moves.cells
        self.arena = Arena()
        self.sites = <Site*>self.arena.zeros(moves.cells + 1, sizeof(Site))
        self.trail = <Change*>self.arena.zeros(most_changes, sizeof(Change))
        self.ends = <int32_t*>self.arena.zeros(moves.squares, sizeof(int32_t))
        self.place_in_ends = <int32_t*>self.arena.zeros(moves.cells, sizeof(int32_t))
        self.tight = <int32_t*>self.arena.zeros(most_changes, sizeof(int32_t))

    cdef void begin(self, int32_t start) noexcept nogil:
        """Forget everything but the start. Call `allow_end` next, and then `settle_all`."""
        cdef int32_t cell
        for cell in range(self.moves.cells):
            self.sites[cell].possible = (1 << self.moves.degree[cell]) - 1
            self.sites[cell].chosen = 0
            self.sites[cell].mate = cell
        self.sites[start].possible |= START_LINK
        self.sites[start].chosen = START_LINK
        self.sites[start].mate = self.apex
        self.sites[self.apex].chosen = START_LINK
        self.sites[self.apex].mate = start
        self.mark.changes = self.mark.ends = self.tight_count = 0
        self.mark.missing = self.moves.squares

    cdef void allow_end(self, int32_t cell) noexcept nogil:
        self.sites[cell].possible |= END_LINK
        self.ends[self.mark.ends] = cell
        self.place_in_ends[cell] = self.mark.ends
        self.mark.ends += 1

    cdef bint settle_all(self) noexcept nogil:
        cdef int32_t cell
        for cell in range(self.moves.cells):
            if self.moves.colour[cell] != HOLE and at_most_two(self.sites[cell].possible):
                self.tight[self.tight_count] = cell
                self.tight_count += 1
        return self.settle()

    cdef bint follow(self, int32_t cell, int slot) noexcept nogil:
        """Choose a link and draw the consequences. False if no tour is left."""
        if not self.sites[cell].possible >> slot & 1:
            return False
        if not self.sites[cell].chosen >> slot & 1:
            self._choose(cell, slot)
        return self.settle()

    cdef void rule_out(self, int32_t cell, int slot) noexcept nogil:
        """Drop a link that is possible but not chosen. Call `settle` afterwards."""
        cdef int32_t move = cell * SLOTS + slot
        self._detach(cell, slot)
        if slot == END_SLOT:
            self._forget_end(cell)
        else:
            self._detach(self.moves.target[move], self.moves.back[move])

    cdef bint settle(self) noexcept nogil:
        """Apply the rules until none applies. False if no tour is left."""
        cdef int32_t cell
        cdef Site site
        while True:
            while self.tight_count:
                cell = self.tight[self.tight_count - 1]
                site = self.sites[cell]
                if not without_lowest(site.possible):
                    return False
                if site.possible == site.chosen:
                    self.tight_count -= 1
                else:
                    self._choose(cell, lowest_bit(site.possible ^ site.chosen))
            if self.mark.ends != 1:
                return self.mark.ends or self.sites[self.apex].chosen & END_LINK
            self._choose(self.ends[0], END_SLOT)

    cdef void rewind(self, Mark mark) noexcept nogil:
        """Go back to what was known when `self.mark` had this value."""
        cdef Site* sites = self.sites
        cdef Change* change = &self.trail[self.mark.changes]
        cdef Change* oldest = &self.trail[mark.changes]
        while change != oldest:
            change -= 1
            sites[change.cell] = change.before
        self.mark = mark
        self.tight_count = 0

    cdef inline void _choose(self, int32_t cell, int slot) noexcept nogil:
        cdef int32_t other, place
        if slot == END_SLOT:
            other = self.apex
            self._edit(other).chosen |= END_LINK
            for place in range(self.mark.ends):
                if self.ends[place] != cell:
                    self._detach(self.ends[place], END_SLOT)
            self.mark.ends = 0
        else:
            other = self.moves.target[cell * SLOTS + slot]
            self._attach(other, self.moves.back[cell * SLOTS + slot])
        self._attach(cell, slot)
        self.mark.missing -= 1
        if self.mark.missing > 1:
            self._join(self.sites[cell].mate, self.sites[other].mate)

    cdef inline void _attach(self, int32_t cell, int slot) noexcept nogil:
        """Choose one side of a link. If it is the square's second, rule out the rest."""
        cdef Site* site = self._edit(cell)
        cdef bint is_second = site.chosen != 0
        cdef unsigned rest
        cdef int32_t move
        site.chosen |= 1 << slot
        if not is_second:
            return
        rest = site.possible ^ site.chosen
        site.possible = site.chosen
        if rest & END_LINK:
            self._forget_end(cell)
        rest &= MOVE_LINKS
        while rest:
            move = cell * SLOTS + lowest_bit(rest)
            self._detach(self.moves.target[move], self.moves.back[move])
            rest = without_lowest(rest)

    cdef inline void _join(self, int32_t tip, int32_t other_tip) noexcept nogil:
        """Record the tips of a chain that has grown, and rule out the link between them."""
        cdef unsigned undecided
        cdef int slot
        self._edit(tip).mate = other_tip
        self._edit(other_tip).mate = tip
        if tip == self.apex:
            tip, other_tip = other_tip, tip
        undecided = self.sites[tip].possible ^ self.sites[tip].chosen
        if other_tip == self.apex:
            if undecided & END_LINK:
                self.rule_out(tip, END_SLOT)
        elif self.moves.colour[tip] != self.moves.colour[other_tip]:
            slot = self.moves.slot_towards(tip, other_tip)
            if slot >= 0 and undecided >> slot & 1:
                self.rule_out(tip, slot)

    cdef inline void _detach(self, int32_t cell, int slot) noexcept nogil:
        """Rule out one side of a link."""
        cdef Site* site = self._edit(cell)
        site.possible &= <uint16_t>~(1 << slot)
        self.tight[self.tight_count] = cell  # kept only if it is tight: a branch would mispredict
        self.tight_count += at_most_two(site.possible)

    cdef inline void _forget_end(self, int32_t cell) noexcept nogil:
        cdef int32_t place = self.place_in_ends[cell]
        cdef int32_t last = self.mark.ends - 1
        self.ends[place] = self.ends[last]
        self.place_in_ends[self.ends[last]] = place
        self.ends[last] = cell
        self.place_in_ends[cell] = last
        self.mark.ends = last

    cdef inline Site* _edit(self, int32_t cell) noexcept nogil:
        """The site of `cell`, saved on the trail so that it may be changed."""
        cdef Change* change = &self.trail[self.mark.changes]
        self.mark.changes += 1
        change.cell = cell
        change.before = self.sites[cell]
        return &self.sites[cell]
