"""The board: a rectangle, its holes, and the piece that moves on it."""

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, LimitError
from knights._model.squares import Square, SquareLike, describe, plain_text, read_square
from knights._run.checks import check_integer, counted, integer_pair, is_integer, shown

KNIGHT = (1, 2)
MAX_SIDE = 2**31 - 1  # coordinates are int32
MAX_ARRAY_CELLS = 2**31 - 1  # and so are step numbers

_PICKLE_VERSION = 1


@final
@dataclass(frozen=True, init=False, repr=False)
class Board:
    """A rectangle of squares, less its holes, on which a leaper moves.

    `leaper=(a, b)` is the piece that jumps a squares one way and b the other; the knight is (1, 2).
    """

    __module__ = "knights"  # the name that pickles store

    rows: int
    cols: int
    holes: frozenset[Square]
    leaper: tuple[int, int]

    def __init__(
        self,
        rows: int | np.integer[Any],
        cols: int | np.integer[Any] | None = None,
        *,
        holes: Iterable[SquareLike] = (),
        leaper: Sequence[int] | str = KNIGHT,
    ) -> None:
        height = _read_side("rows", rows)
        width = height if cols is None else _read_side("cols", cols)
        object.__setattr__(self, "rows", height)
        object.__setattr__(self, "cols", width)
        object.__setattr__(self, "holes", _read_holes(holes, height, width))
        object.__setattr__(self, "leaper", _read_leaper(leaper))

    @property
    def accessibility(self) -> NDArray[np.int8]:
        """How many moves each square has on the empty board; 0 at holes."""
        require_at_most(self, MAX_ARRAY_CELLS, "an array of move counts")
        present = presence(self)
        counts = np.zeros(present.shape, np.int8)
        for jump in jumps_of(self.leaper):
            origins, landings = overlap(self, jump)
            counts[origins] += present[landings]
        counts *= present
        return counts

    def __repr__(self) -> str:
        holes = f", holes={sorted(self.holes)}" if self.holes else ""
        leaper = f", leaper={self.leaper}" if self.leaper != KNIGHT else ""
        return f"Board({self.rows}, {self.cols}{holes}{leaper})"

    def _repr_svg_(self) -> str:
        from knights._svg import board_picture, too_large

        return too_large(self, describe_board(self).capitalize()) or board_picture(self)

    def __getstate__(self) -> dict[str, Any]:
        sides, holes = (self.rows, self.cols), sorted(self.holes)
        return {"version": _PICKLE_VERSION, "sides": sides, "holes": holes, "leaper": self.leaper}

    def __setstate__(self, state: Any) -> None:
        match state:
            case {"version": 1, "sides": (rows, cols), "holes": holes, "leaper": leaper}:
                Board.__init__(self, rows, cols, holes=holes, leaper=leaper)
            case _:
                raise InputError(
                    "this pickled Board is damaged, or comes from a later release of knights"
                )


BoardLike: TypeAlias = Board | int | np.integer[Any] | str | Sequence[int]


def as_board(value: object) -> Board:
    """The board that `8`, `(6, 8)`, `"6x8"` or a `Board` stands for."""
    if isinstance(value, Board):
        return value
    if is_integer(value):
        return Board(value)
    if isinstance(value, str) and (sides := read_sides(value)):
        return Board(*sides)
    if isinstance(value, tuple | list | np.ndarray) and np.iterable(value) and len(value) == 2:
        return Board(_read_side("rows", value[0]), _read_side("cols", value[1]))
    raise InputError(
        f"board must be a side such as 8, a pair such as (6, 8), text such as '6x8' or a Board, "
        f"not {shown(value)}"
    )


def read_sides(text: str) -> tuple[int, int] | None:
    """The rows and columns in text such as `8` or `6x8`, or None if it is not of that form."""
    match = re.fullmatch(r"(-?[0-9]{1,30})(?:\s*[x×*]\s*(-?[0-9]{1,30}))?", plain_text(text))
    return (int(match[1]), int(match[2] or match[1])) if match else None


