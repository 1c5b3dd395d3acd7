"""A search at one moment, as its pictures and its text show it."""

from typing import Literal, NamedTuple

from knights._model.problem import Problem
from knights._model.squares import Square


class Candidate(NamedTuple):
    """A legal move from the top of the stack."""

    square: Square
    onward: int  # the unvisited squares that it attacks
    fate: Literal["waiting", "tried", "pruned"]


class Position(NamedTuple):
    problem: Problem
    path: list[Square]
    tried: list[list[Square]]  # for each square of the path, the moves from it that were undone
    candidates: list[Candidate]  # in the order in which they are tried
    is_tour: bool
    tally: str  # the depth, and the work so far
