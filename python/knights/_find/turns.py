"""Runs several methods side by side on one thread, until one of them decides.

No one can tell beforehand which method suits a hard problem, so each gets a fixed share of the
time, and the whole takes at most a few times as long as the best would alone. The time is worked
out from counts of steps, never read from a clock, so that the same method always wins: on any
machine, and on either back end.
"""

import heapq
from collections.abc import Generator
from typing import TypeAlias

from knights._model.tour import Tour

# A method yields after each short turn, with the seconds that it would take on the compiled back
# end. Before a long piece of work, it yields that work's seconds in advance. In the end it returns
# a tour, raises `NoTourError`, or returns None to withdraw.
Turns: TypeAlias = Generator[float, None, Tour | None]


def take_turns(methods: list[tuple[Turns, int]]) -> Tour | None:
    """The first tour that a method finds, given each method and its share of the time."""
    queue = [(0.0, index) for index in range(len(methods))]
    while queue:
        used, index = heapq.heappop(queue)
        method, share = methods[index]
        try:
            heapq.heappush(queue, (used + next(method) / share, index))
        except StopIteration as end:
            tour: Tour | None = end.value
            if tour is not None:
                return tour
    return None
