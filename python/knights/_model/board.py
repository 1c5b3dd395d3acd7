"""The board: a rectangle, its holes, the edges that are joined, and the piece that moves on it.

A *shift* is what a move adds to the row and the column. It is the piece's jump, less a whole side
where that crosses a joined edge. So a wrapped board is a plain one with more shifts, and whatever
is worked out from `shifts_of` holds on both.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, LimitError
from knights._model.piece import KNIGHT, Jump, Leaper, Piece, jumps_of, name_of, read_piece
from knights._model.squares import Square, SquareLike, algebraic, describe, plain_text, read_square
from knights._run.checks import check_choice, check_integer, counted, is_integer, shown

Wrap: TypeAlias = Literal["left-right", "top-bottom", "torus"]
Sides: TypeAlias = int | np.integer[Any] | str | Sequence[int]

WRAPS: tuple[Wrap, ...] = ("left-right", "top-bottom", "torus")
MAX_SIDE = 2**31 - 1  # coordinates are int32
MAX_ARRAY_CELLS = 2**31 - 1  # and so are step numbers
MAX_JUMPS = 127  # `accessibility` is int8
MAX_SHIFTS = 255  # a tour keeps a byte for each move

_MAX_LISTED_CELLS = 1 << 22  # at about a kilobyte each


@final
@dataclass(frozen=True, init=False, repr=False)
class Board:
    """A rectangle of squares, less its holes, on which a leaper moves.

    The size is `8`, `6, 8`, `(6, 8)` or `"6x8"`. `leaper=(a, b)` is the piece that jumps a squares
    one way and b the other; the knight is (1, 2). It may also be a name, such as "king", or a list,
    for a piece with all their moves. `wrap` joins the edges: "left-right", "top-bottom" or "torus".
    """

    __module__ = "knights"  # the name that pickles store

    rows: int
    cols: int
    holes: frozenset[Square]
    leapers: Piece
    wrap: Wrap | None

    def __init__(
        self,
        rows: Sides,
        cols: int | np.integer[Any] | None = None,
        *,
        holes: Iterable[SquareLike] = (),
        leaper: Leaper = (1, 2),
        wrap: Wrap | None = None,
    ) -> None:
        sides = (_as_sides(rows) or (rows, rows)) if cols is None else (rows, cols)
        height, width = map(_read_side, ("rows", "cols"), sides)
        object.__setattr__(self, "rows", height)
        object.__setattr__(self, "cols", width)
        object.__setattr__(self, "holes", _read_holes(holes, height, width))
        object.__setattr__(self, "leapers", read_piece(leaper))
        object.__setattr__(
            self, "wrap", wrap if wrap is None else check_choice("wrap", wrap, WRAPS)
        )
        if len(self.leapers) > 1:
            _limit_moves(self)

    @property
    def leaper(self) -> tuple[int, int] | None:
        """The piece's leap, or None if it has several, which `leapers` lists."""
        return self.leapers[0] if len(self.leapers) == 1 else None

    @property
    def accessibility(self) -> NDArray[np.int8]:
        """How many moves each square has on the empty board; 0 at holes."""
        require_at_most(self, MAX_ARRAY_CELLS, "an array of move counts")
        present = presence(self)
        counts = np.zeros(present.shape, np.int8)
        for shift in shifts_of(self):
            origins, landings = overlap(self, shift)
            counts[origins] += present[landings]
        counts *= present
        return counts

    def name(self, square: SquareLike) -> str:
        """A square's name, such as "b6". As in chess, a1 is at the bottom left."""
        return algebraic(self.square(square), self.rows)

    def square(self, name: SquareLike) -> Square:
        """The 0-based (row, col), from the top left, that a name such as "b6" stands for."""
        return read_square(name, self.rows, self.cols, "square")

    def graph(self) -> dict[Square, list[Square]]:
        """Each square and those that it attacks, as `knights.graphs` and networkx take them."""
        require_at_most(self, _MAX_LISTED_CELLS, "a graph")
        return {square: list(moves_from(self, square)) for square in squares_of(self)}

    def __repr__(self) -> str:
        holes = f", holes={sorted(self.holes)}" if self.holes else ""
        leaper = f", leaper={self.leaper or list(self.leapers)}" if self.leapers != KNIGHT else ""
        wrap = f", wrap={self.wrap!r}" if self.wrap else ""
        return f"Board({self.rows}, {self.cols}{holes}{leaper}{wrap})"

    def _repr_svg_(self) -> str:
        from knights._svg import board_picture, too_large

        return too_large(self, describe_board(self).capitalize()) or board_picture(self)

    def __getstate__(self) -> dict[str, Any]:
        state = arguments_of(self)
        sides = state.pop("rows"), state.pop("cols")
        return {"version": stored_version(self), "sides": sides, **state}

    def __setstate__(self, state: Any) -> None:
        match state:
            case {"version": 1 | 2, "sides": (rows, cols), "holes": holes, "leaper": leaper}:
                Board.__init__(self, rows, cols, holes=holes, leaper=leaper, wrap=state.get("wrap"))
            case _:
                raise InputError(
                    "this pickled Board is damaged, or comes from a later release of knights"
                )


