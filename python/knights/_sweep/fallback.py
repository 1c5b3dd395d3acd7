"""Runs the fallback's sweep within the memory and time allowed."""

import math
from functools import cached_property
from itertools import accumulate

from knights._fallback.sweep.states import count_cycles
from knights._model.cycles import CycleGraph
from knights._run.allowance import PROCESS_BYTES
from knights._run.progress import Report
from knights._run.settings import Cost, Settings
from knights._sweep.limits import Limits, rough_log_states
from knights._sweep.orders import Orders

STATE_BYTES = 260  # a tuple, its count and its place in a dictionary
VERTEX_BYTES = 400  # for the graph and the estimates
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
        return (STATE_BYTES + size // 6) * self._most_states + VERTEX_BYTES * size

    @property
    def cost(self) -> Cost:
        return Cost(STATE_SECONDS * sum(self._states), self._memory + PROCESS_BYTES)

    @property
    def seconds(self) -> float:
        self.check_limits()
        return self.cost.seconds

    def check_limits(self) -> None:
        if self._memory > self._limits.allowance.room:
            raise self._limits.too_large(self._memory, FAR_LESS)

    def count(self, report: Report) -> int:
        self.check_limits()
        if self._announce:
            self._announce(self.seconds)
        work = [*self._states, 0]
        done_before = [0.0, *accumulate(work)]

        def tick(vertices: float, states: int) -> None:
            self._deadline.check()
            if states > self._most_states:
                self._limits.allowance.enforce(FAR_LESS)
            whole = int(vertices)
            report((done_before[whole] + work[whole] * (vertices - whole)) / done_before[-1])

        graph = self._graph
        order = graph.with_apex(self._order)
        place = {vertex: place for place, vertex in enumerate(order)}
        later = [
            sorted(place[u] for u in graph.neighbours[vertex] if place[u] > place[vertex])
            for vertex in order
        ]
        start = None if graph.start is None else place[graph.start]
        return graph.tours_each * count_cycles(later, start, tick)
