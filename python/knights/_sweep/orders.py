"""The order in which the vertices are swept. The cost can differ a thousandfold between two."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from knights._model.cycles import CycleGraph, Vertices
from knights._run.deadline import Deadline
from knights._sweep.narrowing import MOST_BEAMED, Narrowing

MAX_WIDTH = 38  # 3^38 patterns can still be counted in 64 bits
GROWTH = 4.0  # about how much one more frontier vertex multiplies the size of a layer
STATE_SECONDS = 2e-11  # times GROWTH to the power of its width, about what a layer takes
CLOSE_ENOUGH = 1.5  # the widths cannot tell apart orders whose guessed costs are this close

SEARCH_SHARE = 0.1  # of the count's guessed time, which may go on looking for a narrower order
LEAST_SEARCH_SECONDS, MOST_SEARCH_SECONDS = 1e-3, 3
# A frontier vertex with only one swept neighbour cannot have degree 2 yet, and so counts for less.
# With this weight a grid's rows beat its diagonals, as they do when timed.
ONCE_SEEN = 0.85
WORTH_CHANGING = 2  # A graph's own orders may halve the work, by a mirror that suits them.
IN_VAIN = 30  # times the effort that found the best order
HOPELESS_SECONDS, LAST_CHANCE_SECONDS = 1e6, 0.5  # A count that long is to be refused promptly.
ODD_CYCLES = 10  # times as many states, since no colours must balance


class Orders:
    """The candidates for a graph, judged by the widths of their frontiers alone."""

    def __init__(self, graph: CycleGraph, deadline: Deadline, slowness: float = 1) -> None:
        """`slowness` is that of the sweep, against the compiled one."""
        self._graph, self._deadline, self._slowness = graph, deadline, slowness
        # Each vertex's run of `_around` has itself and its neighbours.
        own = np.arange(graph.size, dtype=np.int32)
        ones, others = (
            np.concatenate([own, *ends]) for ends in (graph.edges.T, graph.edges.T[::-1])
        )
        self._around = others[np.argsort(ones, kind="stable")]
        self._runs = np.cumsum([0, *np.bincount(ones)[:-1]])

    def promising(self) -> list[Vertices]:
        """The best guess, then its close rivals: mostly its mirror images."""
        graph = self._graph
        own = _close_rivals((log_cost(self.widths(order)), order) for order in graph.orders())
        if not own:
            return _close_rivals(self._searched(math.inf))
        if graph.has_best_order or graph.size > MOST_BEAMED:
            return own
        to_beat = self._finer_log_cost(own[0]) - math.log(WORTH_CHANGING)
        if self._patience(to_beat) < LEAST_SEARCH_SECONDS:
            return own
        return _close_rivals(it for it in self._searched(to_beat) if it[0] < to_beat) or own

    def _searched(self, least: float) -> Iterator[tuple[float, Vertices]]:
        """Orders with their log costs, for as long as the `least` of those so far repays."""
        search, mark = Narrowing(self._graph.lists(), GROWTH, self._deadline), math.inf
        for found in search.orders():
            forwards = np.array(found, np.int32)
            for order in forwards, self._reversed(forwards):
                cost = self._finer_log_cost(order)
                yield cost, order
                least = min(least, cost)
                if cost < mark:
                    mark, in_vain = cost - math.log(CLOSE_ENOUGH), IN_VAIN * search.seconds
            search.patience = min(self._patience(least), max(in_vain, LAST_CHANCE_SECONDS))

    def _finer_log_cost(self, order: Vertices) -> float:
        """For orders of different shapes. It knows which of a frontier's vertices are seen once."""
        size, place = len(order), places_in(order)
        around, first = place[self._around], self.arrivals(place)
        around[around == np.repeat(first, np.diff(self._runs, append=len(around)))] = size
        second = np.minimum(np.minimum.reduceat(around, self._runs), place)
        once = np.cumsum(np.bincount(first, minlength=size) - np.bincount(second, minlength=size))
        return log_cost(self.widths(order) - (1 - ONCE_SEEN) * once)

    def _patience(self, log_cost: float) -> float:
        seconds = STATE_SECONDS * math.exp(min(log_cost, MAX_WIDTH * math.log(GROWTH)))
        if seconds > HOPELESS_SECONDS:
            return LAST_CHANCE_SECONDS
        seconds *= self._slowness * (ODD_CYCLES if self._graph.colours is None else 1)
        return min(SEARCH_SHARE * seconds, MOST_SEARCH_SECONDS)

    def _reversed(self, order: Vertices) -> Vertices:
        """The last to reach the frontier goes first, which keeps the frontiers as narrow."""
        place = places_in(order)
        return np.lexsort((-place, -self.arrivals(place))).astype(np.int32)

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


def _close_rivals(rated: Iterable[tuple[float, Vertices]]) -> list[Vertices]:
    kept: list[tuple[float, Vertices]] = []
    for each in rated:
        kept = sorted([*kept, each], key=lambda it: it[0])
        kept = [it for it in kept if it[0] <= kept[0][0] + np.log(CLOSE_ENOUGH)]
        if kept[0][0] > 2 * MAX_WIDTH * np.log(GROWTH):
            del kept[1:]  # They would only take up memory.
    return [order for _, order in kept]


def places_in(order: Vertices) -> Vertices:
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return place


def log_cost(widths: NDArray[np.int64] | NDArray[np.float64]) -> float:
    widest = int(widths.max())
    return round(widest * math.log(GROWTH) + math.log(np.sum(GROWTH ** (widths - widest))), 6)
