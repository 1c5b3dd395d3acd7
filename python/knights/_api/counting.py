"""The public functions that count the tours of a board, exactly or roughly."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from knights._api.arguments import Moves, Workers, make_problem, with_symmetry
from knights._api.board import Board, BoardLike
from knights._ask.approximate import approximate_task
from knights._ask.count import count_task
from knights._ask.sequence import Strips, count_by_length
from knights._ask.tables import count_by_edge, count_by_start
from knights._errors import InputError
from knights._model.board_graph import as_board_graph
from knights._model.layout import Leaper, Wrap, attacks, presence
from knights._model.problem import Problem
from knights._model.squares import Square, SquareLike
from knights._model.symmetry import Symmetry
from knights._run.backend import BackendChoice
from knights._run.checks import check_integer
from knights._run.progress import Progress, reporting
from knights._run.settings import Method, Settings, make_settings


def count_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    symmetry: Symmetry | None = None,
    distinct: bool = False,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> int:
    """Count exactly the tours that `iter_tours` would yield, without visiting them if it can.

    A tour has a direction, and with no `start` it may begin anywhere. But closed tours with no
    start, end or clue are counted once for each cycle, as published counts are.

    Args:
        board: `8`, `(6, 8)`, `"6x8"` or a `Board`.
        start, end: a 0-based `(row, col)`, or text such as `"a1"`.
        closed: count only the tours whose last square attacks the first.
        clues: the squares of some steps, which are numbered from 1.
        using, avoiding: moves such as `"a1-b3"` that each tour must make, either way, or must not.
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
    problem = make_problem(board, start, end, closed, clues, using, avoiding)
    task = with_symmetry(problem, symmetry, distinct).task()
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return count_task(task, settings, progress)


def count_table(
    board: BoardLike = 8,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> NDArray[np.object_]:
    """The count from each square, as an array of Python integers with 0 at the holes.

    `table[square] == count_tours(board, square, ...)`, and the keywords are the same. It takes a
    few times as long as the total, and `timeout` is for the whole table.
    """
    problem = make_problem(board, None, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return table_of(problem, settings, progress)


def count_moves(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> dict[tuple[Square, Square], int]:
    """For every move of the board, how many of the tours that `count_tours` counts make it.

    A move has no direction, and its two squares are in reading order. With `closed=True`, the move
    that closes a tour is one of its own. It takes a few times as long as the count.

    >>> count_moves(6, closed=True)[(2, 2), (4, 3)]
    620
    """
    problem = make_problem(board, start, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    return moves_of(problem, settings, progress)


def count_sequence(
    rows: int,
    longest: int,
    *,
    start: SquareLike | None = None,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    holes: Iterable[SquareLike] = (),
    leaper: Leaper = (1, 2),
    wrap: Wrap | None = None,
    symmetry: Symmetry | None = None,
    distinct: bool = False,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
    workdir: str | os.PathLike[str] | None = None,
    executor: Workers | None = None,
) -> Iterator[tuple[int, int]]:
    """Yield `(n, count_tours((rows, n), ...))` for n from 1 to `longest`, each as it is known.

    The keywords are those of `Board` and `count_tours`, and `timeout` is for the whole sequence.
    Squares keep their distance from the left edge. A board that is too short to have a given step,
    square or required move has no such tour.
    """
    length = check_integer("longest", longest)
    board = Board(check_integer("rows", rows), length, holes=holes, leaper=leaper, wrap=wrap)
    strips = strips_of(board, start, end, closed, clues, using, avoiding, symmetry, distinct)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    with reporting(progress, ""):  # A bad argument is refused now, and not at the first term.
        return count_by_length(strips, range(1, length + 1), settings, progress)


@dataclass(frozen=True, repr=False)
class Approximation:
    """A count and its standard error. About 95% of such figures lie within two errors of the truth.

    `str()` shows the digits that the error supports, or all of them if the count is exact.

    >>> print(Approximation(107_981_234_567_890_123_456_789_012, 0.01), Approximation(9862, 0))
    1.08e26 ± 1.0% 9862
    """

    value: int  # since it can pass the range of a float
    error: float  # as a share of the value; 0 only for an exact count

    def __str__(self) -> str:
        value = Decimal(self.value)  # Python refuses to print the very longest integers.
        if not self.error:
            return str(value)
        # The last digit is the first that the error can change.
        places = max(0, value.adjusted() - (value * Decimal(self.error)).adjusted())
        percent = 100 * self.error
        decimals = max(0, 1 - math.floor(math.log10(float(f"{percent:.2g}"))))
        return f"{value:.{places}e} ± {percent:.{decimals}f}%".replace("e+", "e")

    def __repr__(self) -> str:
        return f"<Approximation: {self if self.error else f'exactly {self}'}>"


def approximate_count(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    error: float = 0.01,
    seed: int | None = None,
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> Approximation:
    """About what `count_tours` would give, on boards far too large for it.

    Where an exact count is quicker, it gives that, with an error of 0. It gives a count of 0 only
    with a proof. The other keywords are those of `count_tours`.

    Args:
        clues: only for the first steps and the last, with no gap.
        error: the standard error to reach, as a share of the count. Half takes four times as long.
        seed: repeats a result for the same version and back end; with none, each call differs.
        timeout: seconds after which to give the figure so far, with its own error.

    Raises:
        InputError: an argument is bad.
        LimitError: the board is too large even for this, or no error can be told for it.
        SearchTimeout: time ran out before the error could be told.
    """
    task = make_problem(board, start, end, closed, clues, using, avoiding).task()
    settings = make_settings("auto", backend, threads, timeout, memory)
    return Approximation(*approximate_task(task, error, seed, settings, progress))


def table_of(problem: Problem, settings: Settings, progress: Progress) -> NDArray[np.object_]:
    counts = count_by_start(problem.task(), settings, progress)
    table = np.zeros((problem.board.rows, problem.board.cols), object)
    table[presence(problem.board)] = np.array(counts, object)
    return table


def moves_of(
    problem: Problem, settings: Settings, progress: Progress
) -> dict[tuple[Square, Square], int]:
    task = problem.task()
    move = as_board_graph(task.graph).move
    return {move(edge): tours for edge, tours in count_by_edge(task, settings, progress).items()}


def strips_of(
    board: Board,
    start: object = None,
    end: object = None,
    closed: object = False,
    clues: object = None,
    using: object = (),
    avoiding: object = (),
    symmetry: object = None,
    distinct: object = False,
) -> Strips:
    """Check the arguments on the longest board, and give the problem for any length up to that."""
    if symmetry in ("quarter-turn", "diagonal", "antidiagonal"):
        raise InputError(f"only a square board has {symmetry} symmetry, so a sequence cannot")
    longest = make_problem(board, start, end, closed, clues, using, avoiding)
    with_symmetry(longest, symmetry, distinct)

    def strip(length: int) -> Problem | None:
        holes = [hole for hole in board.holes if hole[1] < length]
        try:
            short = Board(board.rows, length, holes=holes, leaper=board.leapers, wrap=board.wrap)
            avoided = [
                (one, other)
                for one, other in longest.avoiding
                if max(one[1], other[1]) < length and attacks(short, one, other)
            ]
            problem = make_problem(short, start, end, closed, clues, longest.using, avoided)
            return with_symmetry(problem, symmetry, distinct)
        except InputError:
            return None

    return strip
