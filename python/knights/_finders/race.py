"""Searches that run side by side on one thread, until one of them decides.

No one can tell beforehand which suits a hard task, so each gets a fixed share of the time, and the
whole takes at most a few times as long as the best would alone. The time is worked out from counts
of steps, never read from a clock, so that the same one always wins: on any machine, and on either
back end.
"""

import heapq
import math
import random
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np

from knights._backtrack.count import STEPS_PER_SECOND
from knights._backtrack.driver import EXHAUSTED_REASON, Backtracker
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._model.cycles import cycle_graph
from knights._model.graph import Vertices
from knights._model.task import Task
from knights._run.backend import Backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._run.settings import make_settings
from knights._sweep import prepare_sweep

# A racer yields each tour that it finds. After each short *lap*, it yields the seconds that the lap
# would take on the compiled back end; before a long piece of work, it yields those in advance. It
# may withdraw, by ending. If it raises `NoTourError`, there is no tour but those that it has given.
Racer: TypeAlias = Iterator[float | Vertices]

SET_UP_SECONDS = 1e-5  # for each vertex of a fresh search

_PRIME = 2**64 - 59
_WORK_SECONDS = 2e-8  # for each unit of a stack's `work`
_START_WORK = 100  # for each vertex, to put one start through the quick proofs
_FIRST_WORK = 20  # for each vertex, in the first of the fresh searches
_DOUBLING = 8  # fresh searches, after which they run for twice as long
_LAP_WORK = 1 << 16  # a step may survey every vertex, so large graphs take fewer in a lap
_FEWEST_STEPS = 64
_FIRST_SWEEP_SECONDS = 0.03
_GROWTH = 3  # a sweep that is cut short must begin again, so its laps grow quickly


class Context(NamedTuple):
    """What every way to a tour is given, besides the task."""

    seed: int  # 64 bits
    deadline: Deadline
    backend: Backend

    def reseeded(self, number: int) -> "Context":
        """With bits that look unrelated for neighbouring numbers, of any size."""
        return self._replace(seed=pow(self.seed + number + 2, 65537, _PRIME))


def make_context(seed: object, deadline: Deadline, backend: Backend) -> Context:
    number = 0 if seed is None else check_integer("seed", seed, least=0) + 1
    return Context(0, deadline, backend).reseeded(number)


def race(racers: list[tuple[Racer, int]]) -> Racer:
    """One racer from several, each with its share of the time."""
    queue = [(0.0, index) for index in range(len(racers))]
    while queue:
        used, index = heapq.heappop(queue)
        racer, share = racers[index]
        if (lap := next(racer, None)) is not None:
            yield lap
            used += 0 if isinstance(lap, np.ndarray) else lap / share
            heapq.heappush(queue, (used, index))


def first_tour(racer: Racer) -> Vertices | None:
    return next((lap for lap in racer if isinstance(lap, np.ndarray)), None)


def backtrack(task: Task, context: Context) -> Racer:
    """The search of `iter_tours`, which goes on to its end."""
    search = Backtracker(task, "warnsdorff", context.backend, heartbeat=context.deadline.check)
    yield from run_laps(search)


def keep_restarting(task: Task, context: Context) -> Racer:
    """Ever longer searches, each with ties and starts in an order that the seed picks.

    A search that goes wrong early can take for ever to recover, where one that breaks its ties
    another way, or sets out from elsewhere, ends at once.
    """
    chance, graph = random.Random(context.seed), task.graph
    ties = list(range(graph.width))
    for attempt in count():
        context.deadline.check()
        # With one end given, a search from the other would have to try every vertex as a start.
        has_start, has_end = task.start is not None, task.end is not None
        is_backwards = attempt % 2 == 1 if has_start == has_end else has_end
        seen = task.backwards() if is_backwards else task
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
        for lap in run_laps(search, _FIRST_WORK * graph.size << attempt // _DOUBLING):
            yield lap[::-1] if is_backwards and isinstance(lap, np.ndarray) else lap
        yield SET_UP_SECONDS * graph.size


def run_laps(search: Backtracker, most_work: float = math.inf) -> Racer:
    """Run a search to its end, or withdraw after `most_work`."""
    size = search.task.size
    steps, paid = max(_FEWEST_STEPS, _LAP_WORK // size), search.stack.work
    while paid < most_work:
        if search.seek(steps):
            yield np.array(search.vertices(), np.int32)
            search.handed_out = search.found
        elif search.exhausted:
            raise NoTourError(_why_exhausted(search))
        work = search.stack.work + _START_WORK * size * len(search.tried_starts)
        yield _WORK_SECONDS * (work - paid)
        paid = work


def _why_exhausted(search: Backtracker) -> str:
    task, noun = search.task, search.task.graph.noun
    if search.stats.pushes or task.start is None or task.clues:
        return EXHAUSTED_REASON
    return (
        f"a {noun} with only two moves left must use both, and following such forced moves"
        f"{' and the required ones' * bool(task.required)} leaves some {noun} with too few, "
        "or cuts some off from the rest"
    )


def disprove(task: Task, context: Context) -> Racer:
    """The counting sweep as a proof: on a narrow board, it soon shows that the count is 0.

    It never gives a tour, so limiting its laps by the clock cannot change which tour is found.
    """
    slowness = STEPS_PER_SECOND["compiled"] / STEPS_PER_SECOND[context.backend]
    seconds = _FIRST_SWEEP_SECONDS
    while True:
        yield seconds
        timeout = max(0, min(slowness * seconds, context.deadline.remaining()))
        settings = make_settings("sweep", context.backend, timeout=timeout)
        try:
            graph = cycle_graph(task, settings.allowance())
            if prepare_sweep(graph, settings).count(lambda fraction: None):
                return  # another racer must find it
            raise NoTourError("an exhaustive count of the tours comes to 0")
        except SearchTimeout:
            context.deadline.check()
            seconds *= _GROWTH
        except LimitError:
            return
