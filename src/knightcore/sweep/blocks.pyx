"""Blocks of counts: adding them up through maps, and storing the sums in as few bytes as will do.

The sums are made in scratch memory that stays in cache. Where every source is sparse, the ranks
that they reach are *tracked*, so that the work goes by the counts that are not 0, and not by the
size of the block. Each loop is compiled once for each width of count and of sum.
"""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from knightcore.portable cimport bit_length, lowest_bit, prefetch
from knightcore.sweep.buffers cimport Buffer, extend, reserve
from knightcore.sweep.pairings cimport (
    COPY, DROP, DROPPED, JOIN, MAX_PAIRS, MOVE, OPEN, PIECE_RANKS, RUN_RANKS, Change,
    Maps, Piece, ends_after, fan_of, map_of, pairing_count, piece_of, placed,
)


cdef extern from "sweep/shuffles.h" nogil:
    bint can_shuffle()
    void add_shuffled(
        void* sums, size_t sum_width, const void* counts, size_t width, size_t size,
        const uint16_t* origins, bint is_join, bint is_fanned, const uint32_t* bases,
    )


cdef enum:
    LIST_RATIO = 10  # a block is listed if at most one count in this many is not 0
    LANES = 32  # Sums are read this many at a time, so the scratch has as many to spare.
    # Sources are read in order, but the processor does not look past the end of a page by itself.
    AHEAD = 4096

BITS_PER_LIMB = LIMB_BITS
RANKS_PER_LISTED_COUNT = LIST_RATIO


