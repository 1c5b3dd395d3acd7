"""`Puzzle`, and how one is made: a random tour, less every step that the others settle.

The steps are hidden from the last to the second. When a step's turn comes, all before it are still
shown, so a second solution would have to leave the tour at exactly that step. The search for one
therefore starts deep in the stack, and never enters the branch that holds the tour itself.

A step that is kept stays necessary: the second solution that it rules out agrees with every earlier
step, and with every later one that is kept.
"""

import heapq
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, final

from knights import _io
from knights._api.arguments import make_problem
from knights._api.board import Board, BoardLike, as_board
from knights._api.finding import solve
from knights._api.search import Search
from knights._api.tour import Tour
from knights._errors import InputError, LimitError, NoTourError
from knights._model.layout import KNIGHT, require_at_most, squares_of
from knights._model.problem import Problem
from knights._model.squares import Square, SquareLike
from knights._run.backend import Backend, BackendChoice, choose_backend
from knights._run.checks import check_flag, check_integer, counted
from knights._run.deadline import Deadline
from knights._run.progress import Progress, Report, part_of, reporting

MAX_CELLS = 64 * 64

_MOST_UNTIMED = 200  # squares, beyond which the fewest clues are sought only under a time-out
_MOST_TRIES = 200  # tours in a row that give no new puzzle, or none with few enough clues
_GLANCE_STEPS = 200  # of a search for a second solution, where a clue to spare does no harm
_STEPS_BETWEEN_CHECKS = {"compiled": 200, "python": 10}  # of the clock; each divides a glance
_ADVICE = "; puzzles take much longer on boards of over 100 squares, unless they show many steps"


@final
@dataclass(frozen=True, repr=False)
class Puzzle:
    """What `make_puzzle` returns. `str` gives a drawing that `parse_board` reads back."""

    __module__ = "knights"  # the name that pickles store

    solution: Tour
    _steps: frozenset[int]  # those that are shown
    closed: bool = False  # whether the rules ask for a closed tour

    @property
    def board(self) -> Board:
        return self.solution.board

    @property
    def clues(self) -> dict[int, Square]:
        """The square of each step that is shown, in order from step 1."""
        return {step: at for step, at in enumerate(self.solution, 1) if step in self._steps}

    def svg(self, solved: bool = False) -> str:
        """A picture to print. If `solved`, it has every step, with the clues shaded."""
        solution = self.solution if check_flag("solved", solved) else None
        return _io.sheets.puzzle_picture(self.board, self.clues, solution)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        board, drawing = self.board, _io.sheets.puzzle_text(self.board, self.clues)
        if board.leapers == KNIGHT and not (board.wrap or self.closed):
            return drawing
        return f"{_io.reading.rules_of(board, self.closed)}\n{drawing}"

    def __repr__(self) -> str:
        board = self.board
        return f"<Puzzle on {board.rows}x{board.cols}, with {counted(len(self._steps), 'clue')}>"

    def __getstate__(self) -> dict[str, Any]:
        """Version 2 adds `closed`, and is used only where it is needed."""
        state = {"version": 1, "solution": self.solution, "steps": sorted(self._steps)}
        return state | {"version": 2, "closed": True} if self.closed else state

    def __setstate__(self, state: object) -> None:
        match state:
            case {"version": 1 | 2, "solution": Tour() as tour, "steps": list(steps), **rest}:
                Puzzle.__init__(self, tour, frozenset(steps), bool(rest.get("closed")))
            case _:
                raise InputError(
                    "this pickled Puzzle is damaged, or comes from a later release of knights"
                )


