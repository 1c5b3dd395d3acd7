"""Counting the tours with a symmetry, and the classes of tours, as sums of other counts."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, NamedTuple

from knights._count.folds import FoldSweep
from knights._errors import InputError
from knights._model.cycles import cycle_graph
from knights._model.folding import fold_board
from knights._model.graph import graph_of
from knights._model.problem import Problem
from knights._model.symmetry import moves_a_square, symmetries_of
from knights._run.progress import Report
from knights._run.settings import Cost, Settings

if TYPE_CHECKING:
    from knights._count.method import Counter


class Term(NamedTuple):
    counter: "Counter"
    times: int


class SymmetricCount:
    """A problem with `symmetry` or `distinct`. `choose` gives the counter for one with neither.

    By Burnside's lemma, the number of classes is the mean number of diagrams that a symmetry leaves
    unchanged, where the identity is one of the symmetries.
    """

    def __init__(
        self, problem: Problem, settings: Settings, choose: Callable[[Problem, Settings], "Counter"]
    ) -> None:
        if settings.method == "backtrack":
            raise InputError("symmetric and distinct tours are counted only by the sweep")
        self._problem, self._settings = problem, settings
        self._terms: list[Term] = []
        self._divisor = 1
        if not problem.distinct:
            self._terms += self._folds(problem, 1)
            return
        plain, idle = problem._replace(distinct=False), 1
        for symmetry in symmetries_of(problem.board):
            times = 2 if symmetry == "quarter-turn" else 1  # its inverse has no name
            self._divisor += times
            if moves_a_square(problem.board, symmetry):
                self._terms += self._folds(plain._replace(symmetry=symmetry), times)
            else:
                idle += times
        self._terms.append(Term(choose(plain, settings.within("all")), idle))
        if not problem.closed and problem.size > 1:  # each diagram is two tours
            self._divisor *= 2

    @property
    def cost(self) -> Cost:
        return Cost.in_turn([term.counter.cost for term in self._terms])

    def count(self, report: Report) -> int:
        seconds = [term.counter.cost.seconds + 1e-3 for term in self._terms]
        total = 0
        with ExitStack() as stack:
            if (workdir := self._settings.workdir) is not None:
                from knights._sweep.folder import WorkFolder

                folder = WorkFolder(workdir, str(self._problem), self._problem.as_json())
                stack.enter_context(folder).claim()
            for index, (counter, times) in enumerate(self._terms):
                total += times * counter.count(_part(report, seconds, index))
        return total // self._divisor

    def _folds(self, problem: Problem, times: int) -> Iterator[Term]:
        whole = cycle_graph(problem, self._settings.allowance())
        for kind in fold_board(problem, graph_of(problem.board)):
            name = f"{problem.symmetry}-{type(kind).__name__.lower()}"
            sweep = FoldSweep(kind, whole, str(problem), self._settings.within(name))
            if self._settings.method == "auto" and self._settings.workdir is None:
                sweep.check_limits()
            yield Term(sweep, times)


def _part(report: Report, seconds: list[float], index: int) -> Report:
    before, whole = sum(seconds[:index]), sum(seconds)
    return lambda fraction: report(min(1.0, (before + fraction * seconds[index]) / whole))
