"""Looks for the cheapest order or split, for a time in proportion to the count's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import TypeVar

import numpy as np

from knights._errors import LimitError
from knights._model.cycles import CycleGraph, Vertices
from knights._run.deadline import Deadline
from knights._sweep.estimate import LAYER_SECONDS, Estimate
from knights._sweep.halves import Halves
from knights._sweep.limits import Limits
from knights._sweep.orders import STATE_SECONDS, Orders, log_cost
from knights._sweep.plan import TURN_BYTES, Cutting, Reach, TooWideError
from knights._sweep.slicing import Slicing
from knights._sweep.splits import Split, promising_splits
from knights._sweep.turns import Half, turns_of

PLANNING_SHARE = 0.02  # of the count's time, which may go on trying others
MOST_PLANNING_SECONDS = 20
SPLIT_SECONDS = 0.03  # A count that is guessed to be shorter is swept whole.

Candidate = TypeVar("Candidate")


class Planner:
    def __init__(self, graph: CycleGraph, limits: Limits, deadline: Deadline) -> None:
        self._graph, self._limits, self._deadline = graph, limits, deadline
        limits.require_for_planning(TURN_BYTES * graph.size / 2)  # a half's, at the least
        self._orders = Orders(graph, deadline)
        self._promising = self._orders.promising()

    def whole(self) -> tuple[Estimate, Vertices]:
        def rated(order: Vertices) -> tuple[tuple[Estimate, Vertices], float, list[Estimate]]:
            estimate = self.along(order)
            return (estimate, order), estimate.seconds, [estimate]

        return self._cheapest(map(rated, self._promising))

    def along(self, order: Vertices, cutting: Cutting | None = None) -> Estimate:
        turns = turns_of(self._graph, Half(self._graph.with_apex(order)))
        with self._refusing_if_wide(order):
            reach = Reach(turns, self._deadline, self._limits.require_for_planning)
            return Estimate(reach.plan(reach.layers[-1], cutting, on_disk=True), self._graph)

    def halves(self) -> Slicing:
        def rated(split: Split) -> tuple[Slicing, float, list[Estimate]]:
            slicing = self.across(split)
            plan = slicing.plan(slicing.halves.whole)
            return (slicing, 0, []) if plan is None else (slicing, plan.seconds, plan.halves)

        with self._refusing_if_wide(self._promising[0]):
            return self._cheapest(map(rated, self._splits()))

    def across(self, split: Split, levels: Iterable[int] = ()) -> Slicing:
        require = self._limits.require_for_planning
        return Slicing(Halves(self._graph, split, self._deadline, require), levels)

    def _splits(self) -> Iterator[Split]:
        graph, order, found = self._graph, self._promising[0], False
        guess = STATE_SECONDS * np.exp(log_cost(self._orders.widths(order)))
        if guess + LAYER_SECONDS * graph.size > SPLIT_SECONDS:
            for split in promising_splits(graph, self._orders, self._promising):
                found = True
                yield split
        if not found:
            yield Split(Half(graph.with_apex(order)), Half(()), None)

    def _cheapest(self, rated: Iterator[tuple[Candidate, float, list[Estimate]]]) -> Candidate:
        """Each candidate comes with its time and its plans, and is planned only when reached."""
        first = best, least, _ = next(rated)
        spent, limits = 0.0, self._limits
        with suppress(LimitError, TooWideError):  # A rival that cannot be planned has just lost.
            for candidate, seconds, estimates in chain([first], rated):
                if seconds < least:
                    best, least = candidate, seconds
                spent += 2 * sum(each.planning_seconds for each in estimates)  # there and back
                patience = min(PLANNING_SHARE * least, MOST_PLANNING_SECONDS)
                has_room = 3 * sum(each.plan.bytes for each in estimates) < limits.allowance.room
                if spent >= patience or not has_room or least > limits.most_seconds:
                    break
        return best

    @contextmanager
    def _refusing_if_wide(self, order: Vertices) -> Iterator[None]:
        width = max(self._limits.widths(self._orders, order))
        try:
            yield
        except TooWideError:
            raise self._limits.too_wide(width) from None
