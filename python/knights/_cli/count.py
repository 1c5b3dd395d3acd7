"""`knights count`."""

import argparse
import json
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from numpy.typing import NDArray

from knights._cli import options
from knights._cli.output import Output, Status, WriteError, remark
from knights._cli.pictures import is_picture, write_picture
from knights._count import count_problem, tabulate_problem
from knights._count.table import alike_starts
from knights._errors import InputError
from knights._model.problem import Problem
from knights._obstacles import find_obstacle
from knights._run.checks import counted
from knights._run.machine import show_bytes, show_seconds
from knights._run.settings import METHODS, Settings, make_settings

EXAMPLES = {
    "knights count 8 --closed": "count the closed tours of the chessboard",
    "knights count 6 --table -o counts.svg": "draw the number of tours from each square",
}

LONG_SECONDS = 60
SLOWEST_PACE = 2  # Shorter counts are not worth a trial of this machine's speed.


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "count",
        help="count the tours",
        description="Print the exact number of tours. A board such as 5x1..100 gives a line for "
        "each length.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    options.add_symmetry(parser)
    parser.add_argument(
        "--table",
        action="store_true",
        help="the count from each square; -o counts.svg or counts.png draws a heat map",
    )
    parser.add_argument("--method", choices=METHODS, default="auto", help="by default, the cheaper")
    parser.add_argument("--threads", type=int, metavar="N", help="by default, one a processor")
    parser.add_argument("--memory", metavar="SIZE", help="the most to use, such as 2GiB")
    parser.add_argument(
        "--workdir", metavar="FOLDER", help="keep the work so far here, and resume from it"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--estimate", action="store_true", help="only print the memory, disk and time it would take"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with counts as strings")
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    if match := re.fullmatch(r"([0-9]{1,9})[xX]([0-9]{1,9})\.\.([0-9]{1,9})", args.board):
        return _print_sequence(args, *map(int, match.groups()))
    problem = options.read_problem(args)
    picture = is_picture(args.output)
    if picture and (args.json or args.estimate or not args.table):
        raise InputError("only a table of counts can be drawn: use --table, without --json")
    if args.table and args.start is not None:
        raise InputError("--table counts from every square, so it takes no --start")
    if args.table and (args.symmetry or args.distinct):
        raise InputError("--table counts from each start, so it takes no --symmetry or --distinct")

    output = Output(args.output)
    with _settings(args) as settings, _any_number_of_digits():
        if args.estimate:
            _deliver(output, _estimate_text(problem, settings, args))
        elif not args.table:
            _explain(problem)
            count = str(count_problem(problem, _announcing(settings, 1), None))
            _deliver(output, _json(problem, count=count) if args.json else f"{count}\n")
        else:
            from knights._svg import heat_map

            announcing = _announcing(settings, len(alike_starts(problem)))
            table = tabulate_problem(problem, announcing, None)
            svg = heat_map(problem.board, table) if picture else None
            _deliver(output, _table_text(problem, table, args.json), svg)
    return Status.DONE


def _print_sequence(args: argparse.Namespace, rows: int, first: int, last: int) -> int:
    """Lines of a length and its count, as in an OEIS b-file."""
    from knights._count.sequence import strips, terms

    for name in ("start", "end", "clues", "holes", "wrap", "table", "estimate"):
        if getattr(args, name):
            option = "clue" if name == "clues" else name
            raise InputError(f"a sequence of lengths, such as {args.board}, takes no --{option}")
    if not 1 <= first <= last:
        raise InputError(f"the lengths in {args.board} must rise from 1 or more, as in 5x1..100")
    if is_picture(args.output):
        raise InputError("only a table of counts can be drawn: use --table, on one board")
    leaper = options.read_leaper(args)
    problem_of = strips(rows, args.closed, leaper, args.symmetry, args.distinct)
    with Output(args.output) as output, _settings(args) as settings, _any_number_of_digits():
        progress = False if output.path is None and sys.stdout.isatty() else None
        with closing(terms(problem_of, range(first, last + 1), settings, progress)) as counts:
            for length, count in counts:
                as_json = args.json and _json(problem_of(length), count=str(count))
                output.write((as_json or f"{length} {count}\n").encode())
                if not output.has_reader:
                    break
    return Status.DONE


