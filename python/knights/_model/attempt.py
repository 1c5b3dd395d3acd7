"""What someone wrote down as a tour, when it is not one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board
from knights._model.tour_check import PathArray


class Attempt(NamedTuple):
    """Numbered squares, in any order. Numbers may be missing or repeated, and squares anywhere."""

    board: Board
    steps: NDArray[np.int64]
    squares: PathArray  # a (row, col) for each of the steps


def attempt_along(board: Board, path: PathArray) -> Attempt:
    return Attempt(board, np.arange(1, len(path) + 1, dtype=np.int64), path)
