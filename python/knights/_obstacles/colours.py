"""Proofs from the colours of the squares, for a piece that changes colour at every move."""

from itertools import pairwise

from knights._model.board import Board, changes_colour, square_count
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._obstacles.steps import given_steps, name_step

_RULE = "every move changes colour"


def colour_obstacle(problem: Problem) -> str | None:
    board = problem.board
    if not changes_colour(board):
        return None
    counts = _colour_counts(board)
    more, fewer = max(counts), min(counts)
    if more - fewer > (0 if problem.closed else 1):
        need = (
            "a closed tour has equally many squares of each"
            if problem.closed
            else "a tour has at most one more square of one colour than of the other"
        )
        return f"{_RULE}, so {need}, but the board has {more} of one and {fewer} of the other"

    steps = given_steps(problem)
    if more > fewer:
        for step in steps:
            is_commoner = counts[_colour(step.square)] == more
            if is_commoner != (step.number % 2 == 1):
                return (
                    f"{_RULE}, and the board has {more} squares of one colour and {fewer} of the "
                    f"other, so the first, the last and every odd step are on the commoner colour "
                    f"and every even step on the rarer, but {name_step(problem, step)} is on the "
                    f"{'commoner' if is_commoner else 'rarer'}"
                )
    for earlier, later in pairwise(steps):
        moves = later.number - earlier.number
        if (_colour(earlier.square) + moves) % 2 != _colour(later.square):
            return (
                f"{_RULE}, and steps {earlier.number} and {later.number} are an "
                f"{'odd' if moves % 2 else 'even'} number of moves apart, but "
                f"{name_step(problem, earlier)} and {name_step(problem, later)} have "
                f"{'the same colour' if moves % 2 else 'different colours'}"
            )
    return None


def _colour(square: Square) -> int:
    return (square[0] + square[1]) % 2


def _colour_counts(board: Board) -> tuple[int, int]:
    odd = board.rows * board.cols // 2 - sum(map(_colour, board.holes))
    return square_count(board) - odd, odd
