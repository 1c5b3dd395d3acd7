"""The order in which ways to a tour are tried: quick proofs, tiling, merging, then exact search."""

from knights._backtrack.stack import refusal
from knights._errors import LimitError, SearchTimeout
from knights._find.circuit import is_exact, make_circuit
from knights._find.circuit_proofs import look_for_cuts, refuse_without_cover
from knights._find.context import Context
from knights._find.disproof import disprove
from knights._find.merging import Merger, keep_merging
from knights._find.race import Racer, race
from knights._find.restarts import backtrack, keep_restarting
from knights._find.sat import has_solver, solve_by_sat
from knights._find.symmetric import find_symmetric
from knights._find.tiling import MAX_TILE, cover_with_tiles
from knights._model.board import (
    MAX_ARRAY_CELLS,
    Board,
    is_knights_rectangle,
    require_at_most,
    shifts_of,
    squares_of,
)
from knights._model.graph import GraphProblem, Vertices, graph_of
from knights._model.problem import Problem
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import refuse_if_impossible
from knights._obstacles.starts import with_proofs
from knights._run.machine import free_memory, show_bytes

MAX_MERGED = 2048 * 2048
MAX_SWEPT_SIDE = 6
MAX_SAT_VERTICES = 256 * 256
MAX_SAT_VERTICES_WITH_CLUES = 32 * 32

_TILED_BYTES = 10  # a square, with the tour's `squares`
_MERGED_BYTES = 25  # a square, for each shift
_SMALL_BYTES = 1 << 26  # work below this is not worth asking the system about
_FIRST_PATIENCE = 20
_PATIENCE = 300


def climb(problem: Problem, context: Context) -> Tour:
    """The rungs that need a board, and then those that need only its graph."""
    refuse_if_impossible(problem)
    board = problem.board
    if problem.size == 1:
        return trusted_tour(board, next(iter(squares_of(board))), b"")
    square_bytes = _MERGED_BYTES * max(8, len(shifts_of(board)))
    if problem.symmetry:
        _require_room(board, MAX_MERGED, square_bytes, "a symmetric tour")
        return find_symmetric(problem, context)
    if is_knights_rectangle(board) and not problem.clues and problem.size > MAX_TILE:
        _require_room(board, MAX_ARRAY_CELLS, _TILED_BYTES, "finding a tour")
        if tour := cover_with_tiles(problem, context):
            return tour

    _require_room(board, MAX_MERGED, square_bytes, "a tour that cannot be built from tiles")
    graph = graph_of(board)
    is_narrow = min(board.rows, board.cols) <= MAX_SWEPT_SIDE and not problem.clues
    disproof = disprove(problem, context) if is_narrow else None
    return graph.tour(climb_on_graph(with_proofs(problem, graph), context, disproof))


def climb_on_graph(problem: GraphProblem, context: Context, disproof: Racer | None) -> Vertices:
    """A tour of two or more vertices. `disproof` joins the exact searches, if there is one."""
    context.deadline.check()
    merger = Merger(make_circuit(problem), context)
    if (stuck := merger.cover()) is not None:
        refuse_without_cover(problem, merger.circuit, stuck, context)
    can_merge, too_large = stuck is None and is_exact(problem), refusal(problem.graph)
    if can_merge and merger.merge(_PATIENCE if too_large else _FIRST_PATIENCE):
        return merger.path()

    racers, advice = [], ""
    if not too_large:  # The search of `iter_tours` gets a third of the time or more.
        racers += [(keep_restarting(problem, context), 1), (backtrack(problem, context), 3)]
    if problem.size <= (MAX_SAT_VERTICES if is_exact(problem) else MAX_SAT_VERTICES_WITH_CLUES):
        if not has_solver():
            advice = "; the extra knights[sat] installs a SAT solver, which settles most such cases"
        else:
            racers.append((solve_by_sat(problem, merger.circuit, context), 2))
    if can_merge and racers:  # alone, it would never end where there is no tour
        racers.append((keep_merging(merger), 1))
    if problem.size <= MAX_SAT_VERTICES:
        racers.append((look_for_cuts(problem, merger.circuit), 1))
    if disproof:
        racers.append((disproof, 2))
    try:
        path = race(racers)
    except SearchTimeout as timeout:
        raise SearchTimeout(f"{timeout}{advice}") from None
    if path is None:  # the backtracker would not have withdrawn
        raise LimitError(f"{too_large}{advice}")
    return path


def _require_room(board: Board, most_cells: int, bytes_each: int, work: str) -> None:
    require_at_most(board, most_cells, work)
    needed = bytes_each * board.rows * board.cols
    if needed > _SMALL_BYTES and needed > (free := free_memory()):
        raise LimitError(
            f"a tour of the {board.rows}x{board.cols} board needs about {show_bytes(needed)} "
            f"of memory, but {show_bytes(free)} is free"
        )
