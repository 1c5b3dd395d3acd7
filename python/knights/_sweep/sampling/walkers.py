"""Tickets on their way back through a half, and the edges that they took."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.layers import Layer
from knightcore.sweep.patterns import EDGES_LIMIT
from knightcore.sweep.tracing import step_back
from knights._model.cycles import CycleGraph, Edges
from knights._sweep.dispatch import Dispatcher
from knights._sweep.plan import Plan
from knights._sweep.sampling.rewind import Spend
from knights._sweep.turns import Half, Turn, choices_of, stars_of

STEP_SECONDS = 1.5e-6  # for one walker and one turn
WALKERS_PER_CALL = 2048
NO_EDGE = -1


class Walkers(NamedTuple):
    """Each is at a state of one layer, and has a ticket below that state's count."""

    patterns: NDArray[np.uint32]
    ranks: NDArray[np.uint32]
    tickets: NDArray[np.uint64]  # a row of limbs for each

    @classmethod
    def at(cls, patterns: Sequence[int], ranks: Sequence[int], tickets: Sequence[int]) -> Self:
        whole, mask = np.array(tickets, object), (1 << BITS_PER_LIMB) - 1
        shifts = range(0, max(1, max(tickets).bit_length()), BITS_PER_LIMB)
        limbs = np.stack([(whole >> shift & mask).astype(np.uint64) for shift in shifts], axis=1)
        return cls(np.array(patterns, np.uint32), np.array(ranks, np.uint32), limbs)

    def trace(
        self, plan: Plan, sources: Iterator[Layer], dispatcher: Dispatcher, spend: Spend
    ) -> NDArray[np.uint8]:
        """Each turn's choice for each walker, given the layers before theirs, last first."""
        count = len(self.patterns)
        choices = np.empty((len(plan.transitions), count), np.uint8)
        for transition, row in zip(reversed(plan.transitions), choices[::-1], strict=True):
            self._step(partial(step_back, transition.linker, next(sources)), row, dispatcher)
            spend(STEP_SECONDS * count)
        return choices

    def _step(self, step: "partial[None]", row: NDArray[np.uint8], dispatcher: Dispatcher) -> None:
        if len(row) <= WALKERS_PER_CALL:
            step(*self, row)
            return
        calls = (
            (None, partial(step, *(each[x : x + WALKERS_PER_CALL] for each in (*self, row))))
            for x in range(0, len(row), WALKERS_PER_CALL)
        )
        with closing(dispatcher.each(calls)) as results:
            for _ in results:
                pass


class EdgeTable:
    """Turns the choices of a half's turns into edges."""

    def __init__(self, graph: CycleGraph, half: Half, plan: Plan) -> None:
        stars = list(stars_of(graph, half))
        self._centres = np.array([star.vertex for star in stars], np.int32)
        self._others = np.full((len(stars), EDGES_LIMIT + 1), NO_EDGE, np.int32)
        for row, star in zip(self._others, stars, strict=True):
            row[: len(star.others)] = star.others
        taken = cache(_taken)
        self._taken = np.array([taken(transition.turn) for transition in plan.transitions])

    def edges(self, choices: NDArray[np.uint8]) -> Edges:
        """Two rows for each walker and turn. Those that are not used end in `NO_EDGE`."""
        turns = np.arange(len(choices))
        others = self._others[turns[:, np.newaxis], self._taken[turns, choices.T]]
        centres = np.broadcast_to(self._centres[:, np.newaxis], others.shape)
        return np.stack([centres, others], axis=-1).reshape(len(others), -1, 2)


def _taken(turn: Turn) -> NDArray[np.int8]:
    """For each choice, the two of the star's edges that it takes, or else `EDGES_LIMIT`."""
    table = np.full((1 + EDGES_LIMIT * (EDGES_LIMIT + 1) // 2, 2), EDGES_LIMIT, np.int8)
    for row, edges in zip(table, choices_of(turn), strict=False):
        row[: len(edges)] = edges
    return table
