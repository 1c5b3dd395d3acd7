"""Graphs, which are all that the questions and the engines know of a board."""

import functools
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import LimitError

Vertices: TypeAlias = NDArray[np.int32]
Directions: TypeAlias = NDArray[np.uint8]  # by path and move: a column of `Graph.neighbours`
Edge: TypeAlias = tuple[int, int]  # with the lower vertex first

NO_VERTEX = -1
MOST_CACHED = 1024  # vertices of a graph whose tables are kept from one call to the next

_MOST_ENTRIES = 1 << 27  # in a table of neighbours, which is as wide as the largest hub


class Graph:
    """Vertices numbered from 0, with no loop and no parallel edges. It never changes.

    A subclass gives `size`, `width` and `neighbours`, and may know better than the rest.
    """

    size: int
    width: int  # no vertex has more neighbours
    forbidden: frozenset[Edge] = frozenset()  # edges that have been taken out of it

    @functools.cached_property
    def neighbours(self) -> Vertices:
        """By vertex and direction, or `NO_VERTEX`."""
        raise NotImplementedError

    @functools.cached_property
    def degrees(self) -> NDArray[np.int64]:
        degrees: NDArray[np.int64] = np.einsum(
            "vd->v", self.neighbours != NO_VERTEX, dtype=np.int64
        )
        return degrees

    @functools.cached_property
    def colours(self) -> NDArray[np.int8] | None:
        """0 or 1 for each vertex, such that every edge has both; or None."""
        colours = two_colouring(self.lists())
        return None if colours is None else np.array(colours, np.int8)

    def lists(self) -> list[list[int]]:
        return [[to for to in row if to != NO_VERTEX] for row in self.neighbours.tolist()]

    def edge_list(self) -> Vertices:
        """A row for each, with the lower vertex first."""
        ones, directions = np.nonzero(self.neighbours > np.arange(self.size)[:, np.newaxis])
        return np.stack([ones, self.neighbours[ones, directions]], axis=1, dtype=np.int32)

    def without(self, holes: list[int]) -> "Graph":
        """The graph less these vertices, which are in order. The others keep their order."""
        kept = np.delete(np.arange(self.size), holes).tolist()
        numbers, lists = {vertex: number for number, vertex in enumerate(kept)}, self.lists()
        rest = [[numbers[to] for to in lists[vertex] if to in numbers] for vertex in kept]
        return ListedGraph(rest, lambda vertex: self.name(kept[vertex]))

    def paths(self, start: int, directions: Directions) -> Vertices:
        """A row of vertices for each row of directions."""
        steps = np.empty((self.size, len(directions)), np.int32)
        steps[0] = start
        for step, column in enumerate(directions.T):
            steps[step + 1] = self.neighbours[steps[step], column]
        return steps.T

    def directions(self, paths: Vertices) -> Directions:
        """A row of directions for each row of vertices."""
        if not self.width:
            return np.empty((len(paths), 0), np.uint8)
        matches = self.neighbours.take(paths[:, :-1], axis=0) == paths[:, 1:, np.newaxis]
        directions: Directions = matches.argmax(axis=2).astype(np.uint8)
        return directions

    # Names, for messages and work folders

    kind, noun, nouns = "graph", "vertex", "vertices"
    colour_rule = "the vertices can be given two colours so that every move changes colour"

    @property
    def title(self) -> str:
        return f"a graph of {self.size:,} vertices"

    def name(self, vertex: int) -> str:
        return f"vertex {vertex}"

    def short_name(self, vertex: int) -> str:
        return str(vertex)

    def as_json(self) -> dict[str, Any]:
        """The arguments that make the graph, if there is a shorter way than its edges."""
        return {}

    def vertex_as_json(self, vertex: int) -> object:
        return vertex

    # What the quick proofs ask. An answer may miss something, but must never be wrong.

    def has_edge(self, one: int, other: int) -> bool:
        return other in self.neighbours[one]

    def may_reach(self, one: int, other: int, moves: int) -> bool:
        return moves > 1 or self.has_edge(one, other)

    @functools.cached_property
    def short_of_moves(self) -> dict[int, int]:
        """Vertices with fewer than two neighbours, in order, and how many each has."""
        return {at: self.degrees.item(at) for at in np.flatnonzero(self.degrees < 2).tolist()}

    @functools.cached_property
    def apart(self) -> Edge | None:
        """Two vertices that no path joins."""
        return None

    @functools.cached_property
    def cuts(self) -> dict[int, int]:
        """Vertices without which the graph falls apart, and into how many pieces."""
        return {}

    @functools.cached_property
    def colour_counts(self) -> tuple[int, int] | None:
        """How many vertices have each `colour_of`, if every edge has both."""
        if self.colours is None:
            return None
        return self.size - (ones := int(np.count_nonzero(self.colours))), ones

    def colour_of(self, vertex: int) -> int:
        assert self.colours is not None
        return self.colours.item(vertex)

    # What geometry knows

    is_planar = False
    is_sparse = False  # so that a small one has few tours
    may_be_narrow = True  # enough to sweep in a moment
    has_best_order = False  # among its `orders`

    def orders(self) -> Iterator[Vertices]:
        """Orders of the vertices that may keep a sweep's frontier narrow."""
        return iter(())

    def remoteness(self) -> NDArray[np.int64]:
        """How far out each vertex lies. A search does well to take the outermost first."""
        return np.zeros(self.size, np.int64)

    def images(self) -> Iterator[Vertices]:
        """The symmetries that it would have with no edge forbidden, but for the identity."""
        return iter(())

    # Sizes, to refuse a graph before its tables are made

    @property
    def entries(self) -> int:
        """About how many numbers each of its tables holds."""
        return int(self.degrees.sum())

    def require_at_most(self, squares: int, work: str) -> None:
        """Raise `LimitError` for a larger board. Any other graph has been written out already."""


