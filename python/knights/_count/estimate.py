"""What a count would take on this machine, found without running it."""

import time

from knights._count.method import choose_counter
from knights._count.runs import without_clues
from knights._count.table import counts_for_table
from knights._errors import LimitError
from knights._model.board import Board
from knights._model.problem import Problem
from knights._run.settings import Cost, Method, Settings, make_settings

# Counts of about a tenth of a second, which show how this machine compares with the model's.
_TRIALS = {
    "compiled": Problem(Board(7, 8), closed=True),
    "python": Problem(Board(5, 8), closed=True),
}


def estimate_cost(problem: Problem, settings: Settings, table: bool) -> Cost:
    """The cost of its count or its table, with the time for all threads here."""
    if table:
        with counts_for_table(problem, settings) as counts:
            costs = [shared.cost if shared else _cost(each, settings) for _, each, shared in counts]
    else:
        costs = [_cost(problem, settings)]
    cost = Cost.in_turn(costs)
    return cost._replace(seconds=cost.seconds * pace(settings))


def _cost(problem: Problem, settings: Settings) -> Cost:
    try:
        return choose_counter(problem, settings).cost
    except LimitError:  # "auto" would refuse, but the question is what it would take
        method: Method = "backtrack" if without_clues(problem) is None else "sweep"
    return choose_counter(problem, settings._replace(method=method)).cost


def pace(settings: Settings) -> float:
    """The seconds that all the threads take here for one second of a `Cost`."""
    alone = make_settings("sweep", settings.backend, threads=1)
    trial = choose_counter(_TRIALS[settings.backend], alone)
    expected, began = trial.cost.seconds, time.perf_counter()
    trial.count(lambda fraction: None)
    return (time.perf_counter() - began) / expected / settings.parallelism
