"""What the readers of tours are told, what they give back, and how they tell tours apart."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.attempt import Attempt
from knights._model.board import MAX_ARRAY_CELLS, Board, Wrap, shifts_of
from knights._model.piece import KNIGHT, Piece
from knights._model.squares import Square
from knights._model.tour import Tour
from knights._text.decode import InputTooLarge
from knights._text.passages import FEW, Passage

Numbers: TypeAlias = NDArray[np.int64]
Part = TypeVar("Part")


class Given(NamedTuple):
    """What the user said about the board: all of it, or only its holes, piece or wrap."""

    board: Board | None = None
    holes: Sequence[str] = ()
    leaper: Piece | None = None
    wrap: Wrap | None = None

    def board_for(
        self,
        rows: int,
        cols: int,
        holes: Sequence[Square] = (),
        leaper: Piece = KNIGHT,
        wrap: Wrap | None = None,
    ) -> Board:
        """The board to hold a tour to, when the text itself suggests these."""
        if self.board is not None:
            return self.board
        if rows * cols > MAX_ARRAY_CELLS:
            raise InputTooLarge(
                f"the squares span a {rows}x{cols} board, "
                f"but the limit is {MAX_ARRAY_CELLS:,} squares"
            )
        return Board(
            rows,
            cols,
            holes=[*holes, *self.holes],
            leaper=self.leaper or leaper,
            wrap=self.wrap or wrap,
        )


class Reading(NamedTuple):
    line: int
    form: str  # how the text was understood, such as "a grid of 5x5, numbered from 0"
    result: Tour | InputError  # an `InvalidTourError`, unless the text cannot be read at all
    board: Board | None = None
    is_sure: bool = False  # Text that resembles a tour by chance counts only if none is sure.
    passages: Sequence[Passage] = ()  # those that it was read from
    proviso: str | None = None  # what had to be assumed to call it a tour, and how to settle that
    attempt: Attempt | None = None  # what the text shows, if it is readable but not a tour

    @property
    def tour(self) -> Tour | None:
        return self.result if isinstance(self.result, Tour) else None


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


def until_repeated(
    parts: list[Part], contents: Callable[[Part], set[int]], least: int = 1
) -> Iterator[list[Part]]:
    """Group parts by tour. The next begins at a part of `least` items or more, mostly old ones."""
    start, seen = 0, set[int]()
    for at, new in enumerate(map(contents, parts) if len(parts) > 1 else ()):
        if len(new) >= least and len(seen & new) > 0.7 * min(len(seen), len(new)):
            yield parts[start:at]
            start, seen = at, set()
        seen |= new
    yield parts[start:]
