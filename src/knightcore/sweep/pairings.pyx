"""Pairings of loose ends, and what one new edge does to their ranks.

The ends are numbered from 0. A pairing's rank is written in mixed radix: the top digit says which
end is the partner of end 0, and the rest is the rank of the pairing that is left without those
two. For four ends, 01|23 is 0, 02|13 is 1 and 03|12 is 2.

Fixing the top digit picks a run of ranks, and on that run a change to k ends is a change to k - 2
ends. So each map is a list of smaller maps, and only small ones are written out as tables.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free

from knightcore.portable cimport count_bits, lowest_bit
from knightcore.sweep.buffers cimport allocate

cdef enum:
    TABLE_RANKS = 945  # ten ends: tables this small stay in the processor's cache

ENDS_LIMIT = MAX_ENDS


@cython.final
cdef class Maps:
    """The maps that one thread has needed so far."""

    def __dealloc__(self):
        cdef Map** known = &self.known[0][0][0][0]
        cdef size_t slot
        for slot in range(sizeof(self.known) // sizeof(Map*)):
            if known[slot] != NULL:
                release(known[slot])

    def target(self, str change, int ends, int i, int j, uint32_t rank):
        """The rank to which a source rank goes, or None if it is dropped. For tests."""
        cdef Change kind = {"move": MOVE, "join": JOIN, "open": OPEN}[change]
        target = look_up(self.get(kind, ends, i, j), rank)
        return None if target == dropped() else target

    cdef Map* get(self, Change change, int ends, int i, int j) except NULL nogil:
        """The map for `change` to a source with `ends` ends."""
        cdef Map* map = self.known[<int>change][ends // 2][i][j]
        if map != NULL:
            return map

        map = <Map*>allocate(sizeof(Map))
        try:
            map.size = pairing_count(ends)
            map.fan = ends - 2 if change == JOIN else 1
            if change == COPY or (change == MOVE and (i == j or ends == 2)):
                pass  # the identity
            elif change == MOVE and j == 0:
                # The target's top digit comes from deep in the source's rank, so no run maps to
                # a run. The opposite move does split, and this is its inverse.
                map.ranks = invert(self.get(MOVE, ends, 0, i))
            else:
                map.pieces = <Piece*>allocate((ends * ends + 1) * sizeof(Piece))
                if change == JOIN:
                    self.split_join(map, ends, i, j)
                elif change == OPEN:
                    self.split_open(map, ends, i, j)
                elif i == 0:
                    self.split_first_move(map, ends, j)
                else:
                    self.split_move(map, ends, i, j)
                if map.size <= TABLE_RANKS:
                    flatten(map, change)
            self.known[<int>change][ends // 2][i][j] = map
        finally:
            if self.known[<int>change][ends // 2][i][j] == NULL:
                release(map)
        return map

    cdef int split_move(self, Map* map, int ends, int i, int j) except -1 nogil:
        """End 0 stays first, so only its partner's number changes."""
        cdef uint32_t run = pairing_count(ends - 2)
        cdef int partner, moved
        cdef Map* rest
        for partner in range(1, ends):
            if partner == i:
                moved, rest = j, self.get(COPY, ends - 2, 0, 0)
            else:
                moved = after_move(partner, i, j)
                rest = self.get(MOVE, ends - 2, without(i, partner), without(j, moved))
            append(map, (partner - 1) * run, (moved - 1) * run, rest)
        return 0

    cdef int split_first_move(self, Map* map, int ends, int j) except -1 nogil:
        """End 1 becomes first, and the pair of end 0 is opened again among the rest."""
        cdef uint32_t run = pairing_count(ends - 2), short_run = pairing_count(ends - 4)
        cdef int partner, second, moved, one, other
        append(map, 0, (j - 1) * run, self.get(COPY, ends - 2, 0, 0))
        for partner in range(2, ends):
            for second in range(2, ends):  # the partner of end 1
                if second == partner:
                    continue
                moved = after_move(second, 0, j)
                one, other = without(j, moved), without(after_move(partner, 0, j), moved)
                append(
                    map,
                    (partner - 1) * run + (without(second, partner) - 1) * short_run,
                    (moved - 1) * run,
                    self.get(OPEN, ends - 4, min(one, other), max(one, other)),
                )
        return 0

    cdef int split_join(self, Map* map, int ends, int i, int j) except -1 nogil:
        """Where the first pair holds one tied end, the other tied end takes over its far end."""
        cdef uint32_t run = pairing_count(ends - 2), target
        cdef int partner, kept
        cdef Map* rest
        for partner in range(1, ends):
            kept, target = partner - (partner > i) - (partner > j), 0
            if i == 0 and partner == j:
                continue
            elif i == 0:
                rest = self.get(MOVE, ends - 2, without(j, partner), kept)
            elif partner == i or partner == j:
                rest = self.get(MOVE, ends - 2, without(i + j - partner, partner), 0)
            else:
                rest = self.get(JOIN, ends - 2, without(i, partner), without(j, partner))
                target = (kept - 1) * pairing_count(ends - 4)
            append(map, (partner - 1) * run, target, rest)
        return 0

    cdef int split_open(self, Map* map, int ends, int i, int j) except -1 nogil:
        """The new pair is either the first pair, or is opened among the rest."""
        cdef int partner, moved
        if i == 0:
            append(map, 0, (j - 1) * map.size, self.get(COPY, ends, 0, 0))
            return 0
        for partner in range(1, ends):
            moved = partner + (partner >= i)
            moved += moved >= j
            append(
                map,
                (partner - 1) * pairing_count(ends - 2),
                (moved - 1) * map.size,
                self.get(OPEN, ends - 2, without(i, moved), without(j, moved)),
            )
        return 0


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


