"""Cuts a count into branches, which any number of workers can count in any order."""

from typing import NamedTuple

from knights._backtrack.stack import counting_stack, is_spent, pop_to, slice_work
from knights._model.problem import Problem
from knights._run.backend import Backend


class Branch(NamedTuple):
    """The tours that begin with `cells`."""

    cells: tuple[int, ...]
    weight: int  # how many times each counts, with its mirror images; 0 if it is known to be empty
    share: float  # of the whole work, as a guess


class Outcome(NamedTuple):
    """What one slice of work came to."""

    tours: int
    share_done: float
    shed: list[Branch]  # parts that the worker has left to others


class Worker:
    """Counts one branch at a time, on a stack of its own."""

    def __init__(self, problem: Problem, backend: Backend) -> None:
        self._stack = counting_stack(problem, backend)
        self._slice = slice_work(problem.board, backend)
        self.branch: Branch | None = None  # the part of its last branch that is left to it

    def advance(self, branch: Branch) -> Outcome:
        """Do a slice of work on `branch`, which is `self.branch` if there is one."""
        if not branch.weight:
            return Outcome(0, branch.share, [])
        stack, tours_before = self._stack, self._stack.tours
        if self.branch is None:
            pop_to(stack, 0)
            for cell in branch.cells:
                stack.push(cell)
        stack.count(len(branch.cells), self._slice)
        tours = (stack.tours - tours_before) * branch.weight
        if is_spent(stack, len(branch.cells)):
            self.branch = None
            return Outcome(tours, branch.share, [])
        return self._shed(branch, tours)

    def _shed(self, branch: Branch, tours: int) -> Outcome:
        """Give up the untried moves nearest the root, and keep the one that is being tried."""
        stack, cells, share = self._stack, list(branch.cells), branch.share
        done = 0.0
        shed: list[Branch] = []
        while not shed and len(cells) < stack.depth:
            tried, untried = stack.tried_at(len(cells)), stack.untried_at(len(cells))
            share /= len(tried) + len(untried)
            done += share * len(tried)
            kept = stack.cell_at(len(cells) + 1)
            shed = [
                Branch((*cells, cell), branch.weight, share) for cell in untried if cell != kept
            ]
            cells.append(kept)
        self.branch = Branch(tuple(cells), branch.weight, share)
        return Outcome(tours, done, shed)