class ListedGraph(Graph):
    """A graph that is given as each vertex's neighbours."""

    def __init__(
        self, lists: list[list[int]], name: Callable[[int], str], forbidden: Iterable[Edge] = ()
    ) -> None:
        self._lists, self._name, self.forbidden = lists, name, frozenset(forbidden)
        for one, other in self.forbidden:
            lists[one].remove(other)
            lists[other].remove(one)
        self.size, self.width = len(lists), max(map(len, lists))

    @functools.cached_property
    def neighbours(self) -> Vertices:
        """Made only when needed, since the sweep does without it."""
        if self.size * self.width > _MOST_ENTRIES:
            raise LimitError(
                f"a graph of {self.size:,} vertices is too large to search when one of them has "
                f"{self.width:,} neighbours: the limit for the product is {_MOST_ENTRIES:,}"
            )
        table = np.full((self.size, self.width), NO_VERTEX, np.int32)
        is_move = np.arange(self.width) < self.degrees[:, np.newaxis]
        table[is_move] = np.fromiter(chain.from_iterable(self._lists), np.int32)
        return table

    @functools.cached_property
    def degrees(self) -> NDArray[np.int64]:
        return np.array([len(others) for others in self._lists], np.int64)

    def lists(self) -> list[list[int]]:
        return self._lists

    def edge_list(self) -> Vertices:
        ones = np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)
        pairs = np.stack([ones, np.fromiter(chain.from_iterable(self._lists), np.int32)], axis=1)
        return pairs[pairs[:, 0] < pairs[:, 1]]

    def name(self, vertex: int) -> str:
        return self._name(vertex)

    def has_edge(self, one: int, other: int) -> bool:
        return other in self._lists[one]

    @functools.cached_property
    def apart(self) -> Edge | None:
        return (0, self._pieces.index(None)) if None in self._pieces else None

    @functools.cached_property
    def cuts(self) -> dict[int, int]:
        return {at: pieces for at, pieces in enumerate(self._pieces) if pieces and pieces > 1}

    @functools.cached_property
    def _pieces(self) -> list[int | None]:
        return pieces_without_each(self._lists)


def edge_between(one: int, other: int) -> Edge:
    return (one, other) if one < other else (other, one)


def renumbered(vertex: int, holes: list[int]) -> int:
    """A vertex's number in the graph without these others, which are in order."""
    return vertex - bisect_left(holes, vertex)


def two_colouring(neighbours: list[list[int]]) -> list[int] | None:
    """0 or 1 for each vertex, so that every edge has both; None if there is an odd cycle."""
    colours = [-1] * len(neighbours)
    for root in range(len(neighbours)):
        if colours[root] < 0:
            colours[root], reached = 0, [root]
            for vertex in reached:
                for other in neighbours[vertex]:
                    if colours[other] < 0:
                        colours[other] = 1 - colours[vertex]
                        reached.append(other)
                    elif colours[other] == colours[vertex]:
                        return None
    return colours


def pieces_without_each(lists: list[list[int]]) -> list[int | None]:
    """How many pieces each vertex's removal leaves; None for those that vertex 0 does not reach.

    In a depth-first search, a branch falls off with its parent if it has no edge to anything
    higher (Hopcroft and Tarjan, 1973).
    """
    depth = {0: 0}
    highest = [0] * len(lists)  # the least depth that an edge from the vertex's branch reaches
    cut_off = [0] * len(lists)
    path = [(0, iter(lists[0]))]
    while path:
        vertex, others = path[-1]
        for other in others:
            if other not in depth:
                depth[other] = highest[other] = len(path)
                path.append((other, iter(lists[other])))
                break
            highest[vertex] = min(highest[vertex], depth[other])
        else:
            path.pop()
            if path:
                parent = path[-1][0]
                cut_off[parent] += highest[vertex] >= depth[parent]
                highest[parent] = min(highest[parent], highest[vertex])
    return [cut_off[at] + (at > 0) if at in depth else None for at in range(len(lists))]
