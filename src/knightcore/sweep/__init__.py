"""The sweep, which counts tours without visiting them. docs/sweep.md explains its words."""

from knightcore.sweep import blocks, census, gather, linker, packing, pairings, patterns, slabs

__all__ = ["blocks", "census", "gather", "linker", "packing", "pairings", "patterns", "slabs"]
