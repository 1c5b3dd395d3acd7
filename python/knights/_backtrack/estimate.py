"""Estimates the size of a search from random probes, after Knuth (1975).

A probe walks down the tree by random moves. Each node on its way stands for as many others as
the product of the choices above it. At each node a short search settles the small branches
exactly, and the probe goes on into a large one: otherwise most probes would die early, and the
estimate would nearly always be far too low.
"""

import math
import random
from collections.abc import Callable

from knights._backtrack.stack import Stack, counting_stack, is_spent, pop_to, refusal
from knights._model.task import Task
from knights._proofs import is_hopeless
from knights._run.backend import Backend
from knights._run.deadline import Deadline

ENDLESS = 1e30  # a probe that has come to so many steps goes no further

_SHORT_SEARCH = 200  # steps
_FEWEST_PROBES, _MOST_PROBES = 8, 64
_STARTS_SAMPLED = 64
_SHORT_WORK: dict[Backend, int] = {"compiled": 20_000, "python": 30}
_PROBING_WORK: dict[Backend, int] = {"compiled": 5_000_000, "python": 20_000}


def estimate_steps(
    task: Task, backend: Backend, deadline: Deadline, enough: float = ENDLESS
) -> float:
    """About how many steps a count by backtracking takes; always the same for one task.

    Probing stops once the estimate is sure to be at least `enough`.
    """
    if refusal(task.graph):
        return ENDLESS
    stack = counting_stack(task, backend)
    chance = random.Random(0)
    prober = _Prober(stack, _SHORT_WORK[backend], deadline, chance.choice)
    starts = list(task.searched_starts())
    chance.shuffle(starts)
    vertices, scale = _hopeful_starts(task, starts, deadline)
    total = 0.0
    for probes in range(1, _MOST_PROBES + 1):
        total += prober.probe(vertices) * scale
        if probes >= _FEWEST_PROBES and total / probes < 10 * stack.work:
            return total / probes  # the search would cost little more than the probes
        if total >= min(ENDLESS, enough * _MOST_PROBES) or stack.work >= _PROBING_WORK[backend]:
            break
    steps = max(1.0, total / probes)
    if not task.clues and 0 < 2 * prober.deepest < task.size and steps > 10 * stack.work:
        # In a long graph every probe may die early, yet the tree goes on growing as it began.
        return math.exp(min(math.log(steps) * task.size / prober.deepest, math.log(ENDLESS)))
    return steps


def _hopeful_starts(task: Task, starts: list[int], deadline: Deadline) -> tuple[list[int], float]:
    """The first few starts that are not hopeless, and how many each stands for."""
    vertices = []
    for seen, start in enumerate(starts, 1):
        deadline.check()
        if not is_hopeless(task, start):
            vertices.append(start)
            if len(vertices) == _STARTS_SAMPLED:
                return vertices, len(starts) / seen
    return vertices, 1.0


class _Prober:
    def __init__(
        self, stack: Stack, short_work: int, deadline: Deadline, choose: Callable[[list[int]], int]
    ) -> None:
        self._stack = stack
        self._short_work = short_work
        self._deadline = deadline
        self._choose = choose
        self.deepest = 0

    def probe(self, vertices: list[int]) -> float:
        """One estimate of the work below the starts in `vertices`."""
        stack, steps, width = self._stack, 0.0, 1.0
        while vertices and width < ENDLESS:
            costs = {vertex: self._cost_if_small(vertex) for vertex in vertices}
            steps += width * sum(2 if cost is None else cost for cost in costs.values())
            if not (large := [vertex for vertex, cost in costs.items() if cost is None]):
                break
            width *= len(large)
            stack.push(self._choose(large))
            vertices = stack.untried_at(stack.depth)
        pop_to(stack, 0)
        return steps

    def _cost_if_small(self, vertex: int) -> int | None:
        self._deadline.check()
        stack = self._stack
        before, floor = stack.work, stack.depth + 1
        stack.push(vertex)
        stack.run(floor, _SHORT_SEARCH, self._short_work)
        self.deepest = max(self.deepest, stack.depth)
        is_small = is_spent(stack, floor)
        pop_to(stack, floor - 1)
        return stack.work - before if is_small else None
