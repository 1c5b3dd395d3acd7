"""How many bytes each layer of a planned sweep will take.

The plan gives the exact number of patterns and entries in each layer. It cannot say how long the
counts are, or how many are still zero. Both follow from the mean count, which each vertex
multiplies by a factor that depends on its degree. The constants were fitted to knights' boards.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.packing import RANKS_PER_LISTED_COUNT
from knights._model.cycles import CycleGraph
from knights._sweep.plan import Chunk, Plan, Transition, pairings

PATTERN_BYTES = 14
RANK_BYTES = 4
# By the number of a tour's ends that may be anywhere: 0 for a closed tour, 1 from a start, or 2.
END_BITS = (0, 2.5, 5.5)  # what the choice of ends adds to a layer's sum
CROSSINGS = (0, 0.8, 0.5)  # for each pair of loose ends; fitted to the (0, 1) leaper


class Sizes:
    """Each array has an item for each layer after the first."""

    def __init__(self, plan: Plan, graph: CycleGraph) -> None:
        transitions, is_planar = plan.transitions, graph.is_planar
        free_ends = graph.is_open * (1 if graph.ends else 2)
        self._pattern_cost = plan.cutting.pattern_cost
        storage = functools.cache(lambda transition: _storage(transition, is_planar, free_ends))
        possible, stored, listed = (
            np.array([storage(transition) for transition in transitions]).reshape(-1, 3).T
        )

        self.patterns = np.array([transition.patterns for transition in transitions], float)
        self.entries = np.array([transition.entries for transition in transitions], float)
        self.parts = np.array([plan.part_count(layer + 1) for layer in range(len(transitions))])
        mean_bits = _log_partial_tours(plan, free_ends) - np.log2(possible)
        reached = np.exp2(np.minimum(0, 0.22 * mean_bits))
        self.bits = mean_bits + 8  # the longest count of a block sets the width of all
        self.nonzero = reached * stored
        count_bytes = self.nonzero * _count_bytes(self.bits) + reached * listed * RANK_BYTES
        self.layers = count_bytes + PATTERN_BYTES * self.patterns

        self._entry_bytes = count_bytes / self.entries
        self._chunk_costs = (self.entries + self._pattern_cost * self.patterns) / self.parts
        # Chunks are cut to equal cost, so those with the fewest patterns have the most counts.
        fullest = np.maximum(self._entry_bytes * self._chunk_costs, self.layers / self.parts)
        self.largest_chunks = np.minimum(self.layers, fullest)

    def of_chunk(self, chunk: Chunk) -> float:
        if chunk.layer == 0:
            return 0
        index, patterns = chunk.layer - 1, chunk.stop - chunk.first
        entries = max(0, self._chunk_costs[index] - self._pattern_cost * patterns)
        return float(entries * self._entry_bytes[index] + PATTERN_BYTES * patterns)


def _storage(transition: Transition, is_planar: bool, free_ends: int) -> tuple[float, float, float]:
    """How many of a layer's counts can be other than 0, are stored, and are stored in lists."""
    possible = stored = listed = 0.0
    for ends, patterns in transition.by_ends.items():
        size = pairings(ends)
        most = min(size, _uncrossed_pairings(ends, free_ends)) if is_planar else size
        is_listed = RANKS_PER_LISTED_COUNT * most <= size
        possible += patterns * most
        stored += patterns * (most if is_listed else size)
        listed += patterns * most * is_listed
    return possible, stored, listed


def _uncrossed_pairings(ends: int, free_ends: int) -> float:
    """Where moves cannot cross, nor can paths, but for the one that passes through the apex."""
    pairs = ends // 2
    catalan = math.comb(ends, pairs) // (pairs + 1)
    return catalan * max(1, pairs * CROSSINGS[free_ends])


def _log_partial_tours(plan: Plan, free_ends: int) -> NDArray[np.float64]:
    """About log2 of the sum of each layer's counts."""
    swept = np.cumsum([_bits_of_growth(transition.turn.degree) for transition in plan.transitions])
    frontier = np.array([transition.width for transition in plan.transitions])
    return np.asarray(0.93 * swept + 0.7 * frontier + END_BITS[free_ends] - 6)


@functools.cache
def _bits_of_growth(degree: int) -> float:
    """The Bethe approximation of what a vertex adds to log2 of the number of 2-factors."""
    if degree <= 2:
        return 0.0
    used = 2 / degree
    entropy = -used * math.log2(used) - (1 - used) * math.log2(1 - used)
    return math.log2(math.comb(degree, 2)) - degree / 2 * entropy


def _count_bytes(bits: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean width of a count. Blocks differ, so the steps between the widths are blurred."""
    short = np.interp(bits, [5, 9.5, 13, 18, 29, 35], [1, 1.55, 2.2, 3.6, 4, 8])
    return np.where(bits > BITS_PER_LIMB, 8 * np.ceil(bits / BITS_PER_LIMB), short)
