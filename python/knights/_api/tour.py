"""`Tour`, and `to_array` for many of them."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple, final

import numpy as np
from numpy.typing import DTypeLike, NDArray

from knights import _io
from knights._api.board import Board, BoardLike, as_board
from knights._errors import InputError, InvalidTourError
from knights._model.diagram import Diagram
from knights._model.layout import as_square, shifts_of, square_count
from knights._model.squares import Square, SquareLike
from knights._model.symmetry import Symmetry
from knights._model.walk import (
    PIECE,
    Fault,
    Walk,
    as_arrays,
    as_path,
    describe_tour,
    directions_of,
    squares_along,
    tour_along,
    walk_in_pieces,
)
from knights._run.checks import check_flag, shown

_PICKLE_VERSION = 1
_MOST_HELD = 512  # tours at a time; more would outlive the young generation of Python's collector


@final
class Tour(Walk):
    """A path that visits every square of a board once. Immutable and hashable."""

    __module__ = "knights"  # the name that pickles store
    __slots__ = ()

    _board: Board

    def __init__(self, board: BoardLike, squares: Iterable[SquareLike]) -> None:
        """Check that `squares` is a tour of `board`, or raise `InvalidTourError`."""
        board = as_board(board)
        walk = tour_along(board, as_path(board, squares))
        if isinstance(walk, Fault):
            raise InvalidTourError(walk.words)
        super().__init__(board, walk.start, directions_of(walk))

    @staticmethod
    def parse(text: str | bytes, board: BoardLike | None = None) -> "Tour":
        """Read a grid of step numbers, a list of squares, or any text that `format` makes.

        Without `board`, the piece is a knight, and the holes are those that the text marks with
        `#`, or with `.` as `format` does. Give `board` to be sure that a path is finished.
        """
        return as_tour(_io.read.parse_tour(text, None if board is None else as_board(board)))

    @property
    def board(self) -> Board:
        return self._board

    @property
    def is_magic(self) -> bool:
        """Whether all rows have the same sum of steps, and so do all columns. Holes count 0."""
        grid = self.grid
        return all(len(set(grid.sum(axis, np.int64).tolist())) == 1 for axis in (0, 1))

    def transformed(self, symmetry: Symmetry) -> "Tour":
        """The tour's image under one of the board's symmetries, which `symmetries` lists."""
        return as_tour(Diagram(self).transformed(symmetry))

    def symmetries(self, closed: bool = False) -> frozenset[str]:
        """Those that leave the set of moves as it is; `closed` includes the closing move.

        They are "half-turn", "quarter-turn" (clockwise), "left-right", "top-bottom", "diagonal"
        (rows become columns) and "antidiagonal".
        """
        return Diagram(self, closed).symmetries()

    def canonical(self, closed: bool = False) -> "Tour":
        """The same tour for all whose sets of moves are turns or reflections of one another."""
        return as_tour(Diagram(self, closed).canonical())

    def turns(self, closed: bool = False) -> int:
        """The number of squares whose two moves are not in a straight line."""
        return Diagram(self, closed).turns()

    def crossings(self, closed: bool = False) -> int:
        """The number of pairs of moves that cross at a point inside both."""
        return Diagram(self, closed).crossings()

    def format(self, format: str = "grid") -> str:
        """The tour as "grid", "algebraic", "pairs" (from 1), "json" or "csv" (the grid)."""
        return b"".join(_io.write.encode_tour(self, format)).decode().removesuffix("\n")

    def svg(self, animate: bool = False, *, style: str = "numbered") -> str:
        """A picture of the tour. With `animate`, a knight runs along it.

        `style="lines"` gives a plain black figure, as in a paper.
        """
        return _io.pictures.tour_picture(self, animate=check_flag("animate", animate), style=style)

    def _repr_svg_(self) -> str:
        return _io.canvas.too_large(self._board, describe_tour(self)) or self.svg()

    def __str__(self) -> str:
        return self.format("grid")

    def __repr__(self) -> str:
        kind = "closed" if self.is_closed else "open"
        board = self._board
        return f"<Tour of {board.rows}x{board.cols}, {kind}, from {self.start} to {self.end}>"

    def __getstate__(self) -> dict[str, Any]:
        """Each move is its place in the "fixed" order, which never changes."""
        board, start, moves = self._identity()
        return {"version": _PICKLE_VERSION, "board": board, "start": start, "moves": moves}

    def __setstate__(self, state: object) -> None:
        match state:
            case {"version": 1, "board": Board() as board, "start": start, "moves": bytes(moves)}:
                if not moves.translate(None, bytes(range(len(shifts_of(board))))):
                    Tour.__init__(self, board, squares_along(board, as_square(board, start), moves))
                    return
        raise InputError("this pickled Tour is damaged, or comes from a later release of knights")


def trusted_tour(board: Board, start: Square, directions: bytes) -> Tour:
    """The tour that one of our own engines found, taken without a check."""
    tour = object.__new__(Tour)
    tour._board = board
    tour._start = start
    tour._directions = directions
    tour._squares = None
    return tour


def as_tour(walk: Walk) -> Tour:
    return trusted_tour(as_board(walk.board), walk.start, directions_of(walk))


class _Packed(NamedTuple):
    """Some tours of one board, at a byte a move."""

    board: Board
    starts: NDArray[np.int32]
    directions: NDArray[np.uint8]


def to_array(tours: Iterable[Tour], dtype: DTypeLike = np.int32) -> NDArray[Any]:
    """The (row, col) of every step of every tour, as an array of shape (tours, squares, 2).

    The tours must be equally long. `dtype=np.int8` takes a quarter of the memory.

    >>> to_array(iter_tours(5, start="a1")).shape
    (304, 25, 2)
    """
    number_type, packs = _read_dtype(dtype), list[_Packed]()
    for pack in _pack(tours):
        packs.append(pack)
        _check_fit(pack.board, packs[0].board, number_type)
    squares = square_count(packs[0].board) if packs else 0
    array = np.empty((sum(len(pack.starts) for pack in packs), squares, 2), number_type)
    rest = array
    for board, starts, directions in packs:
        for index, piece in enumerate(walk_in_pieces(starts, shifts_of(board), directions)):
            rest[: len(starts), index * PIECE : (index + 1) * PIECE] = piece
        rest = rest[len(starts) :]
    return array


def _pack(tours: Iterable[Tour]) -> Iterator[_Packed]:
    if isinstance(tours, Tour) or not np.iterable(tours):
        raise InputError(
            f"tours must be a list or an iterator of Tours, not {shown(tours)}; "
            "one tour's array is its .squares"
        )
    remaining, at_a_time = iter(tours), 1
    while some := list(islice(remaining, at_a_time)):
        if set(map(type, some)) != {Tour}:
            stray = next(item for item in some if not isinstance(item, Tour))
            raise InputError(f"each of the tours must be a Tour, not {shown(stray)}")
        for board, run in groupby(some, attrgetter("board")):
            yield _Packed(board, *as_arrays(list(run)))
        at_a_time = max(1, min(_MOST_HELD, PIECE // len(some[0])))


def _read_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        if (number_type := np.dtype(dtype)).kind in "iuf":
            return number_type
    except (TypeError, ValueError):
        pass
    raise InputError(f"dtype must be a NumPy type of integer or float, not {shown(dtype)}")


def _check_fit(board: Board, first: Board, number_type: np.dtype[Any]) -> None:
    if square_count(board) != square_count(first):
        raise InputError(
            f"the tours must be equally long, but one has {square_count(first):,} squares "
            f"and another {square_count(board):,}"
        )
    is_float = number_type.kind == "f"
    most = 2 << np.finfo(number_type).nmant if is_float else np.iinfo(number_type).max
    if max(board.rows, board.cols) - 1 > most:
        raise InputError(
            f"{number_type} is exact only up to {most:,}, which is too little for the squares of "
            f"a {board.rows}x{board.cols} board"
        )
