"""`knights bench`: time the compiled core against the fallback."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from knights._cli import options
from knights._cli.output import Output, Status
from knights._cli.working import Working
from knights._run.backend import choose_backend
from knights._version import __version__

if TYPE_CHECKING:
    from knights._cli.timings import Comparison

JSON_VERSION = 1

EXAMPLES = {
    "knights bench": "print a table of times",
    "knights bench -o times.json": "keep them, to compare with another machine's",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "bench",
        help="time the compiled core against the fallback",
        description="Time the same work on the compiled core and on the Python fallback, "
        "on one thread each. It takes about ten seconds.",
    )
    options.add_json(parser, "print JSON")
    options.add_output(parser, "text", "json", "csv")
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    from knights._cli.timings import TASKS, compare

    choose_backend("compiled")
    with Working("timing both back ends"):
        comparisons = [compare(task) for task in TASKS]
    record = _record(comparisons)
    rows = record["rows"]
    output.report(_table(comparisons), record, [[*row.values()] for row in rows], [*rows[0]])
    return Status.DONE


def _table(comparisons: Sequence["Comparison"]) -> str:
    from knights._sweep.meeting import vector_unit

    rows = [("one thread each", "compiled", "python", "ratio")]
    rows += [
        (
            f"{each.task.name}: {each.task.work}",
            f"{1000 * each.compiled_seconds:,.1f} ms",
            f"{1000 * each.python_seconds:,.1f} ms",
            f"{each.ratio:,.0f}x",
        )
        for each in comparisons
    ]
    width = max(len(row[0]) for row in rows)
    lines = [
        f"{work:{width}}{core:>12}{fallback:>12}{ratio:>8}" for work, core, fallback, ratio in rows
    ]
    lines += ["", f"The compiled sweep's halves meet in the {vector_unit()} kernel."]
    lines += ["", "What differs, apart from the language:"]
    lines += [f"  {each.task.name}: {each.task.difference}" for each in comparisons]
    return "".join(f"{line}\n" for line in lines)


def _record(comparisons: Sequence["Comparison"]) -> dict[str, Any]:
    import platform

    from knights._sweep.meeting import vector_unit

    return {
        "version": JSON_VERSION,
        "knights": __version__,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "threads": 1,
        "vector_unit": vector_unit(),
        "rows": [
            {
                "name": each.task.name,
                "work": each.task.work,
                "difference": each.task.difference,
                "compiled_seconds": each.compiled_seconds,
                "python_seconds": each.python_seconds,
                "ratio": each.ratio,
            }
            for each in comparisons
        ],
    }
