"""Fits the constants of `_sweep/estimate.py`, and prints them.

It sweeps the halves of some boards on one thread, and measures each layer. That takes ten minutes
and 16 GiB.
"""

import functools
import resource
from contextlib import closing
from itertools import pairwise, product

import numpy as np

from knights import Board
from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.settings import make_settings
from knights._sweep import estimate
from knights._sweep.advance import FIRST_STORE, advance
from knights._sweep.choice import choose_halves
from knights._sweep.crew import Crew
from knights._sweep.limits import Limits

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
    make_problem(9),
    make_problem((10, 9), closed=True),
    make_problem((10, 9)),
    make_problem(10, closed=True),
]
MOST_BYTES = 8 << 30  # of a layer, after which a sweep is stopped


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
    """For each layer: seconds outside the system, and bytes by pairs of ends."""
    store, columns = FIRST_STORE, half.blocks.shape[1]
    with closing(Crew(1, settings.deadline)) as crew:
        for turn in range(len(half.course.transitions)):
            began, step = resource.getrusage(resource.RUSAGE_SELF), half.course.part(turn, turn + 1)
            store = advance(crew, store, step, lambda seconds: None, keeps_source=False)
            seconds = resource.getrusage(resource.RUSAGE_SELF).ru_utime - began.ru_utime
            spans = enumerate(pairwise(store.cuts))
            lengths = [lengths_in(store.chunks[x], stop - first) for x, (first, stop) in spans]
            pairs = ends_of(store.patterns) // 2
            yield seconds, np.bincount(pairs, np.concatenate(lengths), columns)
            if sum(map(len, store.chunks.values())) > MOST_BYTES:
                return


def lengths_in(chunk, patterns):
    """The bytes that each pattern takes."""
    offsets, _, bits = np.frombuffer(chunk, np.uint32, 3 * patterns).reshape(-1, 3).T
    lengths = np.full(patterns, estimate.PATTERN_BYTES)
    lengths[bits > 0] += np.diff(8 * offsets[bits > 0].astype(int), append=len(chunk))
    return lengths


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
        model = estimate.Estimate(plan, graph)
        weights = (stored / stored.sum(axis=1).max()) ** 1.2
        misses = np.log((stored + 1) / (model.sizes + 1))
        error += stored.max() ** 0.25 * np.average(misses**2, weights=weights)
    return error


def fit_sizes(samples):
    """Nudge each constant in turn, by ever smaller factors, while that lessens the error."""
    least = size_error(samples)
    for step in (0.2, 0.2, 0.1, 0.1, 0.1, 0.05, 0.05, 0.05, 0.02, 0.02, 0.02, 0.01, 0.01):
        for name in ("SUM_BITS", "ENTRY_BYTES"):
            for index, factor in product(range(len(getattr(estimate, name))), (1 + step, 1 - step)):
                before = getattr(estimate, name)
                setattr(
                    estimate, name, (*before[:index], factor * before[index], *before[index + 1 :])
                )
                if (error := size_error(samples)) < least:
                    least = error
                else:
                    setattr(estimate, name, before)


def fit(samples):
    fit_sizes(samples)
    estimates = [estimate.Estimate(plan, graph) for graph, plan, _, _ in samples]
    seconds = np.maximum(np.concatenate([times for _, _, times, _ in samples]), 1e-5)
    rates = fit_times(np.concatenate([each.amounts for each in estimates]), seconds)
    for (graph, _, times, stored), each in zip(samples, estimates, strict=True):
        largest = stored.sum(axis=1).max()
        print(
            f"{graph.title}: {times.sum() / (each.amounts @ rates).sum():.2f} of the fitted time, "
            f"{largest / each.course.bytes.max():.2f} of the largest layer"
        )
    found = {"SUM_BITS": estimate.SUM_BITS, "ENTRY_BYTES": estimate.ENTRY_BYTES, "SECONDS": rates}
    for name, values in found.items():
        print(f"{name} = ({', '.join(f'{value:.3g}' for value in values)})")


def sweep_all(problems):
    settings = make_settings("sweep", threads=1)
    for problem in problems:
        graph = cycle_graph(problem.task(), settings.allowance())
        for half in choose_halves(graph, Limits(graph, settings)).estimates:
            seconds, stored = map(np.array, zip(*measure(half, settings), strict=True))
            transitions = half.course.transitions[: len(seconds)]
            columns = max(transition.width for transition in transitions) // 2 + 1
            yield graph, transitions, seconds, stored[:, :columns]


if __name__ == "__main__":
    fit(list(sweep_all(PROBLEMS)))
