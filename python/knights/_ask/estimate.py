"""What a count or a table would take on this machine, found without running it."""

import time
from typing import Literal

from knights._ask.count import Sweeping, choose_counter, is_parted
from knights._ask.tables import edge_parts, one_sweep, start_parts
from knights._model.cycles import MAX_CELLS
from knights._model.layout import Layout
from knights._model.problem import Problem
from knights._model.task import Task
from knights._run.settings import Cost, RefusalError, Settings, make_settings

# Counts of about a tenth of a second, which show how this machine compares with the model's.
_TRIALS = {
    "compiled": Problem(Layout(7, 8), closed=True),
    "python": Problem(Layout(5, 8), closed=True),
}


def estimate_cost(
    task: Task, settings: Settings, question: Literal["count", "table", "moves"] = "count"
) -> Cost:
    """The cost of answering, with the time for all threads here."""
    if question != "count":
        task.graph.require_at_most(MAX_CELLS, "a table of counts")
    if question == "table":
        with one_sweep(task, settings) as way:
            costs = [way.cost] if way else [_cost(it.task, settings) for it in start_parts(task)]
    elif question == "moves" and is_parted(settings):
        costs = [_cost(part.task, settings) for part in edge_parts(task)]
    else:
        costs = [_cost(task, settings, of_uses=question == "moves")]
    cost = Cost.in_turn(costs)
    return cost._replace(seconds=cost.seconds * pace(settings))


def _cost(task: Task, settings: Settings, of_uses: bool = False) -> Cost:
    try:
        counter = choose_counter(task, settings)
        return counter.sweep.cost(of_uses) if isinstance(counter, Sweeping) else counter.cost
    except RefusalError as error:
        return error.cost._replace(refusal=str(error))


def pace(settings: Settings) -> float:
    """The seconds that all the threads take here for one second of a `Cost`."""
    alone = make_settings("sweep", settings.backend, threads=1)
    trial = choose_counter(_TRIALS[settings.backend].task(), alone)
    expected, began = trial.cost.seconds, time.perf_counter()
    trial.count(lambda fraction: None)
    return (time.perf_counter() - began) / expected / settings.parallelism
