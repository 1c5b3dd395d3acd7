"""Times the same work on both back ends."""

import itertools
import math
import time
from collections.abc import Callable
from typing import NamedTuple

from knights._count import count_tours
from knights._find import find_tour
from knights._model.board import Board
from knights._run.backend import Backend
from knights._search import Search, iter_tours

REPEAT_SECONDS = 0.5  # shorter work is repeated for this long, and its best time is kept


class Workload(NamedTuple):
    name: str
    work: str
    difference: str  # between what the two back ends do, apart from the language
    run: Callable[[Backend], int]


class Comparison(NamedTuple):
    task: Workload
    compiled_seconds: float
    python_seconds: float

    @property
    def ratio(self) -> float:
        return self.python_seconds / self.compiled_seconds


def _backtrack(backend: Backend) -> int:
    search = Search(5, "c3", prune=False, backend=backend)
    while search.next_tour() is not None:
        pass
    return search.stats.pushes


def _list(backend: Backend) -> int:
    tours = itertools.islice(iter_tours(8, "a1", backend=backend), 10_000)
    return sum(1 for _ in tours)


def _count_by_backtracking(backend: Backend) -> int:
    return count_tours((5, 6), method="backtrack", threads=1, progress=False, backend=backend)


def _count_by_sweep(backend: Backend) -> int:
    return count_tours(6, closed=True, method="sweep", threads=1, progress=False, backend=backend)


def _find(backend: Backend) -> int:
    return len(find_tour(Board(100, holes=["d4", "e4"]), closed=True, backend=backend))


TASKS = (
    Workload(
        "backtracking",
        "every path from the centre of 5x5",
        "nothing: both make the same moves in the same order",
        _backtrack,
    ),
    Workload(
        "listing",
        "10,000 tours of 8x8",
        "the moves are the same, but both make each Tour in Python",
        _list,
    ),
    Workload(
        "count by backtracking",
        "all tours of 5x6",
        "the core ends each path on a bitboard, and recalls recent positions",
        _count_by_backtracking,
    ),
    Workload(
        "count by sweep",
        "closed tours of 6x6",
        "the core keeps counts in dense blocks, and the fallback in a dictionary",
        _count_by_sweep,
    ),
    Workload(
        "finding",
        "a closed tour of 100x100 with holes",
        "the method is the same, but both plan it in Python and NumPy",
        _find,
    ),
)


def compare(task: Workload) -> Comparison:
    """Time a task on one thread of each back end, and see that they agree."""
    compiled, compiled_seconds = _best_time(task, "compiled")
    python, python_seconds = _best_time(task, "python")
    if compiled != python:
        raise AssertionError(f"the back ends disagree on {task.work}: {compiled} and {python}")
    return Comparison(task, compiled_seconds, python_seconds)


def _best_time(task: Workload, backend: Backend) -> tuple[int, float]:
    best, stop = math.inf, time.perf_counter() + REPEAT_SECONDS
    while True:
        began = time.perf_counter()
        result = task.run(backend)
        ended = time.perf_counter()
        best = min(best, ended - began)
        if ended >= stop:
            return result, best
