"""Counting the tours with a symmetry, by sweeping each fold of the board."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from knights._errors import NoTourError
from knights._model.cycles import CycleGraph, cycle_graph, require_plannable
from knights._model.folding import Kind, Rotated, fold_task
from knights._model.task import Task
from knights._run.progress import Report, part_of
from knights._run.settings import Cost, Settings
from knights._sweep import Sweep, prepare_sweep
from knights._sweep.orders import Orders


class Lifts:
    """The tours that lift from one fold, as counts of its graph with *weights* on some edges."""

    def __init__(self, kind: Kind, task: Task, settings: Settings) -> None:
        self.name, self._kind = f"{task.symmetry}-{type(kind).__name__.lower()}", kind
        edges, _ = kind.fold.twisted_edges()
        plain = cycle_graph(kind.task, settings.allowance())
        self._graph = replace(plain, edges=edges, title=str(task))
        # The edges of which a cycle must use an odd number, and the most that it can use.
        self._is_odd, self.most_odd = np.zeros(len(edges), np.bool_), None
        if isinstance(kind, Rotated) and not kind.is_always_odd:
            self._is_odd = kind.odd_edges()
            self.most_odd = min(int(self._is_odd.sum()), len(np.unique(edges[self._is_odd])))

    def graph(self, weight: int) -> CycleGraph:
        """With that many copies of each odd edge."""
        copies = np.where(self._is_odd, weight, 1)
        return replace(self._graph, edges=np.repeat(self._graph.edges, copies, axis=0))

    def count(self, count_with: Callable[[int, Report], int], report: Report) -> int:
        """Given a way to count the graph of any weight."""
        if self.most_odd is None:
            return self._kind.tours_from(count_with(1, report))
        sweeps = max(2, self.most_odd + 1)

        def weighted(weight: int) -> int:
            done = 1 - weight if weight < 2 else weight  # The weight 1 comes first.
            return count_with(weight, part_of(report, done / sweeps, (done + 1) / sweeps))

        return self._kind.tours_from(count_odd(weighted(1), weighted, self.most_odd))


def lifts_of(task: Task, settings: Settings) -> list[Lifts]:
    """Their counts add up to that of a task with a symmetry."""
    require_plannable(task, settings.allowance())
    try:
        return [Lifts(kind, task, settings) for kind in fold_task(task)]
    except NoTourError:
        return []


class FoldSweep:
    """Counts the tours that lift from one fold, with the same order for every weight."""

    def __init__(self, lifts: Lifts, settings: Settings) -> None:
        self._lifts, self._settings = lifts, settings.within(lifts.name)
        self._order = Orders(lifts.graph(1), settings.deadline).promising()[0]
        self._plain = self._sweep(1)

    @property
    def cost(self) -> Cost:
        cost = self._plain.cost()
        return cost._replace(seconds=cost.seconds * (1 + 2 * (self._lifts.most_odd or 0)))

    def count(self, report: Report) -> int:
        def count_with(weight: int, report: Report) -> int:
            return (self._plain if weight == 1 else self._sweep(weight)).count(report)

        return self._lifts.count(count_with, report)

    def _sweep(self, weight: int) -> Sweep:
        graph = replace(
            self._lifts.graph(weight), orders=lambda: [self._order], has_best_order=True
        )
        return prepare_sweep(graph, self._settings.within(f"weight-{weight}"))


def count_odd(cycles: int, weighted: Callable[[int], int], most: int) -> int:
    """How many of the `cycles` use an odd number of certain edges, and at most `most` of them.

    `weighted(w)` counts the cycles with w copies of each such edge. That is a polynomial in w, and
    its value at -1 is the even cycles less the odd. Newton's series reaches that from the values at
    0, 1, 2 and so on. After k terms it is right modulo k!, which is soon enough to tell the answer.
    """
    differences: list[int] = []  # the last of each order
    signed, terms = 0, 0
    while terms <= most and math.factorial(terms) <= 2 * cycles:
        value = cycles if terms == 1 else weighted(terms)
        for order, last in enumerate(differences):
            differences[order], value = value, value - last
        differences.append(value)
        signed += (-1) ** terms * value
        terms += 1
    twice_odd = cycles - signed
    return (twice_odd if terms > most else twice_odd % math.factorial(terms)) // 2
