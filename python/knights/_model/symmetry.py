"""The turns and reflections of a board. A *cell* is a square's flat index, `row * cols + col`."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.layout import Layout, describe_board, shifts_of, squares_of
from knights._model.squares import Square
from knights._run.checks import check_choice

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


def image(board: Layout, symmetry: Symmetry, square: Square) -> Square:
    """Where a symmetry of the board's rectangle takes `square`."""
    swaps, flips_rows, flips_cols = _RECIPES[symmetry]
    row, col = square[::-1] if swaps else square
    return board.rows - 1 - row if flips_rows else row, board.cols - 1 - col if flips_cols else col


def permutation(board: Layout, symmetry: Symmetry) -> NDArray[np.int32]:
    """For each cell, the cell to which a symmetry of the board's rectangle takes it."""
    swaps, flips_rows, flips_cols = _RECIPES[symmetry]
    cells = np.arange(board.rows * board.cols, dtype=np.int32).reshape(board.rows, board.cols)
    flipped = cells[:: -1 if flips_rows else 1, :: -1 if flips_cols else 1]
    return (flipped.T if swaps else flipped).ravel()


def symmetries_of(board: Layout) -> list[Symmetry]:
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


def moves_a_square(board: Layout, symmetry: Symmetry) -> bool:
    return any(image(board, symmetry, square) != square for square in squares_of(board))


def refuse_wrap(board: Layout) -> None:
    if board.wrap:
        raise InputError(
            "symmetry, distinct, turns and crossings are defined only on a board without wrap, "
            f"not on {describe_board(board)}"
        )


def check_symmetry(board: Layout, value: object) -> Symmetry:
    """The board's symmetry that a caller names."""
    symmetry = check_choice("symmetry", value, SYMMETRIES)
    if symmetry not in (own := symmetries_of(board)):
        is_holes = symmetry in symmetries_of(Layout(board.rows, board.cols))
        raise InputError(
            f"{describe_board(board)} has no {symmetry} symmetry, because "
            f"{'that would take a hole to a square' if is_holes else 'it is not square'}; "
            f"it has {', '.join(own) or 'none'}"
        )
    return symmetry
