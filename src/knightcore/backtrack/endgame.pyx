"""Counts the ways to finish a tour when the unvisited vertices fit in one word, a bit each.

Near the bottom of the tree most branches hold tours, so a cheap move is worth more than a deep
deduction. One rule is kept: a vertex with at most one unvisited neighbour comes next or last.
Different paths often come to the same junction, so a small table of fixed size recalls recent ones.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from knightcore.backtrack.edges cimport END_EDGE, MOVE_EDGES, Edges
from knightcore.backtrack.moves cimport Arena, Moves, Slots
from knightcore.portable cimport count_bits, lowest_bit


cdef enum:
    MEMO_BITS = 12
    MOST_NEIGHBOURS = 15  # which four binary digits can hold
    # Paths multiply with each edge beyond one a vertex. The knight has 32 such on 5x6.
    MOST_SPARE_EDGES = 40


cdef struct Junction:  # a position with more than one move
    Position at
    uint32_t moves
    int64_t tours_before


cdef inline uint32_t without_lowest(uint32_t bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline uint32_t all_if(bint condition) noexcept nogil:
    """A mask to choose by, since branches on these conditions would mispredict."""
    return 0 - <uint32_t>condition


cdef inline void lose_neighbour(Position* at, uint32_t losers) noexcept nogil:
    """Subtract 1 from the number of each of `losers`, all at once."""
    at.ones ^= losers
    losers &= at.ones  # those that borrow
    at.twos ^= losers
    losers &= at.twos
    at.fours ^= losers
    at.eights ^= losers & at.fours


cdef inline void find_moves(Position* at, uint32_t attacked) noexcept nogil:
    """Narrow the ends, and set the moves worth trying, which may be none."""
    cdef uint32_t cornered = at.unvisited & ~(at.twos | at.fours | at.eights)
    cdef uint32_t last = cornered & ~attacked
    cdef uint32_t urgent
    at.ends &= at.unvisited & (last & at.ones | all_if(last == 0))
    urgent = cornered & attacked & ~at.ends
    at.untried = urgent | attacked & all_if(urgent == 0)
    at.untried &= all_if((at.ends != 0) & ((without_lowest(last) | without_lowest(urgent)) == 0))


cdef inline Memo* memo_for(Memo* memos, uint32_t unvisited, uint32_t moves) noexcept nogil:
    return &memos[<uint32_t>((unvisited + 31 * moves) * 0x9E3779B1U) >> (32 - MEMO_BITS)]


cdef inline bint recalls(const Memo* memo, const Position* at, int64_t game) noexcept nogil:
    return memo.unvisited == at.unvisited and memo.moves == at.untried and memo.game == game


@cython.final
cdef class Endgame:
    def __cinit__(self, Moves moves not None, Edges edges not None):
        self.moves = moves
        self.edges = edges
        self.arena = Arena()
        self.bit = <uint32_t*>self.arena.zeros(moves.size, sizeof(uint32_t))
        self.memos = <Memo*>self.arena.zeros(1 << MEMO_BITS, sizeof(Memo))

    cdef int64_t count(self, int32_t top, const int32_t* vertices, int32_t count) noexcept nogil:
        """The paths from `top` through all of `vertices` to an end, by edges that are possible."""
        cdef Position at = Position(0, 0, 0, 0, 0, 0, 0)
        cdef int32_t place, vertex
        cdef uint32_t neighbours, most = 0, edge_ends = 0
        for place in range(count):
            self.bit[vertices[place]] = <uint32_t>1 << place
        for place in range(count):
            vertex = vertices[place]
            self.attacks[place] = self._bits(vertex, self.edges.sites[vertex].possible)
            self.partners[place] = self._bits(vertex, self.required[vertex])
            neighbours = count_bits(self.attacks[place])
            most = max(most, neighbours)
            edge_ends += neighbours
            at.unvisited |= <uint32_t>1 << place
            if self.edges.sites[vertex].possible & END_EDGE:
                at.ends |= <uint32_t>1 << place
            at.ones |= (neighbours & 1) << place
            at.twos |= (neighbours >> 1 & 1) << place
            at.fours |= (neighbours >> 2 & 1) << place
            at.eights |= (neighbours >> 3) << place
        find_moves(&at, self._bits(top, self.edges.sites[top].possible))
        for place in range(count):
            self.bit[vertices[place]] = 0
        if most > MOST_NEIGHBOURS or edge_ends > 2 * <uint32_t>(count + MOST_SPARE_EDGES):
            self.work += count
            return TOO_DENSE
        self.game += 1
        return self._play(at)

    cdef int64_t _play(self, Position at) noexcept nogil:
        cdef Junction junctions[ENDGAME_SIZE]
        cdef Junction* junction
        cdef Memo* memo
        cdef uint32_t attacked, owed
        cdef int place, depth = 0
        cdef int64_t tours = 0, work = 0, game = self.game
        while True:
            if without_lowest(at.untried):
                memo = memo_for(self.memos, at.unvisited, at.untried)
                if recalls(memo, &at, game):
                    tours += memo.tours
                    at.untried = 0
                else:
                    junction = &junctions[depth]
                    junction.at, junction.moves, junction.tours_before = at, at.untried, tours
                    junction.at.untried = without_lowest(at.untried)
                    depth += 1
            if not at.untried:
                while depth and not junctions[depth - 1].at.untried:
                    depth -= 1
                    junction = &junctions[depth]
                    memo = memo_for(self.memos, junction.at.unvisited, junction.moves)
                    memo[0] = Memo(junction.at.unvisited, junction.moves, game, tours)
                    memo.tours -= junction.tours_before
                if not depth:
                    self.work += work
                    return tours
                at = junctions[depth - 1].at
                junctions[depth - 1].at.untried = without_lowest(at.untried)
            place = lowest_bit(at.untried)
            at.unvisited ^= <uint32_t>1 << place
            attacked = self.attacks[place] & at.unvisited
            lose_neighbour(&at, attacked)
            tours += (at.unvisited == 0) & (at.ends >> place & 1)
            owed = self.partners[place] & at.unvisited
            if owed:  # a required move comes next, and two cannot
                attacked = 0 if without_lowest(owed) else owed
            find_moves(&at, attacked)
            work += 1

    cdef inline uint32_t _bits(self, int32_t vertex, Slots slots) noexcept nogil:
        """The unvisited vertices to which these moves lead."""
        cdef uint32_t neighbours = 0
        slots &= MOVE_EDGES
        while slots:
            neighbours |= self.bit[self.moves.target[vertex * self.moves.width + lowest_bit(slots)]]
            slots &= slots - 1
        return neighbours
