"""A tour with a symmetry, found as a tour of the folded board that lifts."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice

import numpy as np

from knights._backtrack.driver import Backtracker
from knights._errors import NoTourError
from knights._find.circuit import make_circuit
from knights._find.context import Context, scramble
from knights._find.merging import Merger
from knights._find.race import Racer, race
from knights._find.restarts import keep_restarting, run_laps
from knights._model.folding import Kind, fold_board, why_no_fold
from knights._model.graph import Vertices, graph_of
from knights._model.problem import Problem
from knights._model.tour import Tour

_MERGES = 24  # Where not every cycle lifts, about half do.
_PATIENCE = 20
_LIFT_SECONDS = 1e-6  # for each vertex


def find_symmetric(problem: Problem, context: Context) -> Tour:
    whole = graph_of(problem.board)
    kinds = fold_board(problem, whole)
    if not kinds:
        raise NoTourError(why_no_fold(problem))
    for attempt in islice(_reseeded(context), _MERGES):
        for kind in kinds:
            merger = Merger(make_circuit(kind.task), attempt)
            if merger.cover() is not None:
                if merger.circuit.is_bipartite:  # only then does that prove anything
                    kinds = [other for other in kinds if other is not kind]
            elif merger.merge(_PATIENCE) and (tour := _lift(kind, merger.path())) is not None:
                return whole.tour(tour)
    searches = _Searches(context)
    racers = [(searches.run(kind, way), 1) for kind in kinds for way in (_afresh, _in_turn)]
    if (tour := race(racers)) is None:
        raise NoTourError(f"an exhaustive search found none with {problem.symmetry} symmetry")
    return whole.tour(tour)


class _Searches:
    """Racers for each kind of tour, which all withdraw when one has ruled that kind out."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._ruled_out: set[Kind] = set()

    def run(self, kind: Kind, way: Callable[[Kind, Context], Racer]) -> Racer:
        laps = way(kind, self._context)
        with suppress(NoTourError):
            while kind not in self._ruled_out:
                try:
                    yield next(laps)
                except StopIteration as end:
                    tour: Vertices | None = end.value
                    return tour
        self._ruled_out.add(kind)
        return None


def _afresh(kind: Kind, context: Context) -> Racer:
    for attempt in _reseeded(context):
        path = yield from keep_restarting(kind.task, attempt)
        if path is not None and (tour := _lift(kind, path)) is not None:
            return tour
        yield _LIFT_SECONDS * kind.task.size
    return None


def _in_turn(kind: Kind, context: Context) -> Racer:
    search = Backtracker(kind.task, "warnsdorff", context.backend, heartbeat=context.deadline.check)
    while (path := (yield from run_laps(search))) is not None:
        if (tour := _lift(kind, path)) is not None:
            return tour
        search.handed_out = search.found
        context.deadline.check()
        yield _LIFT_SECONDS * kind.task.size
    return None


def _lift(kind: Kind, path: Vertices) -> Vertices | None:
    for choice in count():
        tours, is_last = kind.lift(path[np.newaxis], choice)
        if len(tours) or is_last:
            break
    return tours[0] if len(tours) else None


def _reseeded(context: Context) -> Iterator[Context]:
    return (context._replace(seed=scramble(context.seed + attempt)) for attempt in count())
