"""Pruning that looks at every unvisited vertex, as in `knightcore.backtrack.survey`."""

from knights._fallback.backtrack.edges import Edges
from knights._fallback.backtrack.matching import rule_out_uncovered
from knights._fallback.backtrack.timetable import rule_out_unwalked

FEWEST_SURVEYED = 20  # unvisited vertices; fewer are searched sooner than surveyed
MOST_TIMED = 160  # vertices, for the two checks whose work may grow as the square of their number
MOST_MATCHED = 4096


class Survey:
    """A look at what is left beyond `top`, which stands at `depth`."""

    def __init__(
        self, edges: Edges, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
    ) -> None:
        self._edges = edges
        self._top = top
        self._unvisited = unvisited
        self._depth = depth
        self._clues = clues
        self.work = 0  # in steps that would take as long

    def viable_moves(self) -> set[int]:
        """The moves that may still lead to a tour. The edges are left as they were."""
        edges = self._edges
        before, latest, alive = edges.mark(), None, True
        while alive and latest != edges.mark():
            latest = edges.mark()
            alive = self._narrow()
        moves = self._moves() if alive else set()
        edges.rewind(before)
        return moves

    def _moves(self) -> set[int]:
        return self._edges.possible[self._top] & self._unvisited

    def _narrow(self) -> bool:
        edges, top, unvisited = self._edges, self._top, self._unvisited
        count = len(unvisited) + 1
        self.work += 8 * count
        if not self._check_distances():
            return False
        if self._clues and count <= MOST_TIMED:
            self.work += count * count // 2
            if not rule_out_unwalked(edges, top, unvisited, self._depth, self._clues):
                return False
        if count > MOST_MATCHED or (colours := edges.colours) is None:
            return True
        vertices, end_colour = {top, *unvisited}, colours[top] ^ len(unvisited) % 2
        return rule_out_uncovered(
            edges, vertices, {vertex for vertex in vertices if colours[vertex] == end_colour}
        )

    def _check_distances(self) -> bool:
        """Rule out moves too far from the next clue. False if no tour is left."""
        step = min((step for step in self._clues if step > self._depth), default=0)
        distances = self._flood(self._clues[step] if step else min(self._moves()))
        if len(distances) < len(self._unvisited):
            return False
        for vertex in self._moves():
            if step and self._depth + 1 + distances[vertex] > step:
                if vertex in self._edges.chosen[self._top]:
                    return False
                self._edges.rule_out(self._top, vertex)
        return self._edges.settle()

    def _flood(self, source: int) -> dict[int, int]:
        """The distance to each unvisited vertex that `source` leads to."""
        distances, reached = {source: 0}, [source]
        for vertex in reached:
            for other in self._edges.possible[vertex] & self._unvisited:
                if other not in distances:
                    distances[other] = distances[vertex] + 1
                    reached.append(other)
        return distances
