"""Covers a graph with cycles, and merges them.

Two vertices are *partners* if the edge between them is in use. The used edges form a *cover* when
every vertex has two. An *alternating path* takes an unused edge, a used one, and so on; swapping
the two kinds along it gives each of its ends one more partner, and every other vertex as many as
it had. In a bipartite graph, the search for such a path misses none.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef enum:
    NONE = -1

cdef uint64_t MULTIPLIER = 6364136223846793005  # Knuth's 64-bit congruential generator
cdef uint64_t INCREMENT = 1442695040888963407


@cython.final
cdef class Cover:
    """Used edges in the graph where v's neighbours are `targets[offsets[v]:offsets[v + 1]]`.

    Each pass over the graph begins by calling `heartbeat`, which may raise.
    """

    cdef const int32_t[::1] offsets, targets
    cdef int32_t[:, ::1] partners  # two for each vertex, or NONE
    cdef int32_t[::1] came_from  # NONE for every vertex between searches
    cdef int32_t[::1] queue
    cdef int32_t[::1] leader  # a union-find forest of the cycles
    cdef int32_t size
    cdef int64_t work  # vertices that searches have visited
    cdef uint64_t random
    cdef object heartbeat

    def __init__(self, offsets, targets, partners, uint64_t seed, heartbeat):
        self.heartbeat = heartbeat
        self.offsets = offsets
        self.targets = targets
        self.partners = partners
        self.size = len(partners)
        self.random = seed
        self.came_from = np.full(self.size, NONE, np.int32)
        self.queue = np.empty(self.size, np.int32)
        self.leader = np.empty(self.size, np.int32)

    def fill(self, int32_t vertex, int64_t work):
        """Give two partners to each vertex from `vertex` on, until about `work` is spent.

        Returns the vertex reached, and whether it is stuck, with no alternating path found.
        """
        cdef bint stuck = False
        self.heartbeat()
        with nogil:
            self.work = 0
            while vertex < self.size and self.work < work and not stuck:
                if self.has_room(vertex):
                    stuck = not self.augment(vertex, NONE, self.size, False)
                else:
                    vertex += 1
        return vertex, stuck

    def pass_on(self, int32_t vertex):
        """Give a stuck vertex a partner, at the cost of another vertex chosen at random.

        An odd cycle can hide an alternating path from the search, which may see it from there.
        """
        with nogil:
            self.augment(vertex, NONE, self.size, True)

    def merge(self):
        """Join cycles wherever two used edges can be exchanged for two others; count the rest.

        This and the methods below need a complete cover.
        """
        cdef int32_t cycles, vertex, edge
        self.heartbeat()
        with nogil:
            cycles = self.label()
            for vertex in range(self.size):
                if cycles == 1:
                    break
                for edge in range(self.offsets[vertex], self.offsets[vertex + 1]):
                    cycles -= self.join(vertex, self.targets[edge])
        return cycles

    def shake(self, int32_t odds, int32_t least_reach):
        """Force into the cover one in `odds` of the edges between cycles, chosen at random.

        The repairs share about two passes over the graph; one that needs more is given up.
        """
        cdef int32_t vertex, edge, other, reach
        self.heartbeat()
        with nogil:
            self.label()
            reach = least_reach + 2 * self.size // (self.count_exits() // odds + 1)
            for vertex in range(self.size):
                for edge in range(self.offsets[vertex], self.offsets[vertex + 1]):
                    other = self.targets[edge]
                    if self.leader[vertex] != self.leader[other] and self.below(odds) == 0:
                        self.force(vertex, other, reach)

    def walk(self, int32_t vertex, int32_t previous, int32_t[::1] order):
        """Fill `order` with the vertices of a cycle, from `vertex` and away from `previous`."""
        cdef Py_ssize_t step
        with nogil:
            for step in range(order.shape[0]):
                order[step] = vertex
                previous, vertex = vertex, self.onward(vertex, previous)

    # Partners

    cdef inline bint are_partners(self, int32_t one, int32_t other) noexcept nogil:
        return self.partners[one, 0] == other or self.partners[one, 1] == other

    cdef inline bint has_room(self, int32_t vertex) noexcept nogil:
        return self.are_partners(vertex, NONE)

    cdef inline int32_t onward(self, int32_t vertex, int32_t previous) noexcept nogil:
        return self.partners[vertex, 1 if self.partners[vertex, 0] == previous else 0]

    cdef inline void repartner(self, int32_t vertex, int32_t old, int32_t new) noexcept nogil:
        self.partners[vertex, 0 if self.partners[vertex, 0] == old else 1] = new

    cdef inline int32_t below(self, int32_t bound) noexcept nogil:
        self.random = self.random * MULTIPLIER + INCREMENT
        return <int32_t>(((self.random >> 32) * <uint64_t>bound) >> 32)

    # Alternating paths

    cdef bint augment(
        self, int32_t origin, int32_t avoided, int32_t reach, bint makes_room
    ) noexcept nogil:
        """Swap along a shortest alternating path from `origin` to another vertex with room."""
        cdef int32_t head = 0, tail = 1, goal = NONE
        cdef int32_t vertex, first, degree, skip, index, other, slot, partner
        self.queue[0] = origin
        self.came_from[origin] = origin
        while goal == NONE and head < min(tail, reach):
            vertex = self.queue[head]
            head += 1
            first = self.offsets[vertex]
            degree = self.offsets[vertex + 1] - first
            skip = self.below(degree)
            for index in range(skip, skip + degree):
                other = self.targets[first + (index if index < degree else index - degree)]
                if other == avoided or self.came_from[other] != NONE:
                    continue
                if self.are_partners(vertex, other):
                    continue
                self.came_from[other] = vertex
                if self.has_room(other):
                    goal = other
                    break
                for slot in range(2):
                    partner = self.partners[other, slot]
                    if self.came_from[partner] == NONE:
                        self.came_from[partner] = other
                        self.queue[tail] = partner
                        tail += 1
        if goal == NONE and makes_room and tail > 1:
            partner = self.queue[1 + self.below(tail - 1)]
            goal = self.came_from[partner]
            self.repartner(partner, goal, NONE)
            self.repartner(goal, partner, NONE)
        if goal != NONE:
            self.swap_path(origin, goal)
        self.forget(head, tail)
        self.work += head
        return goal != NONE

    cdef void swap_path(self, int32_t origin, int32_t goal) noexcept nogil:
        cdef int32_t other = goal, dropped = NONE, vertex
        while True:
            vertex = self.came_from[other]
            self.repartner(other, dropped, vertex)
            if vertex == origin:
                self.repartner(vertex, NONE, other)
                return
            self.repartner(vertex, self.came_from[vertex], other)
            other, dropped = self.came_from[vertex], vertex

    cdef void forget(self, int32_t head, int32_t tail) noexcept nogil:
        """Clear `came_from` after a search that queued `tail` vertices and expanded `head`."""
        cdef int32_t index, edge
        for index in range(tail):
            self.came_from[self.queue[index]] = NONE
        for index in range(head):
            for edge in range(self.offsets[self.queue[index]], self.offsets[self.queue[index] + 1]):
                self.came_from[self.targets[edge]] = NONE

    cdef void force(self, int32_t one, int32_t other, int32_t reach) noexcept nogil:
        """Use the edge from `one` to `other` and repair the cover, or change nothing."""
        if self.are_partners(one, other):
            return
        cdef int32_t mine = self.partners[one, self.below(2)]
        cdef int32_t theirs = self.partners[other, self.below(2)]
        self.repartner(one, mine, other)
        self.repartner(other, theirs, one)
        self.repartner(mine, one, NONE)
        self.repartner(theirs, other, NONE)
        if not self.augment(theirs, other, reach, False):
            self.repartner(one, other, mine)
            self.repartner(other, one, theirs)
            self.repartner(mine, NONE, one)
            self.repartner(theirs, NONE, other)

    # Cycles

    cdef int32_t label(self) noexcept nogil:
        """Make the first vertex of each cycle its leader, and count the cycles."""
        cdef int32_t cycles = 0, first, vertex, previous
        self.leader[:] = NONE
        for first in range(self.size):
            cycles += self.leader[first] == NONE
            previous, vertex = NONE, first
            while self.leader[vertex] == NONE:
                self.leader[vertex] = first
                previous, vertex = vertex, self.onward(vertex, previous)
        return cycles

    cdef inline int32_t cycle_of(self, int32_t vertex) noexcept nogil:
        while self.leader[vertex] != vertex:
            self.leader[vertex] = self.leader[self.leader[vertex]]
            vertex = self.leader[vertex]
        return vertex

    cdef bint join(self, int32_t one, int32_t other) noexcept nogil:
        """Merge the cycles of two neighbours, if they have partners that are neighbours too."""
        cdef int32_t slot, edge, mine, theirs
        if self.cycle_of(one) == self.cycle_of(other):
            return False
        for slot in range(2):
            mine = self.partners[one, slot]
            for edge in range(self.offsets[mine], self.offsets[mine + 1]):
                theirs = self.targets[edge]
                if self.are_partners(other, theirs):
                    self.repartner(one, mine, other)
                    self.repartner(other, theirs, one)
                    self.repartner(mine, one, theirs)
                    self.repartner(theirs, other, mine)
                    self.leader[self.cycle_of(other)] = self.cycle_of(one)
                    return True
        return False

    cdef int32_t count_exits(self) noexcept nogil:
        """The edges between cycles, each counted from both its ends."""
        cdef int32_t exits = 0, vertex, edge
        for vertex in range(self.size):
            for edge in range(self.offsets[vertex], self.offsets[vertex + 1]):
                exits += self.leader[vertex] != self.leader[self.targets[edge]]
        return exits
