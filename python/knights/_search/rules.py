"""Which moves are legal by hand, and why the others are not."""

from knights._model.board import attacks, piece_name
from knights._model.problem import Problem
from knights._model.squares import Square, describe


def why_illegal(problem: Problem, path: list[Square], square: Square) -> str | None:
    """Why `square` may not follow `path`, or None if it may."""
    board = problem.board
    if square in path:
        return f"that square was visited at step {path.index(square) + 1}"
    if path and not attacks(board, path[-1], square):
        return f"it is not a {piece_name(board)}'s move from {describe(path[-1], board.rows)}"
    return _clue_clash(problem, len(path) + 1, square)


def _clue_clash(problem: Problem, step: int, square: Square) -> str | None:
    """Why the start or a clue keeps `square` from being this step, or None if neither does."""
    rows = problem.board.rows
    given = problem.clues if problem.start is None else ((1, problem.start), *problem.clues)
    for clue_step, clue_square in given:
        if clue_step == step and clue_square != square:
            return f"step {step} must be on {describe(clue_square, rows)}"
        if clue_step != step and clue_square == square:
            return f"that square is kept for step {clue_step}"
    return None
