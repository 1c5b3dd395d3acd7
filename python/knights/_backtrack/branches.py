"""Cuts a count into branches, which any number of threads can count in any order."""

from typing import NamedTuple

from knights._backtrack.stack import counting_stack, is_spent, pop_to, slice_work
from knights._model.graph import GraphProblem
from knights._run.backend import Backend


class Branch(NamedTuple):
    """The tours that begin with `vertices`."""

    vertices: tuple[int, ...]
    weight: int  # how many times each counts, with those alike; 0 if it is known to be empty
    share: float  # of the whole work, as a guess


class Outcome(NamedTuple):
    """What one slice of work came to."""

    tours: int
    share_done: float
    shed: list[Branch]  # parts that the counter has left to others


class BranchCounter:
    """Counts one branch at a time, on a stack of its own."""

    def __init__(self, problem: GraphProblem, backend: Backend) -> None:
        self._stack = counting_stack(problem, backend)
        self._slice = slice_work(problem.graph, backend)
        self.branch: Branch | None = None  # the part of its last branch that is left to it

    def advance(self, branch: Branch) -> Outcome:
        """Do a slice of work on `branch`, which is `self.branch` if there is one."""
        if not branch.weight:
            return Outcome(0, branch.share, [])
        stack, tours_before = self._stack, self._stack.tours
        if self.branch is None:
            pop_to(stack, 0)
            for vertex in branch.vertices:
                stack.push(vertex)
        stack.count(len(branch.vertices), self._slice)
        tours = (stack.tours - tours_before) * branch.weight
        if is_spent(stack, len(branch.vertices)):
            self.branch = None
            return Outcome(tours, branch.share, [])
        return self._shed(branch, tours)

    def _shed(self, branch: Branch, tours: int) -> Outcome:
        """Give up the untried moves nearest the root, and keep the one that is being tried."""
        stack, vertices, share = self._stack, list(branch.vertices), branch.share
        done = 0.0
        shed: list[Branch] = []
        while not shed and len(vertices) < stack.depth:
            tried, untried = stack.tried_at(len(vertices)), stack.untried_at(len(vertices))
            share /= len(tried) + len(untried)
            done += share * len(tried)
            kept = stack.vertex_at(len(vertices) + 1)
            shed = [
                Branch((*vertices, vertex), branch.weight, share)
                for vertex in untried
                if vertex != kept
            ]
            vertices.append(kept)
        self.branch = Branch(tuple(vertices), branch.weight, share)
        return Outcome(tours, done, shed)
