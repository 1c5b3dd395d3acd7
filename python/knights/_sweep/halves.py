"""Two halves, planned for any slice of the patterns in which they meet."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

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
    weight: int = 1  # 2 if it also stands for its mirror image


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
        if self._image_of(piece.degrees) == piece.degrees:
            return SlicePlan(top, None, image, meeting_seconds(top, top) / 2)
        if image is None:
            bottom = self._estimate(self.bottom, _opposite(self._patterns(piece.degrees)))
        else:
            bottom = self._estimate(self.top, self._patterns(self._image_of(piece.degrees)))
        seconds = meeting_seconds(top, bottom)
        ways = SlicePlan(top, bottom, image, seconds), SlicePlan(bottom, top, image, seconds, False)
        return min(ways, key=lambda way: way.memory(1))

    def parts(self, piece: Slice, level: int) -> list[Slice]:
        """Fix one more level. A slice that is its own image stays so, or stands for a pair."""
        is_own_image = self._image_of(piece.degrees) == piece.degrees
        levels = {level, self.split.image[level]} if self.split.image and is_own_image else {level}
        options = ["012" if x in levels else degree for x, degree in enumerate(piece.degrees)]
        parts = map("".join, product(*options))
        if not is_own_image:
            return [Slice(degrees, piece.weight) for degrees in parts]
        pairs = ((degrees, self._image_of(degrees)) for degrees in parts)
        return [Slice(one, 1 + (one != other)) for one, other in pairs if one <= other]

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

    def _image_of(self, degrees: str) -> str:
        """The top's degrees in the mirror image of a cycle; nothing if there is no mirror."""
        opposite = degrees.translate(str.maketrans("02", "20"))
        return "".join(opposite[level] for level in self.split.image or ()) or "none"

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
