"""Two halves, planned for any slice of the patterns in which they meet."""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from knightcore.sweep import patterns
from knights._model.cycles import CycleGraph
from knights._run.deadline import Deadline
from knights._sweep.estimate import Estimate, meeting_bytes, meeting_seconds
from knights._sweep.plan import Reach
from knights._sweep.splits import Split
from knights._sweep.turns import turns_of

ANY = "x"


class Slice(NamedTuple):
    """The cycles that have given degrees, in the top half, on some levels of the separator."""

    degrees: str  # for each level, a digit or `ANY`
    weight: int = 1  # how many slices it stands for: itself, and its images


class Symmetry(NamedTuple):
    levels: Sequence[int | None]  # where it takes each, if it keeps its degree
    swaps_halves: bool = False

    def of(self, degrees: str) -> str:
        """The top's degrees in the image of a cycle."""
        if self.swaps_halves:
            degrees = degrees.translate(str.maketrans("02", "20"))
        return "".join(ANY if level is None else degrees[level] for level in self.levels)


class SlicePlan(NamedTuple):
    """All that a worker needs to count a slice."""

    stored: Estimate  # the half whose last layer is kept
    streamed: Estimate | None  # the half that meets it chunk by chunk; None if it is its own image
    image: tuple[int, ...] | None
    meeting_seconds: float
    stores_top: bool = True

    @property
    def seconds(self) -> float:
        return sum(half.seconds for half in self.halves) + self.meeting_seconds

    @property
    def planning_seconds(self) -> float:
        return sum(half.planning_seconds for half in self.halves)

    @property
    def halves(self) -> list[Estimate]:
        return [self.stored] if self.streamed is None else [self.stored, self.streamed]

    def overhead(self, threads: int) -> float:
        """The memory that is not chunks."""
        own = max(half.scratch for half in self.halves) + meeting_bytes(self.halves[-1])
        return sum(half.plan.bytes for half in self.halves) + threads * own

    def memory(self, threads: int) -> float:
        held = self.stored.held(threads)
        if self.streamed is not None:
            held = max(held, self.stored.last_layer + self.streamed.held(threads, streams=True))
        return self.overhead(threads) + held


class Halves:
    def __init__(
        self, graph: CycleGraph, split: Split, deadline: Deadline, require: Callable[[float], None]
    ) -> None:
        self.graph, self.split = graph, split
        self.width = len(split.top.separator)
        self.whole = Slice(ANY * self.width)
        self.divisor: int = 4 ** len(split.top.shared)
        self.top, self.bottom = (
            Reach(turns_of(graph, half), deadline, require) for half in (split.top, split.bottom)
        )
        self._unsliced: dict[Reach, Estimate] = {}
        self._middle = self._common(self.top.layers[-1], _opposite(self.bottom.layers[-1]))

    def plan(self, piece: Slice) -> SlicePlan | None:
        """None if the slice has no patterns."""
        top = self._estimate(self.top, self._patterns(piece.degrees))
        image = self.split.image
        if not top.plan.transitions:
            return None
        if not self.width:
            return SlicePlan(top, None, None, 0)
        if image is None:
            bottom = self._estimate(self.bottom, _opposite(self._patterns(piece.degrees)))
        elif (mirrored := Symmetry(image, swaps_halves=True).of(piece.degrees)) != piece.degrees:
            bottom = self._estimate(self.top, self._patterns(mirrored))
        else:
            return SlicePlan(top, None, image, meeting_seconds(top, top) / 2)
        seconds = meeting_seconds(top, bottom)
        ways = SlicePlan(top, bottom, image, seconds), SlicePlan(bottom, top, image, seconds, False)
        return min(ways, key=lambda way: way.memory(1))

    def parts(self, piece: Slice, level: int) -> list[Slice]:
        """Fix a level and its images. Parts that are images of each other are counted as one."""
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

    def hardest_pattern(self) -> Slice:
        """A slice that cannot be cut further, with a loose end wherever one can come next."""
        nodes = np.frombuffer(self._middle, np.int32).reshape(-1, 3)
        node, degrees = len(nodes) - 1, ""
        for level in range(self.width):
            degree = next(d for d in (1, 2 * (level % 2), 0, 2) if nodes[node, d])
            node, degrees = nodes[node, degree], degrees + str(degree)
        return Slice(degrees)

    def _estimate(self, half: Reach, last: bytes) -> Estimate:
        everything = self._middle if half is self.top else _opposite(self._middle)
        if half not in self._unsliced:
            self._unsliced[half] = Estimate(half.plan(everything), self.graph)
        whole = self._unsliced[half]
        return whole if last == everything else Estimate(half.plan(last), self.graph, whole.sizes)

    @property
    def _symmetries(self) -> list[Symmetry]:
        image, flip = self.split.image, self.split.flip
        keeping: list[Sequence[int | None]] = [range(self.width), *([flip] if flip else [])]
        swapping = [[each[level] for level in image] for each in keeping] if image else []
        return [*map(Symmetry, keeping), *(Symmetry(each, swaps_halves=True) for each in swapping)]

    def _patterns(self, degrees: str) -> bytes:
        box = patterns.box([range(3) if degree == ANY else [int(degree)] for degree in degrees])
        return self._common(self._middle, box)

    def _common(self, one: bytes, other: bytes) -> bytes:
        """The intersection, as the image under a turn that changes nothing."""
        fresh = np.array([1] + [0] * self.width, np.uint8)
        return patterns.image(one, other, np.zeros((1, self.width + 1), np.int8), fresh, False)


def _opposite(diagram: bytes) -> bytes:
    """The patterns that bring each of these up to degree 2."""
    return np.frombuffer(diagram, np.int32).reshape(-1, 3)[:, ::-1].tobytes()
