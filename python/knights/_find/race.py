"""Runs several searches side by side on one thread, until one of them decides.

No one can tell beforehand which suits a hard problem, so each gets a fixed share of the time, and
the whole takes at most a few times as long as the best would alone. The time is worked out from
counts of steps, never read from a clock, so that the same one always wins: on any machine, and on
either back end.
"""

import heapq
from collections.abc import Generator
from typing import TypeAlias

from knights._model.graph import Vertices

# A racer yields after each short *lap*, with the seconds that it would take on the compiled back
# end. Before a long piece of work, it yields that work's seconds in advance. In the end it returns
# a tour, raises `NoTourError`, or returns None to withdraw.
Racer: TypeAlias = Generator[float, None, Vertices | None]


def race(racers: list[tuple[Racer, int]]) -> Vertices | None:
    """The first tour that a racer finds, given each racer and its share of the time."""
    queue = [(0.0, index) for index in range(len(racers))]
    while queue:
        used, index = heapq.heappop(queue)
        racer, share = racers[index]
        try:
            heapq.heappush(queue, (used + next(racer) / share, index))
        except StopIteration as end:
            path: Vertices | None = end.value
            if path is not None:
                return path
    return None
