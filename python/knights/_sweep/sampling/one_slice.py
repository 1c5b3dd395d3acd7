"""Draws from one slice: sweeps its halves, places the tickets where they meet, and walks back."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer
from knights._model.cycles import Edges
from knights._run.progress import Report
from knights._sweep.halves import Halves, SlicePlan
from knights._sweep.sampling.rewind import Means, Rewind, Spend
from knights._sweep.sampling.shares import PICK_SECONDS, Shares, shares_bytes
from knights._sweep.sampling.walkers import NO_EDGE, STEP_SECONDS, EdgeTable, Walkers

EDGES_PER_BATCH = 1 << 15
MOST_KEPT = 2 << 30  # bytes of layers: past this, fresh pages cost about what they save


def working_memory(plan: SlicePlan, threads: int) -> float:
    """All but the layers kept for the way back. Unlike a count, it holds both last ones."""
    held = plan.stored.held(threads)
    if plan.streamed is not None:
        held = max(held, plan.stored.last_layer + plan.streamed.held(threads))
    return plan.overhead(threads) + held + shares_bytes(plan)


def least_kept(plan: SlicePlan) -> float:
    return len(plan.halves) * max(map(Rewind.least_room, plan.halves))


class SliceSampler:
    """For about `count` tickets."""

    def __init__(self, halves: Halves, plan: SlicePlan, count: int, means: Means) -> None:
        self._halves, self._plan, self._dispatcher = halves, plan, means.dispatcher
        spare = min(means.room - working_memory(plan, means.dispatcher.threads), MOST_KEPT)
        each = max(spare, least_kept(plan)) / len(plan.halves)
        first = means.less(plan.overhead(means.dispatcher.threads))
        self._means = first, first.less(each + plan.stored.last_layer)
        self._rewinds = [Rewind(half, each) for half in plan.halves]
        turns = 2 * len(plan.stored.plan.transitions) if halves.width else halves.graph.size
        self._seconds = sum(rewind.seconds for rewind in self._rewinds) + plan.meeting_seconds
        self._seconds += count * (STEP_SECONDS * turns + PICK_SECONDS * bool(halves.width))
        self._spent = 0.0

    def cycles(
        self, draw: Callable[[int], list[int]], weight: int, report: Report
    ) -> Iterator[Edges]:
        """`draw` gives sorted tickets below the slice's count, which `weight` multiplies."""

        def spend(seconds: float) -> None:
            self._spent += seconds
            report(min(1, self._spent / self._seconds))

        layers = [
            each.layers(means, spend)
            for each, means in zip(self._rewinds, self._means, strict=False)
        ]
        walkers, flips = self._place([next(each) for each in layers], draw, weight, spend)
        if not len(flips):
            return
        choices = [
            group.trace(half.plan, sources, self._dispatcher, spend)
            for group, half, sources in zip(walkers, self._plan.halves, layers, strict=True)
        ]
        if self._halves.width and len(choices) == 1:
            choices = np.hsplit(choices[0], 2)
        yield from self._edges(choices, flips)

    def _place(
        self,
        lasts: list[Layer],
        draw: Callable[[int], list[int]],
        weight: int,
        spend: Spend,
    ) -> tuple[list[Walkers], NDArray[np.bool_]]:
        """The walkers in each last layer, and which cycles are to be mirrored."""
        if not self._halves.width:  # There is no other half.
            tickets = draw(lasts[0].count(0, 0))
            zeros = [0] * len(tickets)
            return [Walkers.at(zeros, zeros, tickets)] if tickets else [], np.array(zeros, bool)
        shares = Shares(lasts[0], lasts[-1], self._plan.image)
        tickets = draw(weight * shares.count(self._dispatcher, spend, self._plan.meeting_seconds))
        if not tickets:
            return [], np.zeros(0, bool)
        picks = shares.picks([ticket // weight for ticket in tickets], spend)
        *columns, flips = zip(*picks, strict=True)
        mirrored = np.not_equal(flips, [ticket % weight for ticket in tickets])
        if len(lasts) == 1:
            return [Walkers.at(*(columns[x] + columns[x + 3] for x in range(3)))], mirrored
        return [Walkers.at(*columns[:3]), Walkers.at(*columns[3:])], mirrored

    def _edges(self, choices: list[NDArray[np.uint8]], flips: NDArray[np.bool_]) -> Iterator[Edges]:
        graph, split, plan = self._halves.graph, self._halves.split, self._plan
        mirror = np.array([*range(graph.size + 1), NO_EDGE], np.int32)
        sides = [split.top, split.bottom][:: 1 if plan.stores_top else -1]
        if split.image is not None:  # Both halves were swept as tops.
            sides = [split.top, split.top]
            ones, others = list(split.top.order), list(split.bottom.order)
            mirror[ones], mirror[others] = others, ones
            mirror[list(split.top.separator)] = np.take(split.top.separator, split.image)
        tables = [
            EdgeTable(graph, side, half.plan)
            for side, half, _ in zip(sides, (plan.stored, plan.halves[-1]), choices, strict=False)
        ]
        at_once = max(1, EDGES_PER_BATCH // graph.size)
        for first in range(0, len(flips), at_once):
            batch = slice(first, first + at_once)
            parts = [
                table.edges(each[:, batch]) for table, each in zip(tables, choices, strict=True)
            ]
            rows = np.concatenate([parts[0], *(mirror[part] for part in parts[1:])], axis=1)
            edges = rows[rows[:, :, 1] != NO_EDGE].reshape(len(rows), -1, 2)
            yield np.where(flips[batch, np.newaxis, np.newaxis], mirror[edges], edges)
