"""Counts the ways to finish a tour when the unvisited squares fit in one word, a bit each.

Near the bottom of the tree most branches hold tours, so a cheap move is worth more than a deep
deduction. One rule is kept: a square with at most one unvisited neighbour comes next or last.
Different paths often come to the same fork, so a small table of fixed size recalls recent ones.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from knightcore.backtrack.arena cimport Arena
from knightcore.backtrack.links cimport END_LINK, MOVE_LINKS, Links
from knightcore.backtrack.moves cimport SLOTS, Moves
from knightcore.portable cimport count_bits, lowest_bit


cdef enum:
    MEMO_BITS = 12


cdef struct Fork:  # a position with more than one move
    Position at
    uint32_t moves
    int64_t tours_before


cdef inline uint32_t without_lowest(uint32_t bits) noexcept nogil:
    return bits & (bits - 1)


cdef inline uint32_t all_if(bint condition) noexcept nogil:
    """A mask to choose by, since branches on these conditions would mispredict."""
    return 0 - <uint32_t>condition


cdef inline void lose_neighbour(Position* at, uint32_t squares) noexcept nogil:
    """Subtract 1 from the number of each of `squares`, all at once."""
    at.ones ^= squares
    squares &= at.ones  # those that borrow
    at.twos ^= squares
    squares &= at.twos
    at.fours ^= squares
    at.eights ^= squares & at.fours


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
    def __cinit__(self, Moves moves not None, Links links not None):
        self.moves = moves
        self.links = links
        self.arena = Arena()
        self.bit = <uint32_t*>self.arena.zeros(moves.cells, sizeof(uint32_t))
        self.memos = <Memo*>self.arena.zeros(1 << MEMO_BITS, sizeof(Memo))

    cdef int64_t count(self, int32_t top, const int32_t* cells, int32_t count) noexcept nogil:
        """The paths from `top` through all of `cells` to an end, by links that are possible."""
        cdef Position at = Position(0, 0, 0, 0, 0, 0, 0)
        cdef int32_t square
        cdef uint32_t neighbours
        for square in range(count):
            self.bit[cells[square]] = <uint32_t>1 << square
        for square in range(count):
            self.attacks[square] = self._neighbours(cells[square])
            neighbours = count_bits(self.attacks[square])
            at.unvisited |= <uint32_t>1 << square
            if self.links.sites[cells[square]].possible & END_LINK:
                at.ends |= <uint32_t>1 << square
            at.ones |= (neighbours & 1) << square
            at.twos |= (neighbours >> 1 & 1) << square
            at.fours |= (neighbours >> 2 & 1) << square
            at.eights |= (neighbours >> 3) << square
        find_moves(&at, self._neighbours(top))
        for square in range(count):
            self.bit[cells[square]] = 0
        self.game += 1
        return self._play(at)

    cdef int64_t _play(self, Position at) noexcept nogil:
        cdef Fork forks[ENDGAME_SQUARES]
        cdef Fork* fork
        cdef Memo* memo
        cdef uint32_t attacked
        cdef int square, depth = 0
        cdef int64_t tours = 0, work = 0, game = self.game
        while True:
            if without_lowest(at.untried):
                memo = memo_for(self.memos, at.unvisited, at.untried)
                if recalls(memo, &at, game):
                    tours += memo.tours
                    at.untried = 0
                else:
                    fork = &forks[depth]
                    fork.at, fork.moves, fork.tours_before = at, at.untried, tours
                    fork.at.untried = without_lowest(at.untried)
                    depth += 1
            if not at.untried:
                while depth and not forks[depth - 1].at.untried:
                    depth -= 1
                    fork = &forks[depth]
                    memo = memo_for(self.memos, fork.at.unvisited, fork.moves)
                    memo[0] = Memo(fork.at.unvisited, fork.moves, game, tours - fork.tours_before)
                if not depth:
                    self.work += work
                    return tours
                at = forks[depth - 1].at
                forks[depth - 1].at.untried = without_lowest(at.untried)
            square = lowest_bit(at.untried)
            at.unvisited ^= <uint32_t>1 << square
            attacked = self.attacks[square] & at.unvisited
            lose_neighbour(&at, attacked)
            tours += (at.unvisited == 0) & (at.ends >> square & 1)
            find_moves(&at, attacked)
            work += 1

    cdef inline uint32_t _neighbours(self, int32_t cell) noexcept nogil:
        cdef unsigned slots = self.links.sites[cell].possible & MOVE_LINKS
        cdef uint32_t neighbours = 0
        while slots:
            neighbours |= self.bit[self.moves.target[cell * SLOTS + lowest_bit(slots)]]
            slots &= slots - 1
        return neighbours
