"""A caller's own graph, whose vertices have any hashable *labels*, and problems on it."""

import functools
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, LimitError
from knights._model.board import Board
from knights._model.cycles import two_colouring
from knights._model.graph import NO_VERTEX, Graph, GraphProblem, Vertices
from knights._model.problem import given_places
from knights._run.checks import check_flag, shown

_MOST_ENTRIES = 1 << 27  # in the table of neighbours, which is as wide as the largest hub


class LabelledGraph(Graph):
    """The vertices are numbered in the order in which the caller's graph has them."""

    def __init__(self, graph: object, directed: object) -> None:
        if directed is not None and check_flag("directed", directed):
            raise InputError("directed=True is not supported yet: every edge must go both ways")
        listed = _read_lists(graph)
        self.labels: list[Any] = list(listed)
        self._numbers = {label: vertex for vertex, label in enumerate(listed)}
        around = [dict.fromkeys(self._number_all(labels)) for labels in listed.values()]
        around += [{} for _ in range(len(self.labels) - len(around))]
        for vertex, others in enumerate(around):
            others.pop(vertex, None)
            for other in others:
                if directed is None and vertex not in around[other]:
                    raise InputError(
                        f"{self.name(vertex)} lists {self.name(other)} as a neighbour, but not the "
                        "other way round. If every edge goes both ways, give directed=False; "
                        "one-way edges are not supported yet"
                    )
                around[other][vertex] = None
        self.lists = [list(others) for others in around]  # each vertex's neighbours
        self.size, self.width = len(around), max(map(len, around))
        colours = two_colouring(self.lists)
        self.colours = None if colours is None else np.array(colours, np.int8)

    @functools.cached_property
    def neighbours(self) -> Vertices:  # type: ignore[override]
        """Made only when needed, since the sweep does without it."""
        if self.size * self.width > _MOST_ENTRIES:
            raise LimitError(
                f"a graph of {self.size:,} vertices is too large to search when one of them has "
                f"{self.width:,} neighbours: the limit for the product is {_MOST_ENTRIES:,}"
            )
        table = np.full((self.size, self.width), NO_VERTEX, np.int32)
        is_move = np.arange(self.width) < self.degrees[:, np.newaxis]
        table[is_move] = np.fromiter(chain.from_iterable(self.lists), np.int32)
        return table

    @functools.cached_property
    def degrees(self) -> NDArray[np.int64]:
        return np.array([len(others) for others in self.lists], np.int64)

    def edge_list(self) -> Vertices:
        ones = np.repeat(np.arange(self.size, dtype=np.int32), self.degrees)
        pairs = np.stack([ones, np.fromiter(chain.from_iterable(self.lists), np.int32)], axis=1)
        return pairs[pairs[:, 0] < pairs[:, 1]]

    def vertex(self, label: object, role: str) -> int:
        if not _is_hashable(label) or label not in self._numbers:
            raise InputError(f"{role} must be a vertex of the graph, not {shown(label)}")
        return self._numbers[label]

    def name(self, vertex: int) -> str:
        return f"vertex {shown(self.labels[vertex])}"

    def tours(self, paths: Vertices) -> list[tuple[Any, ...]]:
        """Each row of vertices, as a tuple of their labels."""
        return [tuple(map(self.labels.__getitem__, path)) for path in paths.tolist()]

    def _number_all(self, labels: Iterable[Hashable]) -> list[int]:
        """A label that is only ever a neighbour is a vertex too."""
        vertices = []
        for label in labels:
            if not _is_hashable(label):
                raise InputError(f"a vertex must be hashable, as a tuple is, unlike {shown(label)}")
            vertices.append(self._numbers.setdefault(label, len(self.labels)))
            if vertices[-1] == len(self.labels):
                self.labels.append(label)
        # A set's order may change from one run to the next.
        return sorted(vertices) if isinstance(labels, set | frozenset) else vertices


def problem_on(
    graph: LabelledGraph, start: object, end: object, closed: object, clues: object
) -> GraphProblem:
    """Check a caller's arguments, and raise `InputError` at the first bad one."""
    steps = given_places(graph.size, start, end, clues, graph.vertex, graph.name, graph.noun)
    first, last = steps.pop(1, None), steps.pop(graph.size, None)
    return GraphProblem(graph, first, last, check_flag("closed", closed), tuple(steps.items()))


def _read_lists(graph: Any) -> dict[Hashable, Iterable[Hashable]]:
    if isinstance(graph, Board):
        raise InputError("graph must not be a Board: pass its .graph(), or call knights itself")
    is_lookup = np.iterable(graph) and hasattr(graph, "__getitem__")
    if not is_lookup or isinstance(graph, Sequence | np.ndarray):
        raise InputError(
            "graph must map each vertex to its neighbours, as {'a': ['b'], 'b': ['a']} or a "
            f"networkx graph does, not {shown(graph)}"
        )
    if hasattr(graph, "is_directed") and graph.is_directed():
        raise InputError("graph is directed, but a move must go both ways; use .to_undirected()")
    lists = {label: graph[label] for label in graph}
    if not lists:
        raise InputError("graph is empty, but a tour needs at least one vertex")
    for label, others in lists.items():
        # Text lists its letters only if they are vertices; otherwise it is meant as one label.
        is_a_label = isinstance(others, str) and not lists.keys() >= set(others)
        if is_a_label or not np.iterable(others):
            raise InputError(
                f"the neighbours of {shown(label)} must be a list of vertices, not {shown(others)}"
            )
    return lists


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
