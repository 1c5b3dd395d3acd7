"""`find_tour`: one tour, or a proof that there is none. `ladder` chooses the way."""

from collections.abc import Mapping

from knights._model.board import BoardLike
from knights._model.problem import Problem, make_problem
from knights._model.squares import SquareLike
from knights._model.symmetry import Symmetry, with_symmetry
from knights._model.tour import Tour
from knights._run.backend import Backend, BackendChoice, choose_backend
from knights._run.deadline import Deadline


def find_tour(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    symmetry: Symmetry | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Tour:
    """One tour, or `NoTourError` with the reason why there is none.

    `symmetry`, such as "half-turn", asks for a tour that has it: see `Tour.symmetries`.
    A `seed`, 0 or more, picks another tour; the same arguments always give the same one.
    Seeded tours are not a fair sample: for that, use `sample_tours`.
    `SearchTimeout` after `timeout` seconds says nothing about whether a tour exists, and nor does
    `LimitError`, for a board that is too large.

    >>> find_tour(100, start="a1", end="b1")
    <Tour of 100x100, open, from (99, 0) to (99, 1)>
    """
    problem = with_symmetry(make_problem(board, start, end, closed, clues), symmetry)
    return solve(problem, seed=seed, deadline=Deadline(timeout), backend=choose_backend(backend))


def solve(problem: Problem, *, seed: int | None, deadline: Deadline, backend: Backend) -> Tour:
    """`find_tour`, for a problem that is already checked."""
    from knights._find.context import make_context
    from knights._find.ladder import climb

    return climb(problem, make_context(seed, deadline, backend))
