"""From directions to squares and grids."""

import functools
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, shifts_of
from knights._model.squares import Square
from knights._run.backend import Backend, kernel

PIECE = 1 << 16  # items handled at a time, so that temporary arrays stay in cache
_SHORT = 1000  # moves, up to which a call to NumPy costs more than it saves


def walk(board: Board, start: Square, directions: bytes) -> NDArray[np.int32]:
    """The squares of one path, as a (steps, 2) array."""
    squares = np.empty((len(directions) + 1, 2), np.int32)
    batch = np.frombuffer(directions, np.uint8)[None]
    for index, piece in enumerate(walk_in_pieces(start, shifts_of(board), batch)):
        squares[index * PIECE : (index + 1) * PIECE] = piece[0]
    return squares


def walk_in_pieces(
    start: Square | NDArray[np.int32], shifts: tuple[Square, ...], directions: NDArray[np.uint8]
) -> Iterator[NDArray[np.int32]]:
    """The squares of the path in each row of `directions`, as (paths, steps, 2) arrays.

    `start` is one square for all the paths, or a row for each.
    """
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


def end_of_walk(start: Square, shifts: tuple[Square, ...], directions: bytes) -> Square:
    """The last square, which depends only on how often each shift is made."""
    row, col = start
    array = np.frombuffer(directions, np.uint8) if len(directions) > _SHORT else None
    for direction, (down, across) in enumerate(shifts):
        if array is None:
            times = directions.count(direction)
        else:
            times = int(np.count_nonzero(array == direction))
        row, col = row + times * down, col + times * across
    return row, col


def step_grids(
    board: Board, start: Square, directions: NDArray[np.uint8], backend: Backend
) -> NDArray[np.int32]:
    """For the path in each row of `directions`, the step on each cell; 0 where there is none."""
    offsets = _cell_offsets(shifts_of(board), board.cols)
    first_cell = start[0] * board.cols + start[1]
    cells = np.array([first_cell] * len(directions), np.int64)
    grids = np.zeros((len(directions), board.rows * board.cols), np.int32)
    grids[:, first_cell] = 1
    for move in range(0, directions.shape[1], PIECE):
        piece = directions[:, move : move + PIECE]
        kernel("digits", backend).number_cells(grids, cells, piece, offsets, move + 2)
    return grids


@functools.lru_cache
def _cell_offsets(shifts: tuple[Square, ...], cols: int) -> NDArray[np.int64]:
    return np.array([down * cols + across for down, across in shifts], np.int64)


def _packed(square: Square) -> int:
    """One number whose halves are the row and the column, so that one sum follows both."""
    low, high = square if sys.byteorder == "little" else square[::-1]
    return low + (high << 32)


@functools.lru_cache
def _packed_shifts(shifts: tuple[Square, ...]) -> NDArray[np.int64]:
    return np.array([_packed(shift) for shift in shifts], np.int64)
