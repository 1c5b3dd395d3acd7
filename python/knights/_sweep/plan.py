"""The plan of a sweep: the live patterns of every layer, and the chunks that they are cut into.

Layer t is the state after t turns.
"""

import functools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from knightcore.sweep import census, linker, patterns
from knights._run.deadline import Deadline
from knights._sweep.turns import Turn, arrays_of

MAX_DIAGRAM_BYTES = 1 << 22
TURN_BYTES = 450  # for a vertex's turn and its estimates
DIAGRAM_COPIES = 7  # a layer's diagram is also in two linkers, with larger nodes
DIAGRAM_SCRATCH = 25  # making or measuring a diagram takes this many times its size


class Cutting(NamedTuple):
    """How layers are cut into chunks. A work folder records the one that it began with."""

    chunk_cost: int  # in counts
    pattern_cost: int  # finding a pattern's sources takes as long as gathering this many counts
    layers_per_doubling: int  # counts grow longer, so later layers are cut finer


CUTTING = Cutting(1 << 20, 64, 128)  # A chunk takes a few milliseconds, and a few megabytes.
# Each chunk costs some Python, however sparse it is. So in memory, the chunks of a layer that
# would have more than this many grow with the square root of its size.
SMALL_CHUNKS = 16


class TooWideError(Exception):
    """The frontier is past what the kernels can hold."""


class Chunk(NamedTuple):
    layer: int
    first: int  # pattern
    stop: int


class Task(NamedTuple):
    target: Chunk
    sources: list[Chunk]