def as_square(board: Board, value: object, name: str = "square") -> Square:
    """The square of `board` that `value` spells; `name` is its role in messages."""
    square = read_square(value, board.rows, board.cols, name)
    if square in board.holes:
        raise InputError(
            f"{name} {describe(square, board.rows)} is a hole; choose a square of the board"
        )
    return square


def piece_name(board: Board) -> str:
    return "knight" if board.leaper == KNIGHT else f"{board.leaper}-leaper"


def describe_board(board: Board) -> str:
    """A board as messages name it: `the 8x8 board with 2 holes`."""
    holes = f" with {counted(len(board.holes), 'hole')}" if board.holes else ""
    return f"the {board.rows}x{board.cols} board{holes}"


def square_count(board: Board) -> int:
    return board.rows * board.cols - len(board.holes)


def squares_of(board: Board) -> Iterable[Square]:
    """The squares in reading order."""
    cells = ((row, col) for row in range(board.rows) for col in range(board.cols))
    return (cell for cell in cells if cell not in board.holes)


@functools.lru_cache
def jumps_of(leaper: tuple[int, int]) -> tuple[Square, ...]:
    """The (row, col) jumps in "fixed" order. A move's *direction* is its index here."""
    a, b = leaper
    clockwise = [(-b, a), (-a, b), (a, b), (b, a), (b, -a), (a, -b), (-a, -b), (-b, -a)]
    return tuple(dict.fromkeys(clockwise))


def attacks(board: Board, one: Square, other: Square) -> bool:
    down, across = abs(one[0] - other[0]), abs(one[1] - other[1])
    return board.leaper in ((down, across), (across, down))


def presence(board: Board) -> NDArray[np.bool_]:
    """A rows×cols array that is False at the holes."""
    present = np.ones((board.rows, board.cols), np.bool_)
    if board.holes:
        present[tuple(np.array(list(board.holes)).T)] = False
    return present


def overlap(board: Board, jump: Square) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The part of the rectangle from which `jump` stays inside it, and the part where it lands."""

    def span(side: int, offset: int) -> slice:
        return slice(max(0, -offset), max(0, side - offset))

    down, across = jump
    origins = span(board.rows, down), span(board.cols, across)
    landings = span(board.rows, -down), span(board.cols, -across)
    return origins, landings


def require_at_most(board: Board, cells: int, work: str) -> None:
    """Refuse a board whose rectangle is larger than `work` supports."""
    if board.rows * board.cols > cells:
        raise LimitError(
            f"the {board.rows}x{board.cols} board is too large: "
            f"the limit for {work} is {cells:,} squares"
        )


def _read_side(name: str, value: object) -> int:
    side = check_integer(name, value)
    if side > MAX_SIDE:
        raise LimitError(f"the limit for {name} is {MAX_SIDE:,}, not {shown(side)}")
    return side


def _read_holes(holes: object, rows: int, cols: int) -> frozenset[Square]:
    if isinstance(holes, str) or not np.iterable(holes):
        raise InputError(
            f"holes must be a list of squares, such as [(0, 0), 'h8'], not {shown(holes)}"
        )
    squares = frozenset(read_square(hole, rows, cols, "hole") for hole in holes)
    if len(squares) == rows * cols:
        raise InputError(f"every square of the {rows}x{cols} board is a hole; leave at least one")
    return squares


def _read_leaper(value: object) -> tuple[int, int]:
    if isinstance(value, str):
        match = re.fullmatch(r"\(?([0-9]{1,9})[,\s]+([0-9]{1,9})\)?", plain_text(value))
        lengths = (int(match[1]), int(match[2])) if match else None
    else:
        lengths = integer_pair(value)
    if lengths is None or min(lengths) < 0 or not 0 < max(lengths) <= MAX_SIDE:
        raise InputError(
            f"leaper must be two whole numbers from 0 to {MAX_SIDE:,}, not both 0, "
            f"such as (1, 2), not {shown(value)}"
        )
    return min(lengths), max(lengths)
