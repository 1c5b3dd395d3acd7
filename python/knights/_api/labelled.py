"""A caller's own graph, whose vertices have any hashable *labels*, as a `Task` and back.

In a directed graph, each vertex v is split into a *way in*, 2v, and a *way out*, 2v + 1, which a
required edge joins. An arc is an edge from one vertex's way out to another's way in. A tour of
that graph follows the arcs, all forwards or all backwards, with two steps for each of its own.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from knights._api.arguments import as_pair, given_moves, given_places
from knights._errors import InputError, NoTourError
from knights._model.graph import Edge, ListedGraph, Vertices, edge_between
from knights._model.layout import Layout
from knights._model.task import Task
from knights._run.checks import check_flag, shown


class Labelled:
    """The vertices are numbered in the order in which the caller's graph has them."""

    def __init__(self, graph: object, directed: object) -> None:
        listed = _adjacency_of(graph)
        directed = _read_directed(graph, directed)
        self._is_directed = bool(directed)
        self._labels: list[Any] = list(listed)
        self._numbers = {label: vertex for vertex, label in enumerate(listed)}
        self._around = around = [dict.fromkeys(self._number_all(it)) for it in listed.values()]
        around += [{} for _ in range(len(self._labels) - len(around))]
        for vertex, others in enumerate(around):
            others.pop(vertex, None)
            for other in () if directed else others:
                if directed is None and vertex not in around[other]:
                    raise InputError(
                        f"{self._name(vertex)} lists {self._name(other)} as a neighbour, but not "
                        "the other way round. Give directed=False if every edge goes both ways, "
                        "or directed=True if each goes only the way that it is listed"
                    )
                around[other][vertex] = None

    def task(
        self,
        start: object,
        end: object,
        closed: object,
        clues: object,
        using: object,
        avoiding: object,
    ) -> Task:
        """Check a caller's arguments, and raise `InputError` at the first bad one."""
        size, closed = len(self._labels), check_flag("closed", closed)
        steps = given_places(size, start, end, clues, self._vertex, self._name, "vertex")
        required, forbidden = given_moves(using, avoiding, self._move, self._name)
        if not self._is_directed:
            graph = ListedGraph([list(others) for others in self._around], self._name, forbidden)
            return Task(graph, closed=closed, required=required).with_given(steps)

        def edges(arcs: Iterable[tuple[int, int]]) -> list[Edge]:
            return [edge_between(2 * origin + 1, 2 * landing) for origin, landing in arcs]

        within = [(vertex, vertex) for vertex in range(size)]
        lists = [[way ^ 1] for way in range(2 * size)]
        for origin, landings in enumerate(self._around):
            for landing in landings:
                lists[2 * origin + 1].append(2 * landing)
                lists[2 * landing].append(2 * origin + 1)
        graph = ListedGraph(lists, self._name_way, edges(forbidden))
        required = frozenset(edges([*within, *required]))
        ways = {2 * step - 1 + out: 2 * at + out for step, at in steps.items() for out in (0, 1)}
        return Task(graph, closed=closed, required=required, directed=True).with_given(ways)

    def tours(self, paths: Vertices) -> list[tuple[Any, ...]]:
        """Each of the task's tours, as a tuple of labels."""
        if self._is_directed:
            is_forwards = (paths[:, 0] % 2 == 0) == (paths[:, 1] == paths[:, 0] ^ 1)
            paths = np.where(is_forwards[:, np.newaxis], paths, paths[:, ::-1])
            paths = paths[paths % 2 == 0].reshape(len(paths), -1) // 2
        return [tuple(map(self._labels.__getitem__, path)) for path in paths.tolist()]

    def moves(self, uses: dict[Edge, int]) -> dict[tuple[Any, Any], int]:
        """The figures for the task's edges, by the labels of the caller's edges or arcs."""
        if self._is_directed:
            arcs = (sorted(edge, key=lambda way: way % 2 == 0) for edge in uses)
            pairs = zip(((out // 2, into // 2) for out, into in arcs), uses.values(), strict=True)
            uses = {arc: tours for arc, tours in sorted(pairs) if arc[0] != arc[1]}
        return {(self._labels[one], self._labels[other]): it for (one, other), it in uses.items()}

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Make sense of a reason that speaks of a directed graph's split vertices."""
        try:
            yield
        except NoTourError as error:
            if not self._is_directed:
                raise
            split = "with each vertex taken as a way in and a way out, which are a step apart"
            raise NoTourError(f"{split}, {error.reason}") from None

    def _vertex(self, label: object, role: str) -> int:
        if not _is_hashable(label) or label not in self._numbers:
            raise InputError(f"{role} must be a vertex of the graph, not {shown(label)}")
        return self._numbers[label]

    def _move(self, move: object, role: str) -> tuple[int, int]:
        pair = as_pair(move, role, "vertices")
        one, other = (self._vertex(label, f"each end of a move in {role}") for label in pair)
        if other not in self._around[one]:
            raise InputError(
                f"{role} has a move from {self._name(one)} to {self._name(other)}, "
                "but the graph has none"
            )
        return (one, other) if self._is_directed else edge_between(one, other)

    def _name(self, vertex: int) -> str:
        return f"vertex {shown(self._labels[vertex])}"

    def _name_way(self, way: int) -> str:
        return f"the way {'out of' if way % 2 else 'into'} {self._name(way // 2)}"

    def _number_all(self, labels: Iterable[Hashable]) -> list[int]:
        """A label that is only ever a neighbour is a vertex too."""
        vertices = []
        for label in labels:
            if not _is_hashable(label):
                raise InputError(f"a vertex must be hashable, as a tuple is, unlike {shown(label)}")
            vertices.append(self._numbers.setdefault(label, len(self._labels)))
            if vertices[-1] == len(self._labels):
                self._labels.append(label)
        # A set's order may change from one run to the next.
        return sorted(vertices) if isinstance(labels, set | frozenset) else vertices


def _read_directed(graph: Any, directed: object) -> bool | None:
    """A networkx graph says for itself, and `directed` may only agree."""
    asked = None if directed is None else check_flag("directed", directed)
    if not hasattr(graph, "is_directed"):
        return asked
    if asked is not None and asked != graph.is_directed():
        own, convert = ("undirected", "to_directed") if asked else ("directed", "to_undirected")
        raise InputError(
            f"graph is {own}, but directed={asked}; leave that out, or use .{convert}()"
        )
    return bool(graph.is_directed())


def _adjacency_of(graph: Any) -> dict[Hashable, Iterable[Hashable]]:
    if isinstance(graph, Layout):
        raise InputError("graph must not be a Board: pass its .graph(), or call knights itself")
    is_lookup = np.iterable(graph) and hasattr(graph, "__getitem__")
    if not is_lookup or isinstance(graph, Sequence | np.ndarray):
        raise InputError(
            "graph must map each vertex to its neighbours, as {'a': ['b'], 'b': ['a']} or a "
            f"networkx graph does, not {shown(graph)}"
        )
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
