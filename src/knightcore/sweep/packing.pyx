"""Stores finished sums in as few bytes as will do: narrow, and as a list if most are 0."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from knightcore.sweep.blocks cimport (
    GROUP_BYTES, LIMB_BITS, Block, Sums, count_t, limb_count, ranks_offset, stored_size, sum_t,
    sum_width,
)
from knightcore.sweep.buffers cimport reserve
from knightcore.portable cimport bit_length, lowest_bit, nonzero_words

cdef enum:
    LIST_RATIO = 6  # a block is listed if at most one count in this many is not 0
    LANES = 16

RANKS_PER_LISTED_COUNT = LIST_RATIO


cdef int measure(Sums* sums, Block* block) except -1 nogil:
    """Decide how the sums will be stored."""
    if sums.limbs == 0:
        return measure_sums(sums, <const uint32_t*>sums.scratch.data, 1, block)
    if sums.limbs == 1:
        return measure_sums(sums, <const uint64_t*>sums.scratch.data, 1, block)
    return measure_sums(sums, <const uint64_t*>sums.scratch.data, sums.limbs, block)


cdef inline int measure_sums(
    Sums* sums, const sum_t* words, size_t stride, Block* block
) except -1 nogil:
    block.listed = 0
    if not sums.dense and mostly_zero(sums, words, stride):
        block.listed = list_ranks(sums, stride * sizeof(sum_t) // 4)

    cdef const uint32_t* ranks = <const uint32_t*>sums.ranks.data
    cdef size_t x, limb = stride
    cdef sum_t top = 0
    while top == 0 and limb > 0:
        limb -= 1
        if block.listed:
            for x in range(block.listed):
                top |= carried(words + ranks[x] * stride, limb)
        elif stride == 1:
            top = all_bits(words, sums.size)
        else:
            for x in range(sums.size):
                top |= carried(words + x * stride, limb)
    top += limb > 0  # the limbs below may still hold one carry
    block.bits = min(<uint32_t>(limb * LIMB_BITS + bit_length(top)), sums.bits)
    return 0


cdef inline bint mostly_zero(const Sums* sums, const sum_t* words, size_t stride) noexcept nogil:
    """Judged by the lowest limbs: a wrong guess costs only time."""
    cdef size_t x, size = sums.size, most = size // LIST_RATIO
    cdef sum_t nonzero = 0
    if sums.added <= most:
        return True
    for x in range(size):
        nonzero += is_nonzero(words[x * stride])
    return <size_t>nonzero <= most


cdef inline sum_t all_bits(const sum_t* words, size_t size) noexcept nogil:
    """The words ORed together, in lanes that need not wait for each other. Zeros follow them."""
    cdef sum_t lanes[LANES]
    cdef size_t group, lane
    for lane in range(LANES):
        lanes[lane] = words[lane]
    for group in range(1, (size + LANES - 1) // LANES):
        for lane in range(LANES):
            lanes[lane] |= words[group * LANES + lane]
    for lane in range(1, LANES):
        lanes[0] |= lanes[lane]
    return lanes[0]


cdef inline sum_t is_nonzero(sum_t word) noexcept nogil:
    """As `word != 0`, but with instructions that every vector unit has."""
    return (word | (0 - word)) >> (8 * sizeof(sum_t) - 1)


cdef inline int list_ranks(Sums* sums, size_t words_per_sum) except -1 nogil:
    """Put the ranks of the sums that are not 0 in `sums.ranks`, and return their number."""
    cdef size_t group, count = 0
    cdef uint32_t rank, previous = sums.size
    cdef uint32_t* ranks
    cdef uint64_t found
    cdef const char* scratch = sums.scratch.data
    for group in range((sums.size * sum_width(sums) + GROUP_BYTES - 1) // GROUP_BYTES):
        found = nonzero_words(scratch + group * GROUP_BYTES)
        if not found:
            continue
        reserve(&sums.ranks, count * sizeof(uint32_t) + GROUP_BYTES)
        ranks = <uint32_t*>sums.ranks.data
        while found:
            rank = (group * (GROUP_BYTES // 4) + lowest_bit(found)) // words_per_sum
            ranks[count] = rank
            count += words_per_sum == 1 or rank != previous
            previous = rank
            found &= found - 1
    return count


cdef inline sum_t carried(const sum_t* words, size_t limb) noexcept nogil:
    """A limb after each has passed its overflow up. Carries do not ripple, so this vectorises."""
    if sum_t is uint32_t:
        return words[limb]
    else:
        return (words[limb] & ((<uint64_t>1 << LIMB_BITS) - 1)) + (
            words[limb - 1] >> LIMB_BITS if limb else 0
        )


cdef void store(Sums* sums, const Block* block, char* data) noexcept nogil:
    """Move the sums to `data` in the form that `measure` gave, which leaves the scratch clear."""
    if block.bits == 0:
        return
    memset(data + stored_size(block, sums.size) - 8, 0, 8)  # padding
    if block.bits <= 8:
        store_counts(sums, block, <uint8_t*>data)
    elif block.bits <= 16:
        store_counts(sums, block, <uint16_t*>data)
    elif block.bits <= 32:
        store_counts(sums, block, <uint32_t*>data)
    else:
        store_counts(sums, block, <uint64_t*>data)


cdef inline void store_counts(Sums* sums, const Block* block, count_t* counts) noexcept nogil:
    if sums.limbs == 0:
        store_sums(sums, <uint32_t*>sums.scratch.data, 1, block, counts, 1)
    elif sums.limbs == 1:
        store_sums(sums, <uint64_t*>sums.scratch.data, 1, block, counts, 1)
    else:
        store_sums(
            sums, <uint64_t*>sums.scratch.data, sums.limbs, block, counts, limb_count(block.bits)
        )


cdef inline void store_sums(
    const Sums* sums, sum_t* words, size_t stride, const Block* block, count_t* counts, size_t limbs
) noexcept nogil:
    cdef const uint32_t* ranks = <const uint32_t*>sums.ranks.data
    cdef size_t x, size = sums.size
    if block.listed:
        memset(<char*>counts + ranks_offset(block) - 8, 0, 8)  # padding
        memcpy(<char*>counts + ranks_offset(block), ranks, block.listed * sizeof(uint32_t))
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
