"""What each vertex may do to the frontier, in terms that repeat from row to row."""

import functools
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.patterns import EDGES_LIMIT
from knights._model.cycles import CycleGraph


class Half(NamedTuple):
    """The part of a graph that one sweep covers. With no separator, it is the whole."""

    order: tuple[int, ...]  # the vertices that are swept
    separator: tuple[int, ...] = ()  # those that are left on the frontier
    edges: tuple[tuple[int, int], ...] = ()  # between those, which this half also lays
    shared: tuple[tuple[int, int], ...] = ()  # Both halves may lay these; see `Split`.
    late: tuple[int, ...] = ()  # An edge that begins with one of these waits for the last turns.


class Star(NamedTuple):
    """A vertex, and the far ends of the edges that it takes or leaves in one turn."""

    vertex: int
    others: Sequence[int]
    leaves: bool  # the frontier, so it must now reach degree 2
    is_shared: bool = False


class Turn(NamedTuple):
    """A star, as *levels*: the vertex that leaves, if any, and then the frontier afterwards."""

    seen: tuple[int, ...]  # the highest degree that each level can have beforehand
    centre: int  # the level of the star's vertex
    others: tuple[int, ...]  # the levels to which it has edges
    forced: frozenset[int]  # those of them that it must take
    is_shared: bool
    # For the estimate. The last three leave out edges to the apex.
    to_apex: int  # how many such edges it lays
    crossing: int  # how many more edges reach the frontier afterwards
    inner: int  # how many edges it lays within the separator
    degree: int  # of the vertex that leaves

    def level_before(self, level: int) -> int:
        """Its place on the frontier beforehand, if it was there."""
        return level - self.seen[:level].count(0)

    def edges_at(self, level: int) -> int:
        return len(self.others) if level == self.centre else self.others.count(level)


def stars_of(graph: CycleGraph, half: Half) -> Iterator[Star]:
    """Edges within the separator are laid as soon as they bring no new vertex to the frontier."""
    place = _places(half)
    centres: dict[int, list[int]] = {}
    for vertex, other in half.edges:
        centres.setdefault(vertex, []).append(other)
    within = [star for item in centres.items() for star in _stars_at(*item, leaves=False)]
    within += [Star(vertex, [other], False, is_shared=True) for vertex, other in half.shared]

    def due(star: Star) -> int:
        if star.vertex in half.late:
            return len(half.order) - 1
        ends = (star.vertex, *star.others)
        arrivals = (min(place.get(u, len(place)) for u in graph.neighbours[end]) for end in ends)
        return min(max(arrivals), len(half.order) - 1)

    waiting = sorted(((due(star), star) for star in within), reverse=True)
    for here, vertex in enumerate(half.order):
        later = [other for other in graph.neighbours[vertex] if place[other] > here]
        yield from _stars_at(vertex, sorted(later, key=place.__getitem__), leaves=True)
        while waiting and waiting[-1][0] == here:
            yield waiting.pop()[1]


def _stars_at(vertex: int, others: list[int], leaves: bool) -> Iterator[Star]:
    """A vertex with many edges needs several turns."""
    while len(others) > EDGES_LIMIT:
        yield Star(vertex, others[:EDGES_LIMIT], False)
        others = others[EDGES_LIMIT:]
    yield Star(vertex, others, leaves)


def turns_of(graph: CycleGraph, half: Half) -> Iterator[Turn]:
    place = _places(half)
    seen: dict[int, int] = {}  # by place
    for star, following in pairwise(chain(stars_of(graph, half), [None])):
        assert star is not None
        vertex, centre, others = star.vertex, place[star.vertex], [place[u] for u in star.others]
        levels = {centre, *seen, *others}
        if following is None:  # Even a vertex that this half never touches has a level.
            levels.update(map(place.__getitem__, half.separator))
        ordered = sorted(levels if star.leaves else {-1, *levels})
        degree, edges = (
            sum(graph.apex not in (vertex, other) for other in each)
            for each in (graph.neighbours[vertex], star.others)
        )
        yield Turn(
            tuple([seen.get(level, 0) for level in ordered]),
            ordered.index(centre),
            tuple([ordered.index(other) for other in others]),
            frozenset(ordered.index(place[u]) for u in star.others if (vertex, u) in graph.forced),
            star.is_shared,
            len(others) - edges,
            edges + (edges - degree) * star.leaves,
            edges * (centre >= len(half.order)),
            degree * star.leaves,
        )
        for other in others:
            seen[other] = 2 if other in seen else 1
        if star.leaves:
            seen.pop(centre, None)
        else:
            seen[centre] = min(2, seen.get(centre, 0) + len(others))


def _places(half: Half) -> dict[int, int]:
    return {vertex: place for place, vertex in enumerate(half.order + half.separator)}


def choices_of(turn: Turn) -> list[tuple[int, ...]]:
    """The sets of edges that the vertex may take, as indexes into `turn.others`."""
    fewest = 2 - turn.seen[0] if turn.centre == 0 else 0
    return [()] * turn.is_shared + [
        edges
        for count in range(fewest, 3)
        for edges in combinations(range(len(turn.others)), count)
        if len(levels := {turn.others[edge] for edge in edges}) == count  # Not two parallel ones.
        and turn.forced <= levels
    ]


@functools.lru_cache(maxsize=1024)
def arrays_of(turn: Turn) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
    """What each choice of edges adds to each level's degree, and which levels are new."""
    choices = choices_of(turn)
    adds = np.zeros((len(choices), len(turn.seen)), np.int8)
    for row, edges in zip(adds, choices, strict=True):
        row[turn.centre] = len(edges) - (2 if turn.centre == 0 else 0)
        for edge in edges:
            row[turn.others[edge]] = 1
    return adds, np.array([degree == 0 for degree in turn.seen], np.uint8)
