cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from knightcore.sweep.blocks cimport Adder, Block, count_width, ranks_in
from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.lanes cimport Lanes, Run
from knightcore.sweep.layers cimport Layer
from knightcore.sweep.pairings cimport MAX_ENDS, Change, pairing_count
from knightcore.sweep.patterns cimport MAX_LEVELS


cdef enum:
    JOINED_BITS = 20  # what four joins and their rounding can add to a block's bits


cdef struct Facing:
    # A pattern's block g, and the block f of its partner in the other half.
    Block f
    Block g
    uint32_t partner
    uint32_t weight  # 2 if a layer meets itself, and this pair stands for its mirror image too
    int ends
    uint8_t places[MAX_LEVELS]  # for each end of f, its number in g


@cython.final
cdef class Meeter:
    cdef Adder adder
    cdef Lanes lanes
    cdef uint8_t image[MAX_LEVELS]
    cdef Buffer changed[MAX_ENDS + 1]  # by the ends of the block that is kept there
    cdef uint64_t* total  # the digits to add to; or NULL, to fill in the blocks g instead
    cdef uint32_t weight

    cdef int aim(self, int width, image) except -1
    cdef int face(self, Layer layer, Layer other, uint32_t pattern, Facing* pair) except -1 nogil
    cdef int match(self, Layer layer, Layer other, uint32_t pattern, Facing* pair) except -1 nogil
    cdef int meet_pair(self, Facing* pair) except -1 nogil
    cdef int sort_ends(self, Block* block, int ends, uint8_t* places) except -1 nogil
    cdef int meet_blocks(self, const Block* f, bint is_lent, Run g, int ends) except -1 nogil
    cdef int join(self, const Block* f, int ends, int end, Block* joined) except -1 nogil
    cdef int apply(self, const Block* block, Change change, Block* result) except -1 nogil


cdef inline Run run_of(const Block* block, int ends) noexcept nogil:
    return Run(block.data, ranks_in(block), block.listed or pairing_count(ends), 0, block.bits)


cdef inline Run take(Run* run, uint32_t size) noexcept nogil:
    """Split off the first `size` ranks."""
    cdef Run part = run[0]
    part.length = size
    if run.ranks != NULL:
        part.length = 0
        while part.length < run.length and run.ranks[part.length] < run.base + size:
            part.length += 1
        run.ranks += part.length
    run.counts += part.length * count_width(run.bits)
    run.length -= part.length
    run.base += size
    return part
