"""Counting the tours that lift from one fold of a board, by sweeping the fold."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knights._model.board import presence
from knights._model.cycles import CycleGraph, Vertices
from knights._model.folding import Fold, Kind, Rotated
from knights._run.progress import Report
from knights._run.settings import Cost, Settings
from knights._sweep import Sweep, prepare_sweep
from knights._sweep.orders import Orders


class FoldSweep:
    """`whole` is the graph of the board, whose orders may suit the fold too."""

    def __init__(self, kind: Kind, whole: CycleGraph, title: str, settings: Settings) -> None:
        self._kind, self._settings = kind, settings
        task = kind.task
        edges, twists = kind.fold.edges()
        ends = tuple(end for end in (task.start, task.end) if end is not None)
        orders = partial(_orders, kind.fold, whole.orders)
        graph = CycleGraph(task.size, edges, not task.closed, ends, title=title, orders=orders)
        order = Orders(graph, settings.deadline).promising()[0]
        self._graph = replace(graph, orders=lambda: [order], has_best_order=True)

        # The edges of which a cycle must use an odd number, and the most that it can use.
        self._is_odd, self._most_odd = np.zeros(len(edges), np.bool_), None
        if isinstance(kind, Rotated) and not kind.is_always_odd:
            self._is_odd = _odd_edges(kind, edges, twists)
            self._most_odd = min(int(self._is_odd.sum()), len(np.unique(edges[self._is_odd])))
        self._plain = self._sweep(1)

    @property
    def cost(self) -> Cost:
        cost = self._plain.cost
        return cost._replace(seconds=cost.seconds * (1 + 2 * (self._most_odd or 0)))

    def check_limits(self) -> None:
        self._plain.check_limits()

    def count(self, report: Report) -> int:
        if self._most_odd is None:
            return self._kind.tours_from(self._plain.count(report))
        sweeps = max(2, self._most_odd + 1)
        cycles = self._plain.count(lambda fraction: report(fraction / sweeps))

        def weighted(weight: int) -> int:
            done = max(1, weight)
            return self._sweep(weight).count(lambda fraction: report((done + fraction) / sweeps))

        return self._kind.tours_from(count_odd(cycles, weighted, self._most_odd))

    def _sweep(self, weight: int) -> Sweep:
        """Of the graph with that many copies of each odd edge."""
        edges = np.repeat(self._graph.edges, np.where(self._is_odd, weight, 1), axis=0)
        settings = self._settings.within(f"weight-{weight}")
        return prepare_sweep(replace(self._graph, edges=edges), settings)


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


def _odd_edges(
    kind: Rotated, edges: NDArray[np.int32], twists: NDArray[np.intp]
) -> NDArray[np.bool_]:
    """A cycle's parity does not depend on which square of an orbit is called the first.

    On a wide board, far fewer edges are odd if that is the one on the left.
    """
    is_odd: NDArray[np.bool_] = twists % 2 == 1
    columns = np.nonzero(presence(kind.fold.whole.board))[1][kind.fold.members]
    is_swapped = columns.argmin(axis=0) % 2 == 1
    return min(is_odd, is_odd ^ is_swapped[edges[:, 0]] ^ is_swapped[edges[:, 1]], key=np.sum)


def _orders(fold: Fold, of_the_board: Callable[[], Iterable[Vertices]]) -> Iterator[Vertices]:
    """Each of the board's, with an orbit in the place of its first square."""
    for order in of_the_board():
        places = np.argsort(order)[fold.members].min(axis=0)
        if fold.has_extra:
            places[0] = places[fold.neighbours[0, : fold.degrees[0]]].min()
        yield np.argsort(places, kind="stable").astype(np.int32)
