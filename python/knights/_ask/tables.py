"""How many of the tours start on each vertex, and how many use each edge.

One pass back through a sweep gives either; where the starts fall into a few sets of mirror images,
a branch of one sweep for each is quicker. Neither can be kept in a work folder or sent to an
executor, so there each set gets a count of its own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np

from knights._ask.count import (
    Counter,
    Known,
    OnTree,
    Sweeping,
    choose_counter,
    count_in_turn,
    is_parted,
    own_folder,
)
from knights._ask.listing import COUNTING_SHARE, numbered_batches
from knights._errors import LimitError
from knights._model.cycles import MAX_CELLS, CycleGraph, cycle_graph
from knights._model.graph import Edge, Vertices, edge_between
from knights._model.task import Task, image_of, without_clues
from knights._proofs import is_hopeless
from knights._run.progress import Progress, Report, part_of, reporting
from knights._run.settings import Cost, Settings
from knights._sweep.orders import Orders, places_in

MOST_BRANCHES = 32  # Their work grows with their number, and that of a pass back does not.
EARLIEST_FORK = 0.6  # of the order. An earlier start is counted sooner alone, in two halves.

Key = TypeVar("Key", int, Edge)
Trunk: TypeAlias = dict[int, list[int]]  # the start of each branch, and its mirror images
Branches: TypeAlias = list[tuple[list[int], Counter]]  # for each set of starts, in order


class Subcount(NamedTuple, Generic[Key]):
    """One count, which is the figure for several vertices or edges."""

    keys: list[Key]
    name: str  # of its work folder
    task: Task


class OneSweep(NamedTuple):
    """A way to count from every start at once."""

    cost: Cost
    counts: Callable[[Report], dict[int, int]]


def count_by_start(task: Task, settings: Settings, progress: Progress) -> list[int]:
    """For each vertex, the count with that as the start."""
    task.graph.require_at_most(MAX_CELLS, "a table of counts")
    with reporting(progress, f"{task}, square by square") as report:
        with one_sweep(task, settings) as sweep:
            if sweep:
                counts = sweep.counts(report)
            else:
                with own_folder(settings, str(task), task.as_json(), table=True):
                    counts = _count_each(start_parts(task), settings, report)
        report(1.0)
    return [counts.get(vertex, 0) for vertex in range(task.size)]


def count_by_edge(task: Task, settings: Settings, progress: Progress) -> dict[Edge, int]:
    """For each edge in order, with those that are forbidden, how many of the tours use it."""
    task.graph.require_at_most(MAX_CELLS, "a table of moves")
    with reporting(progress, title := f"{task}, move by move") as report:
        if is_parted(settings):
            with own_folder(settings, title, task.as_json() | {"moves": True}):
                uses = _count_each(edge_parts(task), settings, report)
        elif isinstance(counter := choose_counter(task, settings), Sweeping):
            uses, _ = _swept_uses(counter, report)
        elif isinstance(counter, Known):  # there is no tour, or every step is given
            uses = dict.fromkeys(task.played(), counter.answer)
        else:
            tours = counter.count(part_of(report, 0, COUNTING_SHARE))
            uses = _listed_uses(task, tours, settings, part_of(report, COUNTING_SHARE, 1))
        report(1.0)
    return {edge: uses.get(edge, 0) for edge in sorted([*_edges(task), *task.graph.forbidden])}


def _edges(task: Task) -> list[Edge]:
    return [(one, other) for one, other in task.graph.edge_list().tolist()]


# By one sweep


@contextmanager
def one_sweep(task: Task, settings: Settings) -> Iterator[OneSweep | None]:
    """Branches or a pass back, whichever is quicker; None if neither applies and fits."""
    if not (sweeping := _sweep_for_starts(task, settings)):
        yield None
        return
    back = None
    with suppress(LimitError):
        back = OneSweep(sweeping.sweep.cost(of_uses=True), partial(_swept_starts, sweeping))
    with _branching(sweeping, settings) as branched:
        if branched and (back is None or branched.cost.seconds < back.cost.seconds):
            yield branched
            return
    del branched  # Its plans would take memory from the pass back.
    yield back


def _sweep_for_starts(task: Task, settings: Settings) -> Sweeping | None:
    """The sweep of all the tours, if it is the method for them and can tell where each starts.

    It can if the start is beside the apex of an open tour, or beside the end of a closed one.
    """
    can_tell = task.start is None and (task.end is not None or not task.closed)
    if can_tell and not is_parted(settings) and without_clues(task):
        with suppress(LimitError):  # A count from one start needs less, and may yet fit.
            if isinstance(counter := choose_counter(task, settings), Sweeping):
                return counter
    return None


def _swept_starts(sweeping: Sweeping, report: Report) -> dict[int, int]:
    task = sweeping.rest.whole
    uses, beside = _swept_uses(sweeping, report)
    if task.closed and task.end is not None:
        each = sweeping.graph.tours_each  # If a cycle is two tours, only one leaves by that edge.
        beside = {sum(edge) - task.end: it // each for edge, it in uses.items() if task.end in edge}
    given = set(task.given().values())
    return {vertex: it for vertex, it in beside.items() if vertex not in given}


def _swept_uses(sweeping: Sweeping, report: Report) -> tuple[dict[Edge, int], dict[int, int]]:
    """The tours that use each edge of the whole task, and the cycles that end on each vertex."""
    rest, graph, sweep = sweeping
    (cycles, uses), vertices = sweep.uses(report), rest.vertices().tolist()
    edges = {(vertices[u], vertices[v]): uses[u, v] for u, v in graph.edges.tolist()}
    edges |= dict.fromkeys(rest.whole.played(), cycles)
    ends = {vertex: uses[own, graph.apex] for own, vertex in enumerate(vertices)}
    return {edge: graph.tours_each * its for edge, its in edges.items()}, ends


# By a branch for each set of starts


@contextmanager
def _branching(sweeping: Sweeping, settings: Settings) -> Iterator[OneSweep | None]:
    task, graph, quiet = sweeping.rest.whole, sweeping.graph, settings._replace(announce=None)
    is_apt = settings.backend == "compiled" and graph.is_open and not task.given()
    if not is_apt or len(classes := task.alike_starts()) > MOST_BRANCHES:
        yield None
        return
    from knights._sweep.trees import Grove, by_start  # They need the compiled core.

    def task_from(start: int) -> Task:
        return task._replace(start=start)

    def branches_of(trunk: Trunk) -> Iterator[tuple[list[int], Counter]]:
        graphs = [cycle_graph(task_from(start), settings.allowance()) for start in trunk]
        tree = grove.plant(graphs[-1], partial(by_start, graphs, order))
        for branch, (start, starts) in enumerate(trunk.items()):
            count, cost = partial(tree.count, branch), Cost(tree.seconds[branch], grove.memory)
            yield starts, OnTree(count, partial(task_from, start), grove, quiet, cost)

    order, branched = Orders(graph, settings.deadline).promising()[0], None
    classes = [it for it in classes if not is_hopeless(task, it[0])]
    trunks = _trunks(classes, graph, order)
    alone = [it for it in classes if not any(it in trunk.values() for trunk in trunks)]
    with Grove(settings) as grove:
        with suppress(LimitError):
            branches = [(it, choose_counter(task_from(it[0]), quiet)) for it in alone]
            branches += chain.from_iterable(map(branches_of, trunks))
            if branches and grove.fits:
                counts = partial(_branched_starts, branches, settings)
                branched = OneSweep(cost_of(branches), counts)
        yield branched


def cost_of(branches: Branches) -> Cost:
    return Cost.in_turn([counter.cost for _, counter in branches])


def _trunks(classes: list[list[int]], graph: CycleGraph, order: Vertices) -> list[Trunk]:
    """Only starts of one colour agree on where a tour may end, and so can share a trunk."""
    place, colours = places_in(order).item, graph.colours or [0] * graph.size

    def preferring(colour: int | None) -> list[Trunk]:
        latest = {max(it, key=lambda v: (colours[v] == colour, place(v))): it for it in classes}
        trunks = defaultdict[int, Trunk](dict)
        for start in sorted(latest, key=place):
            if place(start) > EARLIEST_FORK * graph.size:
                trunks[colours[start]][start] = latest[start]
        return list(trunks.values())

    def turns(trunks: list[Trunk]) -> int:
        """Less a whole sweep for each set, which is what it would take alone."""
        return len(trunks) * graph.size - sum(place(start) for it in trunks for start in it)

    return min(map(preferring, (0, 1, None)), key=turns)


def _branched_starts(branches: Branches, settings: Settings, report: Report) -> dict[int, int]:
    if settings.announce:
        settings.announce(cost_of(branches).seconds)
    counts = count_in_turn([counter for _, counter in branches], report)
    return {at: count for (starts, _), count in zip(branches, counts, strict=True) for at in starts}


# By listing


def _listed_uses(task: Task, tours: int, settings: Settings, report: Report) -> dict[Edge, int]:
    graph = task.graph
    made = np.zeros(graph.size * graph.width, np.int64)  # by vertex and direction
    for _, start, directions in numbered_batches(task, tours, settings, report):
        paths = graph.paths(start, directions)
        if task.closed:
            directions = np.hstack([directions, graph.directions(paths[:, [-1, 0]])])
        origins = paths[:, : directions.shape[1]]
        made += np.bincount((origins * graph.width + directions).ravel(), minlength=len(made))
    uses = defaultdict[Edge, int](int)
    for move in np.flatnonzero(made).tolist():
        uses[edge_between(move // graph.width, graph.neighbours.item(move))] += made.item(move)
    return uses


# By a count for each set of mirror images


def start_parts(task: Task) -> list[Subcount[int]]:
    return [
        Subcount(starts, task.graph.short_name(starts[0]), task._replace(start=starts[0]))
        for starts in task.alike_starts()
    ]


def edge_parts(task: Task) -> list[Subcount[Edge]]:
    group, classes = task.symmetry_group(), defaultdict(list)
    for edge in _edges(task):
        classes[min(image_of(edge, image) for image in group)].append(edge)
    name = task.graph.short_name
    return [
        Subcount(edges, "-".join(map(name, edge)), task._replace(required=task.required | {edge}))
        for edge, edges in classes.items()
    ]


def _count_each(parts: list[Subcount[Key]], settings: Settings, report: Report) -> dict[Key, int]:
    if announce := settings.announce:  # The first count stands for them all.
        settings = settings._replace(announce=lambda seconds: announce(len(parts) * seconds))
    counts: dict[Key, int] = {}
    for done, (keys, name, task) in enumerate(parts):
        settings.deadline.check()
        counter = choose_counter(task, settings.within(name))
        count = counter.count(part_of(report, done / len(parts), (done + 1) / len(parts)))
        counts |= dict.fromkeys(keys, count)
    return counts
