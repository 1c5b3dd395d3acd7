"""`knights count`."""

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knights._cli import options
from knights._cli.formats import PICTURES
from knights._cli.output import Output, Rows, Status, WriteError, remark
from knights._cli.pictures import write_picture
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


class _Result(NamedTuple):
    """The arguments of `Output.report`."""

    text: str
    record: dict[str, object]
    rows: Rows
    heading: Sequence[str] = ()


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
    options.add_json(parser, "print JSON, with counts as strings")
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, "text", "json", "csv", *PICTURES)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    if match := re.fullmatch(r"([0-9]{1,9})[xX]([0-9]{1,9})\.\.([0-9]{1,9})", args.board):
        return _print_sequence(args, output, *map(int, match.groups()))
    problem = options.read_problem(args)
    picture = output.format in PICTURES
    if picture and (args.estimate or not args.table):
        raise InputError("only a table of counts can be drawn: use --table, without --estimate")
    if args.table and args.start is not None:
        raise InputError("--table counts from every square, so it takes no --start")
    if args.table and (args.symmetry or args.distinct):
        raise InputError("--table counts from each start, so it takes no --symmetry or --distinct")

    with _settings(args) as settings, _any_number_of_digits():
        if args.estimate:
            _deliver(output, _estimate(problem, settings, args.table))
        elif not args.table:
            _explain(problem)
            count = count_problem(problem, _announcing(settings, 1), None)
            _deliver(output, _count(problem, count, f"{count}\n"))
        else:
            from knights._svg import heat_map

            announcing = _announcing(settings, len(alike_starts(problem)))
            table = tabulate_problem(problem, announcing, None)
            svg = heat_map(problem.board, table) if picture else None
            _deliver(output, _table(problem, table), svg)
    return Status.DONE


def _print_sequence(
    args: argparse.Namespace, output: Output, rows: int, first: int, last: int
) -> int:
    """Lines of a length and its count, as in an OEIS b-file."""
    from knights._count.sequence import strips, terms

    for name in ("start", "end", "clues", "holes", "wrap", "table", "estimate"):
        if getattr(args, name):
            option = "clue" if name == "clues" else name
            raise InputError(f"a sequence of lengths, such as {args.board}, takes no --{option}")
    if not 1 <= first <= last:
        raise InputError(f"the lengths in {args.board} must rise from 1 or more, as in 5x1..100")
    if output.format in PICTURES:
        raise InputError("only a table of counts can be drawn: use --table, on one board")
    leaper = options.read_leaper(args)
    problem_of = strips(rows, args.closed, leaper, args.symmetry, args.distinct)
    output.expect_many()
    with _settings(args) as settings, _any_number_of_digits():
        progress = False if output.path is None and sys.stdout.isatty() else None
        with closing(terms(problem_of, range(first, last + 1), settings, progress)) as counts:
            for length, count in counts:
                output.report(*_count(problem_of(length), count, f"{length} {count}\n"))
                if not output.has_reader:
                    break
    return Status.DONE


def _deliver(output: Output, result: _Result, svg: str | None = None) -> None:
    """Write the result. It may have taken days, so it is printed if its file fails."""
    try:
        if svg is None:
            output.report(*result)
        else:
            write_picture(output, svg)
    except WriteError as error:
        if output.path is None:
            raise
        Output(None, output.format).report(*result)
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


def _count(problem: Problem, count: int, text: str) -> _Result:
    row = problem.board.rows, problem.board.cols, count
    record = problem.as_json() | {"count": str(count)}
    return _Result(text, record, [row], ("rows", "cols", "count"))


def _table(problem: Problem, table: NDArray[np.object_]) -> _Result:
    counts = [[str(count) for count in row] for row in table]
    cells = [row.copy() for row in counts]
    for row, col in problem.board.holes:
        cells[row][col] = ""
    width = max(len(cell) for row in cells for cell in row)
    text = "".join(" ".join((cell or ".").rjust(width) for cell in row) + "\n" for row in cells)
    return _Result(text, problem.as_json() | {"table": counts}, cells)


def _estimate(problem: Problem, settings: Settings, table: bool) -> _Result:
    from knights._count.estimate import estimate_cost

    cost = estimate_cost(problem, settings, table)
    sizes = {
        "memory_bytes": cost.memory,
        "workdir_memory_bytes": cost.folder_memory,
        "disk_bytes": cost.disk,
    }
    most = sys.float_info.max  # JSON has no infinity
    figures = {
        **{name: None if size is None else round(min(size, most)) for name, size in sizes.items()},
        "seconds": min(cost.seconds, most),
        "threads": settings.threads,
        "slices": cost.slices,
    }
    memory = f"about {show_bytes(cost.memory)}" if cost.memory else "next to none"
    disk = "none"
    if cost.folder_memory is not None and cost.disk:
        memory += f", or {show_bytes(cost.folder_memory)} with --workdir"
        disk = f"about {show_bytes(cost.disk)} with --workdir"
    threads = counted(settings.threads, "thread")
    slices = f", in {counted(cost.slices, 'slice')}" if cost.slices else ""
    allowed = show_bytes(settings.worker_memory or settings.allowance().total)
    each = " by each thread" if settings.is_remote else ""
    text = (
        f"memory: {memory} ({allowed} may be used{each})\n"
        f"disk:   {disk}\n"
        f"time:   about {show_seconds(cost.seconds)} on {threads}{slices}\n"
    )
    return _Result(text, problem.as_json() | figures, [[*figures.values()]], [*figures])
