"""The sweep, which counts tours without visiting them. docs/sweep.md explains its words."""

from knightcore.sweep import census, gather, layers, linker, patterns

__all__ = ["census", "gather", "layers", "linker", "patterns"]
