"""One run of a sweep that keeps only a random crowd of its states.

A *state* is a choice among the edges so far. For the vertex in each *slot* of the frontier it has a
degree and, if that is 1, a *mate*: the slot at the other end of its path. It stands for a number of
*ways*, and its *worth* is a guess at its share of all the cycles.

At each step a state has two children, which skip the edge and take it. If they are too many, each
lives with a chance that goes by its worth, and its ways are divided by that chance. So the sum of
the ways at the end is unbiased, however bad the guesses are: they decide only the variance.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

CERTAIN = 1 << 30  # chances are whole numbers, so that no rounding can bias them
MOST_GAIN, LEAST_WORTH = 30, 1e-100  # No guess may overflow, or kill a state by coming to 0.


class Crowd:
    """About `size` states, on the `Steps` of `knights._crowd`. It `remembers` edges for samples."""

    def __init__(self, steps: tuple[Any, ...], size: int, remembers: bool) -> None:
        self._vertices, self._slots, self._stays, self._pulls, self._curves, self._gains = steps
        self._size, self._remembers, self._step = size, remembers, 0
        self._degrees, self._mates = np.zeros((2, 1, self._pulls.shape[1]), np.int16)
        self._bits = np.zeros((1, (len(self._slots) + 7) // 8 * remembers), np.uint8)
        self._taken = np.zeros(1, np.int32)  # how many edges
        self._ways, self._worths = np.ones((2, 1))
        self.population = 1
        self.log_count = 0.0  # of the sum of the ways, which are kept as shares of it
        self.is_whole = True  # until a state is dropped by chance

    def advance(self, dice: NDArray[np.float64]) -> None:
        """Take a step for each die, which is uniform from 0 to 1."""
        for die in dice:
            if self.population:
                self._decide(*self._thin(self._look_ahead(), int(die * CERTAIN)))
                self._step += 1

    def survivors(self) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        """Each state's ways, and a bit for each edge that it took, with the lowest bit first."""
        return self._ways, self._bits

    def _look_ahead(self) -> NDArray[np.float64]:
        """The worths of each state's two children, and 0 for one that is impossible."""
        one, other = self._slots[self._step]
        linear, square, if_taken = self._curves[self._step]
        pull = self._degrees @ self._pulls[self._step].astype(float)
        gains = self._gains[self._step, self._degrees[:, one], self._degrees[:, other]]
        gains += (pull * (linear + pull * square))[:, None]
        gains[:, 1] += pull * if_taken
        closes = (self._degrees[:, one] == 1) & (self._mates[:, one] == other)
        gains[closes & (self._taken < self._vertices - 1), 1] = -math.inf
        factors = np.exp(gains.clip(-MOST_GAIN, MOST_GAIN)) * (gains > -math.inf)
        return np.ravel(self._worths[:, None] * factors)

    def _thin(self, worths: NDArray[np.float64], die: int) -> tuple[NDArray[np.intp], ...]:
        """The parent of each child that lives, and whether it takes the edge.

        Chances are laid end to end, and a comb with even teeth picks among them. Relatives lie
        side by side, so each family keeps nearly its due, which cuts the variance severalfold.
        """
        alive = np.flatnonzero(worths)
        worths = self._size * worths[alive] / worths.sum()
        self.is_whole &= len(alive) <= self._size
        least = CERTAIN if len(alive) <= self._size else 1
        chances = np.minimum(worths * CERTAIN + least, CERTAIN).astype(np.int64)
        lives = (die + chances.cumsum()) % CERTAIN < chances
        parents, takes = np.divmod(alive[lives], 2)
        boosts = CERTAIN / chances[lives]
        ways = self._ways[parents] * boosts
        self._ways, self._worths = ways / ways.sum(), (worths[lives] * boosts).clip(LEAST_WORTH)
        self.population = len(parents)
        self.log_count += math.log(ways.sum()) if self.population else -math.inf
        return parents, takes

    def _decide(self, parents: NDArray[np.intp], takes: NDArray[np.intp]) -> None:
        slots, who = self._slots[self._step], np.flatnonzero(takes)
        degrees, mates, bits = self._degrees[parents], self._mates[parents], self._bits[parents]
        first, last = (np.where(degrees[who, slot], mates[who, slot], slot) for slot in slots)
        mates[who, first], mates[who, last] = last, first
        for slot, stays in zip(slots, self._stays[self._step], strict=True):
            degrees[:, slot] = (degrees[:, slot] + takes) * stays
        if self._remembers:
            bits[who, self._step // 8] |= 1 << self._step % 8
        self._degrees, self._mates, self._bits = degrees, mates, bits
        self._taken = self._taken[parents] + takes
