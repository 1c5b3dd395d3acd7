"""The live patterns of every layer, as decision diagrams. Layer t is the state after t turns."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from knightcore.sweep import patterns
from knightcore.sweep.census import Census
from knightcore.sweep.linker import Linker
from knights._run.deadline import Deadline
from knights._sweep.turns import Turn, arrays_of

MAX_DIAGRAM_BYTES = 1 << 22
TURN_BYTES = 500  # for a vertex's turn and its estimates
DIAGRAM_SCRATCH = 25  # making or measuring a diagram takes this many times its size

NO_VERTICES = patterns.box([])  # the one pattern of an empty frontier
NO_PATTERNS = patterns.box([[]])


class TooWideError(Exception):
    """The frontier is past what the kernels can hold."""


class Transition(NamedTuple):
    """A turn between two sets of patterns. The rows of a long board share their transitions."""

    turn: Turn
    source: bytes
    target: bytes
    opening: bool  # No vertex has left yet, so a source with no loose ends is no finished cycle.

    @property
    def width(self) -> int:
        return len(self.turn.seen) - 1

    def census(self) -> Census:
        return Census(self.target, self.width)

    def linker(self, backward: bool = False) -> Linker:
        return Linker(self.source, self.target, *arrays_of(self.turn), self.opening, backward)


class Reach:
    """Finds which patterns some turns can reach. `require` is given the bytes that it is about to
    need, and may raise."""

    def __init__(self, deadline: Deadline, require: Callable[[float], None]) -> None:
        self._deadline, self._require = deadline, require
        self._known: dict[tuple[Turn, bytes, bool], Transition] = {}
        self._held = 0

    def follow(self, turns: Iterable[Turn], after: Transition | None = None) -> list[Transition]:
        transitions = []
        for turn in turns:
            self._deadline.check()
            source = NO_VERTICES if after is None else after.target
            key = turn, source, after is None or (after.opening and after.turn.centre != 0)
            if key not in self._known:
                self._require(self._held + DIAGRAM_SCRATCH * len(source))
                target = _image(source, _anything(len(turn.seen) - 1), turn, backward=False)
                self._known[key] = Transition(turn, source, target, key[2])
                self._held += 2 * len(target)  # and as much again, once pruned
            transitions.append(after := self._known[key])
        return transitions


def pruned(
    transitions: Sequence[Transition],
    last: bytes,
    deadline: Deadline,
    also: Iterable[tuple[int, bytes]] = (),
) -> list[Transition]:
    """With only the patterns that lead to those of `last`; no transitions if there are none.

    It `also` keeps some patterns of the layers after so many of the transitions.
    """

    @functools.cache
    def sources(transition: Transition, target: bytes) -> bytes:
        return _image(target, transition.source, transition.turn, backward=True)

    either, shared = functools.cache(union), functools.cache(Transition)
    kept, wanted = [], sorted(also)
    while wanted and wanted[-1][0] == len(transitions):
        last = either(last, wanted.pop()[1])
    for depth in reversed(range(len(transitions) if last != NO_PATTERNS else 0)):
        deadline.check()
        transition, source = transitions[depth], sources(transitions[depth], last)
        while wanted and wanted[-1][0] >= depth:
            source = either(source, wanted.pop()[1])
        kept.append(shared(transition.turn, source, last, transition.opening))
        last = source
    return kept[::-1]


def cuts(census: Census, parts_for: Callable[[int], int], pattern_cost: int) -> list[int]:
    """Indexes that divide some patterns into about as many parts as `parts_for` their cost.

    Finding a pattern's sources takes as long as adding up `pattern_cost` counts.
    """
    counts = census.by_ends()
    costs = [pattern_cost + pairings(ends) * bool(count) for ends, count in enumerate(counts)]
    total = sum(cost * count for cost, count in zip(costs, counts, strict=True))
    parts, by_ends = min(parts_for(total), sum(counts)), np.array(costs, np.uint64)
    inner = (census.index_at(by_ends, total * part // parts) for part in range(1, parts))
    return sorted({0, *inner, sum(counts)})


@functools.cache
def pairings(ends: int) -> int:
    return 0 if ends % 2 else math.prod(range(ends - 1, 0, -2))


def opposite(diagram: bytes) -> bytes:
    """The patterns that bring each of these up to degree 2."""
    return np.frombuffer(diagram, np.int32).reshape(-1, 3)[:, ::-1].tobytes()


def intersection(one: bytes, other: bytes, width: int) -> bytes:
    """The image under a turn that changes nothing."""
    fresh = np.array([1] + [0] * width, np.uint8)
    return patterns.image(one, other, np.zeros((1, width + 1), np.int8), fresh, False)


def union(one: bytes, other: bytes) -> bytes:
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
    fresh = np.zeros(width + 1, np.uint8)
    return patterns.image(both.astype(np.int32).tobytes(), _anything(width), adds, fresh, False)


@functools.cache
def _anything(width: int) -> bytes:
    return patterns.box([range(3)] * width)


def _image(start: bytes, within: bytes, turn: Turn, backward: bool) -> bytes:
    diagram = patterns.image(start, within, *arrays_of(turn), backward)
    if len(diagram) > MAX_DIAGRAM_BYTES:
        raise TooWideError
    return diagram
