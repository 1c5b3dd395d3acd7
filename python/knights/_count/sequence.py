"""`count_sequence`: the counts for every length of a strip."""

import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from typing import TYPE_CHECKING

from knights._count.method import Counter, choose_counter
from knights._count.sharing import by_length, sharing
from knights._errors import InputError
from knights._model.board import Board
from knights._model.piece import Leaper
from knights._model.problem import Problem, make_problem
from knights._model.symmetry import Symmetry, with_symmetry
from knights._run.backend import BackendChoice
from knights._run.checks import check_integer
from knights._run.progress import Progress, part_of, reporting
from knights._run.settings import Method, Settings, make_settings

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from knights._count import DaskClient


def count_sequence(
    rows: int,
    longest: int,
    *,
    closed: bool = False,
    leaper: Leaper = (1, 2),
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
) -> Iterator[tuple[int, int]]:
    """Yield `(n, count_tours((rows, n), ...))` for n from 1 to `longest`, each as it is known.

    The lengths share one sweep where that fits in memory. The keywords are those of `count_tours`,
    and `timeout` is for the whole sequence.
    """
    lengths = range(1, check_integer("longest", longest) + 1)
    problem_of = strips(check_integer("rows", rows), closed, leaper, symmetry, distinct)
    settings = make_settings(method, backend, threads, timeout, memory, workdir, executor)
    with reporting(progress, ""):  # A bad argument is refused now, and not at the first term.
        return terms(problem_of, lengths, settings, progress)


def strips(
    rows: int, closed: object, leaper: Leaper, symmetry: object, distinct: object
) -> Callable[[int], Problem]:
    """Check the arguments, and give the problem for any length."""

    def problem_of(length: int) -> Problem:
        problem = make_problem(Board(rows, length, leaper=leaper), closed=closed)
        return with_symmetry(problem, symmetry, distinct)

    if symmetry in ("quarter-turn", "diagonal", "antidiagonal"):
        raise InputError(f"only a square board has {symmetry} symmetry, so a sequence cannot")
    problem_of(rows + 1)
    return problem_of


def terms(
    problem_of: Callable[[int], Problem], lengths: range, settings: Settings, progress: Progress
) -> Generator[tuple[int, int], None, None]:
    def plain(length: int) -> Problem:
        return problem_of(length)._replace(distinct=False)

    last = problem_of(lengths[-1])
    families = list if last.symmetry else partial(by_length, plain, lengths, settings)
    with (
        reporting(progress, f"{last}, and of every shorter board") as report,
        sharing(families, settings, interleaved=True) as shared,
    ):

        def choose(problem: Problem, settings: Settings) -> Counter:
            return shared.get(problem) or choose_counter(problem, settings, choose)

        for length in lengths:
            settings.deadline.check()
            part = part_of(report, ((length - 1) / lengths[-1]) ** 2, (length / lengths[-1]) ** 2)
            count = choose(problem_of(length), settings.within(f"length-{length}")).count(part)
            part(1)
            yield length, count
