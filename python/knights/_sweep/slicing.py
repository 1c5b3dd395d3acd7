"""Cuts a count into slices that are small enough, which are independent of each other.

The slices are the leaves of a tree. Each branching fixes the next of a list of levels, so that list
alone says which slices there can be, however deep a run with more or less memory goes.
"""

import functools
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from knights._sweep.halves import ANY, Halves, Slice, SlicePlan

PLANNING_SHARE = 0.006  # of a count's time, for choosing each level
LEAST_GAIN = 0.02  # in the log of the excess, for which a level is worth fixing
SAMPLE = 8  # the most slices of one depth that a survey cuts further
REMEMBERED = 1024  # shares, of a few hundred bytes each


class Share(NamedTuple):
    """A slice in a survey, which stands for `times` like it. Its plan is too large to keep."""

    piece: Slice
    memory: float
    seconds: float
    planning_seconds: float
    times: float = 1


class Bounds(NamedTuple):
    """What one slice may take."""

    threads: int
    memory: float
    seconds: float = math.inf  # of one thread

    def memory_for(self, plan: SlicePlan) -> float:
        return plan.memory(self.threads)

    def excess(self, share: Share) -> float:
        """How many times too large a slice is; at most 1 if it is not."""
        return max(share.memory / self.memory, share.seconds / self.seconds)


class Slicing:
    def __init__(self, halves: Halves, levels: Iterable[int] = ()) -> None:
        """`levels` are those that a work folder has recorded."""
        self.halves = halves
        self._chosen = list(levels)
        self.plan = functools.lru_cache(1)(halves.plan)  # A slice is measured, and then counted.
        measure = functools.partial(_measure, self.plan)
        self._measure = functools.lru_cache(REMEMBERED, typed=True)(measure)

    def share(self, piece: Slice, bounds: Bounds) -> Share | None:
        """None if the slice has no patterns."""
        return self._measure(piece, bounds._replace(memory=math.inf, seconds=math.inf))

    @functools.cached_property
    def _by_promise(self) -> list[int]:
        """Fixing a degree prunes most if the vertex has its last turn early in both halves."""
        graph, split = self.halves.graph, self.halves.split
        turns_left = [
            {vertex: len(half.order) - place for place, vertex in enumerate(half.order)}
            for half in (split.top, split.bottom)
        ]

        def promise(level: int) -> float:
            vertex = split.top.separator[level]
            if vertex == graph.apex:  # It is given its edges all along.
                return math.inf
            around = graph.neighbours[vertex]
            return math.prod(
                min(left.get(u, 9) for u in [vertex, *around]) + 1 for left in turns_left
            )

        return sorted(range(self.halves.width), key=promise, reverse=True)

    @property
    def levels(self) -> list[int]:
        return list(dict.fromkeys([*self._chosen, *self._by_promise]))

    def settle(self) -> list[int]:
        """All the levels, for a work folder to record. No later survey changes their order."""
        self._chosen = self.levels
        return self.levels

    def can_cut(self, piece: Slice, bounds: Bounds) -> bool:
        """Whether its parts can be small enough. On a long board, each is nearly the whole."""
        smallest = self.share(self.halves.hardest_pattern(), bounds)
        assert smallest is not None
        fits = smallest.memory < bounds.memory and smallest.seconds < bounds.seconds
        return fits and ANY in piece.degrees

    def survey(self, bounds: Bounds, most_seconds: float = math.inf) -> list[Share] | None:
        """Choose the levels, and list the slices, or a sample if they are many.

        None if they cannot be made small enough. The list stops short once past `most_seconds`.
        """
        small: list[Share] = []
        shares = self._shares([self.halves.whole], bounds)
        while True:
            large = [share for share in shares if bounds.excess(share) > 1]
            small += [share for share in shares if bounds.excess(share) <= 1]
            seconds = total_seconds(small + large)
            if not large or seconds > most_seconds:
                return small + large
            large.sort(key=lambda share: -bounds.excess(share))
            if not self._choose_level(large[0], bounds, PLANNING_SHARE * seconds):
                return None
            if len(large) > SAMPLE:
                large = _sample(large)
            shares = [
                part._replace(times=share.times)
                for share in large
                for part in self._shares(self.parts(share.piece), bounds)
            ]

    def slices(self, bounds: Bounds, done: Collection[str] = ()) -> Iterator[Share]:
        """Those that make up the count with the ones `done`, each measured only when it is due."""
        waiting = [self.halves.whole]
        while waiting:
            piece = waiting.pop()
            if piece.degrees in done:
                continue
            if any(_holds(piece.degrees, other) for other in done):
                waiting += self._cut(piece)
            elif (share := self.share(piece, bounds)) is not None:
                if bounds.excess(share) > 1 and ANY in piece.degrees:
                    waiting += self._cut(piece)
                else:
                    yield share

    def plan_of(self, share: Share) -> SlicePlan:
        plan = self.plan(share.piece)
        assert plan is not None, "only a slice with patterns has a share"
        return plan

    def parts(self, piece: Slice) -> list[Slice]:
        level = next((level for level in self.levels if piece.degrees[level] == ANY), None)
        return [piece] if level is None else self.halves.parts(piece, level)

    def _cut(self, piece: Slice) -> list[Slice]:
        """Its parts, by a level that now keeps its place, so that no cycle is counted twice."""
        while all(piece.degrees[level] != ANY for level in self._chosen):
            self._chosen = self.levels[: len(self._chosen) + 1]
        return self.parts(piece)

    def _shares(self, pieces: list[Slice], bounds: Bounds) -> list[Share]:
        return [share for piece in pieces if (share := self.share(piece, bounds))]

    def _choose_level(self, share: Share, bounds: Bounds, patience: float) -> bool:
        """See that there is a level to cut this slice by, which adds little work for its gain."""
        piece = share.piece
        if any(piece.degrees[level] == ANY for level in self._chosen):
            return True
        if not self.can_cut(piece, bounds):
            return False
        costs: dict[int, float] = {}
        for level in self._by_promise:
            if costs and min(costs.values()) < math.inf and patience < 0:
                break
            if piece.degrees[level] == ANY:
                parts = self._shares(self.halves.parts(piece, level), bounds)
                patience -= sum(part.planning_seconds for part in parts)
                worst = max(1, *map(bounds.excess, parts))
                gain = math.log(bounds.excess(share) / worst)
                work = math.log(total_seconds(parts) / share.seconds)
                costs[level] = work / gain if gain > LEAST_GAIN or worst == 1 else math.inf
        self._chosen += sorted(costs, key=costs.__getitem__)[:1]
        return bool(costs)


def total_seconds(shares: list[Share]) -> float:
    return sum(share.times * share.seconds for share in shares)


def _measure(
    plan_for: Callable[[Slice], SlicePlan | None], piece: Slice, bounds: Bounds
) -> Share | None:
    plan = plan_for(piece)
    return plan and Share(piece, bounds.memory_for(plan), plan.seconds, plan.planning_seconds)


def _sample(shares: list[Share]) -> list[Share]:
    """The middle one of each of `SAMPLE` runs, standing for the time of its whole run."""
    runs = [
        shares[len(shares) * x // SAMPLE : len(shares) * (x + 1) // SAMPLE] for x in range(SAMPLE)
    ]
    middles = [run[len(run) // 2] for run in runs]
    return [
        middle._replace(times=total_seconds(run) / middle.seconds)
        for middle, run in zip(middles, runs, strict=True)
    ]


def _holds(degrees: str, part: str) -> bool:
    return all(degree in (ANY, other) for degree, other in zip(degrees, part, strict=True))
