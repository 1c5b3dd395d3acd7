"""Each vertex's moves, sorted, and the allocator that all of the backtracker uses.

A *slot* is a move's place in its vertex's sorted list. A set of moves from one vertex is then a
word with a bit for each slot, and its lowest bit comes first.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free

import numpy as np


cdef enum:
    LARGE_BYTES = 1 << 22  # from here NumPy asks for huge pages, which are much quicker to fill


cdef union Header:
    void* older  # the block allocated before this one
    uint64_t alignment


@cython.final
cdef class Arena:
    """Owns C arrays, and frees them all when it is dropped."""

    cdef void* zeros(self, size_t count, size_t itemsize) except NULL:
        cdef uint8_t[::1] array
        if count * itemsize >= LARGE_BYTES:
            array = np.zeros(count * itemsize, np.uint8)
            self.arrays = (array, self.arrays)
            return &array[0]
        cdef Header* block = <Header*>calloc(1, sizeof(Header) + count * itemsize)
        if block == NULL:
            raise MemoryError
        block.older = self.newest
        self.newest = block
        return block + 1

    def __dealloc__(self):
        cdef Header* block
        while self.newest != NULL:
            block = <Header*>self.newest
            self.newest = block.older
            free(block)


@cython.final
cdef class Moves:
    """The moves of a graph. It never changes, so threads may share it.

    `neighbours[vertex, direction]` is where a move lands, or -1, and no vertex has more than
    `width` moves. `colours` is None, or has 0 or 1 for each vertex such that every move changes
    colour. Moves are sorted by the `ranks` of the vertices where they land, lowest first, and then
    as their directions stand in `ties`.
    """

    def __cinit__(
        self,
        const int32_t[:, ::1] neighbours not None,
        int32_t width,
        const int8_t[::1] colours,
        const int64_t[::1] ranks not None,
        const int32_t[::1] ties not None,
    ):
        cdef int32_t vertex, move
        if width > MOST_SLOTS:
            raise ValueError("a vertex has more moves than there are slots")
        self.size = <int32_t>neighbours.shape[0]
        self.width = width
        self.is_bipartite = colours is not None
        self.arena = Arena()
        self.colour = <int8_t*>self.arena.zeros(self.size, sizeof(int8_t))
        self.degree = <int8_t*>self.arena.zeros(self.size, sizeof(int8_t))
        self.target = <int32_t*>self.arena.zeros(self.size * width, sizeof(int32_t))
        self.direction = <uint8_t*>self.arena.zeros(self.size * width, sizeof(uint8_t))
        self.back = <int8_t*>self.arena.zeros(self.size * width, sizeof(int8_t))
        with nogil:
            for vertex in range(self.size):
                self._sort(vertex, neighbours, ranks, ties)
                if self.is_bipartite:
                    self.colour[vertex] = colours[vertex]
                    self.vertices_of_colour[colours[vertex]] += 1
            for vertex in range(self.size):
                for move in range(vertex * width, vertex * width + self.degree[vertex]):
                    self.back[move] = <int8_t>self.slot_towards(self.target[move], vertex)

    cdef void _sort(
        self,
        int32_t vertex,
        const int32_t[:, ::1] neighbours,
        const int64_t[::1] ranks,
        const int32_t[::1] ties,
    ) noexcept nogil:
        """Fill the vertex's slots by insertion, which keeps equal ranks in the order of `ties`."""
        cdef int32_t* targets = &self.target[vertex * self.width]
        cdef uint8_t* directions = &self.direction[vertex * self.width]
        cdef int32_t target
        cdef Py_ssize_t tie
        cdef int slot
        for tie in range(ties.shape[0]):
            target = neighbours[vertex, ties[tie]]
            if target == NO_VERTEX:
                continue
            slot = self.degree[vertex]
            while slot and ranks[targets[slot - 1]] > ranks[target]:
                targets[slot] = targets[slot - 1]
                directions[slot] = directions[slot - 1]
                slot -= 1
            targets[slot] = target
            directions[slot] = <uint8_t>ties[tie]
            self.degree[vertex] += 1

    cdef int slot_towards(self, int32_t vertex, int32_t target) noexcept nogil:
        """The slot of the move from `vertex` to `target`, or `NO_SLOT`."""
        cdef int slot
        for slot in range(self.degree[vertex]):
            if self.target[vertex * self.width + slot] == target:
                return slot
        return NO_SLOT
