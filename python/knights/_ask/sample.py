"""Random tours, each as likely as any other, by the method that would count them."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from knights import _crowd
from knights._ask.approximate import Crowding, crowd_or_quicker
from knights._ask.count import Counter, Known, Sweeping, choose_counter
from knights._ask.listing import COUNTING_SHARE, Item, numbered_batches
from knights._backtrack.driver import EXHAUSTED_REASON
from knights._backtrack.stack import MAX_VERTICES
from knights._errors import NoTourError
from knights._model.cycles import Edges
from knights._model.graph import Vertices
from knights._model.task import Task
from knights._proofs import refuse_if_impossible
from knights._run.checks import check_flag, check_integer, shown
from knights._run.lottery import Lottery, chance_from
from knights._run.machine import ALLOW_MORE
from knights._run.progress import Progress, Report, part_of, reporting
from knights._run.settings import Settings

TOUR_BYTES = 500  # for the objects of a tour, and of its tickets while it is found
TICKET_BYTES = 3  # for each vertex: its choice of edges, and the digits of a few tickets
MOST_TOURS = 10**18  # which no memory holds; more would not even make a float
STEPS_PER_BATCH = 1 << 16


def sample_task(
    task: Task,
    count: object,
    seed: object,
    settings: Settings,
    progress: Progress,
    unpack: Callable[[Vertices], list[Item]],
    step_bytes: int,
    exact: object = True,
) -> list[Item]:
    """What `unpack` makes of `count` tours, which takes `step_bytes` for each step."""
    count = check_integer("count", count, least=0)
    chance, exact = chance_from(seed), check_flag("exact", exact)
    with reporting(progress, task, "Sampling") as report:
        refuse_if_impossible(task)
        task.graph.require_at_most(MAX_VERTICES, "sampling")
        need = _sample_bytes(task, count, settings, step_bytes)
        if not count:
            return []
        lottery = Lottery(count, need, chance, settings.deadline)
        if exact:
            counter: Counter | Crowding = choose_counter(task, settings)
        else:
            counter = crowd_or_quicker(task, settings, samples=count)
        if counter == Known(0):
            left = f"the other {task.graph.nouns}"
            raise NoTourError(f"the given steps leave {left} with no tour")
        if isinstance(counter, Sweeping | Crowding):
            batches = _by_sweeping(counter, settings, lottery, report)
        else:
            batches = _by_searching(counter, task, settings, lottery, report)
        tours = _shuffled(batches, unpack, lottery)
        report(1.0)
    return tours


def _sample_bytes(task: Task, count: int, settings: Settings, step_bytes: int) -> int:
    """The bytes of the sample itself, which is refused if it could not be returned."""
    need = min(count, MOST_TOURS) * (TOUR_BYTES + (TICKET_BYTES + step_bytes) * task.size)
    many = f"{count:,}" if count < MOST_TOURS else shown(count)
    advice = f"Draw fewer at a time, with a new seed for each sample. Or: {ALLOW_MORE.lower()}"
    settings.allowance().require(f"a sample of {many} {task}", need, advice)
    return need


def _by_sweeping(
    method: Sweeping | Crowding, settings: Settings, lottery: Lottery, report: Report
) -> Iterator[Vertices]:
    """Batches of tours, as rows of vertices."""
    rest, graph = method.rest, method.graph
    if not graph.tours_each:
        raise NoTourError("the end of a closed tour must be one move from its start")
    if isinstance(method, Sweeping):
        batches = method.sweep.sample(lottery, report)
    else:
        batches = _crowd.sample_cycles(graph, lottery, settings, report)
    with closing(batches):
        for edges in batches:
            yield rest.restore(paths_of(edges, rest.task, lottery.chance))


def _by_searching(
    counter: Counter, task: Task, settings: Settings, lottery: Lottery, report: Report
) -> Iterator[Vertices]:
    """Counts the tours, and then lists them as far as the last ticket."""
    tickets = np.array(lottery.draw(counter.count(part_of(report, 0, COUNTING_SHARE))), np.int64)
    if not len(tickets):
        raise NoTourError(EXHAUSTED_REASON)
    if task.size == 1:
        yield np.zeros((len(tickets), 1), np.int32)
        return
    at_once, report = max(1, STEPS_PER_BATCH // task.size), part_of(report, COUNTING_SHARE, 1)
    for passed, start, batch in numbered_batches(task, int(tickets[-1]) + 1, settings, report):
        first, stop = tickets.searchsorted([passed, passed + len(batch)])
        rows = tickets[first:stop] - passed
        for part in range(0, len(rows), at_once):  # A tour may be drawn any number of times.
            yield task.graph.paths(start, batch[rows[part : part + at_once]])


def _shuffled(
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
        raise NoTourError("an exact count of all the possibilities came to 0")
    return tours


def paths_of(edges: Edges, task: Task, chance: random.Random) -> Vertices:
    """A row of vertices for each cycle, which begins and runs as a listed tour does.

    Where both directions are tours, chance picks one.
    """
    start, end = task.start, task.end
    has_apex = edges.shape[1] > task.size
    if has_apex:
        paths = _walked(edges, task.size)[:, 1:]
    else:
        paths = _walked(edges, next(root for root in (start, end, 0) if root is not None))

    if task.cycles_once:
        backwards = paths[:, 1] > paths[:, -1]
    elif has_apex and start is not None:
        backwards = paths[:, 0] != start
    elif has_apex and end is not None:
        backwards = paths[:, -1] != end
    else:
        backwards = np.frombuffer(chance.randbytes(len(paths)), np.uint8) >= 128
    turning = paths if has_apex else paths[:, 1:]
    turning[backwards] = turning[backwards, ::-1]
    return np.roll(paths, -1, axis=1) if not has_apex and end is not None else paths


def _walked(edges: Edges, root: int) -> Vertices:
    """Each cycle's vertices in order from `root`.

    A *dart* is an edge leaving one of its ends. Each has one that follows it, and taking 1, 2, 4,
    ... such steps at once doubles the length of every walk.
    """
    cycles, length, _ = edges.shape
    tails = edges.reshape(cycles, 2 * length)
    by_vertex = np.argsort(tails, axis=1, kind="stable") + 2 * length * np.arange(cycles)[:, None]
    ones, others = by_vertex[:, ::2], by_vertex[:, 1::2]  # the two darts that leave each vertex
    onward = np.empty(tails.size, np.intp)
    onward[ones ^ 1], onward[others ^ 1] = others, ones
    darts = ones[:, [root]]
    while darts.shape[1] < length:
        darts, onward = np.hstack([darts, onward[darts]]), onward[onward]
    walks: Vertices = tails.take(darts[:, :length])
    return walks
