"""The counts from every square, with one count for each set of squares that are alike."""

import numpy as np
from numpy.typing import NDArray

from knights._count.method import choose_counter
from knights._model.board import require_at_most, squares_of
from knights._model.problem import Problem
from knights._model.squares import Square, algebraic
from knights._model.symmetry import mirrored_starts
from knights._run.progress import Report, part_of
from knights._run.settings import Settings

MAX_CELLS = 1 << 20


def fill_table(problem: Problem, settings: Settings, report: Report) -> NDArray[np.object_]:
    if settings.workdir is None:
        return _count_each(problem, settings, report)
    from knights._sweep.folder import WorkFolder

    with WorkFolder(settings.workdir, str(problem), problem.as_json(), table=True) as folder:
        folder.claim()
        return _count_each(problem, settings, report)


def _count_each(problem: Problem, settings: Settings, report: Report) -> NDArray[np.object_]:
    board, classes = problem.board, alike_starts(problem)
    table = np.zeros((board.rows, board.cols), object)
    for done, squares in enumerate(classes):
        settings.deadline.check()
        own = settings
        if settings.workdir is not None:
            own = settings._replace(workdir=settings.workdir / algebraic(squares[0], board.rows))
        part = part_of(report, done / len(classes), (done + 1) / len(classes))
        counter = choose_counter(problem._replace(start=squares[0]), own)
        table[tuple(np.transpose(squares))] = counter.count(part)
    return table


def alike_starts(problem: Problem) -> list[list[Square]]:
    """The squares on which a tour may start, in sets that must have equal counts."""
    require_at_most(problem.board, MAX_CELLS, "a table of counts")
    if problem.start is not None:
        return [[problem.start]]
    if problem.cycles_once:  # every cycle passes through every square
        return [list(squares_of(problem.board))]
    return list(mirrored_starts(problem))