def _deliver(output: Output, text: str, svg: str | None = None) -> None:
    """Write the result. It may have taken days, so it is printed if its file fails."""
    try:
        with output:
            if svg is None:
                output.write(text.encode())
            else:
                write_picture(output, svg)
    except WriteError as error:
        if output.path is None:
            raise
        Output(None).write(text.encode())
        raise WriteError(f"{error}; the result went to standard output instead") from None


def _explain(problem: Problem) -> None:
    if reason := find_obstacle(problem):
        remark(f"there is no such tour: {reason}")
    elif problem.distinct:
        remark("tours that are turns, reflections or reverses of each other count as one")
    elif problem.cycles_once:
        remark("each closed tour counts once, whatever its start and direction")
    elif problem.closed and problem.end is None and not problem.clues:
        remark("each closed tour counts twice, once each way round from the start")
    elif problem.start is None and problem.end is None:
        remark("tours from every square count, so a tour and its reverse are two")


def _announcing(settings: Settings, counts: int) -> Settings:
    """Settings with which the first of some counts says if they are going to take long."""

    def announce(seconds: float) -> None:
        nonlocal counts
        seconds, counts = counts * seconds, 0
        if seconds > LONG_SECONDS / SLOWEST_PACE:
            from knights._count.estimate import pace

            if (seconds := seconds * pace(settings)) > LONG_SECONDS:
                remark(f"the whole count should take about {show_seconds(seconds)}")

    return settings._replace(announce=announce)


@contextmanager
def _settings(args: argparse.Namespace) -> Iterator[Settings]:
    given = args.method, args.backend, args.threads, args.timeout, args.memory, args.workdir
    settings = make_settings(*given)
    if args.scheduler is None:
        yield settings
    else:
        from knights._cli.cluster import connected

        with connected(args.scheduler, settings.deadline.remaining()) as client:
            yield make_settings(*given, client)


@contextmanager
def _any_number_of_digits() -> Iterator[None]:
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def _json(problem: Problem, **results: object) -> str:
    return json.dumps(problem.as_json() | results) + "\n"


def _table_text(problem: Problem, table: NDArray[np.object_], as_json: bool) -> str:
    cells = [[str(count) for count in row] for row in table]
    if as_json:
        return _json(problem, table=cells)
    for row, col in problem.board.holes:
        cells[row][col] = "."
    width = max(len(cell) for row in cells for cell in row)
    return "".join(" ".join(cell.rjust(width) for cell in row) + "\n" for row in cells)


def _estimate_text(problem: Problem, settings: Settings, args: argparse.Namespace) -> str:
    from knights._count.estimate import estimate_cost

    cost = estimate_cost(problem, settings, args.table)
    if args.json:
        sizes = {
            "memory_bytes": cost.memory,
            "workdir_memory_bytes": cost.folder_memory,
            "disk_bytes": cost.disk,
        }
        rounded = {name: None if size is None else round(size) for name, size in sizes.items()}
        seconds = min(cost.seconds, sys.float_info.max)
        return _json(
            problem, **rounded, seconds=seconds, threads=settings.threads, slices=cost.slices
        )

    memory = f"about {show_bytes(cost.memory)}" if cost.memory else "next to none"
    disk = "none"
    if cost.folder_memory is not None and cost.disk:
        memory += f", or {show_bytes(cost.folder_memory)} with --workdir"
        disk = f"about {show_bytes(cost.disk)} with --workdir"
    threads = counted(settings.threads, "thread")
    slices = f", in {counted(cost.slices, 'slice')}" if cost.slices else ""
    allowed = show_bytes(settings.worker_memory or settings.allowance().total)
    each = " by each thread" if settings.is_remote else ""
    return (
        f"memory: {memory} ({allowed} may be used{each})\n"
        f"disk:   {disk}\n"
        f"time:   about {show_seconds(cost.seconds)} on {threads}{slices}\n"
    )
