"""A tour as plain data: a board, a start, and one byte of *direction* for each move.

First come the ways from directions to squares and grids. Then comes the way back, which decides
whether a path is a tour and, if it is not, names the first fault and its place.
"""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, InvalidTourError
from knights._model.layout import (
    MAX_ARRAY_CELLS,
    MAX_SIDE,
    Layout,
    attacks,
    describe_board,
    piece_name,
    presence,
    require_at_most,
    shifts_of,
    square_count,
)
from knights._model.squares import Square, algebraic, describe, locate_square
from knights._run.backend import Backend, backend, kernel
from knights._run.checks import shown

PathArray: TypeAlias = NDArray[np.integer[Any]]  # of shape (steps, 2)
Starts: TypeAlias = Square | NDArray[np.int32]  # one square for many paths, or a row for each

PIECE = 1 << 16  # items handled at a time, so that temporary arrays stay in cache
NO_MOVE = 255  # the direction of a jump that the piece cannot make
_SHORT = 1000  # moves, up to which a call to NumPy costs more than it saves


class Walk:
    """What the public `Tour` holds. Equality goes by the fields, whichever class has them."""

    __slots__ = ("_board", "_directions", "_squares", "_start")

    def __init__(self, board: Layout, start: Square, directions: bytes) -> None:
        self._board = board
        self._start = start
        self._directions = directions  # indexes into `shifts_of(board)`
        self._squares: NDArray[np.int32] | None = None

    @property
    def board(self) -> Layout:
        return self._board

    @property
    def start(self) -> Square:
        return self._start

    @property
    def end(self) -> Square:
        (row, col), directions = self._start, self._directions
        array = as_batch(self) if len(directions) > _SHORT else None
        # It depends only on how often each shift is made.
        for direction, (down, across) in enumerate(shifts_of(self._board)):
            if array is None:
                times = directions.count(direction)
            else:
                times = int(np.count_nonzero(array == direction))
            row, col = row + times * down, col + times * across
        return row, col

    @property
    def is_closed(self) -> bool:
        """Whether there are at least three squares and the last attacks the first."""
        return len(self) >= 3 and attacks(self._board, self.end, self._start)

    @property
    def squares(self) -> NDArray[np.int32]:
        """The (row, col) of each step, as a read-only (n, 2) array."""
        if self._squares is None:
            self._squares = _frozen(squares_along(self._board, self._start, self._directions))
        return self._squares

    @property
    def grid(self) -> NDArray[np.int32]:
        """The step, from 1, on each square, as a read-only array with 0 at the holes."""
        grids = step_grids(self._board, self._start, as_batch(self), backend())
        return _frozen(grids).reshape(self._board.rows, self._board.cols)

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
        if not isinstance(other, Walk):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Layout, Square, bytes]:
        return self._board, self._start, self._directions


def describe_tour(tour: Walk, name: Callable[[Square, int], str] = algebraic) -> str:
    """Its kind, its board and its ends. `name` spells a square, given the number of rows."""
    board = tour.board
    return (
        f"{'A closed' if tour.is_closed else 'An open'} {piece_name(board)}'s tour of "
        f"{describe_board(board)}, from {name(tour.start, board.rows)} "
        f"to {name(tour.end, board.rows)}"
    )


def directions_of(tour: Walk) -> bytes:
    return tour._directions


def as_batch(tour: Walk) -> NDArray[np.uint8]:
    """The tour's directions as the only row of an array."""
    return np.frombuffer(tour._directions, np.uint8)[None]


