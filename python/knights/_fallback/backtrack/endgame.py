"""Counts the ways to finish a tour, on sets of bits, as in `knightcore.backtrack.endgame`."""

from collections.abc import Collection

from knights._fallback.backtrack.edges import Edges

ENDGAME_SIZE = 30  # which bounds the depth of recursion, and the size of the memo
MOST_NEIGHBOURS = 15
MOST_SPARE_EDGES = 40  # beyond one a vertex


class Endgame:
    """The paths from `top` through all of `vertices` to an end, by edges that are possible."""

    def __init__(self, edges: Edges, top: int, vertices: Collection[int]) -> None:
        bits = {vertex: 1 << place for place, vertex in enumerate(vertices)}

        def neighbours(vertex: int) -> int:
            return sum(bits.get(other, 0) for other in edges.possible[vertex])

        self._attacks = {bit: neighbours(vertex) for vertex, bit in bits.items()}
        self._first_moves = neighbours(top)
        self._ends = neighbours(edges.apex)
        self._memo: dict[tuple[int, int], int] = {}
        self.work = 0

    def is_too_dense(self) -> bool:
        """Whether the count could take too long to do without a pause."""
        degrees = [around.bit_count() for around in self._attacks.values()]
        spare_edges = sum(degrees) // 2 - len(degrees)
        return max(degrees) > MOST_NEIGHBOURS or spare_edges > MOST_SPARE_EDGES

    def count(self) -> int:
        cornered = sum(bit for bit, around in self._attacks.items() if around.bit_count() <= 1)
        return self._count(sum(self._attacks), self._first_moves, cornered, self._ends)

    def _count(self, unvisited: int, moves: int, cornered: int, ends: int) -> int:
        """`cornered` vertices have at most one unvisited neighbour, so each comes next or last."""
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
                vertex = rest & -rest
                rest ^= vertex
                if (attacks[vertex] & left).bit_count() <= 1:
                    now_cornered |= vertex
            tours += self._count(left, onward, now_cornered, ends & left)
        self._memo[key] = tours
        return tours
