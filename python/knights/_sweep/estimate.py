"""The one model of what a planned sweep will cost. `bench/fit_estimate.py` fits its constants.

The plan gives the exact number of patterns and entries in each layer. It cannot say how long the
counts are, or how many are still zero. Both follow from a block's mean count, which each vertex
multiplies by a factor that depends on its degree. Times are for one thread.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import BITS_PER_LIMB, RANKS_PER_LISTED_COUNT
from knightcore.sweep.meeting import BITS_PER_DIGIT
from knightcore.sweep.pairings import ENDS_LIMIT
from knights._model.cycles import CycleGraph
from knights._sweep.plan import DIAGRAM_SCRATCH, TURN_BYTES, Transition, pairings
from knights._sweep.turns import arrays_of

Figures: TypeAlias = NDArray[np.float64]  # one for each turn, or for the layer that it makes

MAX_PATTERNS = 2**32 - 2
PATTERN_BYTES, RANK_BYTES = 12, 4
OVERLAP = 0.2  # of the smaller of two layers, which is alive together with the whole of the larger
MAP_BYTES = (1 << 20, 16 << 20)  # the least and the most that a thread keeps
FULLEST_BLOCK = 10  # times the mean bytes of those with as many ends
LANE_ENDS, ROW_BYTES = 12, 64

# The bits of the sum of a layer's counts: for each vertex of the frontier, each edge that has
# reached one, each edge between two, and each bit of the number of patterns; if one end of the tour
# is free, or two; and a constant. Its blocks have about equal shares.
SUM_BITS = (-1.49, 0.23, 0.89, 0.88, 2.8, 4.9, 11.6)
MANY_ENDS = 32  # A free end adds fewer bits until it has had about so many places to be.
# The bytes that an entry takes, by the bits of its block's mean count.
MEAN_BITS = (-20, -12, -8, -5, -2, 1, 4, 8, 12, 16, 22, 28, 34)
ENTRY_BYTES = (9.3e-5, 0.014, 0.076, 0.17, 0.38, 0.67, 1.15, 1.7, 2.3, 2.8, 3.9, 3.9, 7.1)
TOUR_SHARE = 0.93  # of the growth of the 2-factors, as the digits of long boards' counts show
SPREAD_BITS = 8  # by which a block's longest count, which sets the width of all, passes its mean
# By the number of a tour's ends that may be anywhere, for each pair of loose ends.
CROSSINGS = (0, 0.8, 0.5)

# For a layer, a pattern, a pattern and a choice, an entry, a byte read by a choice, and a byte
# made in a block that is too large for the processor's first cache.
SECONDS = (1.4e-5, 6e-8, 6.6e-9, 1e-11, 2.4e-11, 1.4e-9)
LARGE_ENDS = 12
LAYER_SECONDS, PATTERN_SECONDS = SECONDS[:2]
MEETING_SECONDS = 8e-10
DIAGRAM_BYTE_SECONDS = 6e-8
PAGE_BYTE_SECONDS = 3e-9  # The system clears memory before it gives it.
DISK_BYTE_SECONDS = 7e-10


class Leg(NamedTuple):
    """One turn of a `Course`."""

    transition: Transition
    bytes: float  # of the layer that it makes
    seconds: float


class Course(NamedTuple):
    """Some turns in a row, with what each is expected to take."""

    transitions: Sequence[Transition]
    bytes: Figures
    seconds: Figures

    def legs(self) -> Iterator[Leg]:
        return map(Leg, self.transitions, self.bytes.tolist(), self.seconds.tolist())

    def part(self, first: int, stop: int | None = None) -> "Course":
        return Course(
            self.transitions[first:stop], self.bytes[first:stop], self.seconds[first:stop]
        )

    def peaks(self) -> Figures:
        """The most that its layers have taken at once, by the end of each turn."""
        before = np.append(0, self.bytes)[:-1]
        larger, smaller = np.maximum(before, self.bytes), np.minimum(before, self.bytes)
        return np.maximum.accumulate(larger + OVERLAP * smaller)

    def peak(self, streams: bool = False) -> float:
        """One that `streams` never holds its last layer."""
        return float(self.peaks()[: -1 if streams else None].max(initial=0))


class Estimate:
    """Of a sweep from the first turn; or of a branch from some `depth` of a `trunk`."""

    def __init__(
        self,
        transitions: Sequence[Transition],
        graph: CycleGraph,
        trunk: "Estimate | None" = None,
        depth: int = 0,
    ) -> None:
        # Columns are by pairs of loose ends.
        index = {transition: x for x, transition in enumerate(dict.fromkeys(transitions))}
        rows = np.array([index[transition] for transition in transitions], int)
        ends = np.arange(0, max((it.width for it in index), default=0) + 1, 2)
        blocks = np.zeros((len(index), len(ends)))
        for row, transition in zip(blocks, index, strict=True):
            row[: transition.width // 2 + 1] = transition.census().by_ends()[::2]
        facts = np.reshape([_facts(transition) for transition in index], (-1, 7))[rows]
        widths, to_apex, crossing, inner, choices, growths, diagrams = facts.T
        self.blocks = blocks = blocks[rows]
        ranks = possible = np.array([pairings(k) for k in ends.tolist()], float)
        free_ends = graph.is_open * (2 - len(graph.ends) - bool(graph.zone))
        if graph.is_planar:
            possible = np.minimum(ranks, [_uncrossed(k, free_ends) for k in ends.tolist()])

        self.patterns, self.entries = blocks.sum(axis=1), blocks @ ranks
        self.mean_bits: NDArray[np.float64]
        if trunk is None:
            by_level, by_edge, by_inner, by_pattern, one_free, two_free, constant = SUM_BITS
            sums = np.cumsum(by_edge * crossing + by_inner * inner + TOUR_SHARE * growths)
            freedom = np.minimum(1, np.log(1 + np.cumsum(to_apex)) / math.log(MANY_ENDS))
            by_ends = (0, one_free, two_free)[free_ends] + two_free * graph.has_ends_together
            sums += by_ends * freedom
            sums += by_level * widths + constant
            sums += (by_pattern - 1) * np.log2(self.patterns)
            self.mean_bits = sums[:, np.newaxis] - np.log2(possible)
        else:
            layers, pairs = trunk.mean_bits.shape
            self.mean_bits = trunk.mean_bits[
                np.minimum(depth + np.arange(len(blocks)), layers - 1)[:, np.newaxis],
                np.minimum(ends // 2, pairs - 1),
            ]
        self.bits = (self.mean_bits * blocks * ranks).sum(axis=1) / self.entries + SPREAD_BITS

        each = _entry_bytes(self.mean_bits)
        listed = possible * (each + RANK_BYTES * np.minimum(1, each))
        is_listed = RANKS_PER_LISTED_COUNT * possible <= ranks
        self.sizes = blocks * (np.where(is_listed, listed, ranks * each) + PATTERN_BYTES)
        sizes = self.sizes.sum(axis=1)
        read = np.append(0, sizes[:-1])[: len(sizes)]
        large = self.sizes[:, LARGE_ENDS // 2 :].sum(axis=1)
        amounts = [1, self.patterns, choices * self.patterns, self.entries, choices * read, large]
        self.amounts = np.stack(np.broadcast_arrays(*amounts), axis=1)
        self.course = Course(transitions, sizes, self.amounts @ SECONDS)

        self.planning_seconds: Figures = DIAGRAM_BYTE_SECONDS * diagrams + LAYER_SECONDS
        held = [len(transition.target) for transition in index]
        self.plan_bytes = (
            TURN_BYTES * len(transitions) + 2 * sum(held) + DIAGRAM_SCRATCH * max(held, default=0)
        )
        largest = np.where(blocks > 0, ranks, 0).max(axis=1)  # of each layer's blocks
        sum_bytes = np.where(self.bits > 32, 8 * np.ceil(self.bits / BITS_PER_LIMB), 4)
        # Such a block is also copied to a chunk, and for the meeting.
        fullest = FULLEST_BLOCK * np.where(ranks == largest[:, np.newaxis], each, 0).max(axis=1)
        self.scratch = float(  # of each thread
            (largest * (sum_bytes + 1 + np.minimum(sum_bytes, fullest))).max(initial=0)
            + np.clip(6 * largest.max(initial=0), *MAP_BYTES)
        )
        if largest.max(initial=0) > pairings(ENDS_LIMIT) or (self.patterns > MAX_PATTERNS).any():
            self.scratch = math.inf

    @property
    def seconds(self) -> float:
        return float(self.course.seconds.sum())

    def end_weight(self, turn: int) -> float:
        """About how much one more loose end multiplies the bytes of a block in that layer."""
        sizes, blocks = self.sizes[turn], self.blocks[turn]
        logs = np.log(np.maximum(PATTERN_BYTES, sizes / np.maximum(1, blocks)))
        return math.exp(np.diff(logs) @ sizes[1:] / sizes.sum() / 2)

    def meeting_seconds(self, other: "Estimate") -> float:
        digits = math.prod(max(1, half.bits[-1] / BITS_PER_DIGIT) for half in (self, other))
        adding = MEETING_SECONDS * self.entries[-1] * digits**0.7
        return float(adding + 2 * PATTERN_SECONDS * self.patterns[-1])

    def meeting_bytes(self) -> float:
        """One thread's rows of lanes, its copies of blocks, and their tables."""
        ranks = pairings(min(LANE_ENDS, 2 * int(np.flatnonzero(self.blocks[-1])[-1])))
        return float(ROW_BYTES * ranks * (4 + 2 * self.bits[-1] / BITS_PER_DIGIT))


