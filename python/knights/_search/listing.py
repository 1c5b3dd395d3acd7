"""`iter_tours`: every tour, one at a time."""

import operator
from collections.abc import Iterator, Mapping
from functools import partial

from knights._backtrack.driver import Backtracker
from knights._backtrack.sharing import SharedSearch, exclusive
from knights._backtrack.stack import ORDERS, Order
from knights._model.board import BoardLike
from knights._model.problem import make_problem
from knights._model.squares import SquareLike
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import find_obstacle
from knights._run.backend import BackendChoice, choose_backend
from knights._run.checks import check_choice
from knights._run.deadline import Deadline

# Enough to spread the cost of a batch, and few enough to be made between frequent interruptions.
_MOST_READY = 512


def iter_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    order: Order = "warnsdorff",
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Iterator[Tour]:
    """Every tour that `count_tours` counts, found by backtracking as it is asked for.

    `order` says which move is tried first: "warnsdorff", "accessibility" or "fixed". With no
    `start`, tours come start by start in reading order. `timeout` is the seconds allowed for each
    tour, after which `SearchTimeout` is raised; asking again goes on from there, as it does after
    Ctrl-C. The board may have up to 1,048,576 squares.

    >>> sum(1 for tour in iter_tours(5, start="a1"))
    304
    """
    problem = make_problem(board, start, end, closed, clues)
    order = check_choice("order", order, ORDERS)
    deadline = Deadline(timeout)
    chosen = choose_backend(backend)
    if find_obstacle(problem):
        return iter(())
    heartbeat = partial(deadline.check, "; for one tour, try find_tour")
    return _Tours(Backtracker(problem, order, chosen, heartbeat=heartbeat), deadline)


class _Tours(SharedSearch, Iterator[Tour]):
    """Not a generator, which would seem to have run out of tours after a time-out or Ctrl-C."""

    def __init__(self, search: Backtracker, deadline: Deadline) -> None:
        super().__init__(search)
        self._deadline = deadline
        self._ready: Iterator[Tour] = iter(())

    def __next__(self) -> Tour:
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
        if (batch := search.seek_batch(_MOST_READY)) is None:
            return False
        start, rows = batch
        board, moves, length = search.problem.board, rows.tobytes(), rows.shape[1]
        tours = [
            trusted_tour(board, start, moves[row * length : (row + 1) * length])
            for row in range(len(rows))
        ]
        self._ready, search.handed_out = iter(tours), search.found
        return True
