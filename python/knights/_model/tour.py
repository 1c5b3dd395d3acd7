"""A tour: a board, a start, and one byte of direction for each move."""

from collections.abc import Iterable, Iterator
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.board import Board, BoardLike, as_board, as_square, attacks, shifts_of
from knights._model.diagram import Diagram
from knights._model.squares import Square, SquareLike, describe
from knights._model.symmetry import Symmetry, check_symmetry
from knights._model.tour_check import PathArray, as_path, checked_directions
from knights._model.walk import end_of_walk, step_grids, walk
from knights._run.backend import backend
from knights._run.checks import check_flag

_PICKLE_VERSION = 1


@final
class Tour:
    """A path that visits every square of a board once. Immutable and hashable."""

    __module__ = "knights"  # the name that pickles store
    __slots__ = ("_board", "_directions", "_squares", "_start")

    _board: Board
    _start: Square
    _directions: bytes  # indexes into `shifts_of(board)`
    _squares: NDArray[np.int32] | None

    def __init__(self, board: BoardLike, squares: Iterable[SquareLike]) -> None:
        """Check that `squares` is a tour of `board`, or raise `InvalidTourError`."""
        self._board = as_board(board)
        path = as_path(self._board, squares)
        self._directions = checked_directions(self._board, path)
        self._start = int(path[0, 0]), int(path[0, 1])
        self._squares = None

    @staticmethod
    def parse(text: str | bytes, board: BoardLike | None = None) -> "Tour":
        """Read a grid of step numbers, a list of squares, or any text that `format` makes.

        Without `board`, the piece is a knight, and the holes are those that the text marks with
        `#`, or with `.` as `format` does. Give `board` to be sure that a path is finished.
        """
        from knights._text.read import read_one
        from knights._text.reading import Given

        given = Given(None if board is None else as_board(board), hole_marks=".x")
        if not isinstance(result := read_one(text, given, lambda remark: None).result, Tour):
            raise result
        return result

    @property
    def board(self) -> Board:
        return self._board

    @property
    def start(self) -> Square:
        return self._start

    @property
    def end(self) -> Square:
        return end_of_walk(self._start, shifts_of(self._board), self._directions)

    @property
    def is_closed(self) -> bool:
        """Whether there are at least three squares and the last attacks the first."""
        return len(self) >= 3 and attacks(self._board, self.end, self._start)

    @property
    def squares(self) -> NDArray[np.int32]:
        """The (row, col) of each step, as a read-only (n, 2) array."""
        if self._squares is None:
            self._squares = _frozen(walk(self._board, self._start, self._directions))
        return self._squares

    @property
    def grid(self) -> NDArray[np.int32]:
        """The step, from 1, on each square, as a read-only array with 0 at the holes."""
        grids = step_grids(self._board, self._start, as_batch(self), backend())
        return _frozen(grids).reshape(self._board.rows, self._board.cols)

    @property
    def is_magic(self) -> bool:
        """Whether all rows have the same sum of steps, and so do all columns. Holes count 0."""
        grid = self.grid
        return all(len(set(grid.sum(axis, np.int64).tolist())) == 1 for axis in (0, 1))

    def transformed(self, symmetry: Symmetry) -> "Tour":
        """The tour's image under one of the board's symmetries, which `symmetries` lists."""
        diagram = self._diagram(False)
        return Tour(self._board, diagram.transformed(check_symmetry(self._board, symmetry)))

    def symmetries(self, closed: bool = False) -> frozenset[str]:
        """Those that leave the set of moves as it is; `closed` includes the closing move.

        They are "half-turn", "quarter-turn" (clockwise), "left-right", "top-bottom", "diagonal"
        (rows become columns) and "antidiagonal".
        """
        return self._diagram(closed).symmetries()

    def canonical(self, closed: bool = False) -> "Tour":
        """The same tour for all whose sets of moves are turns or reflections of one another."""
        return Tour(self._board, self._diagram(closed).canonical())

    def turns(self, closed: bool = False) -> int:
        """The number of squares whose two moves are not in a straight line."""
        return self._diagram(closed).turns()

    def crossings(self, closed: bool = False) -> int:
        """The number of pairs of moves that cross at a point inside both."""
        return self._diagram(closed).crossings()

    def format(self, format: str = "grid") -> str:
        """The tour as "grid", "algebraic", "pairs" (from 1), "json" or "csv" (the grid)."""
        from knights._text.write import encode_tour

        return b"".join(encode_tour(self, format)).decode().removesuffix("\n")

    def svg(self, animate: bool = False, *, style: str = "numbered") -> str:
        """A picture of the tour. With `animate`, a knight runs along it.

        `style="lines"` gives a plain black figure, as in a paper.
        """
        from knights._svg import tour_picture

        return tour_picture(self, animate=check_flag("animate", animate), style=style)

    def _repr_svg_(self) -> str:
        from knights._svg import too_large, tour_title

        return too_large(self._board, tour_title(self)) or self.svg()

    def __len__(self) -> int:
        return len(self._directions) + 1

    def __iter__(self) -> Iterator[Square]:
        shifts = shifts_of(self._board)
        row, col = self._start
        yield row, col
        for direction in self._directions:
            down, across = shifts[direction]
            row, col = row + down, col + across
            yield row, col

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tour):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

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
                    Tour.__init__(self, board, walk(board, as_square(board, start), moves))
                    return
        raise InputError("this pickled Tour is damaged, or comes from a later release of knights")

    def _diagram(self, closed: object) -> Diagram:
        closed = check_flag("closed", closed)
        if closed and not self.is_closed:
            start, end = (describe(square, self._board.rows) for square in (self.start, self.end))
            raise InputError(
                f"closed=True needs a closed tour, but no further move leads from {end} "
                f"back to {start}"
            )
        return Diagram(self._board, self.squares, closed)

    def _identity(self) -> tuple[Board, Square, bytes]:
        return self._board, self._start, self._directions


def trusted_tour(board: Board, start: Square, directions: bytes) -> Tour:
    """The tour that one of our own engines found, taken without a check."""
    tour = object.__new__(Tour)
    tour._board = board
    tour._start = start
    tour._directions = directions
    tour._squares = None
    return tour


def checked_tour(board: Board, path: PathArray, first_step: int) -> Tour:
    """`Tour(board, path)`, for a path whose steps its author numbered from `first_step`."""
    directions = checked_directions(board, path, first_step)
    return trusted_tour(board, (int(path[0, 0]), int(path[0, 1])), directions)


def directions_of(tour: Tour) -> bytes:
    return tour._directions


def as_batch(tour: Tour) -> NDArray[np.uint8]:
    """The tour's directions as the only row of an array."""
    return np.frombuffer(tour._directions, np.uint8)[None]


def _frozen(array: NDArray[np.int32]) -> NDArray[np.int32]:
    """A view that its holder cannot make writeable again."""
    array.flags.writeable = False
    return array.view()
