"""The board: a rectangle, its holes, the edges that are joined, and the piece that moves on it.

A piece's *leap* such as (1, 2) stands for every *jump* of those lengths, such as (-2, 1). A *shift*
is what a move adds to the row and the column: the jump, less a whole side where that crosses a
joined edge. So a wrapped board is a plain one with more shifts, and whatever is worked out from
`shifts_of` holds on both.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, LimitError
from knights._model.squares import Square, SquareLike, describe, plain_text, read_square
from knights._run.checks import (
    check_choice,
    check_integer,
    counted,
    integer_pair,
    is_integer,
    shown,
)

Wrap: TypeAlias = Literal["left-right", "top-bottom", "torus"]
Sides: TypeAlias = int | np.integer[Any] | str | Sequence[int]
Jump: TypeAlias = tuple[int, int]  # down and across
Piece: TypeAlias = tuple[tuple[int, int], ...]  # its leaps in order, each with the shorter first
Leaper: TypeAlias = str | Sequence[int] | Sequence[str | Sequence[int]]

WRAPS: tuple[Wrap, ...] = ("left-right", "top-bottom", "torus")
MAX_SIDE = 2**31 - 1  # coordinates are int32
MAX_ARRAY_CELLS = 2**31 - 1  # and so are step numbers
MAX_JUMPS = 127  # `accessibility` is int8
MAX_SHIFTS = 255  # a tour keeps a byte for each move

KNIGHT: Piece = ((1, 2),)
PIECES: dict[str, Piece] = {
    "knight": KNIGHT,
    "camel": ((1, 3),),
    "giraffe": ((1, 4),),
    "zebra": ((2, 3),),
    "antelope": ((3, 4),),
    "wazir": ((0, 1),),
    "king": ((0, 1), (1, 1)),
    "gnu": ((1, 2), (1, 3)),
    "fiveleaper": ((0, 5), (3, 4)),
}


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Layout:
    """What the public `Board` holds. Equality goes by the fields, whichever class has them."""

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
        sides = (as_sides(rows) or (rows, rows)) if cols is None else (rows, cols)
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

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, Layout) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.rows, self.cols, self.holes, self.leapers, self.wrap))

    def __repr__(self) -> str:
        holes = f", holes={sorted(self.holes)}" if self.holes else ""
        leaper = f", leaper={self.leaper or list(self.leapers)}" if self.leapers != KNIGHT else ""
        wrap = f", wrap={self.wrap!r}" if self.wrap else ""
        return f"Board({self.rows}, {self.cols}{holes}{leaper}{wrap})"


def read_sides(text: str) -> tuple[int, int] | None:
    """The rows and columns in text such as `8` or `6x8`, or None if it is not of that form."""
    match = re.fullmatch(r"(-?[0-9]{1,30})(?:\s*[x×*]\s*(-?[0-9]{1,30}))?", plain_text(text))
    return (int(match[1]), int(match[2] or match[1])) if match else None


def as_square(board: Layout, value: object, name: str = "square") -> Square:
    """The square of `board` that `value` spells; `name` is its role in messages."""
    square = read_square(value, board.rows, board.cols, name)
    if square in board.holes:
        raise InputError(
            f"{name} {describe(square, board.rows)} is a hole; choose a square of the board"
        )
    return square


def with_holes(board: Layout, holes: Iterable[Square]) -> Layout:
    """The same board with these holes, which are not checked, in place of its own."""
    layout = object.__new__(Layout)
    vars(layout).update(vars(board), holes=frozenset(holes))
    return layout


def arguments_of(board: Layout) -> dict[str, Any]:
    """The arguments that make the board, as every stored form has them."""
    sides = {"rows": board.rows, "cols": board.cols}
    rest = {"holes": sorted(board.holes), "leaper": board.leaper or board.leapers}
    return {**sides, **rest, **({"wrap": board.wrap} if board.wrap else {})}


def stored_version(board: Layout) -> int:
    """Version 1 of each stored form has one leap and no `wrap`, and is used wherever it can be."""
    return 1 if board.leaper and not board.wrap else 2


def piece_name(board: Layout) -> str:
    return name_of(board.leapers)


def describe_board(board: Layout) -> str:
    """A board as messages name it: `the 8x8 board with 2 holes`, or `the 5x5 torus`."""
    shape = {None: "board", "torus": "torus"}.get(board.wrap, f"{board.wrap} cylinder")
    holes = f" with {counted(len(board.holes), 'hole')}" if board.holes else ""
    return f"the {board.rows}x{board.cols} {shape}{holes}"


def square_count(board: Layout) -> int:
    return board.rows * board.cols - len(board.holes)


def squares_of(board: Layout) -> Iterable[Square]:
    """The squares in reading order."""
    cells = ((row, col) for row in range(board.rows) for col in range(board.cols))
    return (cell for cell in cells if cell not in board.holes)


def shifts_of(board: Layout, jumps: tuple[Jump, ...] | None = None) -> tuple[Jump, ...]:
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


def is_knights_rectangle(board: Layout) -> bool:
    """Whether this is the knight on a whole, plain rectangle, of which the theorems speak."""
    return not board.holes and shifts_of(board) == jumps_of(KNIGHT)


def changes_colour(board: Layout) -> bool:
    """Whether every move changes colour, with the squares coloured as in chess."""
    return all((down + across) % 2 for down, across in shifts_of(board))


def attacks(board: Layout, one: Square, other: Square) -> bool:
    return (other[0] - one[0], other[1] - one[1]) in shifts_of(board)


def moves_from(board: Layout, square: Square) -> Iterator[Square]:
    """The squares that `square` attacks."""
    for down, across in shifts_of(board):
        row, col = square[0] + down, square[1] + across
        if 0 <= row < board.rows and 0 <= col < board.cols and (row, col) not in board.holes:
            yield row, col


def presence(board: Layout) -> NDArray[np.bool_]:
    """A rows×cols array that is False at the holes."""
    present = np.ones((board.rows, board.cols), np.bool_)
    if board.holes:
        places = np.fromiter(chain.from_iterable(board.holes), np.intp)
        present[places[::2], places[1::2]] = False
    return present


def overlap(board: Layout, shift: Jump) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
    """The part of the rectangle from which `shift` stays inside it, and the part where it lands."""

    def span(side: int, offset: int) -> slice:
        return slice(max(0, -offset), max(0, side - offset))

    down, across = shift
    origins = span(board.rows, down), span(board.cols, across)
    landings = span(board.rows, -down), span(board.cols, -across)
    return origins, landings


def require_at_most(board: Layout, cells: int, work: str) -> None:
    """Refuse a board whose rectangle is larger than `work` supports."""
    if board.rows * board.cols > cells:
        raise LimitError(
            f"the {board.rows}x{board.cols} board is too large: "
            f"the limit for {work} is {cells:,} squares"
        )


def as_sides(value: Any) -> tuple[Any, Any] | None:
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


def _limit_moves(board: Layout) -> None:
    for moves, most, what in (
        (jumps_of(board.leapers), MAX_JUMPS, "jumps"),
        (shifts_of(board), MAX_SHIFTS, "jumps, counting each way across the joined edges"),
    ):
        if len(moves) > most:
            raise LimitError(
                f"the piece has {len(moves):,} {what}, but the limit is {most}; "
                "knights.graphs takes any graph"
            )


# Pieces


def read_piece(value: object) -> Piece:
    """The piece that a pair, a name, text such as `1,2+1,3`, or a list of those stands for."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    is_list = isinstance(value, tuple | list) and value and integer_pair(value) is None
    leaps: set[tuple[int, int]] = set()
    for item in value if isinstance(value, tuple | list) and is_list else [value]:
        for part in plain_text(item).split("+") if isinstance(item, str) else [item]:
            if (piece := _read_part(part)) is None:
                raise InputError(
                    f"leaper must be two whole numbers from 0 to {MAX_SIDE:,}, not both 0, such "
                    f"as (1, 2); a name ({', '.join(PIECES)}); or several of those, "
                    f"not {shown(value)}"
                )
            leaps.update(piece)
    return tuple(sorted(leaps))


