"""Decides whether a path is a tour, and if it is not, names the first fault and its place."""

import itertools
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError, InvalidTourError
from knights._model.board import (
    MAX_ARRAY_CELLS,
    MAX_SIDE,
    Board,
    piece_name,
    require_at_most,
    shifts_of,
    square_count,
)
from knights._model.squares import Square, describe, locate_square
from knights._model.walk import PIECE
from knights._run.checks import shown

PathArray: TypeAlias = NDArray[np.integer[Any]]  # of shape (steps, 2)

_NO_MOVE = 255


def as_path(board: Board, squares: object) -> PathArray:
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


def checked_directions(board: Board, path: PathArray, first_step: int = 1) -> bytes:
    """The direction of each move of a tour. Messages number the steps from `first_step`."""
    require_at_most(board, MAX_ARRAY_CELLS, "checking a tour")
    covered = _hole_marks(board)
    pieces = []
    for _, cells in _cells_in_pieces(board, path):
        covered[cells] = True
    for first in range(0, len(path) - 1, PIECE):
        pieces.append(directions_along(board, path[first : first + PIECE + 1]).tobytes())
    directions = b"".join(pieces)
    missed = int(covered[:-1].argmin())
    if covered[missed] and len(path) == square_count(board) and _NO_MOVE not in directions:
        return directions

    faults = [_first_fault(board, path, directions.find(_NO_MOVE) + 1, first_step)]
    if not covered[missed]:
        faults.append(f"{describe(divmod(missed, board.cols), board.rows)} is never visited")
    if faults[0] is None:
        size = square_count(board)
        left = "only its last is" if len(path) == size - 1 else f"{size - len(path):,} are"
        faults = [
            f"{faults[1]}: the path has {len(path):,} of {size:,} squares, so {left} unvisited"
        ]
    raise InvalidTourError("; and ".join(map(str, faults)))


def directions_along(board: Board, path: PathArray) -> NDArray[np.uint8]:
    """The direction of each move; `_NO_MOVE` where the piece cannot make it."""
    rows, cols = path.T.astype(np.int64, order="C")
    moves = ((rows[1:] - rows[:-1]) << 32) + (cols[1:] - cols[:-1])
    shifts = np.array([(down << 32) + across for down, across in shifts_of(board)], np.int64)
    numbers = np.arange(1, len(shifts) + 1, dtype=np.uint8)
    matches = (moves == shifts[:, None]).view(np.uint8) * numbers[:, None]
    directions: NDArray[np.uint8] = matches.max(axis=0, initial=0) - np.uint8(1)
    return directions


def _hole_marks(board: Board) -> NDArray[np.bool_]:
    """A mark for each cell, set at the holes, and a last one that stands for all off the board."""
    marks = np.zeros(board.rows * board.cols + 1, np.bool_)
    marks[[-1, *(row * board.cols + col for row, col in board.holes)]] = True
    return marks


def _cells_in_pieces(board: Board, path: PathArray) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """Each piece's first index, and its cells, with -1 for a square off the board."""
    for first in range(0, len(path), PIECE):
        rows, cols = path[first : first + PIECE].T.astype(np.int64, order="C")
        inside = (rows.view(np.uint64) < board.rows) & (cols.view(np.uint64) < board.cols)
        yield first, np.where(inside, rows * board.cols + cols, -1)


def _first_fault(board: Board, path: PathArray, bad_jump: int, first_step: int) -> str | None:
    """`bad_jump` is the first index that no move leads to, or 0 if there is none."""

    def square_at(index: int) -> Square:
        row, col = path[index].tolist()
        return row, col

    def place(index: int) -> str:
        return describe(square_at(index), board.rows)

    index = _first_taken(board, path[: bad_jump + 1] if bad_jump else path)
    if index is not None:
        step, (row, col) = f"step {first_step + index}", square_at(index)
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
    (from_row, from_col), (to_row, to_col) = square_at(bad_jump - 1), square_at(bad_jump)
    return (
        f"the jump from step {first_step + bad_jump - 1} on {place(bad_jump - 1)} "
        f"to step {first_step + bad_jump} on {place(bad_jump)} is "
        f"{abs(to_row - from_row)} by {abs(to_col - from_col)}, "
        f"which is not a {piece_name(board)}'s move"
    )


def _first_taken(board: Board, path: PathArray) -> int | None:
    """The first index whose square is off the board, a hole, or already visited."""
    taken = _hole_marks(board)
    for first, cells in _cells_in_pieces(board, path):
        fresh = np.zeros(len(cells), np.bool_)
        fresh[np.unique(cells, return_index=True)[1]] = True
        fresh &= ~taken[cells]
        if not fresh.all():
            return first + int(fresh.argmin())
        taken[cells] = True
    return None
