"""The sweep, which counts tours without visiting them. docs/sweep.md explains its words."""

from knightcore.sweep import blocks, census, gather, lanes, layers, linker, meeting, patterns

__all__ = ["blocks", "census", "gather", "lanes", "layers", "linker", "meeting", "patterns"]
