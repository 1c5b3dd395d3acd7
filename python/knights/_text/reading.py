"""What the readers of tours are told, and what they give back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.attempt import Attempt
from knights._model.board import MAX_ARRAY_CELLS, Board, Wrap, shifts_of
from knights._model.piece import KNIGHT, Piece
from knights._model.squares import Square, SquareLike
from knights._model.tour import Tour
from knights._text.decode import InputTooLarge
from knights._text.passages import FEW, Passage

Numbers: TypeAlias = NDArray[np.int64]


class Given(NamedTuple):
    """What is known of the board and the rules: all of the board, or its holes, piece or wrap."""

    board: Board | None = None
    holes: Sequence[str] = ()
    leaper: Piece | None = None
    wrap: Wrap | None = None
    closed: bool = False
    size: int | None = None  # how many squares a puzzle's rules say that there are
    hole_marks: str = ""  # that are holes in a grid with no other mark, as `#` always is

    def board_for(self, rows: int, cols: int, holes: Sequence[Square] = ()) -> Board:
        """The board to hold a tour to, when the text itself suggests these."""
        if self.board is not None:
            return self.board
        if rows * cols > MAX_ARRAY_CELLS:
            raise InputTooLarge(
                f"the squares span a {rows}x{cols} board, "
                f"but the limit is {MAX_ARRAY_CELLS:,} squares"
            )
        every_hole: list[SquareLike] = [*holes, *self.holes]
        return Board(rows, cols, holes=every_hole, leaper=self.leaper or KNIGHT, wrap=self.wrap)


class Reading(NamedTuple):
    line: int
    form: str  # how the text was understood, such as "a grid of 5x5, numbered from 0"
    result: Tour | InputError  # an `InvalidTourError`, unless the text cannot be read at all
    board: Board | None = None
    is_sure: bool = False  # Text that resembles a tour by chance counts only if none is sure.
    passages: Sequence[Passage] = ()  # those that it was read from
    attempt: Attempt | None = None  # what the text shows, if it is readable but not a tour
    must_close: bool = False  # by the rules of a puzzle

    @property
    def tour(self) -> Tour | None:
        return self.result if isinstance(self.result, Tour) else None

    @property
    def is_unfinished(self) -> bool:
        """Whether its only fault is that squares are left."""
        return self.attempt is not None and str(self.result).endswith("unvisited")


def tour_or_fault(check: Callable[..., Tour], *arguments: object) -> Tour | InputError:
    try:
        return check(*arguments)
    except InputError as fault:
        return fault.with_traceback(None)


def are_mostly_moves(jumps: Numbers, board: Board) -> bool:
    """Whether the piece can make so many of the jumps that they are surely meant as a tour."""
    lengths = {(abs(down), abs(across)) for down, across in shifts_of(board)}
    moves = sum((abs(jumps) == it).all(axis=1).sum() for it in lengths)
    return bool(moves >= max(FEW, len(jumps) / 2))
