"""The plan of a sweep: the live patterns of every layer, and the chunks that they are cut into.

Layer t is the state after t vertices. Where chunks are cut depends on the graph alone, and is part
of the format of a work folder.
"""

import functools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from knightcore.sweep import census, linker, patterns
from knights._model.problem import Problem
from knights._run.deadline import Deadline
from knights._sweep.graph import Graph, Order, make_graph
from knights._sweep.steps import Step, arrays_of, steps_of

PATTERN_COST = 64  # finding a pattern's sources takes as long as gathering this many counts
CHUNK_COST = 1 << 20  # a millisecond or two, and a few megabytes
LAYERS_PER_DOUBLING = 128  # counts grow longer, so later layers are cut finer
MAX_DIAGRAM_BYTES = 1 << 21

VERTEX_BYTES = 450  # for its neighbours, its step and its estimates
DIAGRAM_COPIES = 7  # a layer's diagram is also in two linkers, with larger nodes
DIAGRAM_SCRATCH = 25  # making or measuring a diagram takes this many times its size


class TooWideError(Exception):
    """The frontier is past what the kernels can hold."""


class Chunk(NamedTuple):
    layer: int
    first: int  # pattern
    stop: int


class Job(NamedTuple):
    target: Chunk
    sources: list[Chunk]


FIRST_CHUNK = Chunk(0, 0, 1)


def pairings(ends: int) -> int:
    return 0 if ends % 2 else math.prod(range(ends - 1, 0, -2))


@dataclass(frozen=True, eq=False)
class Transition:
    """A step between two sets of patterns. The rows of a long board share their transitions."""

    step: Step
    source: bytes
    target: bytes
    opening: bool

    @functools.cached_property
    def linker(self) -> linker.Linker:
        return linker.Linker(self.source, self.target, *arrays_of(self.step), self.opening)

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
    def cost(self) -> int:
        return self.entries + PATTERN_COST * self.patterns

    def cuts(self, parts: int) -> list[int]:
        """Pattern indexes that divide the targets into at most `parts` of about equal cost."""
        if parts == 1:
            return [0, self.patterns]
        costs = np.full(len(self.step.seen), PATTERN_COST, np.uint64)
        for ends in self.by_ends:
            costs[ends] = PATTERN_COST + pairings(ends)
        index_at = self._census().index_at
        inner = (index_at(costs, self.cost * part // parts) for part in range(1, parts))
        return sorted({0, *inner, self.patterns})

    def _census(self) -> census.Census:
        return census.Census(self.target, len(self.step.seen) - 1)

    def __reduce__(self) -> tuple[type[Self], tuple[Step, bytes, bytes, bool]]:
        return type(self), (self.step, self.source, self.target, self.opening)


class Plan:
    """`transitions[t]` leads from layer t to layer t + 1. With no live pattern there are none.

    `require` is given the bytes that planning is about to need, and may raise.
    """

    def __init__(
        self, problem: Problem, order: Order, deadline: Deadline, require: Callable[[float], None]
    ) -> None:
        fixed = VERTEX_BYTES * len(order)
        require(fixed)
        self.order = order
        self.graph = make_graph(problem, order, deadline)
        self.transitions = _live_transitions(self.graph, deadline, lambda n: require(fixed + n))
        self.bytes = fixed + DIAGRAM_COPIES * sum(len(t.target) for t in set(self.transitions))
        self._cuts: dict[tuple[Transition, int], list[int]] = {}

    def part_count(self, layer: int) -> int:
        transition = self.transitions[layer - 1]
        fineness = 1 << (layer // LAYERS_PER_DOUBLING).bit_length()
        return min(-(-transition.cost * fineness // CHUNK_COST), transition.patterns)

    def chunks(self, layer: int) -> list[Chunk]:
        if layer == 0:
            return [FIRST_CHUNK]
        key = transition, parts = self.transitions[layer - 1], self.part_count(layer)
        if key not in self._cuts:
            self._cuts[key] = transition.cuts(parts)
        return [Chunk(layer, first, stop) for first, stop in pairwise(self._cuts[key])]

    def jobs(self, layer: int) -> list[Job]:
        """Each chunk of a layer, with the chunks of the layer before that it draws on."""
        sources = self.chunks(layer - 1)
        if len(sources) == 1:
            return [Job(target, sources) for target in self.chunks(layer)]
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
            middle = (first + stop) // 2  # a long span may pass over chunks that it does not use
            return used_by(first, middle) | used_by(middle, stop)

        return [
            Job(target, [sources[index] for index in sorted(used_by(target.first, target.stop))])
            for target in self.chunks(layer)
        ]


def _live_transitions(
    graph: Graph, deadline: Deadline, require: Callable[[float], None]
) -> list[Transition]:
    """Sweep the patterns backwards and then forwards, keeping those that lie on a 2-factor."""
    held = 0

    @functools.cache
    def reachable(step: Step) -> bytes:
        return patterns.box([range(most + 1) for most in step.seen if most])

    @functools.cache
    def image(start: bytes, within: bytes, step: Step, backward: bool) -> bytes:
        nonlocal held
        require(held + DIAGRAM_SCRATCH * len(start))
        diagram = patterns.image(start, within, *arrays_of(step), backward)
        if len(diagram) > MAX_DIAGRAM_BYTES:
            raise TooWideError
        held += len(diagram)
        return diagram

    shared = functools.cache(lambda step: step)
    steps: list[Step] = []
    for step in steps_of(graph):
        deadline.check()
        steps.append(shared(step))

    finishable = [patterns.box([])]
    for step in reversed(steps):
        deadline.check()
        finishable.append(image(finishable[-1], reachable(step), step, True))
    live = finishable.pop()
    if live != patterns.box([]):
        return []

    transition = functools.cache(Transition)
    transitions: list[Transition] = []
    for step in steps:
        deadline.check()
        transitions.append(
            transition(step, live, image(live, finishable.pop(), step, False), not transitions)
        )
        live = transitions[-1].target
    return transitions
