"""Pruning that looks at every unvisited square: the twin of `knightcore.backtrack.survey`."""

from knights._fallback.backtrack.links import Links
from knights._fallback.backtrack.matching import rule_out_uncovered
from knights._fallback.backtrack.timetable import rule_out_unwalked

FEWEST_SURVEYED = 20  # unvisited squares; fewer are searched sooner than surveyed
MOST_TIMED = 160  # cells, for the two checks whose work may grow as the square of their number
MOST_MATCHED = 4096


class Survey:
    """A look at what is left beyond `top`, which stands at `depth`."""

    def __init__(
        self, links: Links, top: int, unvisited: set[int], depth: int, clues: dict[int, int]
    ) -> None:
        self._links = links
        self._top = top
        self._unvisited = unvisited
        self._depth = depth
        self._clues = clues
        self.work = 0  # in steps that would take as long

    def viable_moves(self) -> set[int]:
        """The moves that may still lead to a tour. The links are left as they were."""
        links = self._links
        before, latest, alive = links.mark(), None, True
        while alive and latest != links.mark():
            latest = links.mark()
            alive = self._narrow()
        moves = self._moves() if alive else set()
        links.rewind(before)
        return moves

    def _moves(self) -> set[int]:
        return self._links.possible[self._top] & self._unvisited

    def _narrow(self) -> bool:
        links, top, unvisited = self._links, self._top, self._unvisited
        count = len(unvisited) + 1
        self.work += 8 * count
        if not self._check_distances():
            return False
        if self._clues and count <= MOST_TIMED:
            self.work += count * count // 2
            if not rule_out_unwalked(links, top, unvisited, self._depth, self._clues):
                return False
        end_colour = links.colours[top] ^ len(unvisited) % 2
        return count > MOST_MATCHED or rule_out_uncovered(links, {top, *unvisited}, end_colour)

    def _check_distances(self) -> bool:
        """Rule out moves too far from the next clue. False if no tour is left."""
        step = min((step for step in self._clues if step > self._depth), default=0)
        distances = self._flood(self._clues[step] if step else min(self._moves()))
        if len(distances) < len(self._unvisited):
            return False
        for cell in self._moves():
            if step and self._depth + 1 + distances[cell] > step:
                if cell in self._links.chosen[self._top]:
                    return False
                self._links.rule_out(self._top, cell)
        return self._links.settle()

    def _flood(self, source: int) -> dict[int, int]:
        """The distance to each unvisited square that `source` leads to."""
        distances, reached = {source: 0}, [source]
        for cell in reached:
            for other in self._links.possible[cell] & self._unvisited:
                if other not in distances:
                    distances[other] = distances[cell] + 1
                    reached.append(other)
        return distances
