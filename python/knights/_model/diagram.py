"""A tour's *diagram*: its set of moves without direction, with the closing move if it is closed.

Everything here takes time in proportion to the tour, for any one piece.
"""

import functools
from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board
from knights._model.squares import Square
from knights._model.symmetry import (
    Symmetry,
    image,
    permutation,
    refuse_wrap,
    symmetries_of,
    symmetry_group,
)

Cells: TypeAlias = NDArray[np.int32]


class Diagram:
    def __init__(self, board: Board, squares: NDArray[np.int32], closed: bool) -> None:
        refuse_wrap(board)
        self._board = board
        self._closed = closed
        self._cells: Cells = squares[:, 0] * board.cols + squares[:, 1]

    def transformed(self, symmetry: Symmetry) -> NDArray[np.int32]:
        """The image of each of the tour's squares."""
        return self._squares(permutation(self._board, symmetry)[self._cells])

    def symmetries(self) -> frozenset[Symmetry]:
        return frozenset(filter(self._has, symmetries_of(self._board)))

    def canonical(self) -> NDArray[np.int32]:
        """The squares of the first, in reading order, of the tours that draw an image of this."""
        return self._squares(functools.reduce(_earlier, self.images()))

    def images(self) -> Iterator[Cells]:
        """The standard form of the diagram, and then of each image of it."""
        for cells in symmetry_group(self._board):
            yield standard_form(cells[self._cells], self._closed)

    def turns(self) -> int:
        down, across = np.diff(self._squares(self._route()).astype(np.int64), axis=0).T
        is_turn = down * np.roll(across, 1) != across * np.roll(down, 1)
        return int(np.count_nonzero(is_turn if self._closed else is_turn[1:]))

    def crossings(self) -> int:
        """For each two slopes of move, looks wherever one would cross a move of the other."""
        route = self._route()
        uppers = self._squares(np.minimum(route[:-1], route[1:]))
        jumps = self._squares(np.maximum(route[:-1], route[1:])) - uppers
        # Squares become *places* in a rectangle with margins, which no look can leave.
        above, beside = (2 * int(np.abs(lengths).max(initial=0)) for lengths in jumps.T)
        height, width = self._board.rows + 2 * above, self._board.cols + 2 * beside
        strides = np.array([width, 1], np.int64)
        places, spans = uppers @ strides + (above * width + beside), jumps @ strides
        moves = {}  # for each jump, the places that it is made from
        for span in np.flatnonzero(np.bincount(spans)).tolist():
            down, across = divmod(span + beside, width)
            moves[down, across - beside] = places[spans == span]
        crossings = 0
        for one, other in combinations(moves, 2):
            has_other = np.zeros(height * width, np.bool_)
            has_other[moves[other]] = True
            for down, across in _crossing_offsets(one, other):
                is_crossed = has_other[moves[one] + (down * width + across)]
                crossings += int(np.count_nonzero(is_crossed))
        return crossings

    def _has(self, symmetry: Symmetry) -> bool:
        board, closed = self._board, self._closed
        if not closed:  # most tours show at their ends that they lack it
            start, end = (divmod(self._cells.item(step), board.cols) for step in (0, -1))
            if image(board, symmetry, start) not in (start, end):
                return False
        own = standard_form(self._cells, closed)
        return np.array_equal(standard_form(permutation(board, symmetry)[own], closed), own)

    def _route(self) -> Cells:
        """The cells, with the first again at the end of a closed tour."""
        return np.append(self._cells, self._cells[:1]) if self._closed else self._cells

    def _squares(self, cells: Cells) -> NDArray[np.int32]:
        return np.column_stack(np.divmod(cells, self._board.cols))


def standard_form(cells: Cells, closed: bool) -> Cells:
    """The first, in reading order, of the tours with the same diagram."""
    if not closed:
        return cells if cells[0] <= cells[-1] else cells[::-1]
    first = int(cells.argmin())
    if cells[first - 1] < cells[first + 1 - len(cells)]:
        cells, first = cells[::-1], len(cells) - 1 - first
    return np.concatenate([cells[first:], cells[:first]])


def _earlier(one: Cells, other: Cells) -> Cells:
    difference = (one != other).argmax()
    return one if one[difference] <= other[difference] else other


@functools.lru_cache
def _crossing_offsets(one: Square, other: Square) -> list[list[int]]:
    """Where a move `other` may begin, from the start of a move `one`, so that they cross."""
    down, across = (np.arange(-reach, reach + 1) for reach in np.abs([one, other]).sum(axis=0))
    offsets = np.stack(np.meshgrid(down, across), axis=-1).reshape(-1, 2)
    area = one[0] * other[1] - one[1] * other[0]
    # The lines meet this far along each move, as a share of `area`. Parallel ones have no area.
    along = offsets @ np.array([[other[1], one[1]], [-other[0], -one[0]]]) * np.sign(area)
    crossing: list[list[int]] = offsets[((along > 0) & (along < abs(area))).all(axis=1)].tolist()
    return crossing
