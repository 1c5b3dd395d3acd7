"""Proofs from squares with too few neighbours: a tour needs one move in and another out."""

from itertools import chain, islice, product

from knights._model.board import Board, moves_from, shifts_of
from knights._model.problem import Problem
from knights._model.squares import Square, describe

_HOLES_EXAMINED = 5000  # keeps the proof quick on a board with very many


def neighbour_obstacle(problem: Problem) -> str | None:
    board = problem.board
    dead_ends = []
    for square in sorted(_suspects(board)):
        moves = len(list(islice(moves_from(board, square), 2)))
        if moves == 0:
            return f"no move leads to or from {describe(square, board.rows)}"
        if moves == 1:
            dead_ends.append(square)
    return _dead_end_obstacle(problem, dead_ends) if dead_ends else None


def _dead_end_obstacle(problem: Problem, dead_ends: list[Square]) -> str | None:
    def name(square: Square) -> str:
        return describe(square, problem.board.rows)

    if problem.closed:
        return f"{name(dead_ends[0])} has only one neighbour, and a closed tour needs two"
    for step, square in problem.clues:
        if square in dead_ends[:2]:
            return f"{name(square)} has only one neighbour, so it cannot be step {step}"
    ends = [end for end in (problem.start, problem.end) if end is not None]
    others = [square for square in dead_ends if square not in ends]
    if len(ends) + len(others) <= 2:
        return None
    named = [name(square) for square in others[: 3 - len(ends)]]
    if len(named) == 1:
        subject = f"{named[0]} has only one neighbour, so it"
    else:
        subject = f"{', '.join(named[:-1])} and {named[-1]} have only one neighbour each, so each"
    taken = f", and must already have one on {' and one on '.join(map(name, ends))}" if ends else ""
    return f"{subject} must be an end of the tour, but a tour has only two ends{taken}"


def _suspects(board: Board) -> set[Square]:
    """The squares that may be short of moves: those next to a hole, and a sample of the rest.

    Without holes, the number of moves changes only at a shift's length from an edge, so a few rows
    and columns stand for all.
    """

    lengths = {length for shift in shifts_of(board) for length in shift if length >= 0}

    def sample(side: int) -> set[int]:
        lines = (0, 1, side - 1, *lengths, *(side - length for length in lengths))
        return {line for line in lines if 0 <= line < side}

    holes = islice(board.holes, _HOLES_EXAMINED)
    beside_holes = chain.from_iterable(moves_from(board, hole) for hole in holes)
    return {*product(sample(board.rows), sample(board.cols)), *beside_holes} - board.holes
