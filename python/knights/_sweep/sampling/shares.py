"""A meeting that remembers each pattern's share of the count, so that it can place tickets."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.layers import Layer
from knightcore.sweep.meeting import BITS_PER_DIGIT, Meeter
from knightcore.sweep.picking import Picker
from knights._run.lottery import deal
from knights._sweep.dispatch import Dispatcher
from knights._sweep.halves import SlicePlan
from knights._sweep.meeting import from_digits, vector_unit
from knights._sweep.sampling.rewind import Spend

PICK_SECONDS = 6e-5
TICKETS_PER_PICK = 4096  # so that one call is never long

# A walker's pattern, rank and ticket in the stored half; in the other; and whether to mirror both.
Pick = tuple[int, int, int, int, int, int, int]


def shares_bytes(plan: SlicePlan) -> float:
    bits = plan.stored.sizes.bits[-1] + plan.halves[-1].sizes.bits[-1]
    return float(8 * plan.stored.sizes.patterns[-1] * (1 + bits / BITS_PER_DIGIT))


class Shares:
    """`layer` meets `stored`, and may be the same one."""

    def __init__(self, stored: Layer, layer: Layer, image: Sequence[int] | None) -> None:
        self._layer = layer
        self._new_meeter = partial(Meeter, stored, image, vector_unit())
        self._idle: deque[Meeter] = deque()
        self._digits: dict[int, NDArray[np.uint64]] = {}  # by each chunk's first pattern
        self._totals = {first: 0 for first, _, _ in layer.chunks}

    def count(self, dispatcher: Dispatcher, spend: Spend, seconds: float) -> int:
        calls = [(None, partial(self._meet, first, stop)) for first, stop, _ in self._layer.chunks]
        with closing(dispatcher.each(calls)) as results:
            for _ in results:
                spend(seconds / len(calls))
        return sum(self._totals.values())

    def picks(self, tickets: list[int], spend: Spend) -> Iterator[Pick]:
        """Where each of some sorted tickets below the count falls."""
        picker, firsts = Picker(self._idle[0]), list(self._totals)
        for chunk, in_chunk in deal(tickets, self._totals.values()):
            for pattern, within in _deal_to_rows(in_chunk, self._digits[firsts[chunk]]):
                for x in range(0, len(within), TICKETS_PER_PICK):
                    some = within[x : x + TICKETS_PER_PICK]
                    yield from picker.pick(self._layer, firsts[chunk] + pattern, some)
                    spend(PICK_SECONDS * len(some))

    def _meet(self, first: int, stop: int) -> None:
        try:
            meeter = self._idle.pop()
        except IndexError:
            meeter = self._new_meeter()
        digits = meeter.meet(self._layer, first, stop, each=True)
        self._idle.append(meeter)
        sums = digits.sum(axis=0)
        self._totals[first] = from_digits(sums[np.newaxis])[0]
        self._digits[first] = digits[:, : len(np.trim_zeros(sums, "b"))].copy()


def _deal_to_rows(
    tickets: list[int], digits: NDArray[np.uint64]
) -> Iterator[tuple[int, list[int]]]:
    """As `deal`, for shares that are rows of digits. Most hold no ticket, and are never read."""
    running = np.cumsum(digits, axis=0)

    def before(row: int) -> int:
        places = enumerate(running[row - 1].tolist() if row else ())
        return sum([digit << BITS_PER_DIGIT * place for place, digit in places])

    first = row = 0
    while first < len(tickets):
        row = bisect_right(range(len(running)), tickets[first], row, key=before) - 1
        stop, passed = bisect_left(tickets, before(row + 1), first), before(row)
        yield row, [ticket - passed for ticket in tickets[first:stop]]
        first = stop
