"""`count_tours` and `count_table`."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from knights._count.method import choose_counter
from knights._count.table import fill_table
from knights._model.board import BoardLike
from knights._model.problem import Problem, make_problem
from knights._model.squares import SquareLike
from knights._model.symmetry import Symmetry, with_symmetry
from knights._run.backend import BackendChoice
from knights._run.progress import Progress, reporting
from knights._run.settings import Method, Settings, make_settings

if TYPE_CHECKING:
    from concurrent.futures import Executor


class DaskClient(Protocol):
    def get_executor(self) -> "Executor": ...


def count_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    symmetry: Symmetry | None = None,
    distinct: bool = False,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: "Executor | DaskClient | None" = None,
) -> int:
    """Count exactly the tours that `iter_tours` would yield, without visiting them if it can.

    A tour has a direction, and with no `start` it may begin anywhere. But closed tours with no
    start, end or clue are counted once for each cycle, as published counts are.

    Args:
        board: `8`, `(6, 8)`, `"6x8"` or a `Board`.
        start, end: a 0-based `(row, col)`, or text such as `"a1"`.
        closed: count only the tours whose last square attacks the first.
        clues: the squares of some steps, which are numbered from 1.
        symmetry: count only the tours that have it, such as `"half-turn"`: see `Tour.symmetries`.
        distinct: count as one the tours that are turns, reflections or reverses of each other.
        method: `"sweep"` takes time and memory exponential in the board's shorter side.
            `"backtrack"` takes no memory, and time in proportion to the count; only it can use
            scattered clues, unlike those of a half-played game. `"auto"` picks the cheaper.
        backend: `"compiled"`, `"python"`, or `"auto"` for what `knights.backend()` gives.
        threads: by default, as many as the processors that this process may use.
        progress: True or False for a bar or none, or a function given the fraction done.
            By default, long work shows a bar in a terminal or notebook.
        timeout: seconds after which to raise `SearchTimeout`.
        memory: the most that the count may use, as bytes or text such as `"2GiB"`.
            By default, most of what is free. A count that needs more is cut into slices.
        workdir: a folder for the work so far, from which the same call resumes after any
            interruption. A long board that does not fit in memory keeps its layers there.
        executor: a `concurrent.futures.Executor` or a Dask `Client`, to count the slices on.

    Raises:
        InputError: an argument is bad.
        LimitError: the count would not fit; the message says what it needs.
    """
    problem = with_symmetry(make_problem(board, start, end, closed, clues), symmetry, distinct)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return count_problem(problem, settings, progress)


def count_table(
    board: BoardLike = 8,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: "Executor | DaskClient | None" = None,
) -> NDArray[np.object_]:
    """The count from each square, as an array of Python integers with 0 at the holes.

    `table[square] == count_tours(board, square, ...)`, and the keywords are the same. Squares that
    are mirror images are counted once, and `timeout` is for the whole table.
    """
    problem = make_problem(board, None, end, closed, clues)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return tabulate_problem(problem, settings, progress)


def count_problem(problem: Problem, settings: Settings, progress: Progress) -> int:
    with reporting(progress, problem) as report:
        count = choose_counter(problem, settings).count(report)
        report(1.0)
    return count


def tabulate_problem(
    problem: Problem, settings: Settings, progress: Progress
) -> NDArray[np.object_]:
    with reporting(progress, f"{problem}, square by square") as report:
        table = fill_table(problem, settings, report)
        report(1.0)
    return table
