"""One tour, or a proof that there is none.

The ways are tried in this order: quick proofs, tiling, merging, and then a race of exact searches.
"""

from collections.abc import Iterable
from itertools import count

import numpy as np

from knights._backtrack.stack import refusal
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._finders.merging import (
    ROUND_SECONDS,
    Merger,
    keep_merging,
    look_for_cuts,
    make_circuit,
    refuse_without_cover,
)
from knights._finders.race import (
    Context,
    Racer,
    backtrack,
    disprove,
    first_tour,
    keep_restarting,
    race,
)
from knights._finders.sat import has_solver, solve_by_sat
from knights._finders.tiling import can_be_tiled, cover_with_tiles
from knights._model.folding import Kind, fold_task
from knights._model.graph import Graph, Vertices
from knights._model.task import Task, without_clues
from knights._proofs import refuse_if_impossible
from knights._run.machine import free_memory, show_bytes

MAX_TILED = 2**31 - 1  # step numbers are int32
MAX_MERGED = 2048 * 2048
MAX_SAT_VERTICES = 256 * 256
MAX_SAT_VERTICES_WITH_CLUES = 32 * 32

_TILED_BYTES = 10  # a square, with the tour's `squares`
_MERGED_BYTES = 25  # for each of the graph's `entries`
_SMALL_BYTES = 1 << 26  # work below this is not worth asking the system about
_FIRST_PATIENCE = 20
_PATIENCE = 300
_FOLD_MERGES = 24  # Where not every tour of a fold lifts, about half do.
_LIFT_SECONDS = 1e-6  # for each vertex


def find_directions(task: Task, context: Context) -> tuple[int, bytes]:
    """A tour of a board, as its start and its directions. If it is tiled, no graph is made."""
    graph = task.graph
    if can_be_tiled(task):
        refuse_if_impossible(task)
        _require_room(graph, MAX_TILED, _TILED_BYTES * task.size, "finding a tour")
        if tour := cover_with_tiles(task, context):
            return tour
    path = find_path(task, context)
    return path.item(0), graph.directions(path[np.newaxis]).tobytes()


def find_path(task: Task, context: Context) -> Vertices:
    """A tour of any graph."""
    refuse_if_impossible(task)
    if task.size == 1:
        return np.zeros(1, np.int32)
    work = "a symmetric tour" if task.symmetry else "a tour that cannot be built from tiles"
    _require_room(task.graph, MAX_MERGED, _MERGED_BYTES * task.graph.entries, work)
    if task.symmetry:
        return _find_symmetric(task, context)
    if task.closed and len(given := task.given()) == 1:  # Any cycle can be turned to fit.
        [(step, vertex)] = given.items()
        cycle = find_path(task.with_given({}), context)
        return np.roll(cycle, step - 1 - int((cycle == vertex).argmax()))
    if task.clues and (rest := without_clues(task)):
        try:
            path = find_path(rest.task, context)
        except NoTourError as error:
            left = f"the given steps leave the other {task.graph.nouns} with no tour"
            raise NoTourError(f"{left}: {error.reason}") from None
        return rest.restore(path[np.newaxis]).ravel()
    tour = first_tour(_ladder(task, [context]))
    assert tour is not None, "the ladder never withdraws"
    return tour


def _ladder(task: Task, contexts: Iterable[Context]) -> Racer:
    """Tours of two or more vertices: one by merging in each context, and then the race's."""
    circuit, too_large = make_circuit(task), refusal(task.graph)
    for context in contexts:
        context.deadline.check()
        merger = Merger(circuit, context)
        if (stuck := merger.cover()) is not None:
            refuse_without_cover(task, circuit, stuck, context)
        can_merge = stuck is None and circuit.is_exact
        if can_merge and merger.merge(_PATIENCE if too_large else _FIRST_PATIENCE):
            yield merger.path()
        yield ROUND_SECONDS * circuit.size

    racers, advice = [], ""
    if not too_large:  # The search of `iter_tours` gets a third of the time or more.
        racers += [(keep_restarting(task, context), 1), (backtrack(task, context), 3)]
    if task.size <= (MAX_SAT_VERTICES if circuit.is_exact else MAX_SAT_VERTICES_WITH_CLUES):
        if not has_solver():
            advice = "; the extra knights[sat] installs a SAT solver, which settles most such cases"
        else:
            racers.append((solve_by_sat(task, circuit, context), 2))
    if can_merge and racers:  # alone, it would never end where there is no tour
        racers.append((keep_merging(merger), 1))
    if task.size <= MAX_SAT_VERTICES:
        racers.append((look_for_cuts(task, circuit), 1))
    if task.graph.may_be_narrow and not task.clues:
        racers.append((disprove(task, context), 2))
    try:
        yield from race(racers)
    except SearchTimeout as timeout:
        raise SearchTimeout(f"{timeout}{advice}") from None
    raise LimitError(f"{too_large}{advice}")  # the backtracker would not have withdrawn


def _find_symmetric(task: Task, context: Context) -> Vertices:
    """The first tour of a fold that lifts. A fold that is refused leaves the other to go on."""
    refusals = []

    def lifts(kind: Kind) -> Racer:
        try:
            for lap in _ladder(kind.task, map(context.reseeded, range(_FOLD_MERGES))):
                context.deadline.check()
                yield _lifted(kind, lap) if isinstance(lap, np.ndarray) else lap
        except LimitError as error:
            refusals.append(error)
        except NoTourError:
            return

    if (tour := first_tour(race([(lifts(kind), 1) for kind in fold_task(task)]))) is not None:
        return tour
    if refusals:
        raise refusals[0]
    raise NoTourError(f"an exhaustive search found none with {task.symmetry} symmetry")


def _lifted(kind: Kind, path: Vertices) -> Vertices | float:
    """A tour of the board, or the seconds that it took to see that this path gives none."""
    for choice in count():
        tours, is_last = kind.lift(path[np.newaxis], choice)
        if len(tours) or is_last:
            break
    return tours[:1].ravel() if len(tours) else _LIFT_SECONDS * len(path)


def _require_room(graph: Graph, most_squares: int, needed: int, work: str) -> None:
    graph.require_at_most(most_squares, work)
    if needed > _SMALL_BYTES and needed > (free := free_memory()):
        raise LimitError(
            f"a tour of {graph.title} needs about {show_bytes(needed)} of memory, "
            f"but {show_bytes(free)} is free"
        )