def as_arrays(tours: Sequence[Walk]) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The start and the directions of some tours of one board, with a row for each."""
    starts = np.fromiter(itertools.chain.from_iterable([tour._start for tour in tours]), np.int32)
    directions = np.frombuffer(b"".join([tour._directions for tour in tours]), np.uint8)
    return starts.reshape(-1, 2), directions.reshape(len(tours), -1)


def _frozen(array: NDArray[np.int32]) -> NDArray[np.int32]:
    """A view that its holder cannot make writeable again."""
    array.flags.writeable = False
    return array.view()


def squares_along(board: Layout, start: Square, directions: bytes) -> NDArray[np.int32]:
    """The squares of one path, as a (steps, 2) array."""
    squares = np.empty((len(directions) + 1, 2), np.int32)
    batch = np.frombuffer(directions, np.uint8)[None]
    for index, piece in enumerate(walk_in_pieces(start, shifts_of(board), batch)):
        squares[index * PIECE : (index + 1) * PIECE] = piece[0]
    return squares


def walk_in_pieces(
    start: Starts, shifts: tuple[Square, ...], directions: NDArray[np.uint8]
) -> Iterator[NDArray[np.int32]]:
    """The squares of the path in each row of `directions`, as (paths, steps, 2) arrays."""
    paths, moves = directions.shape
    packed_shifts = _packed_shifts(shifts)
    starts = np.empty((paths, 2), np.int32)
    starts[:] = start
    last = starts.view(np.int64)[:, 0]
    for first in range(0, moves + 1, PIECE):
        piece = np.empty((paths, min(PIECE, moves - first) + 1), np.int64)
        piece[:, 0] = last
        piece[:, 1:] = packed_shifts.take(directions[:, first : first + PIECE])
        piece.cumsum(axis=1, out=piece)
        last = piece[:, -1]
        yield piece[:, :PIECE].view(np.int32).reshape(paths, -1, 2)


def step_grids(
    board: Layout, start: Starts, directions: NDArray[np.uint8], backend: Backend
) -> NDArray[np.int32]:
    """For the path in each row of `directions`, the step on each cell; 0 where there is none."""
    offsets = _cell_offsets(shifts_of(board), board.cols)
    cells = np.full(len(directions), np.dot(start, (board.cols, 1)), np.int64)
    grids = np.zeros((len(directions), board.rows * board.cols), np.int32)
    grids[np.arange(len(cells)), cells] = 1
    for move in range(0, directions.shape[1], PIECE):
        piece = directions[:, move : move + PIECE]
        kernel("digits", backend).number_cells(grids, cells, piece, offsets, move + 2)
    return grids


@functools.lru_cache
def _cell_offsets(shifts: tuple[Square, ...], cols: int) -> NDArray[np.int64]:
    return np.array([down * cols + across for down, across in shifts], np.int64)


@functools.lru_cache
def _packed_shifts(shifts: tuple[Square, ...]) -> NDArray[np.int64]:
    """Each as one number whose halves are the row and the column, so that one sum follows both."""
    halves = (shift if sys.byteorder == "little" else shift[::-1] for shift in shifts)
    return np.array([low + (high << 32) for low, high in halves], np.int64)


# From a path to a tour


class Fault(NamedTuple):
    """Why something is not a tour."""

    words: str
    is_unfinished: bool = False  # Nothing is wrong, but that squares are left.


class Attempt(NamedTuple):
    """Numbered squares, in any order. Numbers may be missing or repeated, and squares anywhere."""

    board: Layout
    steps: NDArray[np.int64]
    squares: PathArray  # a (row, col) for each of the steps


def attempt_along(board: Layout, path: PathArray) -> Attempt:
    return Attempt(board, np.arange(1, len(path) + 1, dtype=np.int64), path)


def sound_beginning(attempt: Attempt) -> PathArray:
    """Its squares in order, up to the first that is misnumbered or may not be moved to."""
    order = attempt.steps.argsort(kind="stable")
    steps, path = attempt.steps[order], attempt.squares[order]
    is_wrong = steps != np.arange(len(steps)) + (0 not in steps)
    is_wrong[:-1] |= steps[:-1] == steps[1:]
    is_wrong[1:] |= directions_along(attempt.board, path) == NO_MOVE
    path = path[: is_wrong.argmax()] if is_wrong.any() else path
    return path[: _first_taken(attempt.board, path)]


def as_path(board: Layout, squares: object) -> PathArray:
    """The squares of a caller's sequence, in any spelling. They may lie off the board."""
    if isinstance(squares, np.ndarray) and squares.dtype.kind in "iu" and squares.shape[1:] == (2,):
        return np.asarray(squares)
    if isinstance(squares, str | bytes) or not np.iterable(squares):
        raise InputError(
            f"squares must be a list such as [(0, 0), (1, 2), ...], not {shown(squares)}; "
            "Tour.parse reads a tour from text"
        )
    # One square too many is sure to show a fault, even in an endless sequence.
    pairs: list[Any] = list(itertools.islice(squares, square_count(board) + 1))
    if not _are_plain(pairs):
        pairs = [
            locate_square(value, board.rows, f"step {step}") for step, value in enumerate(pairs, 1)
        ]
    try:
        return np.fromiter(itertools.chain.from_iterable(pairs), np.int64).reshape(-1, 2)
    except OverflowError:
        step = next(step for step, pair in enumerate(pairs, 1) if max(map(abs, pair)) > MAX_SIDE)
        raise InvalidTourError(f"step {step} is far off the board") from None


