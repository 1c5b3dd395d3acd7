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


def splits_of(graph):
    orders = Orders(graph, Deadline())
    return promising_splits(graph, orders, orders.promising())


def halves_of(graph, split):
    return Halves(graph, split, Deadline(), lambda need: None)


def counts_by_every_cut(graph, most_splits=6):
    """By the split, and the levels that the slices fix: none, each one, and a run of three."""
    splits, counts = list(splits_of(graph)), {}
    mirrored = [split for split in splits if split.image is not None]
    lopsided = [split for split in splits if split.image is None]
    for split in mirrored[:most_splits] + lopsided[:most_splits]:
        halves = halves_of(graph, split)
        every = tuple(range(halves.width))
        for levels in [(), *zip(every), every[:3]]:
            counts[split, levels] = tours_in(halves, slices_by(halves, levels))
    return counts


def slices_by(halves, levels):
    pieces = [halves.whole]
    for level in levels:
        pieces = [
            part
            for piece in pieces
            for part in (halves.parts(piece, level) if piece.degrees[level] == ANY else [piece])
        ]
    return pieces


def tours_in(halves, pieces):
    with closing(Dispatcher(1, None, Deadline())) as dispatcher:
        total = sum(
            piece.weight * count_slice(plan, dispatcher, lambda done: None)
            for piece in pieces
            if (plan := halves.plan(piece)) is not None
        )
    return halves.graph.tours_each * total / halves.divisor
