"""Runs the fallback's sweep within the memory and time allowed."""

import math
from functools import cached_property
from itertools import accumulate

from knights._fallback.sweep.states import count_cycles
from knights._run.allowance import PROCESS_BYTES
from knights._run.progress import Report
from knights._run.settings import Cost
from knights._sweep.base import Sweep, rough_log_states
from knights._sweep.graph import Order, make_graph, tours_per_cycle

STATE_BYTES = 260  # a tuple, its count and its place in a dictionary
SQUARE_BYTES = 400  # for the graph and the estimates
STATE_SECONDS = 3e-6
MOST_HELD = 4  # times the rough size of a layer: two are held, and colours rule out fewer states

FAR_LESS = "The compiled back end needs far less"


class PlainSweep(Sweep):
    @cached_property
    def _order(self) -> Order:
        return self.candidates.promising()[0]

    @cached_property
    def _widths(self) -> list[int]:
        return self.widths(self._order)

    @cached_property
    def _states(self) -> list[float]:
        states = {width: math.exp(rough_log_states(width)) for width in set(self._widths)}
        return [states[width] for width in self._widths]

    @cached_property
    def _most_states(self) -> float:
        """A frontier fills up only once it has moved on by a few times its width."""
        moves = self.problem.size / max(1, *self._widths) - 1
        return max(self._states) * min(max(moves, 1), MOST_HELD)

    @property
    def _memory(self) -> float:
        state_bytes = STATE_BYTES + self.problem.size // 6  # counts grow by about a bit a square
        return state_bytes * self._most_states + SQUARE_BYTES * self.problem.size

    @property
    def cost(self) -> Cost:
        return Cost(STATE_SECONDS * sum(self._states), self._memory + PROCESS_BYTES)

    def check_limits(self) -> None:
        if self._memory > self.allowance.room:
            raise self.too_large(self._memory, FAR_LESS)

    def count(self, report: Report) -> int:
        self.check_limits()
        work = [*self._states, 0]
        done_before = [0.0, *accumulate(work)]

        def tick(vertices: float, states: int) -> None:
            self.settings.deadline.check()
            if states > self._most_states:
                self.allowance.enforce(FAR_LESS)
            whole = int(vertices)
            report((done_before[whole] + work[whole] * (vertices - whole)) / done_before[-1])

        graph = make_graph(self.problem, self._order, self.settings.deadline)
        return tours_per_cycle(self.problem) * count_cycles(graph, tick)
