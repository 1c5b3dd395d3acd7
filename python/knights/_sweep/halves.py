"""Two halves, planned for any slice of the patterns in which they meet."""

import copy
import functools
import math
from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep import census, patterns
from knights._model.cycles import CycleGraph
from knights._run.deadline import Deadline
from knights._sweep.estimate import Course, Estimate
from knights._sweep.limits import Limits
from knights._sweep.plan import TURN_BYTES, Reach, intersection, opposite, pruned
from knights._sweep.splits import Split
from knights._sweep.turns import turns_of

ANY = "x"
FREE = 0.8  # the chance that the far end of an edge can still take it
UNSEEN_SHARE = 0.85
SLICED_TURNS = 64  # Before a half's last turns, a slice is taken to be as large as the whole.

_OPPOSITE = str.maketrans("02", "20")


class Slice(NamedTuple):
    """The cycles that have given degrees, in the top half, on some levels of the separator."""

    degrees: str  # for each level, a digit or `ANY`
    weight: int = 1  # how many slices it stands for: itself, and its images


class Relabelling(NamedTuple):
    levels: Sequence[int | None]  # where it takes each, if it keeps its degree
    swaps_halves: bool = False

    def of(self, degrees: str) -> str:
        """The top's degrees in the image of a cycle."""
        if self.swaps_halves:
            degrees = degrees.translate(_OPPOSITE)
        return "".join(ANY if level is None else degrees[level] for level in self.levels)


class Side(NamedTuple):
    """One sweep of a slice: of the top (0) or the bottom (1), to these degrees of its own."""

    half: int
    degrees: str


