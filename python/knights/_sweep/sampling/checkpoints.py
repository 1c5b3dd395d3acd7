"""Which layers to keep, so that all can be visited from the last to the first in bounded memory.

A layer that was not kept is made again from the nearest one before it. With room for m layers,
and r more sweeps of each, C(m + r, r) layers can be visited (Griewank's binomial checkpointing).
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate


def least_room(sizes: Sequence[float]) -> float:
    """With less, the sweeps would outnumber the layers kept, since C(2m, m) is near 4^m."""
    largest = max(sizes[:-1])
    return largest and largest * math.log(sum(sizes[:-1]) / largest, 4)


def visits(sizes: Sequence[float], room: float) -> Iterator[list[int]]:
    """For each layer from the last: a kept layer to start from, those to keep on the way, and it.

    The layers kept before the one that is visited never take more than `room`.
    """
    total = list(accumulate(sizes))
    squares = list(accumulate(size * size for size in sizes))
    kept = [(0, room)]  # each with the room that it leaves

    def next_stop(base: int, wanted: int, room: float) -> int:
        between = total[wanted - 1] - total[base]
        if between <= room or wanted == base + 1:
            return base + 1
        typical = max(1, (squares[wanted - 1] - squares[base]) / between)
        slots, sweeps = max(1, int(room / typical)), 1
        while math.comb(slots + sweeps, sweeps) < between / typical:
            sweeps += 1
        goal = total[base] + between * sweeps / (slots + sweeps)
        stop = bisect_left(total, goal, base + 1, wanted - 1)
        while stop > base and sizes[stop] > room:
            stop -= 1
        return stop if stop > base else wanted

    for wanted in reversed(range(len(sizes))):
        while kept[-1][0] > wanted:
            kept.pop()
        first = len(kept) - 1
        while kept[-1][0] < wanted:
            base, left = kept[-1]
            stop = next_stop(base, wanted, left)
            kept.append((stop, left - sizes[stop]))
        yield [layer for layer, _ in kept[first:]]
