"""Holds approximate counts and samples against exact ones, for docs/approximate.md.

    python bench/calibrate.py counts --seeds 100 --error 0.02
    python bench/calibrate.py samples --count 10000

It calls the engine itself, since the public functions would answer many of these exactly.
"""

import argparse
import random
from collections import Counter
from itertools import pairwise
from unittest import mock

import numpy as np

from knights import Board, Tour, _crowd, sample_tours
from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.settings import make_settings
from knights._sweep import prepare_sweep

SETTINGS = make_settings("sweep", "compiled", threads=1)


def graph_of(board, start=None, **options):
    return cycle_graph(make_problem(board, start, **options).task(), SETTINGS.allowance())


def ignore(fraction):
    pass


# With the count where a sweep would take long. That of 8×32 is from Knuth's pre-fascicle 8A.
CASES = {
    "8×8, closed": (graph_of(8, closed=True), 13_267_364_410_532),
    "8×8": (graph_of(8), 19_591_828_170_979_904),
    "9×9": (graph_of(9), 14_598_563_757_059_375_313_072),
    "9×10, closed": (graph_of((9, 10), closed=True), 19_381_952_998_732_022_416_892),
    "8×32, closed": (graph_of((8, 32), closed=True), 2.98904310427978584e78),
    "3×40": (graph_of((3, 40)), None),
    "4×12": (graph_of((4, 12)), None),
    "7×7 with four holes": (graph_of(Board(7, holes=["a1", "b5", "d4", "f3"])), None),
    "6×8 from a1, with two required moves": (
        graph_of((6, 8), "a1", using=["d6-e4", "d3-f2"]),
        None,
    ),
    "5×6 cylinder, closed": (graph_of(Board(5, 6, wrap="left-right"), closed=True), None),
    "7×7, the king": (graph_of(Board(7, leaper="king")), None),
    "10×10, the wazir, closed": (graph_of(Board(10, leaper=(0, 1)), closed=True), None),
}


def counts(args):
    def show(name, misses):
        within, worst = np.mean(np.abs(misses) <= 2), np.abs(misses).max()
        print(f"| {name} | {within:.1%} | {worst:.1f} | {np.mean(misses):+.2f} |", flush=True)

    print("| Tours | Within two errors | Worst, in errors | Mean |\n|---|--:|--:|--:|")
    chance, pooled = random.Random(args.seed), []
    for name, (graph, known) in CASES.items():
        exact = known or prepare_sweep(graph, SETTINGS).count(ignore)
        found = (
            _crowd.estimate(graph, args.error, chance, SETTINGS, ignore) for _ in range(args.seeds)
        )
        misses = [(1 - exact / tours) / error for tours, error in found]
        pooled += misses
        show(name, misses)
    show("All", pooled)


def samples(args):
    exact = sample_tours(8, closed=True, count=10 * args.count, seed=args.seed)
    with mock.patch.object(_crowd, "seconds_for", return_value=0):
        rough = sample_tours(8, closed=True, count=args.count, exact=False, seed=args.seed)
    for measure in Tour.turns, Tour.crossings:
        for name, tours in ("exact", exact), ("approximate", rough):
            values = [measure(tour, closed=True) for tour in tours]
            error = np.std(values) / len(values) ** 0.5
            print(f"{measure.__name__}, {name}: {np.mean(values):.3f} ± {error:.3f}")

    uses = [
        Counter(frozenset(move) for tour in tours for move in pairwise([*tour, tour.start]))
        for tours in (exact, rough)
    ]
    free = [move for move, times in uses[0].items() if times < len(exact)]
    true, found = (np.array([it[move] for move in free]) for it in uses)
    true, found = true / len(exact), found / len(rough)
    misses = (found - true) / np.sqrt(true * (1 - true) * (1 / len(exact) + 1 / len(rough)))
    print(
        f"the use of {len(free)} moves: off by {np.abs(found - true).max():.4f} at most; "
        f"in errors, {np.abs(misses).max():.1f} at most and {np.mean(misses**2) ** 0.5:.2f} rms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("what", choices=["counts", "samples"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=100, help="approximate counts of each board")
    parser.add_argument("--error", type=float, default=0.02, help="to ask of each")
    parser.add_argument("--count", type=int, default=10_000, help="approximate samples")
    args = parser.parse_args()
    {"counts": counts, "samples": samples}[args.what](args)


if __name__ == "__main__":
    main()
