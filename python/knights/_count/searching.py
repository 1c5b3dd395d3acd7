"""Counts by backtracking. On a board, it searches from one of each set of mirror-image starts."""

from collections.abc import Iterator

from knights._backtrack import count, estimate
from knights._backtrack.stack import MAX_VERTICES, refusal
from knights._model.board import require_at_most
from knights._model.graph import AnyProblem, GraphProblem, graph_of
from knights._model.symmetry import mirrored_starts
from knights._obstacles.starts import with_proofs
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report


def count_by_backtracking(
    problem: AnyProblem, *, backend: Backend, threads: int, deadline: Deadline, report: Report
) -> int:
    """The exact count. `report` is given the fraction done, on the calling thread."""
    return count.count_tours(*_prepare(problem), backend, threads, deadline, report)


def estimate_steps(
    problem: AnyProblem,
    backend: Backend,
    deadline: Deadline | None = None,
    enough: float = estimate.ENDLESS,
) -> float:
    """About how many steps that count takes, which is rough once it is past `enough`."""
    task, _ = _prepare(problem)
    if refusal(task.graph):
        return estimate.ENDLESS
    return estimate.estimate_steps(task, backend, deadline or Deadline(), enough)


def _prepare(problem: AnyProblem) -> tuple[GraphProblem, Iterator[list[int]]]:
    """The problem on a graph, and its open starts in sets that begin equally many tours."""
    if isinstance(problem, GraphProblem):
        return problem, ([start] for start in problem.legal_starts() if start != problem.end)
    require_at_most(problem.board, MAX_VERTICES, "backtracking")
    graph = graph_of(problem.board)
    alike = ([*map(graph.vertex, squares)] for squares in mirrored_starts(problem))
    return with_proofs(problem, graph), alike
