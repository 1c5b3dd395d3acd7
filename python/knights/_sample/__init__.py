"""`sample_tours`."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from knights._backtrack.stack import MAX_VERTICES
from knights._count.method import Counter, Known, choose_counter
from knights._count.runs import without_clues
from knights._errors import NoTourError
from knights._model.board import BoardLike, presence, require_at_most
from knights._model.graph import BoardGraph, Vertices, graph_of, on_graph
from knights._model.problem import Problem, make_problem
from knights._model.squares import SquareLike
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import refuse_if_impossible
from knights._obstacles.starts import with_proofs
from knights._run.backend import BackendChoice
from knights._run.lottery import Lottery
from knights._run.progress import Progress, Report, reporting
from knights._run.settings import Method
from knights._sample.drawing import by_searching, by_sweeping, is_sweep, shuffled
from knights._sample.request import Request, make_request


def sample_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    count: int = 1,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    seed: int | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> list[Tour]:
    """`count` tours, drawn independently and exactly uniformly from those of `iter_tours`.

    It takes a little longer than `count_tours`, whose keywords it shares but for `workdir` and
    `executor`, and thousands of tours cost hardly more than one. The same `seed` gives the same
    sample for the same version, back end, `threads` and `memory`; with none, each call differs.

    >>> tours = sample_tours(6, closed=True, count=100)
    >>> len(tours), all(tour.is_closed for tour in tours)
    (100, True)

    Raises:
        NoTourError: there is no such tour.
        InputError: an argument is bad.
        LimitError: the count, or the sample itself, would not fit.
    """
    problem = make_problem(board, start, end, closed, clues)
    request = make_request(count, seed, method, backend, threads, timeout, memory)
    return sample_problem(problem, request, progress)


def sample_problem(problem: Problem, request: Request, progress: Progress) -> list[Tour]:
    with reporting(progress, problem, "Sampling") as report:
        refuse_if_impossible(problem)
        require_at_most(problem.board, MAX_VERTICES, "sampling")
        lottery = request.lottery(problem, problem.size, step_bytes=1)
        if not lottery.count:
            return []
        counter, graph = choose_counter(problem, request.settings), graph_of(problem.board)
        if counter == Known(0):
            raise NoTourError("the steps that are given leave the other squares with no tour")
        if is_sweep(counter):
            batches = _swept(counter, problem, graph, lottery, report)
        else:
            task = with_proofs(problem, graph)
            batches = by_searching(counter, task, request.settings.backend, lottery, report)
        tours = shuffled(batches, partial(_tours, graph), lottery)
        report(1.0)
    return tours


def _swept(
    counter: Counter, problem: Problem, graph: BoardGraph, lottery: Lottery, report: Report
) -> Iterator[Vertices]:
    """The sweep has a run of clues as holes, so those steps are put back round its tours."""
    rest = without_clues(problem)
    assert rest is not None, "the sweep is not chosen for scattered clues"
    if not problem.clues:
        yield from by_sweeping(counter, on_graph(problem, graph), lottery, report)
        return
    given = on_graph(problem, graph).given()
    step_of = {graph.square(vertex): step for step, vertex in given.items()}
    first = 1 if rest.start is None else step_of[rest.start]
    places = (first - 1 + np.arange(rest.size)) % problem.size
    vertices = np.flatnonzero(presence(rest.board)[presence(problem.board)])
    for paths in by_sweeping(counter, on_graph(rest, graph_of(rest.board)), lottery, report):
        whole = np.empty((len(paths), problem.size), np.int32)
        whole[:, [step - 1 for step in given]] = list(given.values())
        whole[:, places] = vertices[paths]
        yield whole


def _tours(graph: BoardGraph, paths: Vertices) -> list[Tour]:
    if graph.size == 1:
        return [trusted_tour(graph.board, graph.square(0), b"")] * len(paths)
    matches = graph.neighbours[paths[:, :-1]] == paths[:, 1:, np.newaxis]
    directions = matches.argmax(axis=2).astype(np.uint8)
    return [
        trusted_tour(graph.board, graph.square(start), row.tobytes())
        for start, row in zip(paths[:, 0].tolist(), directions, strict=True)
    ]