def _are_plain(pairs: list[Any]) -> bool:
    return (
        set(map(type, pairs)) <= {tuple, list}
        and set(map(len, pairs)) == {2}
        and set(map(type, itertools.chain.from_iterable(pairs))) == {int}
    )


def tour_along(board: Layout, path: PathArray, first_step: int = 1) -> Walk | Fault:
    """A fault numbers the steps from `first_step`."""
    require_at_most(board, MAX_ARRAY_CELLS, "checking a tour")
    free, pieces = _free_cells(board), []
    for first in range(0, len(path), PIECE):
        free[_cells_of(board, path[first : first + PIECE])] = False
        pieces.append(directions_along(board, path[first : first + PIECE + 1]).tobytes())
    directions, missed, size = b"".join(pieces), int(free.argmax()), square_count(board)
    if not free[missed] and len(path) == size and NO_MOVE not in directions:
        return Walk(board, (path.item(0, 0), path.item(0, 1)), directions)

    never = f"{describe(divmod(missed, board.cols), board.rows)} is never visited"
    if fault := _first_fault(board, path, directions.find(NO_MOVE) + 1, first_step):
        return Fault(f"{fault}; and {never}" if free[missed] else fault)
    left = "only its last is" if len(path) == size - 1 else f"{size - len(path):,} are"
    words = f"{never}: the path has {len(path):,} of {size:,} squares, so {left} unvisited"
    return Fault(words, is_unfinished=True)


def directions_along(board: Layout, path: PathArray) -> NDArray[np.uint8]:
    """The direction of each move, or `NO_MOVE`, for one path or for an array of paths.

    It is sure only between squares of the board.
    """
    packed = np.ascontiguousarray(path, np.int32).view(np.int64)[..., 0]
    moves = packed[..., 1:] - packed[..., :-1]
    shifts = _packed_shifts(shifts_of(board))[:, None]
    numbers = np.arange(1, len(shifts) + 1, dtype=np.uint8)[:, None]
    matches = (moves.ravel() == shifts).view(np.uint8) * numbers
    directions: NDArray[np.uint8] = matches.max(axis=0, initial=0) - np.uint8(1)
    return directions.reshape(moves.shape)


def _free_cells(board: Layout) -> NDArray[np.bool_]:
    """Whether each cell is a square. One more, which is not, stands for all off the board."""
    return np.append(presence(board), False)


def _cells_of(board: Layout, path: PathArray) -> NDArray[np.int64]:
    """With -1 for a square off the board."""
    rows, cols = path.T.astype(np.int64, order="C")
    inside = (rows.view(np.uint64) < board.rows) & (cols.view(np.uint64) < board.cols)
    return np.where(inside, rows * board.cols + cols, -1)


def _first_fault(board: Layout, path: PathArray, bad_jump: int, first_step: int) -> str | None:
    """`bad_jump` is the first index that no move leads to, or 0 if there is none."""

    def place(index: int) -> str:
        return describe(tuple(path[index].tolist()), board.rows)

    index = _first_taken(board, path[: bad_jump + 1] if bad_jump else path)
    if index is not None:
        step, (row, col) = f"step {first_step + index}", path[index].tolist()
        if not (0 <= row < board.rows and 0 <= col < board.cols):
            return (
                f"{step} is off the {board.rows}x{board.cols} board, "
                f"at row {row + 1}, column {col + 1}"
            )
        if (row, col) in board.holes:
            return f"{step} is on {place(index)}, which is a hole"
        earlier = int((path[:index] == path[index]).all(axis=1).argmax())
        return f"{step} returns to {place(index)}, which step {first_step + earlier} visited"
    if not bad_jump:
        return None
    (from_row, from_col), (to_row, to_col) = path[bad_jump - 1 : bad_jump + 1].tolist()
    return (
        f"the jump from step {first_step + bad_jump - 1} on {place(bad_jump - 1)} "
        f"to step {first_step + bad_jump} on {place(bad_jump)} is "
        f"{abs(to_row - from_row)} by {abs(to_col - from_col)}, "
        f"which is not a {piece_name(board)}'s move"
    )


def _first_taken(board: Layout, path: PathArray) -> int | None:
    """The first index whose square is off the board, a hole, or already visited."""
    free = _free_cells(board)
    for first in range(0, len(path), PIECE):
        cells = _cells_of(board, path[first : first + PIECE])
        fresh = np.zeros(len(cells), np.bool_)
        fresh[np.unique(cells, return_index=True)[1]] = True
        fresh &= free[cells]
        if not fresh.all():
            return first + int(fresh.argmin())
        free[cells] = False
    return None
