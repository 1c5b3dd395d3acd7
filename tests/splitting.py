"""Counts a graph by each split that the planner could choose, whole and in slices."""

from contextlib import closing

from knights._model.cycles import cycle_graph
from knights._model.problem import make_problem
from knights._run.allowance import Allowance
from knights._run.deadline import Deadline
from knights._sweep.dispatch import Dispatcher
from knights._sweep.halves import ANY, Halves
from knights._sweep.in_memory import count_slice
from knights._sweep.orders import Orders
from knights._sweep.splits import promising_splits


def graph_for(board, start=None, end=None, closed=False):
    return cycle_graph(make_problem(board, start, end, closed, None), Allowance(1 << 30, True))


def counts_by_every_cut(graph, most_splits=6):
    """By the split, and the levels that the slices fix: none, each one, and a run of three."""
    orders, counts = Orders(graph, Deadline()), {}
    splits = list(promising_splits(graph, orders, orders.promising()))
    mirrored = [split for split in splits if split.image is not None]
    lopsided = [split for split in splits if split.image is None]
    with closing(Dispatcher(1, None, Deadline())) as dispatcher:
        for split in mirrored[:most_splits] + lopsided[:most_splits]:
            halves = Halves(graph, split, Deadline(), lambda need: None)
            every = tuple(range(halves.width))
            for levels in [(), *zip(every), every[:3]]:
                total = _count(halves, halves.whole, levels, dispatcher)
                counts[split, levels] = graph.tours_each * total / halves.divisor
    return counts


def _count(halves, piece, levels, dispatcher):
    if levels:
        is_free = piece.degrees[levels[0]] == ANY
        parts = halves.parts(piece, levels[0]) if is_free else [piece]
        return sum(_count(halves, part, levels[1:], dispatcher) for part in parts)
    plan = halves.plan(piece)
    return 0 if plan is None else piece.weight * count_slice(plan, dispatcher, lambda done: None)
