"""Turns the edges of the sweep's cycles into tours, which begin and run as `iter_tours`' do."""

import random

import numpy as np

from knights._model.cycles import Edges
from knights._model.graph import GraphProblem, Vertices


def paths_of(edges: Edges, problem: GraphProblem, chance: random.Random) -> Vertices:
    """A row of vertices for each cycle. Where both directions are tours, chance picks one."""
    start, end = problem.start, problem.end
    has_apex = edges.shape[1] > problem.size
    if has_apex:
        paths = _walked(edges, problem.size)[:, 1:]
    else:
        paths = _walked(edges, next(root for root in (start, end, 0) if root is not None))

    if problem.cycles_once:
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
