"""One run of a sweep that keeps only a random crowd of its states.

`knights._fallback.crowd` is the same in NumPy, and explains it. Here a state hands its row down to
a child, so that a row is copied only when both children live.
"""

cimport cython
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, log
from libc.stdint cimport int16_t, int32_t, uint16_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    CERTAIN = 1 << 30  # chances are whole numbers, so that no rounding can bias them

cdef double MOST_GAIN = 30, LEAST_WORTH = 1e-100
# As variables, these keep the compiler from turning `min` and `max` into branches.
cdef double ZERO = 0, MOST_CHANCE = CERTAIN

cdef struct State:
    double ways
    double worth
    int32_t row
    int32_t taken  # how many edges

cdef struct Child:
    double worth
    int32_t chance
    int32_t number  # twice its parent's, plus 1 if it takes the edge

cdef object STATE = np.dtype([("ways", "f8"), ("worth", "f8"), ("row", "i4"), ("taken", "i4")])
cdef object CHILD = np.dtype([("worth", "f8"), ("chance", "i4"), ("number", "i4")])


cdef inline double rough_exp(double power) noexcept nogil:
    """Within about 0.1% from -3 to 3, which is ample for a guess, and quicker than `exp`."""
    cdef double root = min(max(power, -MOST_GAIN), MOST_GAIN) / 64
    root = 1 + root * (1 + root / 2)
    for _ in range(6):
        root *= root
    return min(root, max(power + DBL_MAX, ZERO))  # 0 for -inf


