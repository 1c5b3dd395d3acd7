"""The squares from which a search sets out."""

from collections.abc import Iterator
from itertools import islice

from knights._model.board import squares_of
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._obstacles import find_obstacle
from knights._obstacles.distances import distance_obstacle


def legal_starts(problem: Problem) -> Iterator[Square]:
    """The squares that may stand first, in reading order."""
    if problem.start is not None:
        return iter([problem.start])
    taken = {square for _, square in problem.clues}
    return (square for square in squares_of(problem.board) if square not in taken)


def searched_starts(problem: Problem) -> Iterator[Square]:
    """The legal starts, but only the first where each cycle counts once."""
    return islice(legal_starts(problem), 1 if problem.cycles_once else None)


def is_hopeless(problem: Problem, start: Square) -> bool:
    """Whether a quick proof rules out every tour from a legal start."""
    begun = problem._replace(start=start)
    # Distance may rule out nearly every start, and does so without a look at the whole board.
    return start == problem.end or bool(distance_obstacle(begun) or find_obstacle(begun))
