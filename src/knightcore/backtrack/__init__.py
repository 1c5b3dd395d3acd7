"""The backtracker: `stack` is the int8 stack, `moves` sorts the moves, and the rest prune."""

from knightcore.backtrack import moves, stack

__all__ = ["moves", "stack"]
