"""`iter_tours`: every tour, one at a time."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.driver import Backtracker
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder
from knights._model.board import Board, BoardLike
from knights._model.piece import read_jumps
from knights._model.problem import make_problem
from knights._model.squares import Square, SquareLike
from knights._model.symmetry import Symmetry, with_symmetry
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import find_obstacle
from knights._run.backend import BackendChoice, choose_backend
from knights._run.checks import check_choice
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch
from knights._search.sharing import SharedSearch, exclusive
from knights._search.sifting import SiftedListing, sources_of

Item = TypeVar("Item")

TRY_FIND = "; for one tour, try find_tour"

# Enough to spread the cost of a batch, and few enough to be made between frequent interruptions.
_MOST_READY = 512


def iter_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    symmetry: Symmetry | None = None,
    distinct: bool = False,
    order: MoveOrder = "warnsdorff",
    jumps: Sequence[Sequence[int]] | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Iterator[Tour]:
    """Every tour that `count_tours` counts, found by backtracking as it is asked for.

    `order` says which move is tried first: "warnsdorff", "accessibility" or "fixed". `jumps` lists
    the piece's (row, col) jumps in your own order, for "fixed" and for the others' last tie-break.
    With no `start`, tours come start by start in reading order. `timeout` is the seconds allowed
    for each tour, after which `SearchTimeout` is raised; asking again goes on from there, as it
    does after Ctrl-C. The board may have up to 1,048,576 squares.

    `symmetry`, such as "half-turn", keeps the tours that have it: see `Tour.symmetries`.
    `distinct` keeps one of each set of tours that are turns, reflections or reverses of each other.

    >>> sum(1 for tour in iter_tours(5, start="a1"))
    304
    """
    problem = with_symmetry(make_problem(board, start, end, closed, clues), symmetry, distinct)
    order = check_choice("order", order, MOVE_ORDERS)
    deadline = Deadline(timeout)
    chosen = choose_backend(backend)
    jumps = None if jumps is None else read_jumps(problem.board.leapers, jumps)
    if find_obstacle(problem):
        return iter(())
    heartbeat, unpack = partial(deadline.check, TRY_FIND), partial(_tours, problem.board)
    if problem.symmetry or problem.distinct:
        sources = sources_of(problem, order, chosen, jumps=jumps, heartbeat=heartbeat)
        return SiftedListing(sources, unpack, deadline, heartbeat) if sources else iter(())
    search = BoardSearch(problem, order, chosen, jumps=jumps, heartbeat=heartbeat)
    return Listing(search, deadline, lambda rows: unpack(search.square_at(1), rows))


def _tours(board: Board, start: Square, rows: NDArray[np.uint8]) -> list[Tour]:
    moves, length = rows.tobytes(), rows.shape[1]
    return [
        trusted_tour(board, start, moves[row * length : (row + 1) * length])
        for row in range(len(rows))
    ]


class Listing(SharedSearch[Backtracker], Iterator[Item]):
    """The tours of a search, which `unpack` makes from each batch.

    It is not a generator, which would seem to have run out of tours after a time-out or Ctrl-C.
    """

    def __init__(
        self,
        search: Backtracker,
        deadline: Deadline,
        unpack: Callable[[NDArray[np.uint8]], list[Item]],
    ) -> None:
        super().__init__(search)
        self._deadline = deadline
        self._unpack = unpack
        self._ready: Iterator[Item] = iter(())

    def __next__(self) -> Item:
        while True:
            for tour in self._ready:  # `next` is a call, and Ctrl-C after it would drop the tour
                return tour
            if not self._refill():
                raise StopIteration

    @exclusive
    def _refill(self) -> bool:
        """Make some tours ready. False if none is left."""
        if operator.length_hint(self._ready):  # another thread has done it
            return True
        self._deadline.restart()
        search = self._search
        if not len(rows := search.seek_batch(_MOST_READY)):
            return False
        self._ready, search.handed_out = iter(self._unpack(rows)), search.found
        return True