def _read_part(part: object) -> Piece | None:
    if isinstance(part, str):
        if part.strip() in PIECES:
            return PIECES[part.strip()]
        match = re.fullmatch(r"\(?([0-9]{1,9})[,\s]+([0-9]{1,9})\)?", part.strip())
        part = match and (int(match[1]), int(match[2]))
    lengths = integer_pair(part)
    if lengths is None or min(lengths) < 0 or not 0 < max(lengths) <= MAX_SIDE:
        return None
    return ((min(lengths), max(lengths)),)


def name_of(piece: Piece) -> str:
    """`knight`, `king`, `(1, 3)-leaper` or `(0, 1)+(1, 2)-leaper`."""
    for name, named in PIECES.items():
        if piece == named and (piece == KNIGHT or len(piece) > 1):
            return name
    return f"{'+'.join(map(str, piece))}-leaper"


@functools.lru_cache
def jumps_of(piece: Piece) -> tuple[Jump, ...]:
    """The jumps in "fixed" order: leap by leap, and clockwise."""
    jumps = []
    for a, b in piece:
        jumps += [(-b, a), (-a, b), (a, b), (b, a), (b, -a), (a, -b), (-a, -b), (-b, -a)]
    return tuple(dict.fromkeys(jumps))


def read_jumps(piece: Piece, value: object) -> tuple[Jump, ...]:
    """A caller's own order for the jumps of a piece."""
    own = jumps_of(piece)
    rule = f"jumps must list each of the {name_of(piece)}'s {len(own)} (row, col) jumps once"
    if not isinstance(value, tuple | list | np.ndarray) or not np.iterable(value):
        raise InputError(f"{rule}, as in {list(own)}, not {shown(value)}")
    jumps: list[Jump] = []
    for item in value:
        if (jump := integer_pair(item)) is None or jump not in own:
            raise InputError(f"{rule}, but {shown(jump or item)} is not one of them")
        if jump in jumps:
            raise InputError(f"{rule}, but {jump} is there twice")
        jumps.append(jump)
    if missing := [jump for jump in own if jump not in jumps]:
        raise InputError(f"{rule}, but it lacks {', '.join(map(str, missing))}")
    return tuple(jumps)
