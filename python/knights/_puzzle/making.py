"""Makes a puzzle: takes a random tour, and hides every step that the others settle.

The steps are hidden from the last to the second. When a step's turn comes, all before it are still
shown, so a second solution would have to leave the tour at exactly that step. The search for one
therefore starts deep in the stack, and never enters the branch that holds the tour itself.

A step that is kept stays necessary: the second solution that it rules out agrees with every earlier
step, and with every later one that is kept.
"""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress

from knights._errors import NoTourError
from knights._find import solve
from knights._model.board import BoardLike, require_at_most, squares_of
from knights._model.problem import Problem, make_problem
from knights._model.squares import Square, SquareLike
from knights._model.tour import Tour
from knights._puzzle.puzzle import Puzzle
from knights._run.backend import Backend, BackendChoice, choose_backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._search import Search

MAX_CELLS = 64 * 64

_STEPS_BETWEEN_CHECKS = {"compiled": 500, "python": 10}  # of the clock
_ADVICE = "; puzzles take much longer on boards of over 100 squares"


def make_puzzle(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Puzzle:
    """A puzzle with exactly one solution, or `NoTourError` if the board has no such tour.

    It shows its first step, and the `end` and `clues` if they are given. No other clue can be taken
    away without a second solution. With `closed`, the solver must be told that the tour closes.
    The same `seed`, 0 or more, gives the same puzzle; without one, each call differs.

    >>> puzzle = make_puzzle(6, seed=1)
    >>> puzzle.clues[1] == puzzle.solution.start
    True
    """
    problem = make_problem(board, start, end, closed, clues)
    return next(puzzles(problem, seed, Deadline(timeout), choose_backend(backend)))


def puzzles(
    problem: Problem, seed: int | None, deadline: Deadline, backend: Backend
) -> Iterator[Puzzle]:
    """An endless stream. On a board with few tours, they repeat."""
    # Only `random()` is used, as Python promises that it alone stays the same for a seed.
    chance = random.Random(None if seed is None else check_integer("seed", seed, least=0))
    require_at_most(problem.board, MAX_CELLS, "a puzzle")
    while True:
        solution = _random_tour(problem, chance, deadline, backend)
        yield Puzzle(solution, _needed_steps(problem, solution, deadline, backend), problem.closed)


def _random_tour(
    problem: Problem, chance: random.Random, deadline: Deadline, backend: Backend
) -> Tour:
    """Left to itself, `solve` favours a few starts, so one is drawn here."""
    seed = int(chance.random() * 2**53)
    tour = solve(problem, seed=seed, deadline=deadline, backend=backend)
    if problem.start is None:
        taken = {problem.end, *dict(problem.clues).values()}
        free = [square for square in squares_of(problem.board) if square not in taken]
        for start in sorted(free, key=lambda _: chance.random()):
            with suppress(NoTourError):
                begun = problem._replace(start=start)
                return solve(begun, seed=seed, deadline=deadline, backend=backend)
    return tour


def _needed_steps(
    problem: Problem, solution: Tour, deadline: Deadline, backend: Backend
) -> list[int]:
    path = list(solution)
    shown: dict[int, Square] = {1: path[0], **dict(problem.clues)}
    if problem.end is not None:
        shown[len(path)] = problem.end
    for step in range(len(path) - 1, 1, -1):  # The last step has only one square left to go to.
        if step not in shown:
            search = Search(problem.board, closed=problem.closed, clues=shown, backend=backend)
            for square in path[1:step]:
                search.push(square)
            search.pop()  # The solution's own move now counts as tried.
            if _finds_a_tour(search, deadline, backend):
                shown[step] = path[step - 1]
    return list(shown)


def _finds_a_tour(search: Search, deadline: Deadline, backend: Backend) -> bool:
    while True:
        deadline.check(_ADVICE)
        if search.next_tour(_STEPS_BETWEEN_CHECKS[backend]):
            return True
        if search.exhausted:
            return False
