"""Blocks of counts: adding them through a map, into scratch memory that stays in cache.

A target block is summed by `begin`, then `add` for each source. Each loop is compiled once for each
width of count and of sum.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from knightcore.sweep.buffers cimport reserve
from knightcore.sweep.pairings cimport Map, Piece, dropped
from knightcore.portable cimport prefetch

cdef enum:
    # Sources are read in order, but the processor does not look past the end of a page by itself.
    AHEAD = 4096

BITS_PER_LIMB = LIMB_BITS


cdef int begin(Sums* sums, uint32_t size, uint32_t bits) except -1 nogil:
    """Get ready for `size` sums of at most `bits` bits."""
    cdef size_t cleared = sums.scratch.capacity
    sums.size, sums.bits, sums.added, sums.dense = size, bits, 0, False
    sums.limbs = limb_count(bits) if bits > 32 else 0
    cdef size_t needed = size * sum_width(sums) + GROUP_BYTES
    if needed > cleared:
        reserve(&sums.scratch, needed)
        memset(sums.scratch.data + cleared, 0, sums.scratch.capacity - cleared)
    return 0


cdef void add(Sums* sums, const Block* block, const Map* map) noexcept nogil:
    sums.added += block.listed or map.size
    sums.dense |= not block.listed and map.size >= sums.size
    if block.bits <= 8:
        add_counts(sums, block, <const uint8_t*>block.data, map)
    elif block.bits <= 16:
        add_counts(sums, block, <const uint16_t*>block.data, map)
    elif block.bits <= 32:
        add_counts(sums, block, <const uint32_t*>block.data, map)
    else:
        add_counts(sums, block, <const uint64_t*>block.data, map)


cdef struct Listing:
    const uint32_t* ranks
    size_t next
    size_t count
    size_t limbs
    size_t stride


cdef inline void add_counts(
    Sums* sums, const Block* block, const count_t* counts, const Map* map
) noexcept nogil:
    cdef Listing listing
    if block.listed:
        listing.ranks = <const uint32_t*>(block.data + ranks_offset(block))
        listing.next, listing.count = 0, block.listed
        listing.limbs, listing.stride = limb_count(block.bits), max(sums.limbs, 1u)
        if sums.limbs:
            add_listed(<uint64_t*>sums.scratch.data, counts, map, 0, &listing)
        else:
            add_listed(<uint32_t*>sums.scratch.data, counts, map, 0, &listing)
    elif sums.limbs == 0:
        add_short(<uint32_t*>sums.scratch.data, counts, map)
    elif sums.limbs == 1:
        add_short(<uint64_t*>sums.scratch.data, counts, map)
    else:
        add_long(<uint64_t*>sums.scratch.data, sums.limbs, counts, limb_count(block.bits), map)


cdef void add_short(sum_t* sums, const count_t* counts, const Map* map) noexcept nogil:
    """The inner loop of the whole sweep: every count and every sum is one word."""
    cdef size_t x, size = map.size
    cdef const uint32_t* ranks = map.ranks
    cdef const Piece* piece
    if map.pieces != NULL:
        for x in range(map.piece_count):
            piece = &map.pieces[x]
            add_short(sums + piece.target, counts + piece.source, piece.map)
    elif map.origins != NULL:
        if map.fan == 8:
            add_joined(sums, counts, map.origins, 105, 8)
        elif map.fan == 6:
            add_joined(sums, counts, map.origins, 15, 6)
        else:
            add_joined(sums, counts, map.origins, size // (map.fan + 1), map.fan)
    elif ranks != NULL:
        if size < 15:
            add_permuted(sums, counts, ranks, size)
        else:
            for x in range(0, size, 15):  # every larger size is a multiple, so this unrolls
                prefetch(counts + x, AHEAD)
                add_permuted(sums, counts + x, ranks + x, 15)
    else:
        for x in range(size):
            sums[x] += <sum_t>counts[x]


cdef inline void add_permuted(
    sum_t* sums, const count_t* counts, const uint32_t* ranks, size_t size
) noexcept nogil:
    cdef size_t x
    for x in range(size):
        sums[ranks[x]] += <sum_t>counts[x]


cdef inline void add_joined(
    sum_t* sums, const count_t* counts, const uint32_t* origins, size_t size, size_t fan
) noexcept nogil:
    cdef size_t x, y
    cdef sum_t total
    for x in range(size):
        prefetch(counts + x * (fan + 1), AHEAD)
        total = sums[x]
        for y in range(fan):
            total += <sum_t>counts[origins[x * fan + y]]
        sums[x] = total


cdef void add_long(
    uint64_t* sums, size_t stride, const count_t* counts, size_t limbs, const Map* map
) noexcept nogil:
    """Each sum has `stride` limbs, and each count `limbs`."""
    cdef size_t x
    cdef const Piece* piece
    if map.pieces != NULL:
        for x in range(map.piece_count):
            piece = &map.pieces[x]
            add_long(
                sums + piece.target * stride, stride, counts + piece.source * limbs, limbs,
                piece.map,
            )
    elif map.ranks == NULL and limbs == stride:
        add_row(sums, counts, map.size * limbs)
    elif limbs == 1:  # a constant length lets the compiler unroll
        add_rows(sums, stride, counts, 1, map)
    elif limbs == 2:
        add_rows(sums, stride, counts, 2, map)
    elif limbs == 3:
        add_rows(sums, stride, counts, 3, map)
    elif limbs == 4:
        add_rows(sums, stride, counts, 4, map)
    else:
        add_rows(sums, stride, counts, limbs, map)


cdef inline void add_rows(
    uint64_t* sums, size_t stride, const count_t* counts, size_t limbs, const Map* map
) noexcept nogil:
    cdef size_t x, limb, rank, size = map.size
    cdef const uint32_t* ranks = map.ranks
    cdef uint64_t row[4]
    for x in range(size):
        prefetch(counts + x * limbs, AHEAD)
        rank = x if ranks == NULL else ranks[x]
        if rank == dropped():
            continue
        if limbs <= 4:  # a copy cannot overlap the sums, so the compiler may add it as a vector
            for limb in range(limbs):
                row[limb] = counts[x * limbs + limb]
            add_row(sums + rank * stride, <const uint64_t*>row, limbs)
        else:
            add_row(sums + rank * stride, counts + x * limbs, limbs)


cdef inline void add_row(sum_t* sums, const count_t* counts, size_t limbs) noexcept nogil:
    cdef size_t limb
    for limb in range(limbs):
        sums[limb] += <sum_t>counts[limb]


cdef void add_listed(
    sum_t* sums, const count_t* counts, const Map* map, uint32_t base, Listing* listing
) noexcept nogil:
    """Add the listed counts with ranks from `base` that `map` covers, and move past them."""
    cdef const uint32_t* ranks = listing.ranks
    cdef size_t x, count = listing.count, limbs = listing.limbs, stride = listing.stride
    cdef uint32_t rank, stop = base + map.size
    cdef const Piece* piece
    if map.pieces != NULL:
        for x in range(map.piece_count):
            piece = &map.pieces[x]
            while listing.next < count and ranks[listing.next] < base + piece.source:
                listing.next += 1  # dropped
            if listing.next == count or ranks[listing.next] >= stop:
                return
            if ranks[listing.next] < base + piece.source + piece.map.size:
                add_listed(
                    sums + piece.target * stride, counts, piece.map, base + piece.source, listing
                )
        return
    x = listing.next
    while x < count and ranks[x] < stop:
        rank = ranks[x] - base if map.ranks == NULL else map.ranks[ranks[x] - base]
        if rank != dropped():
            if stride == 1:
                sums[rank] += <sum_t>counts[x]
            else:
                add_row(sums + rank * stride, counts + x * limbs, limbs)
        x += 1
    listing.next = x
