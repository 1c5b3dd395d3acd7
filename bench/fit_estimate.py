"""Fits the constants of `_sweep/sizes.py` and `_sweep/estimate.py`, and prints them.

It sweeps the halves of some boards on one thread, which takes two minutes, and measures each layer.
"""

import functools
import math
import time
from contextlib import closing
from itertools import product

import numpy as np

from knights import Board
from knights._model.cycles import cycle_graph
from knights._model.problem import make_problem
from knights._run.settings import make_settings
from knights._sweep import estimate, sizes
from knights._sweep.dispatch import Dispatcher
from knights._sweep.limits import Limits
from knights._sweep.planner import Planner
from knights._sweep.store import MemoryStore

PROBLEMS = [
    make_problem(7),
    make_problem(8),
    make_problem(8, closed=True),
    make_problem(8, "d4"),
    make_problem(Board(8, holes=["c3", "g2"]), "b1", "h8"),
    make_problem((7, 11), "a1"),
    make_problem((7, 16), closed=True),
    make_problem((6, 40)),
    make_problem((5, 200)),
    make_problem((3, 1000)),
    make_problem(Board(8, 9, holes=["a1", "i8", "a8", "i1"]), closed=True),
]


def ends_of(diagram):
    """The number of loose ends of each pattern."""
    nodes = np.frombuffer(diagram, np.int32).reshape(-1, 3).tolist()

    @functools.cache
    def below(node):
        if node < 2:
            return np.zeros(node, np.uint8)
        return np.concatenate([below(child) + (d == 1) for d, child in enumerate(nodes[node])])

    return below(len(nodes) - 1)


def measure(half, settings):
    """For each layer: seconds, and bytes by pairs of ends."""
    plan, store = half.plan, MemoryStore(math.inf)
    with closing(Dispatcher(1, None, settings.deadline)) as dispatcher:
        for layer, transition in enumerate(plan.transitions, 1):
            began, tasks = time.process_time(), plan.tasks(layer)
            with store.during_pass(layer - 1, layer, tasks):
                for task in dispatcher.run(plan, tasks, store):
                    store.finish(task)
            seconds, lengths = time.process_time() - began, []
            for chunk in plan.chunks(layer):
                data = store.load(chunk, dispatcher.tools.arena)
                offsets = np.frombuffer(data, np.uint32, 3 * (chunk.stop - chunk.first))[::3]
                lengths.append(np.diff(8 * offsets.astype(int), append=len(data)))
            columns = half.sizes.blocks.shape[1]
            yield (
                seconds,
                np.bincount(ends_of(transition.target) // 2, np.concatenate(lengths), columns),
            )


def fit_times(amounts, seconds):
    """Least squares, weighted towards the long layers, and with no negative term."""
    weights, used = seconds**-0.6, list(range(amounts.shape[1]))
    while True:
        scaled = amounts[:, used] * weights[:, np.newaxis]
        norms = np.linalg.norm(scaled, axis=0)
        fitted = np.linalg.lstsq(scaled / norms, seconds * weights, rcond=None)[0] / norms
        if fitted.min() >= 0:
            return [fitted[used.index(x)] if x in used else 0 for x in range(amounts.shape[1])]
        used.pop(int(fitted.argmin()))


def size_error(samples):
    """How far the model is from the bytes of the blocks that matter most in each half."""
    error = 0
    for graph, plan, _, stored in samples:
        model = sizes.Sizes(plan, graph)
        headings = sizes.PATTERN_BYTES * model.blocks + 1
        weights = (stored / stored.sum(axis=1).max()) ** 2
        misses = np.log((stored + headings) / (model.blocks * model.block_bytes + 1))
        error += stored.max() ** 0.25 * np.average(misses**2, weights=weights)
    return error


def fit_sizes(samples):
    """Nudge each constant in turn, by ever smaller factors, while that lessens the error."""
    least = size_error(samples)
    for step in (0.2, 0.2, 0.1, 0.1, 0.1, 0.05, 0.05, 0.05, 0.02, 0.02, 0.02, 0.01, 0.01):
        for name in ("SUM_BITS", "ENTRY_BYTES"):
            for index, factor in product(range(len(getattr(sizes, name))), (1 + step, 1 - step)):
                before = getattr(sizes, name)
                setattr(
                    sizes, name, (*before[:index], factor * before[index], *before[index + 1 :])
                )
                if (error := size_error(samples)) < least:
                    least = error
                else:
                    setattr(sizes, name, before)


def fit(samples):
    fit_sizes(samples)
    estimates = [estimate.Estimate(plan, graph) for graph, plan, _, _ in samples]
    seconds = np.maximum(np.concatenate([times for _, _, times, _ in samples]), 1e-5)
    rates = fit_times(np.concatenate([each.amounts for each in estimates]), seconds)
    for (graph, _, times, stored), each in zip(samples, estimates, strict=True):
        largest = (stored.sum(axis=1) + sizes.PATTERN_BYTES * each.sizes.patterns).max()
        print(
            f"{graph.title}: {times.sum() / (each.amounts @ rates).sum():.2f} of the fitted time, "
            f"{largest / each.sizes.layers.max():.2f} of the largest layer"
        )
    found = {"SUM_BITS": sizes.SUM_BITS, "ENTRY_BYTES": sizes.ENTRY_BYTES, "SECONDS": rates}
    for name, values in found.items():
        print(f"{name} = ({', '.join(f'{value:.3g}' for value in values)})")


def sweep_all(problems):
    settings = make_settings("sweep", threads=1)
    for problem in problems:
        graph = cycle_graph(problem, settings.allowance())
        slicing = Planner(graph, Limits(graph, settings), settings.deadline).halves()
        for half in slicing.plan(slicing.halves.whole).halves:
            yield graph, half.plan, *map(np.array, zip(*measure(half, settings), strict=True))


if __name__ == "__main__":
    fit(list(sweep_all(PROBLEMS)))
