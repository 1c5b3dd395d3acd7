"""How many bytes each layer of a planned sweep will take.

The plan gives the exact number of patterns and entries in each layer. It cannot say how long the
counts are, or how many are still zero. Both follow from a block's mean count, which each vertex
multiplies by a factor that depends on its degree. `bench/fit_estimate.py` fits the constants.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.packing import RANKS_PER_LISTED_COUNT
from knights._model.cycles import CycleGraph
from knights._sweep.plan import Chunk, Plan, pairings

PATTERN_BYTES = 12
RANK_BYTES = 4

# The bits of the sum of a block's counts: for each of its loose ends, and each of the `_features`.
SUM_BITS = (1.35, 0.9, 1.07, 3.75, -1.45)
# The bytes that an entry takes, by the bits of its block's mean count.
MEAN_BITS = (-20, -12, -8, -5, -2, 1, 4, 8, 12, 16, 22, 28, 34)
ENTRY_BYTES = (6.4e-6, 0.0011, 0.048, 0.24, 0.41, 0.53, 1.5, 2.1, 3.0, 3.6, 3.6, 4.5, 9.2)
TOUR_SHARE = 0.93  # of the growth of the 2-factors, as the digits of long boards' counts show
SPREAD_BITS = 8  # by which a block's longest count, which sets the width of all, passes its mean
# By the number of a tour's ends that may be anywhere, for each pair of loose ends.
CROSSINGS = (0, 0.8, 0.5)


class Sizes:
    """Each array has a row for each layer after the first, and any columns are by pairs of ends.

    A slice's or branch's blocks are like those of the `whole`, so it takes their mean counts.
    """

    def __init__(self, plan: Plan, graph: CycleGraph, whole: "Sizes | None" = None) -> None:
        index = {transition: x for x, transition in enumerate(dict.fromkeys(plan.transitions))}
        self.rows = np.array([index[transition] for transition in plan.transitions], int)
        ends = range(0, max((t.width for t in index), default=0) + 1, 2)
        blocks = np.array([[t.by_ends.get(k, 0) for k in ends] for t in index], float)
        self.blocks = blocks = blocks.reshape(-1, len(ends))[self.rows]
        ranks = np.array([pairings(k) for k in ends], float)
        free_ends = graph.is_open * (1 if graph.ends else 2)
        possible = (
            np.minimum(ranks, [_uncrossed(k, free_ends) for k in ends])
            if graph.is_planar
            else ranks
        )

        self.patterns, self.entries = blocks.sum(axis=1), blocks @ ranks
        self.mean_bits: NDArray[np.float64]
        if whole is None:
            weights = SUM_BITS[0] * np.array(ends)
            each = _features(plan, graph) @ SUM_BITS[1:] - np.log2(blocks @ np.exp2(weights))
            each += TOUR_SHARE * np.cumsum(
                [_bits_of_growth(t.turn.degree) for t in plan.transitions]
            )
            self.mean_bits = each[:, np.newaxis] + weights - np.log2(possible)
        else:
            rows = np.minimum(plan.skipped + np.arange(len(blocks)), len(whole.mean_bits) - 1)
            columns = np.minimum(np.arange(len(ends)), whole.mean_bits.shape[1] - 1)
            self.mean_bits = whole.mean_bits[np.ix_(rows, columns)]
        self.bits = (self.mean_bits * blocks * ranks).sum(axis=1) / self.entries + SPREAD_BITS

        widths = _entry_bytes(self.mean_bits)
        listed = possible * (widths + RANK_BYTES * np.minimum(1, widths))
        is_listed = RANKS_PER_LISTED_COUNT * possible <= ranks
        self.block_bytes = block_bytes = np.where(is_listed, listed, ranks * widths) + PATTERN_BYTES
        self.layers = (blocks * block_bytes).sum(axis=1)

        pattern_cost = plan.cutting.pattern_cost
        self.parts = np.array([plan.part_count(layer + 1) for layer in range(len(blocks))])
        chunk_costs = (self.entries + pattern_cost * self.patterns) / self.parts
        self.chunk_patterns = np.minimum(self.patterns, chunk_costs / pattern_cost)  # at most
        # Chunks are cut to equal cost, and the fullest have the blocks with most bytes for theirs.
        per_cost = np.where(blocks > 0, block_bytes / (ranks + pattern_cost), 0)
        self.largest_chunks = np.minimum(self.layers, per_cost.max(axis=1) * chunk_costs)

    def of_chunk(self, chunk: Chunk) -> float:
        index = chunk.layer - 1
        return float(self.layers[index] / self.parts[index]) if chunk.layer else 0


def _features(plan: Plan, graph: CycleGraph) -> NDArray[np.float64]:
    """For each layer: its width, whether one end of the tour is free, whether two are, and 1."""
    table = np.ones((len(plan.transitions), 4))
    table[:, 0] = [transition.width for transition in plan.transitions]
    table[:, 1:3] = graph.is_open and len(graph.ends) == 1, graph.is_open and not graph.ends
    return table


def _entry_bytes(mean_bits: NDArray[np.float64]) -> NDArray[np.float64]:
    short = np.exp(np.interp(mean_bits, MEAN_BITS, np.log(ENTRY_BYTES)))
    limbs = np.ceil((mean_bits + SPREAD_BITS) / BITS_PER_LIMB) * (mean_bits > MEAN_BITS[-1])
    longest: NDArray[np.float64] = np.maximum(short, 8 * limbs)
    return longest


def _uncrossed(ends: int, free_ends: int) -> float:
    """Where moves cannot cross, nor can paths, but for the one that passes through the apex."""
    pairs = ends // 2
    return math.comb(ends, pairs) // (pairs + 1) * max(1, pairs * CROSSINGS[free_ends])


@functools.cache
def _bits_of_growth(degree: int) -> float:
    """The Bethe approximation of what a vertex adds to log2 of the number of 2-factors."""
    if degree <= 2:
        return 0.0
    used = 2 / degree
    entropy = -used * math.log2(used) - (1 - used) * math.log2(1 - used)
    return math.log2(math.comb(degree, 2)) - degree / 2 * entropy
