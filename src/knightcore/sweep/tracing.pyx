"""Walks back through a sweep, to the partial tour that has a given number.

A state's count is the sum of its sources' counts, so its partial tours can be numbered: first those
of the first source, then those of the second, and so on. If the sources have 7 and 4, then ticket 9
belongs to the second, and is ticket 2 there. A *walker* is a pattern, a rank and a ticket.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from knightcore.sweep.blocks cimport LIMB_BITS, Block, limb_count
from knightcore.sweep.buffers cimport Buffer, allocate
from knightcore.sweep.layers cimport Layer, place_in
from knightcore.sweep.linker cimport Link, Linker
from knightcore.sweep.pairings cimport (
    COPY, JOIN, MAX_ENDS, MOVE, OPEN, Change, pairing_at, rank_of,
)


def step_back(
    Linker linker not None,
    Layer sources not None,
    uint32_t[::1] patterns,
    uint32_t[::1] ranks,
    uint64_t[:, ::1] tickets,
    uint8_t[::1] choices,
):
    """Move each walker to its source, and note its choice of edges. A ticket is a row of limbs."""
    cdef Buffer links = Buffer(NULL, 0)
    cdef size_t limbs = tickets.shape[1]
    cdef Ticket ticket = Ticket(NULL, <uint64_t*>allocate(limbs * sizeof(uint64_t)), limbs)
    cdef const Link* link
    cdef uint32_t linked = 0
    cdef Py_ssize_t x
    try:
        with nogil:
            for x in range(patterns.shape[0]):
                if x == 0 or patterns[x] != linked:
                    linked = patterns[x]
                    linker.link(linked, linked + 1, &links)
                ticket.limbs = &tickets[x, 0]
                link = winning_link(<const Link*>links.data, sources, &ranks[x], &ticket)
                patterns[x], choices[x] = link.source, link.choice
    finally:
        free(links.data)
        free(ticket.scratch)


cdef struct Ticket:
    uint64_t* limbs  # each below 2^LIMB_BITS
    uint64_t* scratch
    size_t length


cdef const Link* winning_link(
    const Link* heading, Layer sources, uint32_t* rank, Ticket* ticket
) except NULL nogil:
    """The link to the source that holds the ticket. `rank` and `ticket` become that source's."""
    cdef uint8_t mates[MAX_ENDS]
    cdef uint32_t ranks[MAX_ENDS]
    cdef const Link* link
    cdef Block block
    cdef uint32_t x
    cdef int y
    pairing_at(rank[0], heading.ends, mates)
    for x in range(heading.source):
        link = heading + 1 + x
        if link.change == OPEN and mates[link.i] != link.j:
            continue  # Most links end here, before the cost of finding a block.
        sources.find(link.source, &block)
        for y in range(source_ranks(<Change>link.change, link.ends, link.i, link.j, mates, ranks)):
            if is_within(ticket, &block, ranks[y]):
                rank[0] = ranks[y]
                return link
    with gil:
        raise ValueError("a ticket is not below its state's count")


cdef bint is_within(Ticket* ticket, const Block* block, uint32_t rank) noexcept nogil:
    """Whether the ticket is below one count of a block. If not, the count is taken off it."""
    cdef Py_ssize_t place = place_in(block, rank)
    cdef size_t limb, limbs = limb_count(block.bits)
    cdef int64_t rest = 0
    if place < 0:
        return False
    for limb in range(max(limbs, ticket.length)):
        if limb < limbs:
            rest -= <int64_t>limb_at(block, place * limbs + limb)
        if limb < ticket.length:
            rest += <int64_t>ticket.limbs[limb]
            ticket.scratch[limb] = <uint64_t>rest & ((<uint64_t>1 << LIMB_BITS) - 1)
        rest >>= <int>LIMB_BITS
    if rest == 0:
        memcpy(ticket.limbs, ticket.scratch, ticket.length * sizeof(uint64_t))
    return rest < 0


cdef inline uint64_t limb_at(const Block* block, size_t index) noexcept nogil:
    if block.bits <= 8:
        return (<const uint8_t*>block.data)[index]
    if block.bits <= 16:
        return (<const uint16_t*>block.data)[index]
    if block.bits <= 32:
        return (<const uint32_t*>block.data)[index]
    return (<const uint64_t*>block.data)[index]


cdef int source_ranks(
    Change change, int ends, int i, int j, const uint8_t* mates, uint32_t* ranks
) noexcept nogil:
    """List the pairings of `ends` ends that a change takes to `mates`, and return their number.

    For an OPEN, `mates` must have the new pair.
    """
    cdef uint8_t before[MAX_ENDS]
    cdef uint8_t old[MAX_ENDS]  # each end's number in the source
    cdef int end, number, one, other, count = ends + 2 * (change == OPEN) - 2 * (change == JOIN)
    if change == COPY:
        ranks[0] = rank_of(mates, ends) if ends > 2 else 0  # Two may have closed the cycle.
        return 1
    for end in range(count):
        if change == MOVE:
            number = end - (end > j)
            old[end] = i if end == j else number + (number >= i)
        elif change == JOIN:
            number = end + (end >= i)
            old[end] = number + (number >= j)
        else:
            old[end] = end - (end > i) - (end > j)
    for end in range(count):
        if change != OPEN or (end != i and end != j):
            before[old[end]] = old[mates[end]]
    if change != JOIN:
        ranks[0] = rank_of(before, ends)
        return 1
    for end in range(count):  # The new edge may lie on any path, either way round.
        one, other = old[end], old[mates[end]]
        before[i], before[one], before[j], before[other] = one, i, other, j
        ranks[end] = rank_of(before, ends)
        before[one], before[other] = other, one
    return count
