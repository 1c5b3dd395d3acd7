"""Hamiltonian paths and cycles of any graph, by the engines that serve the knight.

>>> from knights import graphs
>>> house = {"roof": ["a", "b"], "a": ["b", "c"], "b": ["d"], "c": ["d"]}
>>> graphs.count_tours(house, start="roof", directed=False)
4
>>> list(graphs.iter_tours(house, closed=True, directed=False))
[('roof', 'a', 'c', 'd', 'b')]

A graph maps each vertex to its neighbours, as a dict or a networkx graph does. Vertices are any
hashable values, and loops and repeats are ignored. An edge that is listed from one side alone might
be meant as an arc, so it is an `InputError` unless `directed=False` says that it goes both ways.
A tour is a tuple of vertices, and the other keywords mean what they do for a board.
"""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeVar

from knights._backtrack.driver import Backtracker
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder
from knights._count import DaskClient
from knights._count.graphs import count_on_graph
from knights._errors import NoTourError
from knights._find.context import make_context
from knights._model.labelled import LabelledGraph, problem_on
from knights._obstacles.graphs import graph_obstacle
from knights._run.backend import BackendChoice, choose_backend
from knights._run.checks import check_choice
from knights._run.deadline import Deadline
from knights._run.progress import Progress
from knights._run.settings import Method, make_settings
from knights._run.signatures import hide_annotations
from knights._sample.graphs import sample_on_graph
from knights._sample.request import make_request
from knights._search.listing import TRY_FIND, Listing

if TYPE_CHECKING:
    from concurrent.futures import Executor

__all__ = ["count_tours", "find_tour", "iter_tours", "sample_tours"]

Vertex = TypeVar("Vertex", bound=Hashable)


class _Adjacency(Protocol[Vertex]):
    def __iter__(self) -> Iterator[Vertex]: ...
    def __getitem__(self, vertex: Vertex, /) -> Iterable[Vertex]: ...


def count_tours(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    directed: bool | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: "Executor | DaskClient | None" = None,
) -> int:
    """Count exactly the tours that `iter_tours` would yield, without visiting them if it can.

    A tour has a direction, but with `closed=True` and no start, end or clue, each cycle counts
    once. A graph too wide to sweep and too large to search raises `LimitError`.
    """
    labelled = LabelledGraph(graph, directed)
    problem = problem_on(labelled, start, end, closed, clues)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return count_on_graph(labelled, problem, settings, progress)


def sample_tours(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    count: int = 1,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    directed: bool | None = None,
    seed: int | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> list[tuple[Vertex, ...]]:
    """`count` tours, drawn independently and exactly uniformly from those of `iter_tours`."""
    labelled = LabelledGraph(graph, directed)
    problem = problem_on(labelled, start, end, closed, clues)
    request = make_request(count, seed, method, backend, threads, timeout, memory)
    return sample_on_graph(labelled, problem, request, progress)


def iter_tours(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    directed: bool | None = None,
    order: MoveOrder = "warnsdorff",
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Iterator[tuple[Vertex, ...]]:
    """Every tour, found by backtracking as it is asked for. A vertex may have 64 neighbours.

    Starts come in the graph's own order, and the order of each vertex's neighbours settles ties.
    """
    labelled = LabelledGraph(graph, directed)
    problem = problem_on(labelled, start, end, closed, clues)
    order = check_choice("order", order, MOVE_ORDERS)
    deadline, chosen = Deadline(timeout), choose_backend(backend)
    if graph_obstacle(labelled, problem):
        return iter(())
    search = Backtracker(problem, order, chosen, heartbeat=partial(deadline.check, TRY_FIND))
    return Listing(search, deadline, lambda rows: labelled.tours(search.paths(rows)))


def find_tour(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    directed: bool | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> tuple[Vertex, ...]:
    """One tour, or `NoTourError` with the reason why there is none. A `seed` picks another."""
    from knights._find.disproof import disprove
    from knights._find.ladder import climb_on_graph

    labelled = LabelledGraph(graph, directed)
    problem = problem_on(labelled, start, end, closed, clues)
    context = make_context(seed, Deadline(timeout), choose_backend(backend))
    if reason := graph_obstacle(labelled, problem):
        raise NoTourError(reason)
    if labelled.size == 1:
        return tuple(labelled.labels)
    path = climb_on_graph(problem, context, None if problem.clues else disprove(problem, context))
    return labelled.tours(path[None])[0]


for _public in count_tours, sample_tours, iter_tours, find_tour:
    hide_annotations(_public)
