"""Chooses how to count, and counts one problem that way."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from knights._backtrack.count import STEPS_PER_SECOND
from knights._count.runs import without_clues
from knights._count.searching import count_by_backtracking, estimate_steps
from knights._errors import InputError, LimitError
from knights._model.cycles import cycle_graph
from knights._model.graph import AnyProblem
from knights._model.problem import Problem
from knights._obstacles import find_obstacle
from knights._run.allowance import ALLOW_MORE, NEGLIGIBLE_BYTES
from knights._run.machine import show_seconds
from knights._run.progress import Report
from knights._run.settings import Cost, Settings

TINY_SQUARES = {"compiled": 28, "python": 12}  # searched sooner than a sweep could be planned
QUICK_SECONDS = 0.2  # a sweep this short is not worth a second estimate
SEARCH_MARGIN = 2  # in favour of the sweep, whose estimate is the surer
LONGEST_SEARCH_SECONDS = 3600
MAX_SEARCH_SQUARES = 400  # on larger boards, probes die too early to tell the size of a search
STACK_CELL_BYTES = 380


class Counter(Protocol):
    """One method, ready to count one problem."""

    @property
    def cost(self) -> Cost: ...

    def count(self, report: Report) -> int: ...


class Known(NamedTuple):
    """A count that needs no work."""

    answer: int
    cost: Cost = Cost(0)

    def count(self, report: Report) -> int:
        return self.answer


class Backtracking(NamedTuple):
    problem: AnyProblem
    settings: Settings

    @property
    def cost(self) -> Cost:
        return Cost(self.seconds())

    def threads_that_fit(self) -> int:
        """Each thread has a stack of its own, which matters only on a vast board."""
        settings, need = self.settings, STACK_CELL_BYTES * self.problem.size
        if need < NEGLIGIBLE_BYTES:
            return settings.threads
        allowance = settings.allowance()
        allowance.require(f"searching the {self.problem}", need, ALLOW_MORE)
        return min(settings.threads, allowance.room // need)

    def seconds(self, enough: float = math.inf) -> float:
        """The estimate for one thread, which is rough once it is past `enough`."""
        backend, deadline = self.settings.backend, self.settings.deadline
        speed = STEPS_PER_SECOND[backend]
        return estimate_steps(self.problem, backend, deadline, enough * speed) / speed

    def takes_less(self, seconds: float) -> bool:
        return self.seconds(seconds) < seconds

    @property
    def patience(self) -> float:
        """The longest search that "auto" starts, in seconds of one thread."""
        return LONGEST_SEARCH_SECONDS * self.settings.threads

    def count(self, report: Report) -> int:
        settings = self.settings
        if (
            settings.announce
            and TINY_SQUARES[settings.backend] < self.problem.size <= MAX_SEARCH_SQUARES
        ):
            settings.announce(self.seconds())
        return count_by_backtracking(
            self.problem,
            backend=settings.backend,
            threads=self.threads_that_fit(),
            deadline=settings.deadline,
            report=report,
        )


def choose_counter(
    problem: Problem,
    settings: Settings,
    choose_plain: Callable[[Problem, Settings], Counter] | None = None,
) -> Counter:
    """The method asked for, or else the cheaper one. `choose_plain` serves a distinct count."""
    sweep_only = settings.method == "sweep" or (settings.workdir or settings.executor) is not None
    rest = without_clues(problem)
    if sweep_only and rest is None:
        raise InputError(
            "the sweep knows no step numbers, so it can use clues only for the first steps and "
            "the last, with no gap; count with method 'backtrack' or 'auto', "
            "and no workdir or executor"
        )
    if find_obstacle(problem):
        return Known(0)
    if problem.symmetry or problem.distinct:
        from knights._count.symmetric import SymmetricCount

        return SymmetricCount(problem, settings, choose_plain or choose_counter)
    search = Backtracking(problem, settings)
    if rest is None:
        return search if settings.method == "backtrack" else unless_endless(search)
    if problem.clues and find_obstacle(rest):
        return Known(0)
    if rest.size == 1:
        return Known(1)
    is_sparse = rest.board.leaper and not rest.board.wrap  # or even a tiny board has many tours
    tiny = rest.size <= (TINY_SQUARES[settings.backend] if is_sparse else 6)
    return choose_method(search, rest, tiny, sweep_only)


def choose_method(search: Backtracking, rest: AnyProblem, tiny: bool, sweep_only: bool) -> Counter:
    """That search, or a sweep of `rest`, which has as many tours and no clues."""
    problem, settings = search
    if settings.method == "backtrack" or (tiny and not sweep_only):
        return search

    from knights._sweep import prepare_sweep

    if sweep_only:
        return prepare_sweep(cycle_graph(rest, settings.allowance()), settings)
    try:
        sweep = prepare_sweep(cycle_graph(rest, settings.allowance()), settings)
        seconds = sweep.seconds
    except LimitError:
        # Clues may leave few enough tours to search for, on a board of any size.
        if (problem.clues or _can_be_estimated(problem)) and search.takes_less(search.patience):
            return search
        raise
    search = Backtracking(rest, settings)
    if seconds > QUICK_SECONDS and _can_be_estimated(rest):
        return search if search.takes_less(seconds / SEARCH_MARGIN) else sweep
    return sweep


def _can_be_estimated(problem: AnyProblem) -> bool:
    return problem.size <= MAX_SEARCH_SQUARES


def unless_endless(search: Backtracking) -> Backtracking:
    seconds = search.seconds()
    if seconds > search.patience:
        raise LimitError(
            f"scattered clues need backtracking, which would take about "
            f"{show_seconds(seconds / search.settings.threads)} here. Give more clues, or ask for "
            "method='backtrack' (--method backtrack) to start it anyway"
        )
    return search