cdef inline void append(Map* map, uint32_t source, uint32_t target, Map* rest) noexcept nogil:
    map.pieces[map.piece_count] = Piece(source, target, rest)
    map.piece_count += 1


cdef uint32_t look_up(const Map* map, uint32_t rank) noexcept nogil:
    """The target of one rank, without a table of them all."""
    cdef uint32_t x, target
    cdef Piece piece
    if map.pieces == NULL:
        return rank if map.ranks == NULL else map.ranks[rank]
    for x in range(map.piece_count):
        piece = map.pieces[x]
        if piece.source <= rank < piece.source + piece.map.size:
            target = look_up(piece.map, rank - piece.source)
            return target if target == dropped() else piece.target + target
    return dropped()


cdef void write_out(const Map* map, uint32_t* ranks, uint32_t base) noexcept nogil:
    cdef uint32_t x
    if map.pieces != NULL:
        for x in range(map.piece_count):
            write_out(map.pieces[x].map, ranks + map.pieces[x].source, base + map.pieces[x].target)
    elif map.ranks == NULL:
        for x in range(map.size):
            ranks[x] = base + x
    else:
        for x in range(map.size):
            if map.ranks[x] != dropped():
                ranks[x] = base + map.ranks[x]


cdef uint32_t* tabulate(const Map* map) except NULL nogil:
    """The whole map as one table, for the caller to free."""
    cdef uint32_t* ranks = <uint32_t*>allocate(map.size * sizeof(uint32_t))
    cdef uint32_t x
    for x in range(map.size):
        ranks[x] = dropped()
    write_out(map, ranks, 0)
    return ranks


cdef uint32_t* invert(const Map* map) except NULL nogil:
    """The `fan` sources of each target in turn, for a map that reaches every target that often."""
    cdef uint32_t* ranks = tabulate(map)
    cdef uint32_t* origins = NULL
    cdef unsigned char* found = NULL
    cdef uint32_t x
    try:
        found = <unsigned char*>allocate(map.size)
        origins = <uint32_t*>allocate(map.size * sizeof(uint32_t))
        for x in range(map.size):
            if ranks[x] != dropped():
                origins[ranks[x] * map.fan + found[ranks[x]]] = x
                found[ranks[x]] += 1
    finally:
        free(ranks)
        free(found)
    return origins


cdef int flatten(Map* map, Change change) except -1 nogil:
    """Replace a map's pieces with its table."""
    map.ranks = tabulate(map)
    if change == JOIN:
        map.origins = invert(map)
    free(map.pieces)
    map.pieces = NULL
    return 0


cdef void release(Map* map) noexcept nogil:
    free(map.ranks)
    free(map.origins)
    free(map.pieces)
    free(map)