def make_puzzle(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    show: int | None = None,
    seed: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Puzzle:
    """A puzzle with exactly one solution, or `NoTourError` if the board has no such tour.

    It shows its first step, and the `end` and `clues` if they are given. No other clue can be taken
    away without a second solution. With `closed`, the solver must be told that the tour closes.
    `show` makes it easier: it shows that many steps in all, spread along the tour.
    The same `seed`, 0 or more, gives the same puzzle; without one, each call differs.
    `progress` is as for `count_tours`. Over 200 squares, give `show` or a `timeout`.

    >>> puzzle = make_puzzle(6, seed=1)
    >>> puzzle.clues[1] == puzzle.solution.start
    True
    """
    problem = make_problem(board, start, end, closed, clues)
    [puzzle] = make_puzzles(problem, 1, show, seed, timeout, backend, progress)
    return puzzle


def make_puzzles(
    problem: Problem,
    count: int,
    show: int | None,
    seed: int | None,
    timeout: float | None,
    backend: BackendChoice,
    progress: Progress = None,
) -> Iterator[Puzzle]:
    """Each differs from the others."""
    # Only `random()` is used, as Python promises that it alone stays the same for a seed.
    chance = random.Random(None if seed is None else check_integer("seed", seed, least=0))
    require_at_most(problem.board, MAX_CELLS, "a puzzle")
    check_integer("count", count)
    setter = _Setter(
        problem, chance, Deadline(timeout), choose_backend(backend), timeout is not None
    )
    least, most = len(setter.given_steps()), problem.size
    if show is not None and (show := check_integer("show", show, least=least)) > most:
        raise InputError(f"show can be at most {most}, the number of squares, not {show}")
    made: set[Puzzle] = set()
    with reporting(progress, counted(count, "puzzle"), "Making") as report:
        for done in range(count):
            part = part_of(report, done / count, (done + 1) / count)
            made.add(puzzle := setter.another(made, show, part))
            yield puzzle
        report(1.0)


class _Setter(NamedTuple):
    problem: Problem
    chance: random.Random
    deadline: Deadline
    backend: Backend
    is_timed: bool

    def given_steps(self) -> set[int]:
        problem = self.problem
        return {1, *dict(problem.clues), *([problem.size] if problem.end else [])}

    def another(self, made: set[Puzzle], show: int | None, report: Report) -> Puzzle:
        failure = f"no puzzle was found that only {show} steps settle; show more"
        for _ in range(_MOST_TRIES):
            tour = self._random_tour()
            if steps := self._steps_to_show(tour, show, report):
                if (puzzle := Puzzle(tour, frozenset(steps), self.problem.closed)) not in made:
                    return puzzle
                failure = "no further puzzle was found that differs from the others"
        raise LimitError(failure)

    def _random_tour(self) -> Tour:
        """Left to itself, `solve` favours a few starts, so one is drawn here."""
        problem, chance, deadline, backend, _ = self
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

    def _steps_to_show(self, tour: Tour, show: int | None, report: Report) -> set[int] | None:
        """None if it takes more than `show`."""
        size = self.problem.size
        if show and (steps := self._needed_steps(tour, show, _GLANCE_STEPS, report)):
            return _filled_up(steps, show, size)
        if size > _MOST_UNTIMED and not self.is_timed:
            raise LimitError(
                f"a puzzle of {size:,} squares with so few clues could take years to make; show "
                f"more steps, such as {size // 2:,} (--show), or give a timeout to try anyway"
            )
        steps = self._needed_steps(tour, show or size, math.inf, report)
        return steps and _filled_up(steps, show or 0, size)

    def _needed_steps(
        self, tour: Tour, most: int, patience: float, report: Report
    ) -> set[int] | None:
        """A step is also kept if a search of `patience` steps cannot tell. None for over `most`."""
        path, problem, backend = list(tour), self.problem, self.backend
        board = as_board(problem.board)
        shown = {step: path[step - 1] for step in self.given_steps()}
        for step in range(len(path) - 1, 1, -1):  # The last step has only one square left to go to.
            if step in shown:
                continue
            search = Search(board, closed=problem.closed, clues=shown, backend=backend)
            for square in path[1:step]:
                search.push(square)
            search.pop()  # The solution's own move now counts as tried.
            left, rival = patience, None
            while left and not (rival or search.exhausted):
                self.deadline.check(_ADVICE)
                report(1 - step / len(path))
                rival = search.next_tour(_STEPS_BETWEEN_CHECKS[backend])
                left -= _STEPS_BETWEEN_CHECKS[backend]
            if rival or not search.exhausted:
                shown[step] = path[step - 1]
            if len(shown) > most:
                return None
        return set(shown)


def _filled_up(steps: set[int], show: int, size: int) -> set[int]:
    """With more, up to `show` in all, so placed that the longest run of hidden steps is least."""
    gaps = list(pairwise([*sorted(steps), size + 1]))
    # Each further step goes to the gap whose pieces are then the longest, and is its nth.
    claims = (((high - low) / n, low, n) for low, high in gaps for n in range(1, high - low))
    added = {low: n for _, low, n in heapq.nlargest(show - len(steps), claims)}
    pieces = ((low, high, added.get(low, 0) + 1) for low, high in gaps)
    return {low + (high - low) * at // n for low, high, n in pieces for at in range(n)}
