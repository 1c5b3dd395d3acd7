"""About how many tours there are, and the choice between a crowd and an exact method."""

import math
from typing import NamedTuple

import numpy as np

from knights import _crowd
from knights._ask.count import TINY, Counter, choose_counter
from knights._errors import InputError, LimitError
from knights._model.cycles import CycleGraph, cycle_graph
from knights._model.task import Remainder, Task, without_clues
from knights._proofs import find_obstacle
from knights._run.checks import check_share
from knights._run.lottery import chance_from
from knights._run.progress import Progress, reporting
from knights._run.settings import Settings
from knights._sweep.orders import STATE_SECONDS, Orders, log_cost

WORTH_PLANNING = 4  # times the crowd's seconds. Planning a wide sweep takes longer than a crowd.


class Crowding(NamedTuple):
    rest: Remainder
    graph: CycleGraph  # of the rest


def approximate_task(
    task: Task, error: object, seed: object, settings: Settings, progress: Progress
) -> _crowd.Measurement:
    wanted, chance = check_share("error", error), chance_from(seed)
    with reporting(progress, task, "Approximating") as report:
        method = crowd_or_quicker(task, settings, error=wanted)
        if isinstance(method, Crowding):
            found = _crowd.estimate(method.graph, wanted, chance, settings, report)
        else:
            found = _crowd.Measurement(method.count(report))
        report(1.0)
    return found


def crowd_or_quicker(
    task: Task, settings: Settings, *, error: float = 1, samples: int = 0
) -> Crowding | Counter:
    """A crowd, unless an exact method would beat it to that error or that many samples."""
    rest = without_clues(task)
    if task.symmetry or task.distinct:
        raise InputError("symmetric and distinct tours can only be counted exactly")
    if settings.method != "auto" or settings.workdir or settings.executor:
        raise InputError("an approximation takes no method, workdir or executor; leave them out")
    if rest is None:
        raise InputError(
            "an approximation knows no step numbers, so it can use clues only for the first steps "
            "and the last, with no gap"
        )
    if rest.task.size <= TINY or find_obstacle(task) or (task.clues and find_obstacle(rest.task)):
        return choose_counter(task, settings)
    graph = cycle_graph(rest.task, settings.allowance())
    # A crowd has something to show at a time-out, and an exact count has not.
    seconds = min(
        _crowd.seconds_for(graph, error, samples, settings.backend),
        settings.deadline.seconds * settings.parallelism / 2,
    )
    if seconds and _log_sweep_seconds(graph, settings) < math.log(WORTH_PLANNING * seconds):
        try:
            counter = choose_counter(task, settings)
            if counter.cost.seconds <= seconds:
                return counter
        except LimitError:
            pass
    return Crowding(rest, graph)


def _log_sweep_seconds(graph: CycleGraph, settings: Settings) -> float:
    """A guess from the widths of the frontier alone."""
    orders = [*graph.orders()] or [np.array(_crowd.order_of(graph) or range(graph.size), np.int32)]
    widths = Orders(graph, settings.deadline).widths
    return math.log(STATE_SECONDS) + min(log_cost(widths(order)) for order in orders)
