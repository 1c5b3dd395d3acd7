"""Visiting tours: one at a time with `iter_tours`, or move by move with `Search`."""

from knights._search.listing import iter_tours
from knights._search.search import Move, Search

__all__ = ["Move", "Search", "iter_tours"]
