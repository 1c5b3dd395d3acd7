"""Adds up what the chunks of one half give when they meet the other half's last layer."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep import lanes
from knightcore.sweep.layers import Layer
from knightcore.sweep.meeting import BITS_PER_DIGIT, Meeter


def vector_unit() -> str:
    """The fastest form of the meeting's kernel that this processor can run."""
    return lanes.FORMS[0]


class Meeting:
    """Safe on any thread."""

    def __init__(self, other: Layer, image: Sequence[int] | None) -> None:
        self._other, self._image = other, image
        self._idle: deque[Meeter] = deque()
        self.parts: list[int] = []

    def add(self, layer: Layer, first: int, stop: int) -> None:
        try:
            meeter = self._idle.pop()
        except IndexError:
            meeter = Meeter(self._other, self._image, vector_unit())
        self.parts.append(from_digits(meeter.meet(layer, first, stop))[0])
        self._idle.append(meeter)


def from_digits(digits: NDArray[np.uint64]) -> NDArray[np.object_]:
    """The integer that each row stands for."""
    totals = np.zeros(len(digits), object)
    for column in digits.T[::-1].astype(object):
        totals = (totals << BITS_PER_DIGIT) + column
    return totals
