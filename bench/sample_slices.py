"""Predicts the processor time of a count that is too long to run, from a fair sample of its slices.

    python bench/sample_slices.py 10 --closed --memory 16GiB --workdir FOLDER --minutes 10

Each draw goes down the tree of slices, making the forks on its way, and takes each branch with a
chance in proportion to its estimated time. The time of each stage, divided by the chance of
reaching it, adds up to an unbiased estimate of the whole. Draws begin until the minutes are over.
A count by zones has draws of each in turn.
"""

import argparse
import random
import statistics
import time
from contextlib import closing
from itertools import cycle

from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.settings import make_settings
from knights._sweep.compiled import CompiledSweep
from knights._sweep.slices import count_slice
from memory import peak_memory


def draw(route, crew, dice):
    """The seconds of the whole, by one slice and its forks."""
    slicer, bounds, node = route.slicer, route.forecast.bounds, route.root
    seconds, chance = 0.0, 1.0
    while True:
        stage, began = slicer.stage(node, bounds), time.process_time()
        try:
            if stage.parts:
                parts = slicer.forked(crew, node, stage.parts, lambda fraction: None)
            else:
                parts = []
                count_slice(crew, slicer.halves, stage, lambda fraction: None)
        except MemoryError:
            print(f"{node.piece.degrees}: outgrew the memory, so it would be cut and take longer")
            return seconds + max(stage.seconds, time.process_time() - began) / chance
        took = time.process_time() - began
        seconds += took / chance
        if stage.seconds:
            print(f"{node.piece.degrees}: estimated {stage.seconds:.1f} s, took {took:.1f} s")
        if not parts:
            return seconds
        weights = [slicer.forecast([part], bounds).seconds for part in parts]
        [(node, weight)] = dice.choices(list(zip(parts, weights, strict=True)), weights)
        chance *= weight / sum(weights)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("board")
    parser.add_argument("--start")
    parser.add_argument("--closed", action="store_true")
    parser.add_argument("--memory")
    parser.add_argument("--workdir", help="for forks on the disk")
    parser.add_argument("--minutes", type=float, default=30)
    args = parser.parse_args()

    settings = make_settings("sweep", memory=args.memory, workdir=args.workdir)
    task = make_problem(args.board, args.start, closed=args.closed).task()
    whole = CompiledSweep(cycle_graph(task, settings.allowance()), settings)
    zoned = whole.quicker_by_zones()
    routers = [sweep.router() for sweep, _ in (zoned.terms if zoned else [(whole, 1)])]
    routes = [next(it for it in router.routes if not it.shelving) for router in routers]
    drawn, dice, stop = [[] for _ in routes], random.Random(0), time.monotonic() + 60 * args.minutes
    for route, seconds in cycle(zip(routes, drawn, strict=True)):
        if all(drawn) and time.monotonic() > stop:
            break
        with closing(route.crew()) as crew:
            seconds.append(draw(route, crew, dice))
    for route, seconds in zip(routes, drawn, strict=True):
        minutes = ", ".join(f"{it / 60:.0f}" for it in seconds)
        print(f"{route.forecast.slices} slices: planned {route.seconds / 60:.0f}, drawn {minutes}")
    minutes = sum(map(statistics.mean, drawn)) / 60
    print(f"{minutes:.0f} processor minutes; peak memory: {peak_memory() / 2**30:.1f} GiB")


if __name__ == "__main__":
    main()
