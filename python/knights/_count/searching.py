"""Counts a board's tours by backtracking, from one of each set of starts that are mirror images."""

from collections.abc import Iterator

from knights._backtrack import count, estimate
from knights._backtrack.stack import MAX_VERTICES
from knights._model.board import require_at_most
from knights._model.graph import BoardGraph, graph_of
from knights._model.problem import Problem
from knights._model.symmetry import mirrored_starts
from knights._obstacles.starts import with_proofs
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report


def count_by_backtracking(
    problem: Problem, *, backend: Backend, threads: int, deadline: Deadline, report: Report
) -> int:
    """The exact count. `report` is given the fraction done, on the calling thread."""
    graph = _searchable_graph(problem)

    def alike_starts() -> Iterator[list[int]]:
        for squares in mirrored_starts(problem):
            yield [graph.vertex(square) for square in squares]

    task = with_proofs(problem, graph)
    return count.count_tours(task, alike_starts(), backend, threads, deadline, report)


def estimate_steps(
    problem: Problem,
    backend: Backend,
    deadline: Deadline | None = None,
    enough: float = estimate.ENDLESS,
) -> float:
    """About how many steps that count takes, which is rough once it is past `enough`."""
    task = with_proofs(problem, _searchable_graph(problem))
    return estimate.estimate_steps(task, backend, deadline or Deadline(), enough)


def _searchable_graph(problem: Problem) -> BoardGraph:
    require_at_most(problem.board, MAX_VERTICES, "backtracking")
    return graph_of(problem.board)
