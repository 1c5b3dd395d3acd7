"""Finds the pairings p and q that hold a ticket, among the cycles of one pattern of a meeting.

It takes the blocks apart as the meeting does. Each top digit of q has a share of the cycles, and
the ticket falls in one. When two ends are left, q is known, and f has become one count: the sum
over every p that fits q. Undoing the joins, last first, finds the p in that sum.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.sweep.blocks cimport Block
from knightcore.sweep.buffers cimport Buffer, reserve
from knightcore.sweep.lanes cimport DIGIT_BITS, Run, total_length
from knightcore.sweep.layers cimport Layer, count_in
from knightcore.sweep.meeting cimport JOINED_BITS, Facing, Meeter, run_of, take
from knightcore.sweep.pairings cimport JOIN, MAX_ENDS, pairing_at, pairing_count, rank_of
from knightcore.sweep.tracing cimport source_ranks


@cython.final
cdef class Picker:
    """Borrows the scratch memory of a `Meeter`, which must be idle."""

    cdef Meeter meeter
    cdef Facing pair
    cdef Buffer totals

    def __cinit__(self, Meeter meeter not None):
        self.meeter = meeter

    def __dealloc__(self):
        free(self.totals.data)

    def pick(self, Layer layer not None, uint32_t pattern, list tickets not None):
        """For each of some sorted tickets: a walker in the other layer, one in this, and a flag.

        A walker is a pattern, a rank and a ticket. The flag is 1 for the cycle's mirror image,
        where the pattern counts for its partner too.
        """
        cdef uint8_t places[MAX_ENDS]
        cdef Facing* pair = &self.pair
        if not self.meeter.face(layer, pattern, pair):
            raise ValueError("the pattern has no cycles")
        weight = self.meeter.weight
        if self.meeter.reversed:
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
                i = self.join(f, ends, end, &joined)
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
                self.join(f, ends, end, &joined)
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

    cdef int join(self, const Block* f, int ends, int end, Block* joined) except -1 nogil:
        """Tie the ends of f that g calls 0 and `end`, and return what f calls the earlier one."""
        cdef int i = ends - 1 - end if self.meeter.reversed else 0
        self.meeter.change(f, self.meeter.maps.get(JOIN, ends, i, i + end), ends - 2, joined)
        return i

    cdef uint32_t unsorted(self, uint32_t rank) noexcept:
        """The rank that a pairing of f had before its ends were sorted."""
        cdef uint8_t moved[MAX_ENDS]
        cdef uint8_t mates[MAX_ENDS]
        cdef uint8_t old[MAX_ENDS]
        cdef int end, ends = self.pair.ends
        if not self.meeter.reversed:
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
    for x in range(source_ranks(JOIN, ends, i, j, mates, ranks)):
        count = count_in(f, ranks[x])
        if ticket < count:
            return ranks[x], ticket
        ticket -= count
    raise ValueError("a ticket is not below its pairing's count")