def _facts(transition: Transition) -> tuple[float, ...]:
    turn = transition.turn
    choices, growth = len(arrays_of(turn)[0]), _bits_of_growth(turn.degree)
    edges = turn.to_apex, turn.crossing, turn.inner
    return transition.width, *edges, choices, growth, len(transition.target)


def _entry_bytes(mean_bits: NDArray[np.float64]) -> NDArray[np.float64]:
    short = np.exp(np.interp(mean_bits, MEAN_BITS, np.log(ENTRY_BYTES)))
    limbs = np.ceil((mean_bits + SPREAD_BITS) / BITS_PER_LIMB) * (mean_bits > MEAN_BITS[-1])
    longest: NDArray[np.float64] = np.maximum(short, 8 * limbs)
    return longest


def _uncrossed(ends: int, free_ends: int) -> float:
    """Where moves cannot cross, nor can paths, but for the one that passes through the apex."""
    pairs = ends // 2
    return math.comb(ends, pairs) // (pairs + 1) * max(1, pairs * CROSSINGS[free_ends])


@functools.cache
def _bits_of_growth(degree: int) -> float:
    """The Bethe approximation of what a vertex adds to log2 of the number of 2-factors."""
    if degree <= 2:
        return 0.0
    used = 2 / degree
    entropy = -used * math.log2(used) - (1 - used) * math.log2(1 - used)
    return math.log2(math.comb(degree, 2)) - degree / 2 * entropy
