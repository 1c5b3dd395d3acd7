"""Draws by the method that was chosen for counting, on a board or any other graph."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np

from knights._backtrack.driver import EXHAUSTED_REASON, Backtracker
from knights._count.method import Backtracking, Counter, Known
from knights._errors import NoTourError
from knights._model.graph import GraphProblem, Vertices
from knights._run.backend import Backend
from knights._run.lottery import Lottery
from knights._run.progress import Report, part_of
from knights._sample.paths import paths_of

if TYPE_CHECKING:
    from knights._sweep import Sweep

Item = TypeVar("Item")

COUNTING_SHARE = 0.3  # of the progress of a search, which lists more slowly than it counts
STEPS_PER_BATCH = 1 << 16
NONE_COUNTED = "an exact count of all the possibilities came to 0"


def is_sweep(counter: Counter) -> bool:
    return not isinstance(counter, Backtracking | Known)


def by_sweeping(
    counter: Counter, problem: GraphProblem, lottery: Lottery, report: Report
) -> Iterator[Vertices]:
    """Batches of tours, as rows of vertices. `problem` is the one that is swept, with no clues."""
    if problem.closed and problem.start is not None and problem.end is not None:
        ends = sorted((problem.start, problem.end))
        if not (problem.graph.edge_list() == ends).all(axis=1).any():
            raise NoTourError("the end of a closed tour must be one move from its start")
    with closing(cast("Sweep", counter).sample(lottery, report)) as batches:
        for edges in batches:
            yield paths_of(edges, problem, lottery.chance)


def by_searching(
    counter: Counter, problem: GraphProblem, backend: Backend, lottery: Lottery, report: Report
) -> Iterator[Vertices]:
    """Counts the tours, and then lists them as far as the last ticket."""
    tickets = np.array(lottery.draw(counter.count(part_of(report, 0, COUNTING_SHARE))), np.int64)
    if not len(tickets):
        raise NoTourError(EXHAUSTED_REASON)
    if problem.size == 1:
        yield np.zeros((len(tickets), 1), np.int32)
        return
    report, needed = part_of(report, COUNTING_SHARE, 1), int(tickets[-1]) + 1

    at_once = max(1, STEPS_PER_BATCH // problem.size)

    def check_in() -> None:
        lottery.deadline.check()
        report(search.handed_out / needed)

    search = Backtracker(problem, "fixed", backend, heartbeat=check_in)
    while (passed := search.handed_out) < needed:
        batch = search.seek_batch(needed - passed)
        assert len(batch), "a search lists as many tours as it counts"
        first, stop = tickets.searchsorted([passed, search.found])
        rows = tickets[first:stop] - passed
        for part in range(0, len(rows), at_once):  # A tour may be drawn any number of times.
            yield search.paths(batch[rows[part : part + at_once]])
        search.handed_out = search.found
        check_in()


def shuffled(
    batches: Iterator[Vertices], unpack: Callable[[Vertices], list[Item]], lottery: Lottery
) -> list[Item]:
    """Tours come in the order of their tickets, and shuffling makes them independent again."""
    tours: list[Item] = []
    for paths in batches:
        for tour in unpack(paths):
            place = lottery.chance.randrange(len(tours) + 1)
            tours.append(tour)
            tours[place], tours[-1] = tour, tours[place]
        lottery.deadline.check()
    if not tours:
        raise NoTourError(NONE_COUNTED)
    return tours
