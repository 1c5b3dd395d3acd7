"""Backtracking: one search that goes on to its end, and others that begin afresh.

A search that goes wrong early can take for ever to recover, where one that breaks its ties another
way, or sets out from elsewhere, ends at once. Exhausting any one proves that there is no tour.
"""

import math
import random
from functools import partial
from itertools import count

import numpy as np

from knights._backtrack.driver import EXHAUSTED_REASON, Backtracker
from knights._errors import NoTourError
from knights._find.context import Context
from knights._find.race import Racer
from knights._model.graph import GraphProblem

_WORK_SECONDS = 2e-8  # for each unit of a stack's `work`
_SET_UP_SECONDS = 1e-5  # for each vertex of a fresh search
_START_WORK = 100  # for each vertex, to put one start through the quick proofs
_FIRST_WORK = 20  # for each vertex, in the first of the fresh searches
_DOUBLING = 8  # fresh searches, after which they run for twice as long
_LAP_WORK = 1 << 16  # a step may survey every vertex, so large graphs take fewer in a lap
_FEWEST_STEPS = 64


def backtrack(problem: GraphProblem, context: Context) -> Racer:
    """The search with which `iter_tours` begins."""
    search = Backtracker(problem, "warnsdorff", context.backend, heartbeat=context.deadline.check)
    return (yield from run_laps(search))


def keep_restarting(problem: GraphProblem, context: Context) -> Racer:
    """Ever longer searches, each with ties and starts in an order that the seed picks."""
    chance, graph = random.Random(context.seed), problem.graph
    ties = list(range(graph.width))
    for attempt in count():
        context.deadline.check()
        # With one end given, a search from the other would have to try every vertex as a start.
        has_start, has_end = problem.start is not None, problem.end is not None
        is_backwards = attempt % 2 == 1 if has_start == has_end else has_end
        seen = problem.backwards() if is_backwards else problem
        starts = list(seen.legal_starts())
        chance.shuffle(ties)
        chance.shuffle(starts)
        starts.sort(key=graph.degrees.item)  # a vertex with few moves is hard to pass through
        search = Backtracker(
            seen,
            "warnsdorff",
            context.backend,
            ties=tuple(ties),
            starts=partial(iter, starts[:1] if seen.cycles_once else starts),
            heartbeat=context.deadline.check,
        )
        path = yield from run_laps(search, _FIRST_WORK * graph.size << attempt // _DOUBLING)
        if path is not None:
            return path[::-1] if is_backwards else path
        yield _SET_UP_SECONDS * graph.size
    return None


def run_laps(search: Backtracker, most_work: float = math.inf) -> Racer:
    """Run a search to its first tour, or withdraw after `most_work`."""
    size = search.task.size
    steps, paid = max(_FEWEST_STEPS, _LAP_WORK // size), search.stack.work
    while paid < most_work:
        if search.seek(steps):
            return np.array(search.vertices(), np.int32)
        if search.exhausted:
            raise NoTourError(_reason(search))
        work = search.stack.work + _START_WORK * size * len(search.tried_starts)
        yield _WORK_SECONDS * (work - paid)
        paid = work
    return None


def _reason(search: Backtracker) -> str:
    problem, noun = search.task, search.task.graph.noun
    if search.stats.pushes or problem.start is None or problem.clues:
        return EXHAUSTED_REASON
    return (
        f"a {noun} with only two moves left must use both, and following such forced moves "
        f"leaves some {noun} with too few, or cuts some off from the rest"
    )