class Halves:
    """If a symmetry swaps them, only the top is ever swept. With no separator, it is the whole."""

    def __init__(self, graph: CycleGraph, split: Split, limits: Limits) -> None:
        self.split, self.width = split, len(split.top.separator)
        self.whole = Slice(ANY * self.width)
        self.divisor: int = 4 ** len(split.top.shared)
        reach = Reach(limits.deadline, limits.require_for_planning)
        top = reach.follow(turns_of(graph, split.top))
        ends = [(top, top[-1].target)]
        if self.width:
            bottom = reach.follow(turns_of(graph, split.bottom))
            middle = intersection(top[-1].target, opposite(bottom[-1].target), self.width)
            ends = [(top, middle), (bottom, opposite(middle))][: 1 if split.image else 2]
        limits.require_for_planning(TURN_BYTES * sum(len(turns) for turns, _ in ends))
        self.estimates = [Estimate(pruned(*each, limits.deadline), graph) for each in ends]
        self.depth = max(len(it.course.transitions) for it in self.estimates)  # 0 with no cycle

    def sides(self, piece: Slice) -> list[Side]:
        """One, if the slice is its own mirror image."""
        top, image = Side(0, piece.degrees), self.split.image
        if image is None:
            return [top, Side(1, piece.degrees.translate(_OPPOSITE))][: len(self.estimates)]
        return list(dict.fromkeys([top, Side(0, Relabelling(image, True).of(piece.degrees))]))

    def outline(self, side: Side, left: int) -> Course:
        """About what the last `left` turns take. Its patterns are still those of the whole."""
        estimate = self.estimates[side.half]
        course = estimate.course.part(first := max(0, len(estimate.course.bytes) - left))
        if not (fixed := [x for x, degree in enumerate(side.degrees) if degree != ANY]):
            return course
        degrees = [int(side.degrees[x]) for x in fixed]
        shares = np.ones(len(course.bytes))
        shares[-SLICED_TURNS:] = self.shares[side.half][fixed, degrees, -left:].prod(axis=0)
        seconds = shares * course.seconds + estimate.planning_seconds[first:]
        return Course(course.transitions, shares * course.bytes, seconds)

    def course(self, side: Side, left: int, source: bytes, deadline: Deadline) -> Course:
        """The last `left` turns, from a layer that has `source`; none if the slice has no cycle."""
        outline = self.outline(side, left)
        transitions = list(outline.transitions)
        if side.degrees != self.whole.degrees:
            box = patterns.box([range(3) if it == ANY else [int(it)] for it in side.degrees])
            last = intersection(transitions[-1].target, box, self.width)
            transitions = pruned(transitions, last, deadline)
        transitions[:1] = [first._replace(source=source) for first in transitions[:1]]
        return outline._replace(transitions=transitions)

    def meeting_seconds(self, piece: Slice) -> float:
        if not self.width:
            return 0
        sides, top = self.sides(piece), self.estimates[0]
        share = float(self.outline(sides[0], 1).bytes[-1] / top.course.bytes[-1])
        return share * top.meeting_seconds(self.estimates[-1]) * len(sides) / 2

    @property
    def seconds(self) -> float:
        """Of the whole."""
        sweeps = sum(estimate.seconds for estimate in self.estimates)
        return sweeps and sweeps + self.meeting_seconds(self.whole)

    @property
    def plan_bytes(self) -> float:
        return sum(estimate.plan_bytes for estimate in self.estimates)

    @property
    def scratch(self) -> float:
        """The bytes that each thread needs of its own."""
        meeting = self.estimates[-1].meeting_bytes() if self.width and self.depth else 0
        return meeting + max(estimate.scratch for estimate in self.estimates)

    @functools.cached_property
    def shares(self) -> list[NDArray[np.float64]]:
        """For each half, by level, degree and turn: the share of the layer that can reach it."""
        return list(map(_shares, self.estimates))

    @functools.cached_property
    def levels(self) -> list[int]:
        """In the order in which slices fix them: those that add least work for what they save."""

        def seconds_and_peak(pieces: list[Slice]) -> tuple[float, float]:
            outlines = (
                self.outline(it, self.depth) for piece in pieces for it in self.sides(piece)
            )
            seconds, peaks = zip(*((it.seconds.sum(), it.peak()) for it in outlines), strict=True)
            return sum(seconds), max(peaks)

        def waste(level: int) -> tuple[float, int]:
            work, peak = seconds_and_peak(self.parts(self.whole, level))
            before, largest = seconds_and_peak([self.whole])
            gain = max(1e-3, math.log(largest / peak))
            images = (each.levels[level] for each in self._symmetries)
            return round(math.log(work / before) / gain, 6), min(filter(None, images), default=0)

        return sorted(range(self.width if self.depth else 0), key=waste)

    def parts(self, piece: Slice, level: int | None = None) -> list[Slice]:
        """Fix the next level and its images. Parts that are each other's images count as one."""
        if level is None:
            level = next(level for level in self.levels if piece.degrees[level] == ANY)
        own = [
            each
            for each in self._symmetries
            if each.levels[level] is not None and each.of(piece.degrees) == piece.degrees
        ]
        levels = {each.levels[level] for each in own}
        options = ["012" if x in levels else degree for x, degree in enumerate(piece.degrees)]
        parts = map("".join, product(*options))
        alike = Counter(min(each.of(degrees) for each in own) for degrees in parts)
        return [Slice(degrees, piece.weight * times) for degrees, times in alike.items()]

    def without_flip(self) -> Self:
        """The same halves, with slices that stand for at most their mirror images."""
        halves = copy.copy(self)
        halves.split = self.split._replace(flip=None)
        return halves

    @functools.cached_property
    def hardest(self) -> Slice:
        """A slice that cannot be cut further, with a loose end wherever one can come next."""
        middle = self.estimates[0].course.transitions[-1].target
        nodes = np.frombuffer(middle, np.int32).reshape(-1, 3)
        node, degrees = len(nodes) - 1, ""
        for level in range(self.width):
            degree = next(d for d in (1, 2 * (level % 2), 0, 2) if nodes[node, d])
            node, degrees = nodes[node, degree], degrees + str(degree)
        return Slice(degrees)

    @property
    def _symmetries(self) -> list[Relabelling]:
        image, flip = self.split.image, self.split.flip
        keeping: list[Sequence[int | None]] = [range(self.width), *([flip] if flip else [])]
        swapping = [[each[level] for level in image] for each in keeping] if image else []
        return [
            *map(Relabelling, keeping),
            *(Relabelling(each, swaps_halves=True) for each in swapping),
        ]


def _shares(estimate: Estimate) -> NDArray[np.float64]:
    transitions = estimate.course.transitions[-SLICED_TURNS:]
    width = transitions[-1].width
    shares = np.ones((width, 3, len(transitions)))
    places = {level: (level, 0) for level in range(width)}  # on the frontier, and edges to come
    for depth, (turn, _, target, _) in reversed(list(enumerate(transitions))):
        weight = estimate.end_weight(depth - len(transitions))
        marginals = census.marginals(target, len(turn.seen) - 1, weight)
        for level, (place, edges) in places.items():
            shares[level, :, depth] = _chances(edges) @ marginals[place]
        places = {
            level: (turn.level_before(place + 1), edges + turn.edges_at(place + 1))
            for level, (place, edges) in places.items()
            if turn.seen[place + 1]
        }
        for level in set(range(width)).difference(places):  # It has no edge yet.
            shares[level, :, :depth] = np.maximum(shares[level, :, depth, np.newaxis], UNSEEN_SHARE)
    return shares


@functools.cache
def _chances(edges: int) -> NDArray[np.float64]:
    """By a vertex's last degree and its degree now: that enough of its edges to come are free."""
    free = [math.comb(edges, n) * FREE**n * (1 - FREE) ** (edges - n) for n in range(edges + 1)]
    return np.array(
        [[sum(free[last - now :]) * (now <= last) for now in range(3)] for last in range(3)]
    )
