"""Measures a set of patterns without listing it: how many there are, and where to cut it."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport free

from knightcore.sweep.buffers cimport allocate
from knightcore.sweep.patterns cimport ACCEPT, EMPTY, Node, nodes_of, root_of


@cython.final
cdef class Census:
    """Counts the patterns of a diagram with `levels` levels by their number of loose ends."""

    cdef bytes diagram
    cdef int columns
    cdef uint64_t* counts  # [node, ends]: the ways down from the node with that many loose ends

    def __cinit__(self, bytes diagram not None, int levels):
        cdef const Node* nodes = nodes_of(diagram)
        cdef int32_t node, root = root_of(diagram)
        cdef int degree, ends, loose
        cdef uint64_t* own
        cdef const uint64_t* below
        self.diagram, self.columns = diagram, levels + 1
        self.counts = <uint64_t*>allocate(<size_t>(root + 2) * self.columns * sizeof(uint64_t))
        self.row(ACCEPT)[0] = 1
        for node in range(ACCEPT + 1, root + 1):
            own = self.row(node)
            for degree in range(3):
                below, loose = self.row(nodes[node].children[degree]), degree == 1
                for ends in range(self.columns - loose):
                    own[ends + loose] += below[ends]

    def __dealloc__(self):
        free(self.counts)

    cdef inline uint64_t* row(self, int32_t node) noexcept:
        return self.counts + <size_t>node * self.columns

    def by_ends(self):
        """How many patterns have 0, 1, 2, ... loose ends."""
        cdef const uint64_t* counts = self.row(root_of(self.diagram))
        return [counts[ends] for ends in range(self.columns)]

    def index_at(self, const uint64_t[::1] costs, uint64_t budget):
        """How many patterns, in order, `budget` pays for if one with k ends costs `costs[k]`."""
        cdef const Node* nodes = nodes_of(self.diagram)
        cdef int32_t node = root_of(self.diagram), below = EMPTY
        cdef uint64_t index = 0, cost, count
        cdef int ends = 0, degree, more
        while node > ACCEPT:
            for degree in range(3):
                below, cost, count = nodes[node].children[degree], 0, 0
                for more in range(self.columns - ends - (degree == 1)):
                    count += self.row(below)[more]
                    cost += self.row(below)[more] * costs[ends + (degree == 1) + more]
                if cost > budget:
                    break
                budget -= cost
                index += count
            else:
                break
            node, ends = below, ends + (degree == 1)
        return index


def marginals(bytes diagram not None, int levels, double end_weight):
    """For each level and degree, its share of the patterns, with that weight for each loose end."""
    import numpy as np

    cdef const Node* nodes = nodes_of(diagram)
    cdef int32_t node, child, root = root_of(diagram)
    cdef double[::1] below = np.zeros(root + 1), above = np.zeros(root + 1)
    cdef int32_t[::1] level_of = np.zeros(root + 1, np.int32)
    cdef double[3] weights = [1, end_weight, 1]
    cdef int degree
    result = np.zeros((levels, 3))
    cdef double[:, ::1] shares = result
    below[ACCEPT] = 1
    for node in range(ACCEPT + 1, root + 1):
        for degree in range(3):
            below[node] += weights[degree] * below[nodes[node].children[degree]]
    above[root] = 1 / below[root]
    for node in range(root, ACCEPT, -1):
        for degree in range(3):
            child = nodes[node].children[degree]
            above[child] += weights[degree] * above[node]
            shares[level_of[node], degree] += weights[degree] * above[node] * below[child]
            level_of[child] = level_of[node] + 1
    return result
