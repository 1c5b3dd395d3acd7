"""Walks back through a sweep, to the partial tour that has a given number.

A state's count is the sum of its sources' counts, so its partial tours can be numbered: first those
of the first source, then those of the second, and so on. If the sources have 7 and 4, then ticket 9
belongs to the second, and is ticket 2 there. A *walker* is a pattern, a rank and a ticket.
"""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.sweep.blocks cimport LIMB_BITS, Block, limb_count, word_at
from knightcore.sweep.buffers cimport Buffer, allocate, reserve
from knightcore.sweep.lanes cimport DIGIT_BITS, Run, total_length
from knightcore.sweep.layers cimport Layer, count_in, place_in
from knightcore.sweep.linker cimport Link, Linker
from knightcore.sweep.meeting cimport JOINED_BITS, Facing, Meeter, run_of, take
from knightcore.sweep.pairings cimport (
    COPY, JOIN, MAX_ENDS, MOVE, OPEN, Change, ends_after, pairing_at, pairing_count, rank_of,
)


@cython.final
cdef class Picker:
    """Finds the pairings p and q that hold a ticket, among the cycles of one pattern of a meeting.

    It takes the blocks apart as the `Meeter` does, whose scratch memory it borrows. Each top digit
    of q has a share of the cycles, and the ticket falls in one. When two ends are left, q is known,
    and f has become one count: the sum over every p that fits q. Undoing the joins, last first,
    finds the p in that sum.
    """

    cdef Meeter meeter
    cdef Facing pair
    cdef Buffer totals

    def __cinit__(self, Meeter meeter not None):
        self.meeter = meeter

    def __dealloc__(self):
        free(self.totals.data)

    def pick(
        self, Layer layer not None, Layer other not None, image, uint32_t pattern,
        list tickets not None,
    ):
        """For each of some sorted tickets: a walker in the other layer, one in this, and a flag.

        A walker is a pattern, a rank and a ticket. The flag is 1 for the cycle's mirror image,
        where the pattern counts for its partner too.
        """
        cdef uint8_t places[MAX_ENDS]
        cdef Facing* pair = &self.pair
        self.meeter.aim(layer.width, image)
        if not self.meeter.match(layer, other, pattern, pair):
            raise ValueError("the pattern has no cycles")
        weight = pair.weight
        if self.meeter.lanes.reversed:
            memcpy(places, pair.places, pair.ends)
            self.meeter.sort_ends(&pair.f, pair.ends, places)
        found = self.descend(
            &pair.f, run_of(&pair.g, pair.ends), pair.ends, [each // weight for each in tickets]
        )
        return [
            (pair.partner, self.unsorted(p), in_f, pattern, q, in_g, ticket % weight)
            for ticket, (p, in_f, q, in_g) in zip(tickets, found)
        ]

    cdef list descend(self, const Block* f, Run g, int ends, list tickets):
        """For each ticket: a rank of f, a ticket there, a rank in the whole of g, and one there."""
        cdef list found = []
        cdef Py_ssize_t first = 0, stop = 0
        cdef Block joined
        cdef Run part
        cdef int end, i
        if ends == 2:
            ways = count_in(&self.pair.g, g.base)
            return [(0, ticket // ways, g.base, ticket % ways) for ticket in tickets]

        before = 0
        for end, share in enumerate(self.shares(f, g, ends), 1):
            part, after = take(&g, pairing_count(ends - 2)), before + share
            while stop < len(tickets) and tickets[stop] < after:
                stop += 1
            if first < stop:
                i = self.meeter.join(f, ends, end, &joined)
                within = [ticket - before for ticket in tickets[first:stop]]
                for p, in_f, q, in_g in self.descend(&joined, part, ends - 2, within):
                    found.append((*unjoined(f, ends, i, i + end, p, in_f), q, in_g))
            first, before = stop, after
        if stop < len(tickets):
            raise ValueError("a ticket is not below its pattern's share")
        return found

    cdef list shares(self, const Block* f, Run g, int ends):
        """How many cycles have end 0 of g tied to each of the others."""
        cdef Meeter meeter = self.meeter
        cdef size_t length = total_length(f.bits + JOINED_BITS, g.bits), digit
        cdef size_t size = (ends - 1) * length * sizeof(uint64_t)
        cdef Block joined
        cdef Run part
        cdef int end
        reserve(&self.totals, size)
        cdef uint64_t* totals = <uint64_t*>memset(self.totals.data, 0, size)
        with nogil:
            meeter.weight = 1
            for end in range(1, ends):
                part = take(&g, pairing_count(ends - 2))
                if not part.length:
                    continue
                meeter.join(f, ends, end, &joined)
                if joined.bits:
                    meeter.total = totals + (end - 1) * length
                    meeter.meet_blocks(&joined, True, part, ends - 2)
            meeter.lanes.flush()

        cdef list shares = []
        for end in range(ends - 1):
            share = 0
            for digit in reversed(range(length)):
                if share or totals[end * length + digit]:
                    share = (share << <int>DIGIT_BITS) + totals[end * length + digit]
            shares.append(share)
        return shares

    cdef uint32_t unsorted(self, uint32_t rank) noexcept:
        """The rank that a pairing of f had before its ends were sorted."""
        cdef uint8_t moved[MAX_ENDS]
        cdef uint8_t mates[MAX_ENDS]
        cdef uint8_t old[MAX_ENDS]
        cdef int end, ends = self.pair.ends
        if not self.meeter.lanes.reversed:
            return rank
        pairing_at(rank, ends, moved)
        for end in range(ends):
            old[ends - 1 - self.pair.places[end]] = end
        for end in range(ends):
            mates[old[end]] = old[moved[end]]
        return rank_of(mates, ends)


cdef tuple unjoined(const Block* f, int ends, int i, int j, uint32_t rank, ticket):
    """The rank of f, and the ticket there, for one in the block that JOIN(i, j) makes of f."""
    cdef uint8_t mates[MAX_ENDS]
    cdef uint32_t ranks[MAX_ENDS]
    cdef int x
    pairing_at(rank, ends - 2, mates)
    for x in range(source_ranks(Change(JOIN, ends, i, j), mates, ranks)):
        count = count_in(f, ranks[x])
        if ticket < count:
            return ranks[x], ticket
        ticket -= count
    raise ValueError("a ticket is not below its pairing's count")


def step_back(
    Linker linker not None,
    Layer sources not None,
    uint32_t[::1] patterns,
    uint32_t[::1] ranks,
    uint64_t[:, ::1] tickets,
    uint8_t[::1] choices,
):
    """Move each walker to its source, and note its choice of edges. A ticket is a row of limbs."""
    cdef Buffer links = Buffer(NULL, 0, 0)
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
                link = winning_link(&links, sources, &ranks[x], &ticket)
                patterns[x], choices[x] = link.source, link.choice
    finally:
        free(links.data)
        free(ticket.scratch)


cdef struct Ticket:
    uint64_t* limbs  # each below 2^LIMB_BITS
    uint64_t* scratch
    size_t length


cdef const Link* winning_link(
    const Buffer* links, Layer sources, uint32_t* rank, Ticket* ticket
) except NULL nogil:
    """The link to the source that holds the ticket. `rank` and `ticket` become that source's."""
    cdef uint8_t mates[MAX_ENDS]
    cdef uint32_t ranks[MAX_ENDS]
    cdef const Link* link = <const Link*>links.data
    cdef Block block
    cdef uint32_t x
    cdef int y
    pairing_at(rank[0], ends_after(link.change), mates)
    for x in range(links.size // sizeof(Link)):
        link = <const Link*>links.data + x
        if link.change.kind == OPEN and mates[link.change.i] != link.change.j:
            continue  # Most links end here, before the cost of finding a block.
        sources.find(link.source, &block)
        for y in range(source_ranks(link.change, mates, ranks)):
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
            rest -= <int64_t>word_at(block.data, block.bits, place * limbs + limb)
        if limb < ticket.length:
            rest += <int64_t>ticket.limbs[limb]
            ticket.scratch[limb] = <uint64_t>rest & ((<uint64_t>1 << LIMB_BITS) - 1)
        rest >>= <int>LIMB_BITS
    if rest == 0:
        memcpy(ticket.limbs, ticket.scratch, ticket.length * sizeof(uint64_t))
    return rest < 0


cdef int source_ranks(Change change, const uint8_t* mates, uint32_t* ranks) noexcept nogil:
    """List the pairings that a change takes to `mates`, and return their number.

    For an OPEN, `mates` must have the new pair.
    """
    cdef uint8_t before[MAX_ENDS]
    cdef uint8_t old[MAX_ENDS]  # each end's number in the source
    cdef int ends = change.ends, i = change.i, j = change.j, count = ends_after(change)
    cdef int end, number, one, other
    if change.kind == COPY:
        ranks[0] = rank_of(mates, ends) if ends > 2 else 0  # Two may have closed the cycle.
        return 1
    for end in range(count):
        if change.kind == MOVE:
            number = end - (end > j)
            old[end] = i if end == j else number + (number >= i)
        elif change.kind == JOIN:
            number = end + (end >= i)
            old[end] = number + (number >= j)
        else:
            old[end] = end - (end > i) - (end > j)
    for end in range(count):
        if change.kind != OPEN or (end != i and end != j):
            before[old[end]] = old[mates[end]]
    if change.kind != JOIN:
        ranks[0] = rank_of(before, ends)
        return 1
    for end in range(count):  # The new edge may lie on any path, either way round.
        one, other = old[end], old[mates[end]]
        before[i], before[one], before[j], before[other] = one, i, other, j
        ranks[end] = rank_of(before, ends)
        before[one], before[other] = other, one
    return count
