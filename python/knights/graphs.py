"""Hamiltonian paths and cycles of any graph, by the engines that serve the knight.

>>> from knights import graphs
>>> house = {"roof": ["a", "b"], "a": ["b", "c"], "b": ["d"], "c": ["d"]}
>>> graphs.count_tours(house, start="roof", directed=False)
4
>>> list(graphs.iter_tours(house, closed=True, directed=False))
[('roof', 'a', 'c', 'd', 'b')]

A graph maps each vertex to its neighbours, as a dict or a networkx graph does. Vertices are any
hashable values, and loops and repeats are ignored. `directed=True` reads a mapping as arcs, and
`directed=False` as edges that go both ways; with neither, an edge that is listed from one side
alone is an `InputError`. A networkx graph says for itself which it is.

A tour is a tuple of vertices, a move is a pair, and the keywords mean what they do for a board.
"""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

from knights._api import hide_annotations
from knights._api.arguments import Workers
from knights._api.counting import Approximation
from knights._api.labelled import Labelled
from knights._ask.approximate import approximate_task
from knights._ask.count import count_task
from knights._ask.find import find_path
from knights._ask.listing import list_tours
from knights._ask.sample import sample_task
from knights._ask.tables import count_by_edge
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder
from knights._finders.race import make_context
from knights._run.backend import BackendChoice, choose_backend
from knights._run.checks import check_choice
from knights._run.deadline import Deadline
from knights._run.progress import Progress
from knights._run.settings import Method, make_settings

__all__ = [
    "approximate_count",
    "count_moves",
    "count_tours",
    "find_tour",
    "iter_tours",
    "sample_tours",
]

Vertex = TypeVar("Vertex", bound=Hashable)

_POINTER_BYTES = 8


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
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> int:
    """Count exactly the tours that `iter_tours` would yield, without visiting them if it can.

    A tour has a direction, but with `closed=True` and no start, end or clue, each cycle counts
    once. A graph too wide to sweep and too large to search raises `LimitError`.
    """
    task = Labelled(graph, directed).task(start, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return count_task(task, settings, progress)


def approximate_count(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    error: float = 0.01,
    seed: int | None = None,
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> Approximation:
    """About what `count_tours` would give, with a standard error of at most `error` of itself."""
    task = Labelled(graph, directed).task(start, end, closed, clues, using, avoiding)
    settings = make_settings("auto", backend, threads, timeout, memory)
    return Approximation(*approximate_task(task, error, seed, settings, progress))


def count_moves(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> dict[tuple[Vertex, Vertex], int]:
    """For every edge or arc, how many of the tours that `count_tours` counts use it.

    An edge's two vertices are in the graph's own order.
    """
    labelled = Labelled(graph, directed)
    task = labelled.task(start, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return labelled.moves(count_by_edge(task, settings, progress))


def sample_tours(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    count: int = 1,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    exact: bool = True,
    seed: int | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> list[tuple[Vertex, ...]]:
    """`count` tours, drawn independently and exactly uniformly from those of `iter_tours`.

    With `exact=False` they are nearly uniform, on graphs far too large to count.
    """
    labelled = Labelled(graph, directed)
    task = labelled.task(start, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory)
    with labelled.explaining():
        return sample_task(
            task, count, seed, settings, progress, labelled.tours, _POINTER_BYTES, exact
        )


def iter_tours(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    order: MoveOrder = "warnsdorff",
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Iterator[tuple[Vertex, ...]]:
    """Every tour, found by backtracking as it is asked for. A vertex may have 64 neighbours.

    Starts come in the graph's own order, and the order of each vertex's neighbours settles ties.
    """
    labelled = Labelled(graph, directed)
    task = labelled.task(start, end, closed, clues, using, avoiding)
    order = check_choice("order", order, MOVE_ORDERS)
    deadline, chosen = Deadline(timeout), choose_backend(backend)
    return list_tours(
        task, order, chosen, deadline, lambda *batch: labelled.tours(task.graph.paths(*batch))
    )


def find_tour(
    graph: _Adjacency[Vertex],
    start: Vertex | None = None,
    *,
    end: Vertex | None = None,
    closed: bool = False,
    clues: Mapping[int, Vertex] | None = None,
    using: Iterable[tuple[Vertex, Vertex]] = (),
    avoiding: Iterable[tuple[Vertex, Vertex]] = (),
    directed: bool | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> tuple[Vertex, ...]:
    """One tour, or `NoTourError` with the reason why there is none. A `seed` picks another."""
    labelled = Labelled(graph, directed)
    task = labelled.task(start, end, closed, clues, using, avoiding)
    context = make_context(seed, Deadline(timeout), choose_backend(backend))
    with labelled.explaining():
        return labelled.tours(find_path(task, context)[None])[0]


for _name in __all__:
    hide_annotations(globals()[_name])
