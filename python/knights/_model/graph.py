"""The board as a graph. A *cell* is a square's flat index, `row * cols + col`."""

import math

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, jumps_of, overlap, presence

NO_CELL = -1
HOLE = -1  # the colour of a cell that is no square


def neighbour_table(board: Board) -> NDArray[np.int32]:
    """`table[cell, direction]` is the cell where that move lands, or `NO_CELL`."""
    present = presence(board)
    cells = np.arange(present.size, dtype=np.int32).reshape(present.shape)
    cells[~present] = NO_CELL
    jumps = jumps_of(board.leaper)
    table = np.full((*present.shape, len(jumps)), NO_CELL, np.int32)
    for direction, jump in enumerate(jumps):
        origins, landings = overlap(board, jump)
        table[*origins, direction] = cells[landings]
    table[~present] = NO_CELL
    return table.reshape(present.size, len(jumps))


def colours(board: Board) -> NDArray[np.int8]:
    """0 or 1 for each square's cell, such that every move changes colour, and `HOLE` for others."""
    unit = math.gcd(*board.leaper)
    rows, cols = (
        (np.arange(side) // unit % 2).astype(np.int8) for side in (board.rows, board.cols)
    )
    both_odd = sum(board.leaper) // unit % 2 == 0
    parities = rows[:, np.newaxis] if both_odd else rows[:, np.newaxis] ^ cols
    return np.where(presence(board), parities, np.int8(HOLE)).ravel()