@cython.final
cdef class Crowd:
    """A row has each slot's degree, then each slot's mate, and then any bits for the edges."""

    cdef const int32_t[:, ::1] slots, stays
    cdef const int16_t[:, ::1] pulls
    cdef const double[:, ::1] curves
    cdef const double[:, :, :, ::1] gains
    cdef int16_t[:, ::1] rows
    cdef int32_t[::1] spare_rows  # a stack, of height `spares`
    cdef State[:, ::1] states  # before an even step, and before an odd one
    cdef double[::1] worths  # of all the children, by number
    cdef Child[::1] living  # and then one with the number -1
    cdef int32_t vertices, width, size, step, spares
    cdef bint remembers
    cdef double total_ways
    cdef readonly int32_t population
    cdef readonly double log_count
    cdef readonly bint is_whole

    def __init__(self, steps, int32_t size, bint remembers):
        self.vertices, self.slots, self.stays, self.pulls, self.curves, self.gains = steps
        self.width, self.size, self.remembers = self.pulls.shape[1], size, remembers
        most = size + 1  # since chances are rounded up
        words = (len(self.slots) + 15) // 16 if remembers else 0
        self.rows = np.zeros((most, 2 * self.width + words), np.int16)
        self.spare_rows, self.spares = np.arange(most - 1, -1, -1, dtype=np.int32), most - 1
        self.states = np.empty((2, most), STATE)
        self.worths, self.living = np.empty(2 * most), np.empty(most + 1, CHILD)
        self.states[0, 0] = State(ways=1, worth=1, row=0, taken=0)
        self.population, self.total_ways, self.is_whole = 1, 1, True

    def advance(self, const double[::1] dice):
        cdef Py_ssize_t index
        with nogil:
            for index in range(dice.shape[0]):
                if self.population:
                    self.look_ahead()
                    self.decide(self.thin(<int32_t>(dice[index] * CERTAIN)))
                    self.step += 1

    def survivors(self):
        states = np.asarray(self.states[self.step % 2, :self.population])
        words = np.asarray(self.rows)[states["row"], 2 * self.width:]
        return states["ways"], words.astype("<i2").view(np.uint8)

    cdef void look_ahead(self) noexcept nogil:
        """Leave the log of each child's gain in `worths`."""
        cdef int32_t one = self.slots[self.step, 0], other = self.slots[self.step, 1]
        cdef const State* states = &self.states[self.step % 2, 0]
        cdef const int16_t* pulls = &self.pulls[self.step, 0]
        cdef const double* curve = &self.curves[self.step, 0]
        cdef const int16_t* degrees
        cdef const double* gains
        cdef int32_t index, slot, pull
        cdef double shared
        for index in range(self.population):
            degrees, pull = &self.rows[states[index].row, 0], 0
            for slot in range(self.width):
                pull += degrees[slot] * pulls[slot]
            gains = &self.gains[self.step, degrees[one], degrees[other], 0]
            shared = pull * (curve[0] + pull * curve[1])
            self.worths[2 * index] = gains[0] + shared
            self.worths[2 * index + 1] = gains[1] + shared + pull * curve[2]
            if (degrees[one] == 1) & (degrees[self.width + one] == other):
                if states[index].taken < self.vertices - 1:
                    self.worths[2 * index + 1] = -INFINITY

    cdef int32_t thin(self, int32_t die) noexcept nogil:
        """List the children that live, and count them. Branches here could not be predicted."""
        cdef const State* states = &self.states[self.step % 2, 0]
        cdef double* worths = &self.worths[0]
        cdef Child* living = &self.living[0]
        cdef int32_t index, child, chance, before, alive = 0, born = 0, spares = self.spares
        cdef double total = 0, scale, least, worth
        for child in range(2 * self.population):
            worths[child] = states[child >> 1].worth * rough_exp(worths[child])
            alive += worths[child] > 0
            total += worths[child]
        if not alive:
            return 0
        self.is_whole &= alive <= self.size
        scale, least = self.size / total, CERTAIN if alive <= self.size else 1
        for index in range(self.population):
            before = born
            for child in range(2 * index, 2 * index + 2):
                worth = worths[child] * scale
                chance = <int32_t>min(worth * CERTAIN + least, MOST_CHANCE) * (worth > 0)
                living[born] = Child(worth=worth, chance=chance, number=child)
                die += chance
                born, die = born + (die >= CERTAIN), die & (CERTAIN - 1)
            self.spare_rows[spares] = states[index].row
            spares += born == before
        living[born].number, self.spares = -1, spares
        return born

    cdef void decide(self, int32_t born) noexcept nogil:
        """Make the living children the states."""
        cdef const State* parents = &self.states[self.step % 2, 0]
        cdef State* states = &self.states[1 - self.step % 2, 0]
        cdef const Child* living = &self.living[0]
        cdef int32_t index, takes, parent, row
        cdef double boost, total = 0, per_way = 1 / self.total_ways
        for index in range(born):
            parent, takes = living[index].number >> 1, living[index].number & 1
            row, boost = parents[parent].row, <double>CERTAIN / living[index].chance
            if living[index + 1].number >> 1 == parent:
                row = self.copy_of(row)
            self.update(&self.rows[row, 0], takes)
            states[index] = State(
                ways=parents[parent].ways * per_way * boost,
                worth=max(living[index].worth * boost, LEAST_WORTH),
                row=row,
                taken=parents[parent].taken + takes,
            )
            total += states[index].ways
        self.population, self.total_ways = born, total
        self.log_count += log(total)

    cdef inline int32_t copy_of(self, int32_t row) noexcept nogil:
        self.spares -= 1
        cdef int32_t copy = self.spare_rows[self.spares]
        memcpy(&self.rows[copy, 0], &self.rows[row, 0], self.rows.shape[1] * sizeof(int16_t))
        return copy

    cdef inline void update(self, int16_t* degrees, int32_t takes) noexcept nogil:
        cdef int32_t one = self.slots[self.step, 0], other = self.slots[self.step, 1]
        cdef int16_t* mates = degrees + self.width
        cdef int32_t first = one + (degrees[one] == 1) * (mates[one] - one)
        cdef int32_t last = other + (degrees[other] == 1) * (mates[other] - other)
        mates[first] += takes * (last - mates[first])
        mates[last] += takes * (first - mates[last])
        degrees[one] = (degrees[one] + takes) * self.stays[self.step, 0]
        degrees[other] = (degrees[other] + takes) * self.stays[self.step, 1]
        if self.remembers:
            (<uint16_t*>mates)[self.width + (self.step >> 4)] |= takes << (self.step & 15)
