"""What a planned sweep will cost in time, memory and disk.

The memory is meant as an upper bound, since a count is let in or refused by it.
`bench/test_allowances.py` holds it against the real peaks.
"""

import numpy as np

from knightcore.sweep.blocks import BITS_PER_LIMB
from knightcore.sweep.pairings import ENDS_LIMIT
from knights._model.cycles import CycleGraph
from knights._sweep.plan import Plan, pairings
from knights._sweep.sizes import Sizes

MAX_PATTERNS = 2**32 - 2
LAYER_SLACK = 1.15  # a layer overlaps the next a little, and its size is only modelled
ARENA_SLACK = 1.06  # for the gaps between chunks
LINK_BYTES = 100  # for each pattern of the chunk that a thread is making
TABLE_BYTES = 16  # for each rank of the largest block: a few maps are written out in full
SMALL_TABLE_BYTES, SMALL_TABLES = 32, 4 << 20  # more are, up to this size, for smaller blocks

LAYER_SECONDS = 5e-5
PATTERN_SECONDS = 1.9e-7
ENTRY_SECONDS = 1.2e-10
NONZERO_SECONDS = 9e-10
BYTE_SECONDS = 4.5e-10
DISK_BYTE_SECONDS = 7e-10
DIAGRAM_BYTE_SECONDS = 6e-8


class Estimate:
    """Times are for one thread, and sizes are in bytes."""

    def __init__(self, plan: Plan, graph: CycleGraph) -> None:
        self.plan = plan
        self.sizes = sizes = Sizes(plan, graph)
        transitions, layers = plan.transitions, sizes.layers
        ends = np.array([max(transition.by_ends) for transition in transitions], int)

        self.layer_seconds: list[float] = (
            LAYER_SECONDS
            + PATTERN_SECONDS * sizes.patterns
            + ENTRY_SECONDS * sizes.entries
            + NONZERO_SECONDS * sizes.nonzero
            + BYTE_SECONDS * layers
        ).tolist()
        self.seconds = sum(self.layer_seconds)
        self.disk_seconds = DISK_BYTE_SECONDS * float(layers.sum())
        diagrams = sum(len(transition.target) for transition in set(transitions))
        self.planning_seconds = DIAGRAM_BYTE_SECONDS * diagrams + LAYER_SECONDS * len(transitions)
        self.layer = float(layers.max(initial=0))
        self.disk = 2 * self.layer
        self.chunk = float(sizes.largest_chunks.max(initial=0))
        self.hopeless = (
            ends.max(initial=0) > ENDS_LIMIT or sizes.patterns.max(initial=0) > MAX_PATTERNS
        )

        ranks = np.array([pairings(most) for most in ends.tolist()], float)
        sums = ranks * np.where(sizes.bits > 24, 8 * np.ceil(sizes.bits / BITS_PER_LIMB), 4)
        tables = TABLE_BYTES * ranks + np.minimum(SMALL_TABLE_BYTES * ranks, SMALL_TABLES)
        links = LINK_BYTES * np.minimum(
            sizes.patterns, plan.cutting.chunk_cost / plan.cutting.pattern_cost
        )
        self._scratch = (
            float(sum(part.max(initial=0) for part in (sums, tables, links))) + self.chunk
        )

    def overhead(self, threads: int) -> float:
        """The memory that is not chunks."""
        return self.plan.bytes + threads * self._scratch

    def memory(self, threads: int, in_folder: bool) -> float:
        layers, parts, chunks = self.sizes.layers, self.sizes.parts, self.sizes.largest_chunks
        if in_folder:
            # A task has about the square root of a layer's chunks open at once, and makes one.
            sources = np.minimum(layers, layers / np.sqrt(parts) + 3 * chunks)
            held = threads * (sources + chunks)
        else:
            # Sources go as targets come, but with few chunks, both layers are alive at once.
            before = np.roll(layers, 1)
            held = np.minimum(before + layers, np.maximum(before, layers) + (threads + 1) * chunks)
        return self.overhead(threads) + LAYER_SLACK * float(held.max(initial=0))
