"""The backtracker: `stack` is the int8 stack, `moves` sorts the moves, and the rest prune."""

from knightcore.backtrack.moves import Moves
from knightcore.backtrack.stack import Stack

__all__ = ["Moves", "Stack"]
