"""The counts from every square, with one count for each set of squares that are alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from knights._count.method import Counter, choose_counter
from knights._count.sharing import by_start, sharing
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
    board = problem.board
    table = np.zeros((board.rows, board.cols), object)
    with counts_for_table(problem, settings) as counts:
        for done, (squares, each, shared) in enumerate(counts):
            settings.deadline.check()
            own = settings.within(algebraic(squares[0], board.rows))
            part = part_of(report, done / len(counts), (done + 1) / len(counts))
            table[tuple(np.transpose(squares))] = (shared or choose_counter(each, own)).count(part)
    return table


@contextmanager
def counts_for_table(
    problem: Problem, settings: Settings
) -> Iterator[list[tuple[list[Square], Problem, Counter | None]]]:
    """Each set of squares, its problem, and its counter if that shares a sweep with others."""
    classes = alike_starts(problem)
    with sharing(partial(by_start, problem, classes, settings), settings) as shared:
        left = {square: squares for squares in classes for square in squares}
        counts: list[tuple[list[Square], Problem, Counter | None]] = [
            (left[each.start], each, counter) for each, counter in shared.items() if each.start
        ]
        taken = {squares[0] for squares, _, _ in counts}
        yield counts + [
            (squares, problem._replace(start=squares[0]), None)
            for squares in classes
            if squares[0] not in taken
        ]


def alike_starts(problem: Problem) -> list[list[Square]]:
    """The squares on which a tour may start, in sets that must have equal counts."""
    require_at_most(problem.board, MAX_CELLS, "a table of counts")
    if problem.start is not None:
        return [[problem.start]]
    if problem.cycles_once:  # every cycle passes through every square
        return [list(squares_of(problem.board))]
    return list(mirrored_starts(problem))
