"""The fast method for any board: cover it with cycles, then merge them into one.

Its effort is counted in rounds, never in seconds, so that a seed always gives the same tour.
"""

from typing import TYPE_CHECKING

import numpy as np

from knights._find.circuit import Circuit, Layout, Vertices
from knights._find.job import Job
from knights._find.turns import Turns

if TYPE_CHECKING:
    from knightcore.cycles import Cover as CompiledCover
    from knights._fallback.cycles import Cover as PythonCover

_SLICE = 50_000  # vertices searched between looks at the clock
_ODDS = 8  # a round forces one in this many of the edges between cycles
_LEAST_REACH = 32  # vertices that the repair of a forced edge may search
_ROUND_SECONDS = 1.5e-7  # for each vertex


class Merger:
    def __init__(self, circuit: Circuit, job: Job) -> None:
        self.circuit = circuit
        self.links: Vertices = np.full((circuit.size, 2), -1, np.int32)  # each vertex's partners
        self._deadline = job.deadline
        self._kernel = _kernel(circuit, self.links, job)

    def cover(self) -> int | None:
        """Give every vertex two links, or return one at which that proves impossible."""
        vertex = 0
        while vertex < self.circuit.size:
            self._deadline.check()
            vertex, stuck = self._kernel.fill(vertex, _SLICE)
            if stuck:
                return vertex
        return None

    def merge(self, patience: int) -> bool:
        """Try to make the cover one cycle. Give up after `patience` rounds without progress."""
        fewest = cycles = self._kernel.merge()
        idle = 0
        while cycles > 1 and idle < patience:
            cycles = self.shake_and_merge()
            idle = 0 if cycles < fewest else idle + 1
            fewest = min(fewest, cycles)
        return cycles == 1

    def shake_and_merge(self) -> int:
        """One round. Returns the number of cycles left."""
        self._deadline.check()
        self._kernel.shake(_ODDS, _LEAST_REACH)
        self._deadline.check()
        return self._kernel.merge()

    def path(self) -> Vertices:
        """The squares' vertices in the order of the tour, once the cover is one cycle."""
        squares, last = self.circuit.squares, self.circuit.size - 1
        order = np.empty(squares, np.int32)
        if last < squares:  # no handle
            self._kernel.walk(0, int(self.links[0, 1]), order)
        else:
            self._kernel.walk(min(self.links[last].tolist()), last, order)
        return order


def keep_merging(merger: Merger, layout: Layout) -> Turns:
    """Go on with a cover that `merge` gave up on."""
    while merger.shake_and_merge() > 1:
        yield _ROUND_SECONDS * merger.circuit.size
    return layout.tour(merger.path())


def _kernel(circuit: Circuit, links: Vertices, job: Job) -> "CompiledCover | PythonCover":
    if job.backend == "compiled":
        from knightcore import cycles

        return cycles.Cover(circuit.offsets, circuit.targets, links, job.seed)
    from knights._fallback.cycles import Cover

    return Cover(circuit.offsets, circuit.targets, links, job.seed, job.deadline.check)