BoardLike: TypeAlias = Board | Sides


def as_board(value: object) -> Board:
    """The board that `8`, `(6, 8)`, `"6x8"` or a `Board` stands for."""
    if isinstance(value, Board):
        return value
    if sides := _as_sides(value):
        return Board(sides)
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


def with_holes(board: Board, holes: Iterable[Square]) -> Board:
    """The same board with these holes in place of its own."""
    return Board(board.rows, board.cols, holes=holes, leaper=board.leapers, wrap=board.wrap)


def arguments_of(board: Board) -> dict[str, Any]:
    """The arguments that make the board, as every stored form has them."""
    sides = {"rows": board.rows, "cols": board.cols}
    rest = {"holes": sorted(board.holes), "leaper": board.leaper or board.leapers}
    return {**sides, **rest, **({"wrap": board.wrap} if board.wrap else {})}


def stored_version(board: Board) -> int:
    """Version 1 of each stored form has one leap and no `wrap`, and is used wherever it can be."""
    return 1 if board.leaper and not board.wrap else 2


def piece_name(board: Board) -> str:
    return name_of(board.leapers)


def describe_board(board: Board) -> str:
    """A board as messages name it: `the 8x8 board with 2 holes`, or `the 5x5 torus`."""
    shape = {None: "board", "torus": "torus"}.get(board.wrap, f"{board.wrap} cylinder")
    holes = f" with {counted(len(board.holes), 'hole')}" if board.holes else ""
    return f"the {board.rows}x{board.cols} {shape}{holes}"


def square_count(board: Board) -> int:
    return board.rows * board.cols - len(board.holes)


def squares_of(board: Board) -> Iterable[Square]:
    """The squares in reading order."""
    cells = ((row, col) for row in range(board.rows) for col in range(board.cols))
    return (cell for cell in cells if cell not in board.holes)


def shifts_of(board: Board, jumps: tuple[Jump, ...] | None = None) -> tuple[Jump, ...]:
    """The shifts in "fixed" order, in which a move's *direction* is its index; or as `jumps` go."""
    jumps = jumps or jumps_of(board.leapers)
    return _wrapped(jumps, board.rows, board.cols, board.wrap) if board.wrap else jumps


@functools.lru_cache
def _wrapped(jumps: tuple[Jump, ...], rows: int, cols: int, wrap: Wrap) -> tuple[Jump, ...]:
    def ways(length: int, side: int, is_joined: bool) -> list[int]:
        both = [length % side, length % side - side] if is_joined else [length]
        return [way for way in both if abs(way) < side]

    shifts: list[Jump] = []
    for down, across in jumps:
        shifts += product(
            ways(down, rows, wrap != "left-right"), ways(across, cols, wrap != "top-bottom")
        )
    return tuple(shift for shift in dict.fromkeys(shifts) if shift != (0, 0))


def is_knights_rectangle(board: Board) -> bool:
    """Whether this is the knight on a whole, plain rectangle, of which the theorems speak."""
    return not board.holes and shifts_of(board) == jumps_of(KNIGHT)


def changes_colour(board: Board) -> bool:
    """Whether every move changes colour, with the squares coloured as in chess."""
    return all((down + across) % 2 for down, across in shifts_of(board))


def attacks(board: Board, one: Square, other: Square) -> bool:
    return (other[0] - one[0], other[1] - one[1]) in shifts_of(board)


def moves_from(board: Board, square: Square) -> Iterator[Square]:
    """The squares that `square` attacks."""
    for down, across in shifts_of(board):
        row, col = square[0] + down, square[1] + across
        if 0 <= row < board.rows and 0 <= col < board.cols and (row, col) not in board.holes:
            yield row, col


def presence(board: Board) -> NDArray[np.bool_]:
    """A rows×cols array that is False at the holes."""
    present = np.ones((board.rows, board.cols), np.bool_)
    if board.holes:
        present[tuple(np.array(list(board.holes)).T)] = False
    return present


def overlap(board: Board, shift: Jump) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The part of the rectangle from which `shift` stays inside it, and the part where it lands."""

    def span(side: int, offset: int) -> slice:
        return slice(max(0, -offset), max(0, side - offset))

    down, across = shift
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


def _as_sides(value: Any) -> tuple[Any, Any] | None:
    """The two sides, not yet checked, of `8`, `(6, 8)` or `"6x8"`."""
    if isinstance(value, str):
        return read_sides(value)
    if isinstance(value, tuple | list | np.ndarray) and np.iterable(value) and len(value) == 2:
        return value[0], value[1]
    return (value, value) if is_integer(value) else None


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


def _limit_moves(board: Board) -> None:
    for moves, most, what in (
        (jumps_of(board.leapers), MAX_JUMPS, "jumps"),
        (shifts_of(board), MAX_SHIFTS, "jumps, counting each way across the joined edges"),
    ):
        if len(moves) > most:
            raise LimitError(
                f"the piece has {len(moves):,} {what}, but the limit is {most}; "
                "knights.graphs takes any graph"
            )
