"""Proofs that the board is in pieces, with no way from one to another."""

import math
from itertools import chain, islice

import numpy as np

from knights._model.board import Board, presence, shifts_of, squares_of
from knights._model.squares import Square, describe

_MAX_CELLS = 1 << 20  # larger boards are not flooded
_MAX_WORK = 1 << 29  # bits times rounds of flooding: about a quarter of a second


def piece_obstacle(board: Board) -> str | None:
    apart = _apart_by_arithmetic(board) or _apart_by_flooding(board)
    if apart is None:
        return None
    one, other = (describe(square, board.rows) for square in apart)
    return f"the board is in pieces: no sequence of moves leads from {one} to {other}"


def _apart_by_arithmetic(board: Board) -> tuple[Square, Square] | None:
    """Two squares that differ in something that no move changes, looked for among the first few."""
    unit = math.gcd(*chain.from_iterable(shifts_of(board))) or 1
    keeps_colour = all(sum(shift) % 2 == 0 for shift in shifts_of(board))
    first, *others = islice(squares_of(board), 8)
    for other in others:
        down, across = other[0] - first[0], other[1] - first[1]
        if down % unit or across % unit or (keeps_colour and (down + across) % 2):
            return first, other
    return None


def _apart_by_flooding(board: Board) -> tuple[Square, Square] | None:
    """The first square, and the first that it cannot reach.

    A set of squares is an integer with a bit for each, so that one operation moves them all. Each
    row ends in empty bits, which catch the moves that leave the board sideways.
    """
    if board.rows * board.cols > _MAX_CELLS:
        return None
    shifts = [
        (down, across)
        for down, across in shifts_of(board)
        if abs(down) < board.rows and abs(across) < board.cols
    ]
    width = board.cols + max((across for _, across in shifts), default=0)
    strides = [down * width + across for down, across in shifts if (down, across) > (0, 0)]
    padded = np.zeros((board.rows, width), np.bool_)
    padded[:, : board.cols] = presence(board)
    squares = int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")

    def first_of(bits: int) -> Square:
        return divmod((bits & -bits).bit_length() - 1, width)

    reached = squares & -squares
    for _ in range(_MAX_WORK // padded.size):
        before = reached
        for stride in strides:
            reached |= (reached << stride | reached >> stride) & squares
        if reached == squares:
            break
        if reached == before:
            return first_of(squares), first_of(squares ^ reached)
    return None
