"""The order in which the vertices are swept. The cost can differ a thousandfold between two."""

import math

import numpy as np
from numpy.typing import NDArray

from knights._model.cycles import CycleGraph, Vertices
from knights._run.deadline import Deadline

MAX_WIDTH = 38  # 3^38 patterns can still be counted in 64 bits
GROWTH = 4.0  # about how much one more frontier vertex multiplies the size of a layer
STATE_SECONDS = 2e-11  # times GROWTH to the power of its width, about what a layer takes
CLOSE_ENOUGH = 1.5  # the widths cannot tell apart orders whose guessed costs are this close


class Orders:
    """The candidates for a graph, judged by the widths of their frontiers alone."""

    def __init__(self, graph: CycleGraph, deadline: Deadline) -> None:
        self._graph, self._deadline = graph, deadline
        # Each vertex's run of `_around` has itself and its neighbours.
        own = np.arange(graph.size, dtype=np.int32)
        ones, others = (
            np.concatenate([own, *ends]) for ends in (graph.edges.T, graph.edges.T[::-1])
        )
        self._around = others[np.argsort(ones, kind="stable")]
        self._runs = np.cumsum([0, *np.bincount(ones)[:-1]])

    def promising(self) -> list[Vertices]:
        """The best guess, then its close rivals: mostly its mirror images."""
        kept: list[tuple[float, Vertices]] = []
        for order in self._graph.orders():
            kept.append((log_cost(self.widths(order)), order))
            kept.sort(key=lambda rated: rated[0])
            kept = [rated for rated in kept if rated[0] <= kept[0][0] + np.log(CLOSE_ENOUGH)]
            if kept[0][0] > 2 * MAX_WIDTH * np.log(GROWTH):
                del kept[1:]  # They would only take up memory.
        return [order for _, order in kept] or [np.arange(self._graph.size, dtype=np.int32)]

    def widths(self, order: Vertices) -> NDArray[np.int64]:
        """After each vertex, how many later ones have a neighbour that has been swept."""
        self._deadline.check()
        arrivals = np.bincount(self.arrivals(places_in(order)), minlength=len(order))
        return np.cumsum(arrivals - 1, dtype=np.int64)

    def arrivals(self, place: Vertices) -> Vertices:
        """For each vertex, the earliest place among it and its neighbours."""
        return np.minimum.reduceat(place[self._around], self._runs)

    def delayed(self, order: Vertices, late: NDArray[np.bool_]) -> Vertices:
        """The order in which each `late` vertex waits until its neighbours have been swept."""
        place = places_in(order)
        turn = np.where(late, np.maximum.reduceat(place[self._around], self._runs), place)
        return np.lexsort((place, late, turn)).astype(np.int32)

    def narrowest_through(self, wanted: NDArray[np.bool_], orders: list[Vertices]) -> Vertices:
        """The `wanted` vertices, in whichever of these orders suits them best."""
        size = int(wanted.sum())
        fronted = (order[np.argsort(~wanted[order], kind="stable")] for order in orders)
        return min(fronted, key=lambda order: log_cost(self.widths(order)[:size]))[:size]


def places_in(order: Vertices) -> Vertices:
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return place


def log_cost(widths: NDArray[np.int64]) -> float:
    widest = int(widths.max())
    return round(widest * math.log(GROWTH) + math.log(np.sum(GROWTH ** (widths - widest))), 6)
