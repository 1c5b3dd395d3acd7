"""The meeting of two halves: the sum of f[p] * g[q] over pairings p and q that make one cycle.

The top digit of q says that end 0 is tied to end j, and picks a run of g. On that run the question
is the same with two ends fewer, for the block that JOIN(0, j) makes of f. Large blocks are taken
apart in that way here, and `lanes` does the same to small ones, many at once.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.portable cimport prefetch
from knightcore.sweep.blocks cimport Adder, Block, Term, ranks_in, stored_size
from knightcore.sweep.buffers cimport Buffer, extend
from knightcore.sweep.lanes cimport DIGIT_BITS, LANE_ENDS, Lanes, Run, growth, total_length
from knightcore.sweep.layers cimport Chunk, Layer, begin_chunk, block_in, enter
from knightcore.sweep.pairings cimport JOIN, MAX_ENDS, MOVE, Change, ends_after, pairing_count
from knightcore.sweep.patterns cimport MAX_LEVELS

cdef enum:
    BATCH = 32  # Partners lie far apart, so several are fetched at once.

BITS_PER_DIGIT = DIGIT_BITS


@cython.final
cdef class Meeter:
    """One thread's scratch memory for meeting the patterns of a `layer` with those of an `other`.

    A level of theirs is level `image[level]` of the other, which must be mostly a reversal. With no
    `image`, the two have their levels in the same order.
    """

    def __cinit__(self, Adder adder not None, str form not None):
        self.adder, self.lanes = adder, Lanes(form, adder.maps)

    def __dealloc__(self):
        cdef int ends
        for ends in range(MAX_ENDS + 1):
            free(self.changed[ends].data)

    def meet(
        self, Layer layer not None, Layer other not None, image, uint32_t first, uint32_t stop,
        bint each=False,
    ):
        """What these patterns add to the count, as a row of digits, or a row for `each`.

        If `layer` is `other`, then a pattern counts for its partner too, or for neither.
        """
        import numpy as np

        cdef Facing pairs[BATCH]
        cdef uint32_t start = first, x, count
        cdef size_t length = total_length(layer.bits, other.bits + JOINED_BITS)
        digits = np.zeros((stop - first if each else 1, length), np.uint64)
        cdef uint64_t[:, ::1] totals = digits
        self.aim(layer.width, image)
        with nogil:
            while start < stop:
                count = min(stop - start, <uint32_t>BATCH)
                for x in range(count):
                    self.face(layer, other, start + x, &pairs[x])
                for x in range(count):
                    if pairs[x].weight:
                        other.find(pairs[x].partner, &pairs[x].f)
                        prefetch(pairs[x].f.data, 0)
                for x in range(count):
                    self.total = &totals[(start + x - first) * each, 0]
                    self.weight = pairs[x].weight
                    if pairs[x].weight and pairs[x].f.bits:
                        self.meet_pair(&pairs[x])
                start += count
            self.lanes.flush()
        return digits

    def complete(
        self, Layer layer not None, Layer other not None, image, uint32_t first, uint32_t stop
    ):
        """A chunk with the ways to finish each state that has a count in `layer`.

        That is the sum of f[p] for each q, so `other` must be another object.
        """
        cdef Buffer chunk = Buffer(NULL, 0, 0)
        cdef Chunk made
        cdef Facing pair
        cdef Block block
        cdef uint32_t pattern
        cdef size_t size
        self.aim(layer.width, image)
        try:
            with nogil:
                begin_chunk(&chunk, stop - first)
                for pattern in range(first, stop):  # Blocks are filled later, and must not move.
                    if self.match(layer, other, pattern, &pair):
                        block = Block(NULL, pair.g.listed, pair.f.bits + growth(pair.ends))
                        size = stored_size(&block, pairing_count(pair.ends))
                        block.data = <char*>memset(extend(&chunk, size), 0, size)
                        if block.listed:
                            memcpy(<void*>ranks_in(&block), ranks_in(&pair.g), 4 * block.listed)
                        enter(&chunk, pattern - first, &block)
                made, self.total = Chunk(chunk.data, first, stop), NULL
                for pattern in range(first, stop):
                    if self.match(layer, other, pattern, &pair):
                        pair.g = block_in(&made, pattern)
                        self.meet_pair(&pair)
                self.lanes.flush()
            return chunk.data[:chunk.size]
        finally:
            free(chunk.data)

    cdef int aim(self, int width, image) except -1:
        cdef int level
        self.lanes.reset(image is not None)
        for level in range(width):
            self.image[level] = level if image is None else image[level]
        return 0

    cdef int face(self, Layer layer, Layer other, uint32_t pattern, Facing* pair) except -1 nogil:
        """Fill in all but `f`, and return the weight."""
        cdef uint8_t degrees[MAX_LEVELS]
        cdef uint8_t opposite[MAX_LEVELS]
        cdef uint8_t* places = pair.places
        cdef int level, ends = 0
        pair.weight = 0
        if not layer.find(pattern, &pair.g):
            return 0
        layer.spell(pattern, degrees)
        for level in range(layer.width):
            opposite[self.image[level]], places[self.image[level]] = 2 - degrees[level], ends
            ends += degrees[level] == 1
        other.index_of(opposite, &pair.partner)
        if ends == 0 or (layer is other and pair.partner > pattern):
            return 0  # With no loose ends, each half is a cycle of its own.
        pair.weight, pair.ends, ends = 1 + (layer is other and pair.partner < pattern), ends, 0
        for level in range(layer.width):
            places[ends] = places[level]
            ends += opposite[level] == 1
        return pair.weight

    cdef int match(self, Layer layer, Layer other, uint32_t pattern, Facing* pair) except -1 nogil:
        """Fill in all of it, and return whether both blocks have counts."""
        return self.face(layer, other, pattern, pair) and other.find(pair.partner, &pair.f)

    cdef int meet_pair(self, Facing* pair) except -1 nogil:
        cdef bint is_lent = self.lanes.reversed and self.sort_ends(&pair.f, pair.ends, pair.places)
        return self.meet_blocks(&pair.f, is_lent, run_of(&pair.g, pair.ends), pair.ends)

    cdef int sort_ends(self, Block* block, int ends, uint8_t* places) except -1 nogil:
        """Move the ends until their `places` in the other block decrease. True if any moved."""
        cdef int end, goal, moved = 0
        for end in range(1, ends):
            goal = end
            while goal and places[goal - 1] < places[goal]:
                places[goal - 1], places[goal] = places[goal], places[goal - 1]
                goal -= 1
            if goal < end:
                self.apply(block, Change(MOVE, ends, end, goal), block)
                moved = 1
        return moved

    cdef int meet_blocks(self, const Block* f, bint is_lent, Run g, int ends) except -1 nogil:
        cdef Block joined
        cdef Run part
        cdef int end
        if ends <= LANE_ENDS:
            return self.lanes.add(
                ends, run_of(f, ends), is_lent * stored_size(f, pairing_count(ends)), g,
                self.total, self.weight,
            )
        for end in range(1, ends):
            part = take(&g, pairing_count(ends - 2))
            if part.length:
                self.join(f, ends, end, &joined)
                if joined.bits:
                    self.meet_blocks(&joined, True, part, ends - 2)
        return 0

    cdef int join(self, const Block* f, int ends, int end, Block* joined) except -1 nogil:
        """Tie the ends of f that g calls 0 and `end`, and return what f calls the earlier one."""
        cdef int i = ends - 1 - end if self.lanes.reversed else 0
        self.apply(f, Change(JOIN, ends, i, i + end), joined)
        return i

    cdef int apply(self, const Block* block, Change change, Block* result) except -1 nogil:
        """The result lasts until the next that has as many ends."""
        cdef Term term = Term(block[0], change, 0)
        cdef Buffer* out = &self.changed[ends_after(change)]
        out.size = 0
        return self.adder.add_up(&term, 1, result, out)