class Users:
    """How many of some tasks have yet to use each chunk."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self._left: dict[Chunk, int] = {}
        for task in tasks:
            for source in task.sources:
                self._left[source] = self._left.get(source, 0) + 1

    def finish(self, task: Task) -> list[Chunk]:
        """The sources of which `task` was the last user."""
        for source in task.sources:
            self._left[source] -= 1
        return [source for source in task.sources if not self._left[source]]


FIRST_CHUNK = Chunk(0, 0, 1)
NO_VERTICES = patterns.box([])  # the one pattern of an empty frontier
NO_PATTERNS = patterns.box([[]])


@functools.cache
def pairings(ends: int) -> int:
    return 0 if ends % 2 else math.prod(range(ends - 1, 0, -2))


@dataclass(frozen=True, eq=False)
class Transition:
    """A turn between two sets of patterns. The rows of a long board share their transitions."""

    turn: Turn
    source: bytes
    target: bytes
    opening: bool  # No vertex has left yet, so a source with no loose ends is no finished cycle.

    @functools.cached_property
    def linker(self) -> linker.Linker:
        return linker.Linker(self.source, self.target, *arrays_of(self.turn), self.opening)

    @functools.cached_property
    def by_ends(self) -> dict[int, int]:
        """How many targets have each number of loose ends."""
        return {ends: count for ends, count in enumerate(self._census().by_ends()) if count}

    @functools.cached_property
    def patterns(self) -> int:
        return sum(self.by_ends.values())

    @functools.cached_property
    def entries(self) -> int:
        return sum(pairings(ends) * count for ends, count in self.by_ends.items())

    @property
    def width(self) -> int:
        return len(self.turn.seen) - 1

    def cuts(self, parts: int, pattern_cost: int) -> list[int]:
        """Pattern indexes that divide the targets into at most `parts` of about equal cost."""
        if parts == 1:
            return [0, self.patterns]
        costs = np.full(self.width + 1, pattern_cost, np.uint64)
        for ends in self.by_ends:
            costs[ends] = pattern_cost + pairings(ends)
        index_at, total = self._census().index_at, self.entries + pattern_cost * self.patterns
        inner = (index_at(costs, total * part // parts) for part in range(1, parts))
        return sorted({0, *inner, self.patterns})

    def _census(self) -> census.Census:
        return census.Census(self.target, self.width)

    def __reduce__(self) -> tuple[type[Self], tuple[Turn, bytes, bytes, bool]]:
        return type(self), (self.turn, self.source, self.target, self.opening)


class Plan:
    """`transitions[t]` leads from layer t to layer t + 1. With no live pattern there are none.

    A branch's plan leaves out the `skipped` transitions that come before the last of its trunk's.
    """

    def __init__(
        self,
        transitions: list[Transition],
        cutting: Cutting,
        skipped: int = 0,
        on_disk: bool = False,
    ) -> None:
        self.transitions = transitions
        self.skipped = skipped
        self.cutting = cutting
        self._on_disk = on_disk
        diagrams = sum(len(transition.target) for transition in set(transitions))
        self.bytes = TURN_BYTES * len(transitions) + DIAGRAM_COPIES * diagrams
        self._cuts: dict[tuple[Transition, int], list[int]] = {}

    def unlink(self) -> None:
        """Free the linkers, which are most of its `bytes`. They are made again if needed."""
        for transition in self.transitions:
            vars(transition).pop("linker", None)

    def part_count(self, layer: int) -> int:
        transition, cutting = self.transitions[layer - 1], self.cutting
        cost = transition.entries + cutting.pattern_cost * transition.patterns
        if not self._on_disk:
            cost = min(cost, math.isqrt(cost * SMALL_CHUNKS * cutting.chunk_cost))
        fineness = 1 << ((self.skipped + layer) // cutting.layers_per_doubling).bit_length()
        return min(-(-cost * fineness // cutting.chunk_cost), transition.patterns)

    def chunks(self, layer: int) -> list[Chunk]:
        if layer == 0:
            return [FIRST_CHUNK]
        key = transition, parts = self.transitions[layer - 1], self.part_count(layer)
        if key not in self._cuts:
            self._cuts[key] = transition.cuts(parts, self.cutting.pattern_cost)
        return [Chunk(layer, first, stop) for first, stop in pairwise(self._cuts[key])]

    def tasks(self, layer: int) -> list[Task]:
        """Each chunk of a layer, with the chunks of the layer before that it draws on."""
        sources = self.chunks(layer - 1)
        if len(sources) == 1:
            return [Task(target, sources) for target in self.chunks(layer)]
        firsts = [source.first for source in sources]
        source_ranges = self.transitions[layer - 1].linker.source_ranges

        def used_by(first: int, stop: int) -> set[int]:
            spans = [
                range(bisect_right(firsts, span.start) - 1, bisect_left(firsts, span.stop))
                for span in source_ranges(first, stop)
                if span
            ]
            if max(map(len, spans)) <= 3:
                return {index for span in spans for index in span}
            middle = (first + stop) // 2  # A long span may pass over chunks that it does not use.
            return used_by(first, middle) | used_by(middle, stop)

        return [
            Task(target, [sources[index] for index in sorted(used_by(target.first, target.stop))])
            for target in self.chunks(layer)
        ]


class Reach:
    """The patterns that some turns can reach, from which plans are made by pruning backwards.

    `require` is given the bytes that planning is about to need, and may raise.
    """

    def __init__(
        self, turns: Iterable[Turn], deadline: Deadline, require: Callable[[float], None]
    ) -> None:
        self._deadline, self._require = deadline, require
        self._held = 0
        self._steps: dict[tuple[Turn, bytes], tuple[Turn, bytes]] = {}
        self._turns, self.layers = self._follow(turns, NO_VERTICES)
        self._first_to_leave = next((x for x, it in enumerate(self._turns) if it.centre == 0), 0)

    def plan(self, last: bytes, cutting: Cutting | None = None, on_disk: bool = False) -> Plan:
        """The plan that ends with `last`, which is a part of the last layer."""
        into = functools.cache(self._into)
        transitions = self._prune(self._turns, self.layers, last, into)
        return Plan(transitions, cutting or CUTTING, on_disk=on_disk)

    def plan_tree(
        self, branches: Sequence[tuple[int, Sequence[Turn]]]
    ) -> tuple[Plan, list[Plan | None]]:
        """A trunk, and its branches, given by depth and turns. One with no cycles has no plan."""
        into, either = functools.cache(self._into), functools.cache(_union)
        needs: dict[int, bytes] = {}
        tails = []
        for depth, own in branches:
            turns, layers = self._follow(own, self.layers[depth])
            tails.append(tail := self._prune(turns, layers, layers[-1], into, depth))
            if tail:
                needs[depth] = either(needs.get(depth, NO_PATTERNS), tail[0].source)

        @functools.cache
        def joined(before: Transition, transition: Transition) -> Transition:
            """At a fork, the layer has more patterns than either way on needs."""
            return replace(transition, source=before.target)

        pruned, last = [], NO_PATTERNS
        for index in reversed(range(max(needs, default=0))):
            self._deadline.check()
            last = either(last, needs.get(index + 1, NO_PATTERNS))
            pruned.append(into(last, self.layers[index], self._turns[index], self._opens(index)))
            last = pruned[-1].source
        trunk = pruned[-1:] + [joined(*pair) for pair in pairwise(reversed(pruned))]
        return Plan(trunk, CUTTING), [
            Plan([trunk[at - 1], joined(trunk[at - 1], tail[0]), *tail[1:]], CUTTING, at - 1)
            if tail
            else None
            for (at, _), tail in zip(branches, tails, strict=True)
        ]

    def _follow(self, turns: Iterable[Turn], start: bytes) -> tuple[list[Turn], list[bytes]]:
        """The turns, with equal ones shared, and the layers from `start` on."""
        shared, layers = [], [start]
        for turn in turns:
            self._deadline.check()
            key = turn, layers[-1]
            same, diagram = self._steps.get(key) or self._steps.setdefault(key, self._step(*key))
            self._held += TURN_BYTES
            shared.append(same)
            layers.append(diagram)
        return shared, layers

    def _step(self, turn: Turn, start: bytes) -> tuple[Turn, bytes]:
        anything = patterns.box([range(3)] * (len(turn.seen) - 1))
        diagram = self._image(start, anything, turn, backward=False)
        self._held += len(diagram)
        return turn, diagram

    def _prune(
        self,
        turns: list[Turn],
        layers: list[bytes],
        last: bytes,
        into: Callable[[bytes, bytes, Turn, bool], Transition],
        depth: int = 0,
    ) -> list[Transition]:
        transitions = []
        for index in reversed(range(len(turns) if last != NO_PATTERNS else 0)):
            self._deadline.check()
            transitions.append(into(last, layers[index], turns[index], self._opens(depth + index)))
            last = transitions[-1].source
        return transitions[::-1]

    def _opens(self, index: int) -> bool:
        return index <= self._first_to_leave

    def _into(self, target: bytes, within: bytes, turn: Turn, opening: bool) -> Transition:
        return Transition(turn, self._image(target, within, turn, backward=True), target, opening)

    def _image(self, start: bytes, within: bytes, turn: Turn, backward: bool) -> bytes:
        self._require(self._held + DIAGRAM_SCRATCH * len(start))
        diagram = patterns.image(start, within, *arrays_of(turn), backward)
        if len(diagram) > MAX_DIAGRAM_BYTES:
            raise TooWideError
        return diagram


def _union(one: bytes, other: bytes) -> bytes:
    """Put both under a new first level, and take the image under a turn that drops that level."""
    if NO_PATTERNS in (one, other):
        return max(one, other, key=len)
    first, second = (np.frombuffer(each, np.int32).reshape(-1, 3) for each in (one, other))
    second = np.where(second > 1, second + len(first) - 2, second)[2:]
    both = np.vstack([first, second, [len(first) - 1, len(first) + len(second) - 1, 0]])
    width, node = 0, len(first) - 1
    while node > 1:
        width, node = width + 1, first[node].max()
    adds = np.zeros((2, width + 1), np.int8)
    adds[1, 0] = -1
    anything, fresh = patterns.box([range(3)] * width), np.zeros(width + 1, np.uint8)
    return patterns.image(both.astype(np.int32).tobytes(), anything, adds, fresh, False)
