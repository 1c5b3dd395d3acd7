"""The meeting of two halves: the sum of f[p] * g[q] over pairings p and q that make one cycle.

The top digit of q says that end 0 is tied to end j, and picks a run of g. On that run the question
is the same with two ends fewer, for the block that JOIN(0, j) makes of f. Large blocks are taken
apart in that way here, and `lanes` does the same to small ones, many at once.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from knightcore.portable cimport bit_length
from knightcore.sweep cimport blocks, packing
from knightcore.sweep.blocks cimport Block, stored_size
from knightcore.sweep.buffers cimport reserve
from knightcore.sweep.lanes cimport DIGIT_BITS, LANE_ENDS, Lanes, Run, total_length
from knightcore.sweep.layers cimport Layer
from knightcore.sweep.pairings cimport JOIN, MAX_ENDS, MOVE, Map, Maps, pairing_count
from knightcore.sweep.patterns cimport MAX_LEVELS

BITS_PER_DIGIT = DIGIT_BITS


@cython.final
cdef class Meeter:
    """One thread's scratch memory for meeting chunks with the layer `other`.

    A level of theirs is level `image[level]` of `other`, which must be mostly a reversal. With no
    `image`, the two have their levels in the same order.
    """

    def __cinit__(self, Layer other not None, image, str form not None):
        cdef int level
        self.other, self.reversed, self.maps = other, image is not None, Maps()
        self.lanes = Lanes(form, self.maps, self.reversed)
        for level in range(other.width):
            self.image[level] = level if image is None else image[level]

    def __dealloc__(self):
        cdef int ends
        free(self.sums.scratch.data)
        free(self.sums.ranks.data)
        for ends in range(MAX_ENDS + 1):
            free(self.changed[ends].data)

    def meet(self, Layer layer not None, uint32_t first, uint32_t stop, bint each=False):
        """What these patterns of `layer` add to the count, as a row of digits, or a row for `each`.

        If `layer` is `other`, then a pattern counts for its partner too, or for neither.
        """
        import numpy as np

        cdef uint32_t pattern
        cdef size_t length = total_length(layer.bits, self.other.bits + JOINED_BITS)
        digits = np.zeros((stop - first if each else 1, length), np.uint64)
        cdef uint64_t[:, ::1] totals = digits
        with nogil:
            for pattern in range(first, stop):
                self.total = &totals[(pattern - first) * each, 0]
                self.meet_pattern(layer, pattern)
            self.lanes.flush()
        return digits

    cdef int meet_pattern(self, Layer layer, uint32_t pattern) except -1 nogil:
        cdef Facing pair
        if not self.face(layer, pattern, &pair):
            return 0
        cdef bint is_lent = self.reversed and self.sort_ends(&pair.f, pair.ends, pair.places)
        return self.meet_blocks(&pair.f, is_lent, run_of(&pair.g, pair.ends), pair.ends)

    cdef int face(self, Layer layer, uint32_t pattern, Facing* pair) except -1 nogil:
        """Find a pattern's partner and their blocks, and set `weight`. False if they give 0."""
        cdef uint8_t degrees[MAX_LEVELS]
        cdef uint8_t opposite[MAX_LEVELS]
        cdef uint8_t* places = pair.places
        cdef int level, ends = 0
        layer.find(pattern, &pair.g)
        if not pair.g.bits:
            return 0
        layer.spell(pattern, degrees)
        for level in range(layer.width):
            opposite[self.image[level]], places[self.image[level]] = 2 - degrees[level], ends
            ends += degrees[level] == 1
        self.other.index_of(opposite, &pair.partner)
        if ends == 0 or (layer is self.other and pair.partner > pattern):
            return 0  # With no loose ends, each half is a cycle of its own.
        self.weight = 2 if layer is self.other and pair.partner < pattern else 1
        self.other.find(pair.partner, &pair.f)

        pair.ends = 0
        for level in range(layer.width):
            places[pair.ends] = places[level]
            pair.ends += opposite[level] == 1
        return pair.f.bits != 0

    cdef int sort_ends(self, Block* block, int ends, uint8_t* places) except -1 nogil:
        """Move the ends until their `places` in the other block decrease. True if any moved."""
        cdef int end, goal, moved = 0
        for end in range(1, ends):
            goal = end
            while goal and places[goal - 1] < places[goal]:
                places[goal - 1], places[goal] = places[goal], places[goal - 1]
                goal -= 1
            if goal < end:
                self.change(block, self.maps.get(MOVE, ends, end, goal), ends, block)
                moved = 1
        return moved

    cdef int meet_blocks(self, const Block* f, bint is_lent, Run g, int ends) except -1 nogil:
        cdef uint32_t size = pairing_count(ends - 2)
        cdef Block joined
        cdef Run part
        cdef int end, last = ends - 1
        if ends <= LANE_ENDS:
            return self.lanes.add(
                ends, run_of(f, ends), is_lent * stored_size(f, pairing_count(ends)), g,
                self.total, self.weight,
            )
        for end in range(1, ends):
            part = take(&g, size)
            if not part.length:
                continue
            if self.reversed:
                self.change(f, self.maps.get(JOIN, ends, last - end, last), ends - 2, &joined)
            else:
                self.change(f, self.maps.get(JOIN, ends, 0, end), ends - 2, &joined)
            if joined.bits:
                self.meet_blocks(&joined, True, part, ends - 2)
        return 0

    cdef int change(
        self, const Block* block, const Map* map, int ends, Block* result
    ) except -1 nogil:
        """Apply a map. The result has `ends` ends, and lasts until the next that has as many."""
        cdef uint32_t size = pairing_count(ends)
        blocks.begin(&self.sums, size, block.bits + bit_length(map.fan - 1))
        blocks.add(&self.sums, block, map)
        packing.measure(&self.sums, result)
        reserve(&self.changed[ends], stored_size(result, size))
        packing.store(&self.sums, result, self.changed[ends].data)
        result.data = self.changed[ends].data
        return 0
