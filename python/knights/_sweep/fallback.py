"""Runs the fallback's sweep within the memory and time allowed."""

import math
from collections import Counter
from collections.abc import Generator
from functools import cached_property
from itertools import accumulate

import numpy as np

from knights._fallback.sweep import Tick, count_cycles, count_uses, draw_cycles
from knights._model.cycles import CycleGraph, Edges
from knights._model.graph import Edge, edge_between
from knights._run.lottery import Lottery
from knights._run.machine import memory_in_use
from knights._run.progress import Report, part_of
from knights._run.settings import Cost, Settings
from knights._sweep.limits import Limits, rough_log_states
from knights._sweep.orders import Orders

STATE_BYTES = 260  # a tuple, its count and its place in a dictionary
DRAWN_BYTES = 150  # for each edge of a cycle that is drawn: in a list, and then in arrays
STATE_SECONDS = 3e-6
SLOWNESS = 1000  # roughly, against the compiled sweep
MOST_HELD = 4  # times the rough size of a layer: two are held, and colours rule out fewer states

FAR_LESS = "The compiled back end needs far less"


class FallbackSweep:
    def __init__(self, graph: CycleGraph, settings: Settings) -> None:
        self._graph, self._deadline, self._announce = graph, settings.deadline, settings.announce
        self._limits = Limits(graph, settings)
        self._orders = Orders(graph, settings.deadline, SLOWNESS)
        self._order = self._orders.promising()[0]

    @cached_property
    def _widths(self) -> list[int]:
        return self._limits.widths(self._orders, self._order)

    @cached_property
    def _states(self) -> list[float]:
        states = {width: math.exp(rough_log_states(width)) for width in set(self._widths)}
        return [states[width] for width in self._widths]

    @cached_property
    def _most_states(self) -> float:
        """A frontier fills up only once it has moved on by a few times its width."""
        moves = self._graph.size / max(1, *self._widths) - 1
        return max(self._states) * min(max(moves, 1), MOST_HELD)

    @property
    def _memory(self) -> float:
        size = self._graph.size  # Counts grow by about a bit a vertex.
        return (STATE_BYTES + size // 6) * self._most_states

    @property
    def _all_layers(self) -> float:
        size = self._graph.size
        return (STATE_BYTES + size // 12) * min(sum(self._states), size * self._most_states)

    def cost(self, of_uses: bool = False) -> Cost:
        return self._cost("counting", of_uses)

    def _cost(self, work: str, goes_back: bool, more: float = 0) -> Cost:
        """Work that `goes_back` keeps every layer."""
        need, allowance = self._memory + goes_back * self._all_layers + more, self._limits.allowance
        cost = Cost(STATE_SECONDS * sum(self._states) * (1 + goes_back), allowance.total_for(need))
        if need > allowance.room:
            raise self._limits.refusal(work, cost, FAR_LESS)
        return cost

    def count(self, report: Report) -> int:
        seconds = self.cost().seconds
        if self._announce:
            self._announce(seconds)
        _, later, forced = self._numbered()
        return self._graph.tours_each * count_cycles(later, forced, self._ticker(report))

    def uses(self, report: Report) -> tuple[int, Counter[Edge]]:
        order, later, forced = self._numbered()
        total, uses = count_uses(later, forced, *self._there_and_back("counting", 0, report))
        return total, Counter({edge_between(order[u], order[v]): it for (u, v), it in uses.items()})

    def sample(self, lottery: Lottery, report: Report) -> Generator[Edges, None, None]:
        drawn = lottery.bytes + DRAWN_BYTES * self._graph.size * lottery.count
        there, back = self._there_and_back("sampling", drawn, report)
        order, later, forced = self._numbered()
        if cycles := draw_cycles(later, forced, lottery.draw, there, back):
            yield np.array(order, np.int32)[np.reshape(cycles, (len(cycles), -1, 2))]

    def _there_and_back(self, work: str, more: float, report: Report) -> tuple[Tick, Tick]:
        self._cost(work, True, more)
        return self._ticker(part_of(report, 0, 0.5)), self._ticker(part_of(report, 0.5, 1))

    def _ticker(self, report: Report) -> Tick:
        work = [*self._states, 0]
        done_before = [0.0, *accumulate(work)]
        most_in_use = memory_in_use() + self._limits.allowance.room  # The caller's own is no part.

        def tick(vertices: float, states: int) -> None:
            self._deadline.check()
            if states > self._most_states and memory_in_use() > most_in_use:
                raise self._limits.outgrown(FAR_LESS)
            whole = int(vertices)
            report((done_before[whole] + work[whole] * (vertices - whole)) / done_before[-1])

        return tick

    def _numbered(self) -> tuple[tuple[int, ...], list[list[int]], set[tuple[int, int]]]:
        """The order; and by places in that, each vertex's later neighbours, and forced edges."""
        graph = self._graph
        order = graph.with_apex(self._order)
        place = {vertex: place for place, vertex in enumerate(order)}
        later = [
            sorted(place[u] for u in graph.neighbours[vertex] if place[u] > place[vertex])
            for vertex in order
        ]
        return order, later, {(place[u], place[v]) for u, v in graph.forced}