@cython.final
cdef class Adder:
    """The scratch memory and the maps of one thread. A `result` lies at the end of `out`."""

    def __cinit__(self):
        self.maps, self.sums.shuffles = Maps(), can_shuffle()
        self.sizes[:] = [pairing_count(2 * pairs) for pairs in range(MAX_PAIRS + 1)]

    def __dealloc__(self):
        free(self.sums.words.data)
        free(self.sums.ranks.data)
        free(self.spare.words.data)
        free(self.sums.marks.data)

    cdef int add_up(self, const Term* terms, int count, Block* result, Buffer* out) except -1 nogil:
        """Add up one or more terms."""
        cdef Sums* sums = &self.sums
        cdef uint32_t size = self.sizes[ends_after(terms.change) // 2], bits = 0, fans = 0
        cdef bint is_full = size <= 15
        cdef int x
        if count == 1 and terms.change.kind == COPY:
            result[0] = terms.block
            result.data = <char*>memcpy(
                extend(out, stored_size(result, size)), result.data, stored_size(result, size)
            )
            return 0
        for x in range(count):
            bits, fans = max(bits, terms[x].block.bits), fans + fan_of(terms[x].change)
            is_full |= (terms[x].block.listed == 0) & (terms[x].change.kind != OPEN)
        begin(sums, size, bits + bit_length(fans - 1))
        sums.tracked = not is_full
        if sums.tracked:
            reserve_zeros(&sums.marks, (size // 64 + 1) * sizeof(uint64_t))
        for x in range(count):
            self.add(sums, &terms[x].block, terms[x].change)
        if sums.tracked:
            sums.tracked = list_ranks(sums)
        return pack(sums, result, out)

    cdef int add_up_backwards(
        self, const Term* terms, int count, const Block* mask, Block* result, Buffer* out
    ) except -1 nogil:
        """For each rank that `mask` has, add up the counts to which the changes lead from it."""
        cdef Sums* sums = &self.sums
        cdef Sums* spare = &self.spare
        cdef uint32_t bits = 0
        cdef const Piece* pieces
        cdef int x, ends
        for x in range(count):
            bits = max(bits, terms[x].block.bits)
        begin(sums, self.sizes[terms.change.ends // 2], max(17u, bits + bit_length(count - 1)))
        sums.tracked, sums.found = mask.listed != 0, mask.listed
        if mask.listed:
            reserve(&sums.ranks, mask.listed * sizeof(uint32_t))
            memcpy(sums.ranks.data, ranks_in(mask), mask.listed * sizeof(uint32_t))
        for x in range(count):
            ends = ends_after(terms[x].change)
            begin(spare, self.sizes[ends // 2], sums.bits)
            self.add(spare, &terms[x].block, Change(COPY, ends, 0, 0))
            pieces = map_of(self.maps, terms[x].change)
            if sums.limbs == 0:
                fetch(sums, <uint32_t*>spare.words.data, 1, pieces, &terms[x].block, spare.size)
            elif sums.limbs == 1:
                fetch(sums, <uint64_t*>spare.words.data, 1, pieces, &terms[x].block, spare.size)
            else:
                fetch(
                    sums, <uint64_t*>spare.words.data, sums.limbs, pieces, &terms[x].block,
                    spare.size,
                )
        return pack(sums, result, out)

    cdef inline int add(self, Sums* sums, const Block* block, Change change) except -1 nogil:
        cdef const Piece* pieces = map_of(self.maps, change)
        cdef uint32_t size = self.sizes[change.ends // 2]
        if block.bits <= 8:
            add_counts(sums, block, <const uint8_t*>block.data, size, pieces)
        elif block.bits <= 16:
            add_counts(sums, block, <const uint16_t*>block.data, size, pieces)
        elif block.bits <= 32:
            add_counts(sums, block, <const uint32_t*>block.data, size, pieces)
        else:
            add_counts(sums, block, <const uint64_t*>block.data, size, pieces)
        return 0


cdef inline int begin(Sums* sums, uint32_t size, uint32_t bits) except -1 nogil:
    """Get ready for `size` sums of at most `bits` bits."""
    sums.size, sums.bits, sums.found = size, bits, 0
    sums.limbs = limb_count(bits) if bits > 32 else 0
    cdef size_t each = 8 * sums.limbs if sums.limbs else 4
    return reserve_zeros(&sums.words, (<size_t>size + LANES) * each)


cdef inline int reserve_zeros(Buffer* zeros, size_t size) except -1 nogil:
    """The pages of a vast block that stay 0 are never touched."""
    if size > zeros.capacity:
        free(zeros.data)
        zeros.data = <char*>calloc(size, 1)
        zeros.capacity = size if zeros.data else 0
        if not zeros.data:
            with gil:
                raise MemoryError()
    return 0


# Adding


cdef inline void add_counts(
    Sums* sums, const Block* block, const count_t* counts, uint32_t size, const Piece* pieces
) noexcept nogil:
    cdef uint64_t* long_sums = <uint64_t*>sums.words.data
    cdef size_t limbs = limb_count(block.bits)
    if sizeof(count_t) <= 2 and sums.bits <= 16:
        add_short(sums, <uint16_t*>sums.words.data, block, counts, size, pieces)
    elif sizeof(count_t) <= 4 and sums.limbs == 0:
        add_short(sums, <uint32_t*>sums.words.data, block, counts, size, pieces)
    elif sums.limbs == 1:
        add_short(sums, long_sums, block, counts, size, pieces)
    elif sums.tracked or block.listed:
        add_singly(sums, long_sums, sums.limbs, block, counts, limbs, size, pieces)
    else:
        add_long(long_sums, sums.limbs, counts, limbs, size, pieces)


cdef inline void add_singly(
    Sums* sums, sum_t* words, size_t stride, const Block* block, const count_t* counts,
    size_t limbs, uint32_t size, const Piece* pieces,
) noexcept nogil:
    """For a listed block, or into tracked sums. A sum has `stride` limbs, and a count `limbs`."""
    cdef const uint32_t* ranks = ranks_in(block)
    cdef uint64_t* marks = <uint64_t*>sums.marks.data if sums.tracked else NULL
    cdef const Piece* piece
    cdef const uint16_t* table
    cdef uint32_t first, base, target
    cdef size_t x = 0, listed = block.listed, length = min(size, <uint32_t>PIECE_RANKS)
    cdef bint is_fanned
    while x < listed:  # a piece at a time
        piece, first = pieces + piece_of(ranks[x]), piece_of(ranks[x]) * PIECE_RANKS
        table, base, is_fanned = piece.table, piece.bases[0], piece.fanned
        while x < listed and ranks[x] - first < PIECE_RANKS:
            target = table[ranks[x] - first]
            if target != DROPPED:
                target = placed(piece, target) if is_fanned else base + target
                add_row(words + target * stride, counts + x * limbs, limbs)
                if marks:
                    marks[target // 64] |= <uint64_t>1 << target % 64
            x += 1
    for first in range(0 if listed else size // length):  # An OPEN, which neither drops nor fans.
        table, base = pieces[first].table, pieces[first].bases[0]
        for x in range(length):
            target = base + table[x]
            add_row(words + target * stride, counts, limbs)
            marks[target // 64] |= <uint64_t>(not is_zero(counts, limbs)) << target % 64
            counts += limbs


cdef inline bint is_zero(const count_t* words, size_t limbs) noexcept nogil:
    cdef count_t bits = 0
    cdef size_t limb
    for limb in range(limbs):
        bits |= words[limb]
    return bits == 0


cdef inline void add_short(
    Sums* sums, sum_t* words, const Block* block, const count_t* counts, uint32_t size,
    const Piece* pieces,
) noexcept nogil:
    """The inner loop of the whole sweep: every count and every sum is one word."""
    cdef bint shuffles = sizeof(count_t) <= 2 and sizeof(sum_t) <= 4 and sums.shuffles
    cdef size_t x
    if sums.tracked or block.listed:
        add_singly(sums, words, 1, block, counts, 1, size, pieces)
    elif size == 1:
        words[pieces.table[0]] += <sum_t>counts[0]
    elif size == 3:
        add_piece(words, counts, 3, 2, pieces, False)
    elif size == 15:
        add_piece(words, counts, 15, 4, pieces, False)
    elif size == RUN_RANKS:
        add_piece(words, counts, RUN_RANKS, 6, pieces, shuffles)
    else:
        for x in range(size // PIECE_RANKS):
            add_piece(words, counts + x * PIECE_RANKS, PIECE_RANKS, 8, pieces + x, shuffles)


cdef inline void add_piece(
    sum_t* sums, const count_t* counts, size_t size, size_t fan, const Piece* piece, bint shuffles
) noexcept nogil:
    """`size`, and the `fan` that a JOIN has at that size, are constants, so the loops unroll."""
    cdef const uint16_t* table = piece.table
    cdef const uint16_t* origins = table + size
    cdef sum_t* base = sums + piece.bases[0]
    cdef size_t x, y, run = size // (fan + 1)
    cdef sum_t total
    if size >= RUN_RANKS:
        for x in range(0, size * sizeof(count_t), 64):
            prefetch(counts, AHEAD + x)
    if shuffles and (piece.kind == JOIN or piece.kind == MOVE):
        add_shuffled(
            sums, sizeof(sum_t), counts, sizeof(count_t), size, origins, piece.kind == JOIN,
            piece.fanned, piece.bases,
        )
    elif piece.kind == JOIN:
        for x in range(run):
            total = base[x]
            for y in range(fan):
                total += <sum_t>counts[origins[y * run + x]]
            base[x] = total
    elif size == PIECE_RANKS and piece.fanned:
        for x in range(fan + 1):
            base = sums + <uint32_t>(piece.bases[x] + x * run)
            for y in range(run):
                base[y] += <sum_t>counts[origins[x * run + y]]
    elif size >= RUN_RANKS and piece.kind == COPY:
        add_row(base, counts, size)
    elif piece.kind != DROP:
        run = min(size, <size_t>15)
        for x in range(size // run):
            for y in range(run):
                base[table[x * run + y]] += <sum_t>counts[x * run + y]


cdef void add_long(
    uint64_t* sums, size_t stride, const count_t* counts, size_t limbs, uint32_t size,
    const Piece* piece,
) noexcept nogil:
    cdef size_t length = min(size, <uint32_t>PIECE_RANKS), _
    for _ in range(size // length):
        if piece.kind == COPY and limbs == stride:
            add_row(sums + piece.bases[0] * stride, counts, length * limbs)
        elif limbs == 1:  # a constant length lets the compiler unroll
            add_rows(sums, stride, counts, 1, length, piece)
        elif limbs == 2:
            add_rows(sums, stride, counts, 2, length, piece)
        elif limbs == 3:
            add_rows(sums, stride, counts, 3, length, piece)
        elif limbs == 4:
            add_rows(sums, stride, counts, 4, length, piece)
        else:
            add_rows(sums, stride, counts, limbs, length, piece)
        counts, piece = counts + length * limbs, piece + 1


cdef inline void add_rows(
    uint64_t* sums, size_t stride, const count_t* counts, size_t limbs, size_t length,
    const Piece* original,
) noexcept nogil:
    cdef Piece piece = original[0]  # Copies cannot overlap the sums, so the compiler is free.
    cdef uint64_t row[4]
    cdef size_t x, limb
    cdef uint32_t target
    for x in range(length):
        prefetch(counts + x * limbs, AHEAD)
        target = piece.table[x]
        if target == DROPPED:
            continue
        target = placed(&piece, target) if piece.fanned else piece.bases[0] + target
        if limbs <= 4:
            for limb in range(limbs):
                row[limb] = counts[x * limbs + limb]
            add_row(sums + target * stride, <const uint64_t*>row, limbs)
        else:
            add_row(sums + target * stride, counts + x * limbs, limbs)


cdef inline void add_row(sum_t* sums, const count_t* counts, size_t limbs) noexcept nogil:
    cdef size_t limb
    for limb in range(limbs):
        sums[limb] += <sum_t>counts[limb]


cdef inline void fetch(
    Sums* sums, sum_t* spare, size_t stride, const Piece* pieces, const Block* block, uint32_t size
) noexcept nogil:
    """Add to each sum the word at its target in `spare`, which holds `block`; then clear that."""
    cdef sum_t* words = <sum_t*>sums.words.data
    cdef const uint32_t* ranks = <const uint32_t*>sums.ranks.data
    cdef size_t length = min(sums.size, <uint32_t>PIECE_RANKS), first, x
    cdef Piece piece
    if sums.tracked:
        for x in range(sums.found):
            first = piece_of(ranks[x])
            fetch_one(
                words + ranks[x] * stride, spare, stride, pieces + first,
                ranks[x] - first * PIECE_RANKS,
            )
    else:
        for first in range(sums.size // length):
            piece = pieces[first]
            for x in range(length):
                fetch_one(words + (first * length + x) * stride, spare, stride, &piece, x)
    ranks = ranks_in(block)
    for x in range(block.listed):
        memset(spare + ranks[x] * stride, 0, stride * sizeof(sum_t))
    if not block.listed:
        memset(spare, 0, size * stride * sizeof(sum_t))


cdef inline void fetch_one(
    sum_t* total, const sum_t* spare, size_t stride, const Piece* piece, size_t rank
) noexcept nogil:
    cdef uint32_t target = piece.table[rank]
    if target != DROPPED:
        add_row(total, spare + placed(piece, target) * stride, stride)


# Storing


cdef inline int list_ranks(Sums* sums) except -1 nogil:
    """Turn the marks into ranks, and clear them. Returns whether they are few enough to list."""
    cdef uint64_t* marks = <uint64_t*>sums.marks.data
    cdef uint32_t x, _, words = sums.size // 64 + 1, most = sums.size // LIST_RATIO, marked = 0
    cdef uint64_t left
    reserve(&sums.ranks, (most + 64 + 1 + words) * sizeof(uint32_t))
    cdef uint32_t* ranks = <uint32_t*>sums.ranks.data
    cdef uint32_t* places = ranks + most + 64 + 1
    cdef uint32_t found = 0
    for x in range(words):  # No branch on a word could be predicted, so there are few.
        places[marked] = x
        marked += marks[x] != 0
    for x in range(marked):
        left, marks[places[x]] = marks[places[x]], 0
        while left and found <= most:
            for _ in range(3):
                ranks[found] = 64 * places[x] + lowest_bit(left | <uint64_t>1 << 63)
                found, left = found + (left != 0), left & (left - 1)
    sums.found = found
    return found <= most


cdef inline int pack(Sums* sums, Block* block, Buffer* out) except -1 nogil:
    """Move the sums to `out`, which leaves the scratch clear."""
    if sums.bits <= 16:
        return pack_sums(sums, <uint16_t*>sums.words.data, 1, block, out)
    if sums.limbs == 0:
        return pack_sums(sums, <uint32_t*>sums.words.data, 1, block, out)
    if sums.limbs == 1:
        return pack_sums(sums, <uint64_t*>sums.words.data, 1, block, out)
    return pack_sums(sums, <uint64_t*>sums.words.data, sums.limbs, block, out)


cdef inline int pack_sums(
    Sums* sums, sum_t* words, size_t stride, Block* block, Buffer* out
) except -1 nogil:
    block.bits = longest(sums, words, stride)
    block.listed = sums.found if sums.tracked and block.bits else 0
    cdef size_t size = stored_size(block, sums.size)
    cdef char* data = extend(out, size)
    block.data = data
    if block.bits == 0:
        return 0
    if block.bits <= 8:
        store(sums, words, stride, block, <uint8_t*>data, 1)
    elif sizeof(sum_t) == 2 or block.bits <= 16:
        store(sums, words, stride, block, <uint16_t*>data, 1)
    elif sizeof(sum_t) == 4 or block.bits <= 32:
        store(sums, words, stride, block, <uint32_t*>data, 1)
    else:
        store(sums, words, stride, block, <uint64_t*>data, min(stride, limb_count(block.bits)))
    return 0


cdef inline uint32_t longest(const Sums* sums, const sum_t* words, size_t stride) noexcept nogil:
    """The bits of the largest sum."""
    cdef const uint32_t* ranks = <const uint32_t*>sums.ranks.data
    cdef size_t x, limb = stride
    cdef sum_t top = 0
    while top == 0 and limb > 0:
        limb -= 1
        if sums.tracked:
            for x in range(sums.found):
                top |= carried(words + ranks[x] * stride, limb)
        elif stride == 1:
            top = all_bits(words, sums.size)
        else:
            for x in range(sums.size):
                top |= carried(words + x * stride, limb)
    top += limb > 0  # the limbs below may still hold one carry
    return min(<uint32_t>(limb * LIMB_BITS + bit_length(top)), sums.bits)


cdef inline sum_t all_bits(const sum_t* words, size_t size) noexcept nogil:
    """The words ORed together, several at a time. Zeros follow them."""
    cdef uint64_t group[4]
    cdef uint64_t bits = 0, more = 0
    cdef size_t x
    for x in range((size * sizeof(sum_t) + sizeof(group) - 1) // sizeof(group)):
        memcpy(group, <const char*>words + x * sizeof(group), sizeof(group))
        bits, more = bits | group[0] | group[2], more | group[1] | group[3]
    bits |= more
    bits |= bits >> 32 if sizeof(sum_t) <= 4 else 0
    return <sum_t>(bits | bits >> 16 if sizeof(sum_t) == 2 else bits)


cdef inline sum_t carried(const sum_t* words, size_t limb) noexcept nogil:
    """A limb after each has passed its overflow up. Carries do not ripple, so this vectorises."""
    if sum_t is not uint64_t:
        return words[limb]
    else:
        return (words[limb] & ((<uint64_t>1 << LIMB_BITS) - 1)) + (
            words[limb - 1] >> LIMB_BITS if limb else 0
        )


cdef inline void store(
    const Sums* sums, sum_t* words, size_t stride, const Block* block, count_t* counts, size_t limbs
) noexcept nogil:
    cdef const uint32_t* ranks = <const uint32_t*>sums.ranks.data
    cdef size_t x, size = sums.size
    cdef char* listing
    memset(<char*>counts + stored_size(block, size) - 8, 0, 8)  # padding
    if block.listed:
        listing = <char*>ranks_in(block)
        memset(listing - 8, 0, 8)  # padding
        memcpy(listing, ranks, block.listed * sizeof(uint32_t))
        for x in range(block.listed):
            store_row(words + ranks[x] * stride, counts + x * limbs, limbs)
            memset(words + ranks[x] * stride, 0, stride * sizeof(sum_t))
        return
    if stride == 1:
        for x in range(size):
            counts[x] = <count_t>words[x]
    elif limbs == stride:  # no top limb overflows, so the block can be carried as one long row
        store_row(words, counts, size * limbs)
    else:
        for x in range(size):
            store_row(words + x * stride, counts + x * limbs, limbs)
    memset(words, 0, size * stride * sizeof(sum_t))


cdef inline void store_row(const sum_t* words, count_t* counts, size_t limbs) noexcept nogil:
    cdef size_t limb
    counts[0] = <count_t>carried(words, 0)
    for limb in range(1, limbs):
        counts[limb] = <count_t>carried(words + limb - 1, 1)
