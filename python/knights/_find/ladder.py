"""The order in which methods are tried: quick proofs, tiling, merging, and then exact search."""

import importlib.util

from knights._backtrack.stack import MAX_CELLS as MAX_BACKTRACKED
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._find.circuit import Layout, is_exact, make_circuit
from knights._find.disproof import disprove
from knights._find.job import Job
from knights._find.merging import Merger, keep_merging
from knights._find.restarts import backtrack, restart_in_mirrors
from knights._find.sat import solve_by_sat
from knights._find.tiling import MAX_BLOCK, tile
from knights._find.turns import take_turns
from knights._model.board import KNIGHT, MAX_ARRAY_CELLS, Board, require_at_most, squares_of
from knights._model.problem import Problem
from knights._model.squares import describe
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import refuse_if_impossible
from knights._obstacles.steps import given_steps
from knights._run.machine import free_memory, show_bytes

MAX_MERGED = 2048 * 2048
MAX_SWEPT_SIDE = 6
MAX_SAT_SQUARES = 256 * 256
MAX_SAT_SQUARES_WITH_CLUES = 32 * 32

_TILED_BYTES = 10  # a square, with the tour's `squares`
_MERGED_BYTES = 200
_SMALL_BYTES = 1 << 26  # work below this is not worth asking the system about
_FIRST_PATIENCE = 20
_PATIENCE = 300


def climb(problem: Problem, job: Job) -> Tour:
    refuse_if_impossible(problem)
    board = problem.board
    if problem.size == 1:
        return trusted_tour(board, next(iter(squares_of(board))), b"")
    is_plain = board.leaper == KNIGHT and not board.holes and not problem.clues
    if is_plain and problem.size > MAX_BLOCK:
        _require_room(board, MAX_ARRAY_CELLS, _TILED_BYTES, "finding a tour")
        if tour := tile(problem, job):
            return tour

    _require_room(board, MAX_MERGED, _MERGED_BYTES, "a tour that cannot be built from blocks")
    layout = Layout(board)
    job.deadline.check()
    merger = Merger(make_circuit(layout, problem), job)
    if (stuck := merger.cover()) is not None:
        raise NoTourError(_no_cover(problem, layout, stuck))
    is_last_chance = board.rows * board.cols > MAX_BACKTRACKED
    if is_exact(problem) and merger.merge(_PATIENCE if is_last_chance else _FIRST_PATIENCE):
        return layout.tour(merger.path())
    require_at_most(board, MAX_BACKTRACKED, "a tour that needs an exhaustive search")
    return _settle(problem, layout, merger, job)


def _settle(problem: Problem, layout: Layout, merger: Merger, job: Job) -> Tour:
    """Run the remaining methods side by side. Listing's own search has a third or more."""
    methods = [(restart_in_mirrors(problem, job), 1), (backtrack(problem, job), 3)]
    if is_exact(problem):
        methods.append((keep_merging(merger, layout), 1))
    if min(problem.board.rows, problem.board.cols) <= MAX_SWEPT_SIDE and not problem.clues:
        methods.append((disprove(problem, job), 2))
    advice = ""
    if problem.size <= (MAX_SAT_SQUARES if is_exact(problem) else MAX_SAT_SQUARES_WITH_CLUES):
        if importlib.util.find_spec("pysat") is None:
            advice = "; the extra knights[sat] installs a SAT solver, which settles most such cases"
        else:
            methods.append((solve_by_sat(problem, layout, merger.circuit, job), 2))
    try:
        tour = take_turns(methods)
    except SearchTimeout as timeout:
        raise SearchTimeout(f"{timeout}{advice}") from None
    assert tour is not None  # the backtracker never withdraws
    return tour


def _no_cover(problem: Problem, layout: Layout, stuck: int) -> str:
    ends = "" if problem.closed else ", or one at each end of the tour"
    reason = f"there is no way to give every square two moves, one in and one out{ends}"
    if given_steps(problem):
        reason = f"with the given squares at their steps, {reason}"
    if stuck < problem.size:
        square = describe(layout.square(stuck), problem.board.rows)
        reason += f": {square} can have its share only if another square goes short"
    return reason


def _require_room(board: Board, most_cells: int, bytes_each: int, work: str) -> None:
    require_at_most(board, most_cells, work)
    needed = bytes_each * board.rows * board.cols
    if needed > _SMALL_BYTES and needed > (free := free_memory()):
        raise LimitError(
            f"a tour of the {board.rows}x{board.cols} board needs about {show_bytes(needed)} "
            f"of memory, but {show_bytes(free)} is free"
        )
