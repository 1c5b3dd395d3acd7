"""Backtracking: one search that goes on to its end, and others that begin afresh in a mirror.

A search that goes wrong early can take for ever to recover, where the same search in a mirror ends
at once. The copies have the same tours, so exhausting any one proves that there is none.
"""

import math
from itertools import product
from typing import NamedTuple

from knights._backtrack.driver import EXHAUSTED_REASON, Backtracker
from knights._errors import NoTourError
from knights._find.job import Job
from knights._find.turns import Turns
from knights._model.board import Board
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour

_WORK_SECONDS = 2e-8  # for each unit of a stack's `work`
_SET_UP_SECONDS = 1e-5  # for each square of a mirrored copy
_START_WORK = 100  # for each square, to put one start through the quick proofs
_FIRST_WORK = 20  # for each square, in a view's first search
_TURN_WORK = 1 << 16  # a step may survey every square, so large boards take fewer in a turn
_FEWEST_STEPS = 64


class View(NamedTuple):
    """A symmetry, which is its own inverse."""

    upside_down: bool
    mirrored: bool
    backwards: bool

    def square(self, board: Board, square: Square) -> Square:
        row, col = square
        return (
            board.rows - 1 - row if self.upside_down else row,
            board.cols - 1 - col if self.mirrored else col,
        )

    def problem(self, problem: Problem) -> Problem:
        board = problem.board
        holes = [self.square(board, hole) for hole in board.holes]
        start, end = (at and self.square(board, at) for at in (problem.start, problem.end))
        clues = [(step, self.square(board, square)) for step, square in problem.clues]
        if self.backwards:
            start, end = end, start
            clues = [(problem.size + 1 - step, square) for step, square in reversed(clues)]
        seen = Board(board.rows, board.cols, holes=holes, leaper=board.leaper)
        return Problem(seen, start, end, problem.closed, tuple(clues))

    def tour(self, board: Board, seen: Tour) -> Tour:
        squares = [self.square(board, square) for square in seen]
        return Tour(board, squares[::-1] if self.backwards else squares)


def backtrack(problem: Problem, job: Job, most_work: float = math.inf) -> Turns:
    """The search with which `iter_tours` begins. It withdraws after `most_work`."""
    search = Backtracker(problem, "warnsdorff", job.backend, heartbeat=job.deadline.check)
    steps, paid = max(_FEWEST_STEPS, _TURN_WORK // problem.size), 0
    while paid < most_work:
        if tour := search.next_tour(steps):
            return tour
        if search.exhausted:
            raise NoTourError(_reason(search))
        work = search.work + _START_WORK * problem.size * len(search.tried_starts)
        yield _WORK_SECONDS * (work - paid)
        paid = work
    return None


def restart_in_mirrors(problem: Problem, job: Job) -> Turns:
    """Search each view in turn, for twice as long in each round. The seed picks the first."""
    # If only one end is given, a search from the other would have to try every square as a start.
    has_start, has_end = problem.start is not None, problem.end is not None
    directions = (False, True) if has_start == has_end else (has_end,)
    views = [View(*flags) for flags in product((False, True), (False, True), directions)]
    attempt = 0
    while True:
        job.deadline.check()
        view = views[(job.seed + attempt) % len(views)]
        work = _FIRST_WORK * problem.size << attempt // len(views)
        if tour := (yield from backtrack(view.problem(problem), job, work)):
            return view.tour(problem.board, tour)
        yield _SET_UP_SECONDS * problem.size
        attempt += 1


def _reason(search: Backtracker) -> str:
    if search.stats.pushes or search.problem.start is None or search.problem.clues:
        return EXHAUSTED_REASON
    return (
        "a square with only two moves left must use both, and following such forced moves "
        "leaves some square with too few, or cuts off part of the board"
    )
