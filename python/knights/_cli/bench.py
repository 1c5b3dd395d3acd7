"""`knights bench`: time the same work on the compiled core and on the fallback."""

import argparse
import math
import platform
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from knights import Board, Search, __version__, count_tours, find_tour, iter_tours
from knights._cli.output import Output, Result
from knights._run.backend import Backend, choose_backend
from knights._run.progress import Spinner
from knights._sweep.crew import vector_unit

REPEAT_SECONDS = 0.5  # shorter work is repeated for this long, and its best time is kept


class Workload(NamedTuple):
    name: str
    work: str
    difference: str  # between what the two back ends do, apart from the language
    run: Callable[[Backend], int]


def _every_path(backend: Backend) -> int:
    search = Search(5, "c3", prune=False, backend=backend)
    while search.next_tour() is not None:
        pass
    return search.stats.pushes


_count = partial(count_tours, threads=1, progress=False)

WORKLOADS = (
    Workload(
        "backtracking",
        "every path from the centre of 5x5",
        "nothing: both make the same moves in the same order",
        _every_path,
    ),
    Workload(
        "listing",
        "10,000 tours of 8x8",
        "the moves are the same, but both make each Tour in Python",
        lambda on: sum(1 for _ in islice(iter_tours(8, "a1", backend=on), 10_000)),
    ),
    Workload(
        "count by backtracking",
        "all tours of 5x6",
        "the core ends each path on a bitboard, and recalls recent positions",
        lambda on: _count((5, 6), method="backtrack", backend=on),
    ),
    Workload(
        "count by sweep",
        "closed tours of 6x6",
        "the core keeps counts in dense blocks, and the fallback in a dictionary",
        lambda on: _count(6, closed=True, method="sweep", backend=on),
    ),
    Workload(
        "finding",
        "a closed tour of 100x100 with holes",
        "the method is the same, but both plan it in Python and NumPy",
        lambda on: len(find_tour(Board(100, holes=["d4", "e4"]), closed=True, backend=on)),
    ),
)


def bench(args: argparse.Namespace, output: Output) -> None:
    choose_backend("compiled")
    with Spinner("timing both back ends"):
        rows = [*map(_compare, WORKLOADS)]
    table = [("one thread each", "compiled", "python", "ratio")]
    for row in rows:
        core, python = (f"{1000 * row[f'{it}_seconds']:,.1f} ms" for it in ("compiled", "python"))
        table.append((f"{row['name']}: {row['work']}", core, python, f"{row['ratio']:,.0f}x"))
    width = max(len(work) for work, *_ in table)
    lines = [
        *(f"{work:{width}}{core:>12}{python:>12}{ratio:>8}" for work, core, python, ratio in table),
        f"\nThe compiled sweep's halves meet in the {vector_unit()} kernel.",
        "\nWhat differs, apart from the language:",
        *(f"  {it.name}: {it.difference}" for it in WORKLOADS),
    ]
    record = {"version": 1, "knights": __version__, "python": platform.python_version()}
    record |= {"platform": platform.platform(), "threads": 1, "vector_unit": vector_unit()}
    cells = [[*row.values()] for row in rows]
    output.report(Result(lines, [record | {"rows": rows}], cells, heading=[*rows[0]]))


def _compare(workload: Workload) -> dict[str, Any]:
    """Time it on one thread of each back end, and see that they agree."""
    name, work, difference, run = workload
    (compiled, quick), (python, slow) = _best_time(run, "compiled"), _best_time(run, "python")
    if compiled != python:
        raise AssertionError(f"the back ends disagree on {work}: {compiled} and {python}")
    times = {"compiled_seconds": quick, "python_seconds": slow, "ratio": slow / quick}
    return {"name": name, "work": work, "difference": difference, **times}


def _best_time(run: Callable[[Backend], int], backend: Backend) -> tuple[int, float]:
    best, stop = math.inf, time.perf_counter() + REPEAT_SECONDS
    while True:
        began = time.perf_counter()
        result = run(backend)
        ended = time.perf_counter()
        best = min(best, ended - began)
        if ended >= stop:
            return result, best
