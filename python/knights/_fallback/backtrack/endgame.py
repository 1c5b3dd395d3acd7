"""Counts the ways to finish a tour, on sets of bits: the twin of `knightcore.backtrack.endgame`."""

from collections.abc import Collection

from knights._fallback.backtrack.links import Links

ENDGAME_SQUARES = 30  # which bounds the depth of recursion, and the size of the memo


class Endgame:
    """The paths from `top` through all of `cells` to an end, by links that are possible."""

    def __init__(self, links: Links, top: int, cells: Collection[int]) -> None:
        bits = {cell: 1 << place for place, cell in enumerate(cells)}

        def neighbours(vertex: int) -> int:
            return sum(bits.get(other, 0) for other in links.possible[vertex])

        self._attacks = {bit: neighbours(cell) for cell, bit in bits.items()}
        self._first_moves = neighbours(top)
        self._ends = neighbours(links.apex)
        self._memo: dict[tuple[int, int], int] = {}
        self.work = 0

    def count(self) -> int:
        cornered = sum(bit for bit, around in self._attacks.items() if around.bit_count() <= 1)
        return self._count(sum(self._attacks), self._first_moves, cornered, self._ends)

    def _count(self, unvisited: int, moves: int, cornered: int, ends: int) -> int:
        """`cornered` squares have at most one unvisited neighbour, so each comes next or last."""
        self.work += 1
        if last := cornered & ~moves:
            ends &= last
        if urgent := cornered & moves & ~ends:
            moves = urgent
        if not ends or last & (last - 1) or urgent & (urgent - 1):
            return 0
        if unvisited == moves and not moves & (moves - 1):
            return 1
        key = unvisited, moves
        if (tours := self._memo.get(key)) is not None:
            return tours
        tours, attacks = 0, self._attacks
        while moves:
            move = moves & -moves
            moves ^= move
            left = unvisited ^ move
            onward = rest = attacks[move] & left
            now_cornered = cornered & left
            while rest:
                square = rest & -rest
                rest ^= square
                if (attacks[square] & left).bit_count() <= 1:
                    now_cornered |= square
            tours += self._count(left, onward, now_cornered, ends & left)
        self._memo[key] = tours
        return tours
