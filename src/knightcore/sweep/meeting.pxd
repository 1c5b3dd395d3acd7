cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from knightcore.sweep.blocks cimport Block, Sums, count_width, ranks_offset
from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.lanes cimport Lanes, Run
from knightcore.sweep.layers cimport Layer
from knightcore.sweep.pairings cimport MAX_ENDS, Map, Maps, pairing_count
from knightcore.sweep.patterns cimport MAX_LEVELS


cdef enum:
    JOINED_BITS = 20  # what four joins and their rounding can add to a block's bits


cdef struct Facing:
    # A pattern's block g, and the block f of its partner in the other half.
    Block f
    Block g
    uint32_t partner
    int ends
    uint8_t places[MAX_LEVELS]  # for each end of f, its number in g


@cython.final
cdef class Meeter:
    cdef Layer other
    cdef bint reversed
    cdef uint8_t image[MAX_LEVELS]
    cdef Maps maps
    cdef Lanes lanes
    cdef Sums sums
    cdef Buffer changed[MAX_ENDS + 1]  # by the ends of the block that is kept there
    cdef uint64_t* total
    cdef uint32_t weight

    cdef int meet_pattern(self, Layer layer, uint32_t pattern) except -1 nogil
    cdef int face(self, Layer layer, uint32_t pattern, Facing* pair) except -1 nogil
    cdef int sort_ends(self, Block* block, int ends, uint8_t* places) except -1 nogil
    cdef int meet_blocks(self, const Block* f, bint is_lent, Run g, int ends) except -1 nogil
    cdef int change(
        self, const Block* block, const Map* map, int ends, Block* result
    ) except -1 nogil


cdef inline Run run_of(const Block* block, int ends) noexcept nogil:
    if block.listed:
        return Run(
            block.data, <const uint32_t*>(block.data + ranks_offset(block)), block.listed, 0,
            block.bits,
        )
    return Run(block.data, NULL, pairing_count(ends), 0, block.bits)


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
