"""`to_array`: many tours as one array."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from knights._errors import InputError
from knights._model.board import Board, shifts_of, square_count
from knights._model.tour import Tour, directions_of
from knights._model.walk import PIECE, walk_in_pieces
from knights._run.checks import shown

_MOST_HELD = 512  # tours at a time; more would outlive the young generation of Python's collector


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
            alike = list(run)
            starts = np.fromiter(chain.from_iterable([tour.start for tour in alike]), np.int32)
            moves = np.frombuffer(b"".join(map(directions_of, alike)), np.uint8)
            yield _Packed(board, starts.reshape(-1, 2), moves.reshape(len(alike), -1))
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
