"""Counts by a second route, as a check on a new number: with no flip, and in other slices.

    python bench/recount.py 9 --levels 9 6 7 3 --memory 16GiB --workdir recount

It begins the work folder with that plan, which the count then keeps to.
"""

import argparse
from pathlib import Path

from knights import count_tours
from knights._api.arguments import make_problem
from knights._model.cycles import cycle_graph
from knights._run.settings import make_settings
from knights._sweep.choice import choose_halves
from knights._sweep.folder import WorkFolder
from knights._sweep.limits import Limits
from knights._sweep.routes import Router
from knights._sweep.slices import COUNTING


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("board")
    parser.add_argument("--levels", type=int, nargs="+", required=True, help="to fix first")
    parser.add_argument("--memory")
    parser.add_argument("--workdir", type=Path, required=True)
    args = parser.parse_args()

    settings = make_settings("sweep", memory=args.memory)
    graph = cycle_graph(make_problem(args.board).task(), settings.allowance())
    halves = choose_halves(graph, limits := Limits(graph, settings)).without_flip()
    halves.levels = list(dict.fromkeys([*args.levels, *halves.levels]))
    with WorkFolder(args.workdir, graph.title, graph.record) as folder:
        folder.begin(halves, Router(halves, COUNTING, limits).cutting)
    print(count_tours(args.board, memory=args.memory, workdir=args.workdir))


if __name__ == "__main__":
    main()
