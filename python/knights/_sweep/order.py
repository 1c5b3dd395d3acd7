"""The orders in which a board may be swept. The cost can differ a thousandfold between them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, presence
from knights._model.graph import neighbour_table
from knights._run.deadline import Deadline
from knights._sweep.graph import Order

MAX_WIDTH = 38  # 3^38 patterns can still be counted in 64 bits
GROWTH = 4.0  # about how much one more frontier vertex multiplies the size of a layer
CLOSE_ENOUGH = 1.5  # the widths cannot tell apart orders whose guessed costs are this close


class Orders:
    """The candidates for a board, judged by the widths of their frontiers alone."""

    def __init__(self, board: Board, deadline: Deadline) -> None:
        self._deadline = deadline
        self._present = presence(board).ravel()
        self._neighbours = neighbour_table(board)
        self._cells = np.arange(len(self._present), dtype=np.int32).reshape(board.rows, board.cols)

    def promising(self) -> list[Order]:
        """The best guess, then its close rivals: mostly its mirror images."""
        layouts = [
            (grid, columns)
            for grid in (self._cells, self._cells.T)
            for columns in _column_orders(grid.shape[1])
        ]
        orders = [self._order(grid, columns) for grid, columns in layouts]
        kept = self._closest(orders, GROWTH)
        if self.widths(orders[kept[0]]).max() > 2 * MAX_WIDTH:  # no mirror image will do
            return [orders[kept[0]]]
        orders = [
            self._order(image, columns)
            for grid, columns in (layouts[index] for index in kept)
            for image in (grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1])
        ]
        return [orders[index] for index in self._closest(orders, CLOSE_ENOUGH)]

    def widths(self, order: Order) -> NDArray[np.int64]:
        """After each vertex, how many later ones have a neighbour that has been swept."""
        self._deadline.check()
        size = len(order)
        vertex_of = np.full(len(self._present) + 1, size, np.int32)  # NO_CELL indexes the last
        vertex_of[order] = np.arange(size)
        first_seen = np.minimum(vertex_of[self._neighbours].min(axis=1)[order], np.arange(size))
        return np.cumsum(np.bincount(first_seen, minlength=size) - 1, dtype=np.int64)

    def _order(self, grid: NDArray[np.int32], columns: list[int]) -> Order:
        cells = grid[:, columns].ravel()
        return cells[self._present[cells]]

    def _closest(self, orders: list[Order], factor: float) -> list[int]:
        """The indexes of the orders that cost at most `factor` times the least, cheapest first."""
        costs = [np.logaddexp.reduce(self.widths(order) * np.log(GROWTH)) for order in orders]
        ranked = sorted(range(len(orders)), key=lambda index: round(costs[index], 6))
        return [index for index in ranked if costs[index] <= min(costs) + np.log(factor)]


def _column_orders(width: int) -> Iterator[list[int]]:
    """Ways through a row. The knight's frontier is narrowest if one colour goes first."""
    evens, odds = list(range(0, width, 2)), list(range(1, width, 2))
    yield evens + odds[::-1]
    yield odds + evens[::-1]
    yield list(range(width))
