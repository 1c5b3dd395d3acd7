"""Predicts the processor time of a count that is too long to run, from a fair sample of its slices.

    python bench/sample_slices.py 10 --closed --threads 1 --memory 17GiB --worker-memory 64GiB

Each draw goes down the tree of slices until one fits, and takes each branch with a chance in
proportion to its estimated time. That slice's real time, divided by its chance, is then an unbiased
estimate of the whole, and so is its count. A slice that cannot be cut to fit is not run: its
estimate stands in for its time, and it adds nothing to the count.

Workers with more memory take fewer, larger slices. Their time is the planner's, scaled by how the
slices that were run compare with their estimates.
"""

import argparse
import random
import statistics
import time
from contextlib import closing

from knights._model.cycles import cycle_graph
from knights._model.problem import make_problem
from knights._run.allowance import PROCESS_BYTES
from knights._run.settings import make_settings
from knights._sweep.dispatch import Dispatcher
from knights._sweep.halves import ANY
from knights._sweep.in_memory import count_slice
from knights._sweep.limits import Limits
from knights._sweep.planner import Planner
from knights._sweep.slicing import Bounds
from memory import peak_memory

GIB = 1 << 30


def draw(slicing, bounds, dice):
    """A slice, its plan, and the chance that it had."""
    piece, chance = slicing.halves.whole, 1.0
    while bounds.excess(slicing.share(piece, bounds)) > 1 and ANY in piece.degrees:
        parts = [part for part in slicing.parts(piece) if slicing.share(part, bounds)]
        seconds = {part: slicing.share(part, bounds).seconds for part in parts}
        [piece] = dice.choices(parts, seconds.values())
        chance *= seconds[piece] / sum(seconds.values())
    return piece, slicing.plan(piece), chance


def mean_and_error(values):
    error = statistics.stdev(values) / len(values) ** 0.5 if len(values) > 1 else float("nan")
    return f"{statistics.mean(values):.3g} ± {error:.2g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("board")
    parser.add_argument("--closed", action="store_true")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--memory", help="for one slice here")
    parser.add_argument("--worker-memory", help="for one slice of the real count, if that is more")
    parser.add_argument("--minutes", type=float, default=30, help="or 0, for the plan alone")
    args = parser.parse_args()

    settings = make_settings("sweep", memory=args.memory, threads=args.threads)
    planned = make_settings("sweep", memory=args.worker_memory or args.memory)
    graph = cycle_graph(make_problem(args.board, closed=args.closed), settings.allowance())
    slicing = Planner(graph, Limits(graph, planned), planned.deadline).halves()
    survey = slicing.survey(Bounds(1, planned.allowance().room))
    if survey is None:
        parser.error("no slices are small enough; allow more --worker-memory")
    hours = sum(share.times * share.seconds for share in survey) / 3600
    slices = sum(share.times for share in survey)
    largest = max(share.memory for share in survey) / GIB
    print(f"planned for workers: {slices:.0f} slices of up to {largest:.0f} GiB, {hours:.3g} hours")

    bounds, dice = Bounds(settings.threads, settings.allowance().room), random.Random(0)
    scale = graph.tours_each / slicing.halves.divisor
    draws, timed, stop = [], [], time.monotonic() + 60 * args.minutes
    with closing(Dispatcher(settings.threads, None, settings.deadline)) as dispatcher:
        while time.monotonic() < stop:
            piece, plan, chance = draw(slicing, bounds, dice)
            count, seconds, began = 0, plan.seconds, time.process_time()
            if fits := plan.memory(bounds.threads) <= bounds.memory:
                count = piece.weight * count_slice(plan, dispatcher, lambda fraction: None)
                seconds = time.process_time() - began
                timed.append((seconds, plan.seconds))
            figures = 1, plan.seconds / 3600, seconds / 3600, scale * count
            draws.append([figure / chance for figure in figures])
            print(
                f"{piece.degrees}: chance {chance:.2g}; estimated {plan.seconds:.0f} s and "
                f"{(plan.memory(bounds.threads) + PROCESS_BYTES) / GIB:.1f} GiB; "
                + (f"took {seconds:.0f} s" if fits else "too large to run"),
                flush=True,
            )
    if not draws:
        return
    names = "slices", "estimated hours", "processor hours", "tours"
    for name, values in zip(names, zip(*draws, strict=True), strict=True):
        print(f"{name}: {mean_and_error(values)}")
    if timed:
        real, estimated = map(sum, zip(*timed, strict=True))
        print(f"{len(timed)} of {len(draws)} ran, in {real / estimated:.2f} times their estimate")
        print(f"processor hours on workers: {hours * real / estimated:.3g}")
    print(f"peak memory: {peak_memory() / GIB:.1f} GiB")


if __name__ == "__main__":
    main()
