"""What a planned sweep will cost in time, memory and disk.

The memory is meant as an upper bound, since a count is let in or refused by it.
`bench/test_allowances.py` holds it against the real peaks. `bench/fit_estimate.py` fits `SECONDS`.
"""

import math

import numpy as np

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.meeting import BITS_PER_DIGIT
from knightcore.sweep.pairings import ENDS_LIMIT
from knights._model.cycles import CycleGraph
from knights._sweep.arena import ARENA_SLACK
from knights._sweep.plan import Plan, pairings
from knights._sweep.sizes import Sizes
from knights._sweep.turns import arrays_of

MAX_PATTERNS = 2**32 - 2
LAYER_SLACK = 1.3  # since a layer's size is only modelled
LANE_ENDS, ROW_BYTES = 12, 64
LINK_BYTES = 100  # for each pattern of the chunk that a thread is making
TABLE_BYTES = 16  # for each rank of the largest block: a few maps are written out in full
SMALL_TABLE_BYTES, SMALL_TABLES = 32, 4 << 20  # more are, up to this size, for smaller blocks

# For a layer, a pattern, a pattern and a choice, an entry, and a byte read by a choice.
SECONDS = (1.9e-5, 1.25e-7, 6.7e-9, 1.24e-10, 4.2e-11)
LAYER_SECONDS, PATTERN_SECONDS = SECONDS[:2]
MEETING_SECONDS = 2.5e-9
DISK_BYTE_SECONDS = 7e-10
DIAGRAM_BYTE_SECONDS = 6e-8


class Estimate:
    """Times are for one thread, and sizes are in bytes."""

    def __init__(self, plan: Plan, graph: CycleGraph, whole: Sizes | None = None) -> None:
        self.plan = plan
        self.sizes = sizes = Sizes(plan, graph, whole)
        distinct, layers = list(dict.fromkeys(plan.transitions)), sizes.layers
        ends = np.array([max(transition.by_ends) for transition in distinct], int)[sizes.rows]
        choices = np.array([len(arrays_of(each.turn)[0]) for each in distinct])[sizes.rows]
        read = np.append(0, layers)[:-1]
        amounts = [1, sizes.patterns, choices * sizes.patterns, sizes.entries, choices * read]
        self.amounts = np.stack(np.broadcast_arrays(*amounts), axis=1)
        self.layer_seconds: list[float] = (self.amounts @ SECONDS).tolist()
        self.seconds = sum(self.layer_seconds)
        self.disk_seconds = DISK_BYTE_SECONDS * float(layers.sum())
        diagrams = sum(len(transition.target) for transition in distinct)
        self.planning_seconds = DIAGRAM_BYTE_SECONDS * diagrams + LAYER_SECONDS * len(layers)
        self.last_layer = ARENA_SLACK * LAYER_SLACK * float(layers[-1:].sum())
        self.disk = 2 * float(layers.max(initial=0))
        self.chunk = float(sizes.largest_chunks.max(initial=0))

        ranks = np.array([pairings(most) for most in ends.tolist()], float)
        sums = ranks * np.where(sizes.bits > 24, 8 * np.ceil(sizes.bits / BITS_PER_LIMB), 4)
        tables = TABLE_BYTES * ranks + np.minimum(SMALL_TABLE_BYTES * ranks, SMALL_TABLES)
        links = LINK_BYTES * sizes.chunk_patterns
        self.scratch = self.chunk + float(
            sum(part.max(initial=0) for part in (sums, tables, links))
        )
        if ends.max(initial=0) > ENDS_LIMIT or sizes.patterns.max(initial=0) > MAX_PATTERNS:
            self.scratch = math.inf

    def held(self, threads: int, streams: bool = False) -> float:
        """The most memory that chunks take. A sweep that `streams` never holds its last layer."""
        layers, chunks = self.sizes.layers.copy(), self.sizes.largest_chunks
        layers[-1] *= not streams
        # Sources go as targets come, but with few chunks, both layers are alive at once.
        before = np.append(0, layers[:-1])
        held = np.minimum(before + layers, np.maximum(before, layers) + (threads + 1) * chunks)
        return ARENA_SLACK * LAYER_SLACK * float(held.max())

    def held_from_disk(self, threads: int) -> float:
        """A thread has about the square root of a layer's chunks open at once, and makes one."""
        layers, parts, chunks = self.sizes.layers, self.sizes.parts, self.sizes.largest_chunks
        sources = np.minimum(layers, layers / np.sqrt(parts) + 3 * chunks)
        return LAYER_SLACK * threads * float((sources + chunks).max(initial=0))


def meeting_seconds(one: Estimate, other: Estimate) -> float:
    digits = math.prod(max(1, half.sizes.bits[-1] / BITS_PER_DIGIT) for half in (one, other))
    entries, patterns = one.sizes.entries[-1], one.sizes.patterns[-1]
    return float(MEETING_SECONDS * entries * digits**0.7 + PATTERN_SECONDS * patterns)


def meeting_bytes(half: Estimate) -> float:
    """One thread's rows of lanes, its copies of blocks, and their tables."""
    ranks = pairings(min(LANE_ENDS, max(half.plan.transitions[-1].by_ends)))
    return float(ROW_BYTES * ranks * (6 + 2 * half.sizes.bits[-1] / BITS_PER_DIGIT))
