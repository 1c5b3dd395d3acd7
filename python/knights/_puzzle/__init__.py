"""Puzzles: a few steps of a tour, from which the rest can be worked out."""

from knights._puzzle.making import make_puzzle
from knights._puzzle.puzzle import Puzzle

__all__ = ["Puzzle", "make_puzzle"]
