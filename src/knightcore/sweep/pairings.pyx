"""Pairings of loose ends, and what one new edge does to their ranks.

The ends are numbered from 0. A pairing's rank is written in mixed radix: the top digit says which
end is the partner of end 0, and the rest is the rank of the pairing that is left without those
two. For four ends, 01|23 is 0, 02|13 is 1 and 03|12 is 2.

Fixing the top digit picks a run of ranks, and on that run a change to k ends is a change to k - 2
ends. So a map is a list of *pieces*, each of which puts a table for ten ends or fewer in its place.
"""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport free

from knightcore.portable cimport count_bits, lowest_bit
from knightcore.sweep.buffers cimport allocate

cdef enum:
    SPARE_RANKS = 64  # after a table, which is read that many at a time
    MOST_LARGE_BYTES = 1 << 23  # Neighbouring patterns take the same maps, so few need be kept.

ENDS_LIMIT = MAX_ENDS


@cython.final
cdef class Maps:
    """The maps that one thread has needed lately."""

    def __dealloc__(self):
        self.forget(0)

    def target(self, str kind, int ends, int i, int j, uint32_t rank):
        """The rank to which a source rank goes, or None if it is dropped. For tests."""
        cdef Change change = Change({"move": MOVE, "join": JOIN, "open": OPEN}[kind], ends, i, j)
        cdef const Piece* piece = map_of(self, change) + rank // PIECE_RANKS
        cdef uint32_t target = piece.table[rank % PIECE_RANKS]
        return None if target == DROPPED else placed(piece, target)

    cdef const Piece* make(self, Change change) except NULL nogil:
        cdef size_t size = pairing_count(change.ends) // PIECE_RANKS * sizeof(Piece)
        cdef Piece* pieces
        cdef Piece* stop = NULL
        if change.ends <= PIECE_ENDS:
            pieces = self.tabulate(change)
        else:
            if self.large_bytes > MOST_LARGE_BYTES:
                self.forget(PIECE_ENDS + 2)
            pieces = <Piece*>allocate(size)
            try:
                stop = self.split(pieces, PIECE_ENDS, change, 0)
            finally:
                if stop == NULL:
                    free(pieces)
            self.large_bytes += size
        self.known[change.kind][change.ends // 2][change.i][change.j] = pieces
        return pieces

    cdef Piece* tabulate(self, Change change) except NULL nogil:
        """One piece, followed by its table, which is made of those for two ends fewer."""
        cdef Piece parts[PIECE_ENDS - 1]
        cdef uint32_t size = pairing_count(change.ends), run = pairing_count(change.ends - 2), rank
        cdef uint32_t short_run = pairing_count(change.ends - 4), target
        if change.ends:
            self.split(parts, change.ends - 2, change, 0)
        cdef size_t table_bytes = (2 * size + SPARE_RANKS) * sizeof(uint16_t)
        cdef Piece* piece = <Piece*>allocate(sizeof(Piece) + table_bytes)
        cdef uint16_t* table = <uint16_t*>(piece + 1)
        piece.table, piece.kind, table[0] = table, change.kind, DROPPED * (change.kind == DROP)
        for rank in range(size if change.ends else 0):
            target = parts[rank // run].table[rank % run]
            if target != DROPPED:
                target += parts[rank // run].bases[target // short_run & parts[rank // run].fanned]
            table[rank] = <uint16_t>target
        if change.kind == MOVE or change.kind == JOIN:
            invert(piece, change, table + size)
        return piece

    cdef Piece* split(self, Piece* out, int least, Change change, uint32_t base) except NULL nogil:
        """Write the pieces, of `least` ends each, of a change whose targets begin at `base`."""
        cdef int ends = change.ends, i = change.i, j = change.j, partner, moved, top
        cdef uint32_t bases[MAX_ENDS - 1]
        cdef uint32_t run = pairing_count(ends_after(change) - 2)
        cdef Change rest
        if change.kind == MOVE and i == j:
            change = Change(COPY, ends, 0, 0)
        if ends == least:
            out[0] = map_of(self, change)[0]
            out.bases[0] = base
            return out + 1
        if change.kind == OPEN and i == 0:
            return self.split(out, least, Change(COPY, ends, 0, 0), base + (j - 1) * run)
        if change.kind == MOVE and j == 0:
            for top in range(ends - 1):
                bases[top] = base + top * run
            return self.split_to_front(out, least, ends, i, bases)

        for partner in range(1, ends):  # of end 0. `moved` is its number afterwards.
            moved, rest = partner, Change(change.kind, ends - 2, 0, 0)
            if change.kind == MOVE and i == 0:  # The first pair is opened again among the rest.
                top, moved = after_move(partner, 0, j), 1
                rest = Change(OPEN, ends - 2, min(j, top), max(j, top))
            elif change.kind == MOVE and partner == i:
                moved, rest.kind = j, COPY
            elif change.kind == MOVE:
                moved = after_move(partner, i, j)
                rest.i, rest.j = without(i, partner), without(j, moved)
            elif change.kind == OPEN:
                moved += moved >= i
                moved += moved >= j
                rest.i, rest.j = without(i, moved), without(j, moved)
            elif change.kind == JOIN:
                rest, moved = joined(ends, i, j, partner), 1
                if rest.kind == JOIN:
                    moved = partner - (partner > i) - (partner > j)
            out = self.split(out, least, rest, base + (moved - 1) * run)
        return out

    cdef Piece* split_to_front(
        self, Piece* out, int least, int ends, int i, const uint32_t* bases
    ) except NULL nogil:
        """When end i becomes first, the top digit is its partner, whose place `bases` gives."""
        cdef uint32_t inner[MAX_ENDS - 1]
        cdef int partner, first, top, other
        if ends == least:
            out[0] = map_of(self, Change(MOVE, ends, i, 0))[0]
            out.fanned = DROPPED
            for top in range(ends - 1):
                out.bases[top] = bases[top] - top * pairing_count(ends - 2)
            return out + 1
        for partner in range(1, ends):
            if i == 0 or i == partner:
                top = partner - 1 if i == 0 else 0
                out = self.split(out, least, Change(COPY, ends - 2, 0, 0), bases[top])
                continue
            first = partner - (partner > i)  # The first pair will come second.
            for top in range(ends - 3):
                other = top + 1 + (top + 1 >= first)
                inner[top] = bases[other] + (first - 1 - (other < first)) * pairing_count(ends - 4)
            out = self.split_to_front(out, least, ends - 2, without(i, partner), inner)
        return out

    cdef void forget(self, int least) noexcept nogil:
        """Free the maps for this many ends and more."""
        cdef int kind, pairs, i, j
        for kind in range(DROP + 1):
            for pairs in range(least // 2, MAX_PAIRS + 1):
                for i in range(min(2 * pairs + 2, <int>MAX_ENDS)):
                    for j in range(MAX_ENDS):
                        if self.known[kind][pairs][i][j] != NULL:
                            free(self.known[kind][pairs][i][j])
                            self.known[kind][pairs][i][j] = NULL
        self.large_bytes = 0


cdef inline Change joined(int ends, int i, int j, int partner) noexcept nogil:
    """What a JOIN does to the rest. If the first pair has one tied end, the other takes over."""
    if i == 0 and partner == j:
        return Change(DROP, ends - 2, 0, 0)
    if i == 0:
        return Change(MOVE, ends - 2, without(j, partner), partner - 1 - (partner > j))
    if partner == i or partner == j:
        return Change(MOVE, ends - 2, without(i + j - partner, partner), 0)
    return Change(JOIN, ends - 2, without(i, partner), without(j, partner))


cdef void invert(const Piece* pieces, Change change, uint16_t* origins) noexcept nogil:
    """Fill a zeroed table with a row for each source that a target has. They must be below 2^16."""
    cdef uint32_t rank, target, targets = pairing_count(ends_after(change))
    cdef uint16_t* slot
    for rank in reversed(range(pairing_count(change.ends))):  # so that 0 takes its slot last
        target = pieces[rank // PIECE_RANKS].table[rank % PIECE_RANKS]
        if target != DROPPED:
            target = placed(&pieces[rank // PIECE_RANKS], target)
            slot = origins + (fan_of(change) - 1) * targets + target
            while slot[0]:
                slot -= targets
            slot[0] = <uint16_t>rank


cdef void pairing_at(uint32_t rank, int ends, uint8_t* mates) noexcept nogil:
    """Write the partner of each end."""
    cdef uint32_t unpaired = (1u << ends) - 1, later, run, _
    cdef int end, partner
    while unpaired:
        end, run = lowest_bit(unpaired), pairing_count(ends - 2)
        later = unpaired & (unpaired - 1)
        for _ in range(rank // run):
            later &= later - 1
        partner = lowest_bit(later)
        mates[end], mates[partner] = partner, end
        unpaired ^= 1u << end | 1u << partner
        rank, ends = rank % run, ends - 2


cdef uint32_t rank_of(const uint8_t* mates, int ends) noexcept nogil:
    cdef uint32_t unpaired = (1u << ends) - 1, rank = 0, partner
    while unpaired:
        partner = 1u << mates[lowest_bit(unpaired)]
        unpaired &= unpaired - 1
        rank = rank * (ends - 1) + count_bits(unpaired & (partner - 1))
        unpaired ^= partner
        ends -= 2
    return rank


cdef inline int without(int end, int partner) noexcept nogil:
    """The number of `end` once end 0 and its `partner` are taken away."""
    return end - 1 - (end > partner)


cdef inline int after_move(int end, int i, int j) noexcept nogil:
    """The number of another `end` once end i has become end j."""
    end -= end > i
    return end + (end >= j)
