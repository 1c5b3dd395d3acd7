"""The fast way for any graph: cover it with cycles, then merge them into one.

Its effort is counted in rounds, never in seconds, so that a seed always gives the same tour.
"""

from collections import Counter
from itertools import pairwise

import numpy as np

from knights._find.circuit import Circuit
from knights._find.context import Context
from knights._find.race import Racer
from knights._model.graph import NO_VERTEX, Vertices
from knights._run.backend import kernel

_SLICE = 50_000  # vertices searched between looks at the clock
_PASSES = 256  # of a lack from one vertex to another, in vain, before a cover is given up
_ODDS = 8  # a round forces one in this many of the edges between cycles
_LEAST_REACH = 32  # vertices that the repair of a forced edge may search
_ROUND_SECONDS = 1.5e-7  # for each vertex


class Merger:
    def __init__(self, circuit: Circuit, context: Context) -> None:
        self.circuit = circuit
        self.partners: Vertices = np.full((circuit.size, 2), NO_VERTEX, np.int32)  # in the cover
        self._kernel = kernel("cycles", context.backend).Cover(
            circuit.offsets, circuit.targets, self.partners, context.seed, context.deadline.check
        )

    def cover(self) -> int | None:
        """Give every vertex two partners, or return one that is left without.

        That proves that there is no cover only if the graph is bipartite.
        """
        if self.circuit.is_bipartite:
            return self._fill()
        # Odd cycles through its tips would hide the handle's own edges, so they are put in first.
        for one, other in pairwise(range(self.circuit.handle, self.circuit.size)):
            self.partners[one, 1], self.partners[other, 0] = other, one
        passes = Counter[int]()  # by the number of partners still lacking
        while (stuck := self._fill()) is not None:
            lacking = int(np.count_nonzero(self.partners == NO_VERTEX))
            if passes[lacking] == _PASSES:
                break
            passes[lacking] += 1
            self._kernel.pass_on(stuck)
        return stuck

    def _fill(self) -> int | None:
        vertex = 0
        while vertex < self.circuit.size:
            vertex, is_stuck = self._kernel.fill(vertex, _SLICE)
            if is_stuck:
                return int(vertex)
        return None

    def merge(self, patience: int) -> bool:
        """Try to make the cover one cycle. Give up after `patience` rounds without progress."""
        cycles: int = self._kernel.merge()
        fewest, idle = cycles, 0
        while cycles > 1 and idle < patience:
            cycles = self.shake_and_merge()
            idle = 0 if cycles < fewest else idle + 1
            fewest = min(fewest, cycles)
        return cycles == 1

    def shake_and_merge(self) -> int:
        """One round. Returns the number of cycles left."""
        self._kernel.shake(_ODDS, _LEAST_REACH)
        cycles: int = self._kernel.merge()
        return cycles

    def path(self) -> Vertices:
        """The vertices in the order of the tour, once the cover is one cycle."""
        length, last = self.circuit.handle, self.circuit.size - 1
        order = np.empty(length, np.int32)
        if last < length:  # there is no handle
            self._kernel.walk(0, int(self.partners[0, 1]), order)
        else:
            self._kernel.walk(min(self.partners[last].tolist()), last, order)
        return order


def keep_merging(merger: Merger) -> Racer:
    """Go on with a cover that `merge` gave up on."""
    while merger.shake_and_merge() > 1:
        yield _ROUND_SECONDS * merger.circuit.size
    return merger.path()
