"""The turns and reflections of a board. A *cell* is a square's flat index, `row * cols + col`."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.board import Board, describe_board, presence, shifts_of, squares_of
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._run.checks import check_choice, check_flag

Symmetry: TypeAlias = Literal[
    "half-turn", "quarter-turn", "left-right", "top-bottom", "diagonal", "antidiagonal"
]

# Whether each swaps rows with columns, and then reverses the rows, and the columns.
_RECIPES: dict[Symmetry, tuple[bool, bool, bool]] = {
    "half-turn": (False, True, True),
    "quarter-turn": (True, False, True),  # clockwise
    "left-right": (False, False, True),
    "top-bottom": (False, True, False),
    "diagonal": (True, False, False),
    "antidiagonal": (True, True, True),
}
SYMMETRIES = tuple(_RECIPES)


def image(board: Board, symmetry: Symmetry, square: Square) -> Square:
    """Where a symmetry of the board's rectangle takes `square`."""
    swaps, flips_rows, flips_cols = _RECIPES[symmetry]
    row, col = square[::-1] if swaps else square
    return board.rows - 1 - row if flips_rows else row, board.cols - 1 - col if flips_cols else col


def permutation(board: Board, symmetry: Symmetry) -> NDArray[np.int32]:
    """For each cell, the cell to which a symmetry of the board's rectangle takes it."""
    swaps, flips_rows, flips_cols = _RECIPES[symmetry]
    cells = np.arange(board.rows * board.cols, dtype=np.int32).reshape(board.rows, board.cols)
    flipped = cells[:: -1 if flips_rows else 1, :: -1 if flips_cols else 1]
    return (flipped.T if swaps else flipped).ravel()


def symmetries_of(board: Board) -> list[Symmetry]:
    """The symmetries of the rectangle that take holes to holes and moves to moves.

    The identity has no name, and nor has the quarter-turn's inverse, which the board has with it.
    """
    shifts = set(shifts_of(board))
    may_swap = board.rows == board.cols and shifts == {shift[::-1] for shift in shifts}
    return [
        symmetry
        for symmetry, (swaps, _, _) in _RECIPES.items()
        if (may_swap or not swaps)
        and all(image(board, symmetry, hole) in board.holes for hole in board.holes)
    ]


def symmetry_group(board: Board) -> Iterator[NDArray[np.int32]]:
    """The permutation of the cells by the identity, and then by each other symmetry."""
    yield np.arange(board.rows * board.cols, dtype=np.int32)
    for symmetry in symmetries_of(board):
        yield (cells := permutation(board, symmetry))
        if symmetry == "quarter-turn":
            yield cells[::-1]  # and a half-turn more


def on_vertices(board: Board, cells: NDArray[np.int32]) -> NDArray[np.int32]:
    """A permutation of the board's cells, as one of its vertices."""
    present = presence(board).ravel()
    vertices: NDArray[np.int32] = present.cumsum(dtype=np.int32)[cells[present]] - 1
    return vertices


def mirrored_starts(problem: Problem) -> Iterator[list[Square]]:
    """The squares that are neither a clue nor the end, in sets that begin equally many tours."""
    board = problem.board
    placed = {square for _, square in problem.clues} | ({problem.end} if problem.end else set())
    symmetries = [
        symmetry
        for symmetry in symmetries_of(board)
        if all(image(board, symmetry, square) == square for square in placed)
    ]
    for square in squares_of(board):
        if square not in placed:
            images = {square, *(image(board, symmetry, square) for symmetry in symmetries)}
            if "quarter-turn" in symmetries:
                images |= {image(board, "half-turn", other) for other in images}
            placed |= images
            yield sorted(images)


# Checking what a caller asks for


def with_symmetry(problem: Problem, symmetry: object, distinct: object = False) -> Problem:
    """Check a caller's `symmetry` and `distinct`. A symmetry that moves no square asks nothing."""
    distinct = check_flag("distinct", distinct)
    if symmetry is None and not distinct:
        return problem
    if symmetry is not None and distinct:
        raise InputError("symmetry and distinct cannot be combined; give one or the other")
    if problem.start is not None or problem.end is not None or problem.clues:
        raise InputError(
            f"{'distinct' if distinct else 'symmetry'} cannot be combined with a start, an end or "
            "clues, because it speaks of a tour's moves without their order"
        )
    refuse_wrap(problem.board)
    if distinct:
        return problem._replace(distinct=True)
    named = check_symmetry(problem.board, symmetry)
    return problem._replace(symmetry=named) if moves_a_square(problem.board, named) else problem


def moves_a_square(board: Board, symmetry: Symmetry) -> bool:
    return any(image(board, symmetry, square) != square for square in squares_of(board))


def refuse_wrap(board: Board) -> None:
    if board.wrap:
        raise InputError(
            "symmetry, distinct, turns and crossings are defined only on a board without wrap, "
            f"not on {describe_board(board)}"
        )


def check_symmetry(board: Board, value: object) -> Symmetry:
    """The board's symmetry that a caller names."""
    symmetry = check_choice("symmetry", value, SYMMETRIES)
    if symmetry not in (own := symmetries_of(board)):
        is_holes = symmetry in symmetries_of(Board(board.rows, board.cols))
        raise InputError(
            f"{describe_board(board)} has no {symmetry} symmetry, because "
            f"{'that would take a hole to a square' if is_holes else 'it is not square'}; "
            f"it has {', '.join(own) or 'none'}"
        )
    return symmetry
