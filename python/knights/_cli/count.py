"""`knights count`."""

import argparse
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from knights import _io
from knights._api.counting import Approximation, moves_of, strips_of, table_of
from knights._ask.approximate import approximate_task
from knights._ask.count import count_task
from knights._ask.estimate import estimate_cost, pace
from knights._ask.sequence import count_by_length
from knights._cli.inputs import clues_on, read_problem, sized_board
from knights._cli.output import PICTURES, Output, Result, WriteError, remark
from knights._errors import InputError, LimitError
from knights._model.problem import Problem
from knights._model.squares import move_name
from knights._model.task import Task
from knights._proofs import find_obstacle
from knights._run.checks import counted
from knights._run.machine import show_bytes, show_seconds
from knights._run.settings import Settings, make_settings

_LONG_SECONDS = 60
_SLOWEST_PACE = 2  # Shorter counts are not worth a trial of this machine's speed.
_CONNECT_SECONDS, _POLL_SECONDS, _CLOSE_SECONDS = 10, 1, 1  # for a cluster
_USUAL_ERROR = 0.01

# An option, what it does, and the others for which that leaves no meaning.
_CLASHES = (
    ("table", "counts from every square", {"start", "moves"}),
    ("table", "counts from each start, which a turn would move", {"symmetry", "distinct"}),
    ("moves", "counts for each move, which a turn would change", {"symmetry", "distinct"}),
    ("approximate", "gives one figure", {"table", "moves"}),
    ("approximate", "cannot compare a tour with its images", {"symmetry", "distinct"}),
    ("approximate", "runs in little memory, until --error or --timeout", {"estimate", "workdir"}),
    ("approximate", "runs on this machine", {"scheduler"}),
)


def count(args: argparse.Namespace, output: Output) -> None:
    lengths = re.fullmatch(r"([0-9]{1,9})[xX]([0-9]{1,9})\.\.([0-9]{1,9})", args.board)
    _refuse_clashes(args, output, is_sequence=lengths is not None)
    if lengths:
        _report_sequence(args, output, *map(int, lengths.groups()))
        return
    problem = read_problem(args)
    asked = (it for option, it in _QUESTIONS.items() if getattr(args, option))
    with _settings(args) as settings, _any_number_of_digits():
        result = next(asked, _total)(problem, _announcing(settings), args)
        try:
            output.report(result)
        except WriteError as error:  # It may have taken days, so it is printed if its file fails.
            if output.path is None:
                raise
            Output(None, "text" if output.format in PICTURES else output.format).report(result)
            raise WriteError(f"{error}; the result went to standard output instead") from None


def _refuse_clashes(args: argparse.Namespace, output: Output, is_sequence: bool) -> None:
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    for option, cause, others in _CLASHES:
        if option in given and (clash := given.intersection(others)):
            raise InputError(f"--{option} {cause}, so it takes no --{min(clash)}")
    if is_sequence and (clash := given.intersection(_QUESTIONS)):
        raise InputError(
            f"a sequence of lengths, such as {args.board}, is one exact count for each, "
            f"so it takes no --{min(clash)}; give one board"
        )
    if not args.approximate and (clash := given & {"error", "seed"}):
        raise InputError(f"an exact count takes no --{min(clash)}; add --approximate")
    if output.format in PICTURES and (args.estimate or not (args.table or args.moves)):
        raise InputError(
            "only a table can be drawn: use --table or --moves, on one board and with no --estimate"
        )


def _report_sequence(
    args: argparse.Namespace, output: Output, rows: int, first: int, last: int
) -> None:
    """Lines of a length and its count, as in an OEIS b-file."""
    if not 1 <= first <= last:
        raise InputError(f"the lengths in {args.board} must rise from 1 or more, as in 5x1..100")
    board = sized_board(rows, last, args)
    steps = args.start, args.end, args.closed, clues_on(board, args)
    strips = strips_of(board, *steps, args.using, args.avoiding, args.symmetry, args.distinct)
    output.expect_many()
    with _settings(args) as settings, _any_number_of_digits():
        progress = False if output.path is None and sys.stdout.isatty() else None
        with closing(count_by_length(strips, range(first, last + 1), settings, progress)) as counts:
            for length, count in counts:
                problem = strips(length) or strips(last)  # A board may be too short for its rules.
                assert problem is not None
                record = problem.task().as_json() | {"cols": length}
                output.report(_as_result(record, f"{length} {count}", count=str(count)))
                if not output.has_reader:
                    break


def _total(problem: Problem, settings: Settings, args: argparse.Namespace) -> Result:
    record = _introduce(task := problem.task())
    count = str(count_task(task, settings, None))
    return _as_result(record, count, count=count)


def _approximation(problem: Problem, settings: Settings, args: argparse.Namespace) -> Result:
    """Its figure is never called `count`, and has only the digits that its error supports."""
    wanted = _USUAL_ERROR if args.error is None else args.error
    record = _introduce(task := problem.task())
    about = Approximation(*approximate_task(task, wanted, args.seed, settings, None))
    if not about.error:
        remark("this count is exact, as that was quicker")
    elif about.error > wanted:
        remark(f"time ran out before the error came down to {100 * wanted:g}%")
    digits, error = str(about).split()[0], float(f"{about.error:.2g}")
    return _as_result(record, str(about), approximate_count=digits, error=error)


def _introduce(task: Task) -> dict[str, object]:
    """Say which tours count. The record has the task, and any quick proof that none does."""
    if reason := find_obstacle(task):
        remark(f"there is no such tour: {reason}")
        return task.as_json() | {"reason": reason}
    if task.distinct:
        remark("tours that are turns, reflections or reverses of each other count as one")
    elif task.cycles_once:
        remark("each closed tour counts once, whatever its start and direction")
    elif task.closed and task.end is None and not task.clues:
        remark("each closed tour counts twice, once each way round from the start")
    elif task.start is None and task.end is None:
        remark("tours from every square count, so a tour and its reverse are two")
    return task.as_json()


def _as_result(record: dict[str, object], line: str, **figures: object) -> Result:
    row = {"rows": record["rows"], "cols": record["cols"], **figures}
    return Result([line], [record | figures], [[*row.values()]], [*row])


def _moves(problem: Problem, settings: Settings, args: argparse.Namespace) -> Result:
    board, record = problem.board, _introduce(problem.task())
    uses = moves_of(problem, settings, None)
    rows = [(move_name(move, board.rows), str(count)) for move, count in uses.items()]
    record["moves"] = [{"move": move, "count": str(count)} for move, count in uses.items()]
    lines, heading = [" ".join(row) for row in rows], ("move", "count")
    return Result(lines, [record], rows, heading, lambda: _io.pictures.moves_map(board, uses))


def _table_result(problem: Problem, settings: Settings, args: argparse.Namespace) -> Result:
    table = table_of(problem, settings, None)
    counts = [[str(count) for count in row] for row in table]
    cells = [row.copy() for row in counts]
    for row, col in problem.board.holes:
        cells[row][col] = ""
    width = max(len(cell) for row in cells for cell in row)
    lines = [" ".join((cell or ".").rjust(width) for cell in row) for row in cells]
    record = problem.task().as_json() | {"table": counts}
    return Result(
        lines, [record], cells, picture=lambda: _io.pictures.heat_map(problem.board, table)
    )


def _cost_result(problem: Problem, settings: Settings, args: argparse.Namespace) -> Result:
    task = problem.task()
    cost = estimate_cost(
        task, settings, "table" if args.table else "moves" if args.moves else "count"
    )
    most = sys.float_info.max  # JSON has no infinity
    figures = {
        "memory_bytes": round(min(cost.memory, most)),
        "disk_bytes": round(min(cost.disk, most)),
        "seconds": min(cost.seconds, most),
        "threads": settings.threads,
        "slices": cost.slices,
        "refusal": cost.refusal,
    }
    memory = f"about {show_bytes(cost.memory)}" if cost.memory else "next to none"
    disk = f"about {show_bytes(cost.disk)}" if cost.disk else "none"
    threads = counted(settings.threads, "thread")
    slices = f", in {counted(cost.slices, 'slice')}" if cost.slices else ""
    allowed = show_bytes(settings.worker_memory or settings.allowance().total)
    each = " by each thread" if settings.is_remote else ""
    lines = [
        f"memory: {memory} ({allowed} may be used{each})",
        f"disk:   {disk}",
        f"time:   about {show_seconds(cost.seconds)} on {threads}{slices}",
    ]
    if cost.refusal:
        lines = ["This count would be refused: " + cost.refusal, "If it could run:", *lines]
    return Result(lines, [task.as_json() | figures], [[*figures.values()]], [*figures])


# The first of these options that is given says what is asked.
_QUESTIONS = {
    "estimate": _cost_result,
    "table": _table_result,
    "moves": _moves,
    "approximate": _approximation,
}


def _announcing(settings: Settings) -> Settings:
    """Settings with which the first of some counts says if they are going to take long."""
    is_first = True

    def announce(seconds: float) -> None:
        nonlocal is_first
        seconds, is_first = is_first * seconds, False
        may_be_long = seconds > _LONG_SECONDS / _SLOWEST_PACE
        if may_be_long and (seconds := seconds * pace(settings)) > _LONG_SECONDS:
            remark(f"the whole count should take about {show_seconds(seconds)}")

    return settings._replace(announce=announce)


@contextmanager
def _any_number_of_digits() -> Iterator[None]:
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


@contextmanager
def _settings(args: argparse.Namespace) -> Iterator[Settings]:
    given = args.method, args.backend, args.threads, args.timeout, args.memory, args.workdir
    settings = make_settings(*given)
    if args.scheduler is None:
        yield settings
    else:
        with _cluster(args.scheduler, settings.deadline.remaining()) as client:
            yield make_settings(*given, client)


@contextmanager
def _cluster(address: str, seconds_left: float) -> Iterator[object]:
    """A Dask client. The user is told when its workers or its scheduler have gone."""
    client = _connect(address, min(_CONNECT_SECONDS, max(seconds_left, 0.1)))
    done = threading.Event()

    def watch_workers(has_workers: bool) -> None:
        with suppress(Exception):  # If the scheduler is lost, the count itself will find out.
            while not done.wait(_POLL_SECONDS):
                had_workers, has_workers = has_workers, bool(client.nthreads())
                if had_workers and not has_workers and client.status == "running":
                    remark(f"the scheduler at {address} has lost all its workers; waiting for one")

    try:
        if not (has_workers := bool(client.nthreads())):
            remark(f"the scheduler at {address} has no workers yet; waiting for one")
        threading.Thread(target=watch_workers, args=[has_workers], daemon=True).start()
        yield client
    except Exception as error:
        # Whichever call was using the connection fails, each with an error of its own.
        if client.status == "running":
            raise
        raise LimitError(
            f"lost the scheduler at {address}; "
            "with a work folder, run the same count to go on from where it was"
        ) from error
    finally:
        done.set()
        with suppress(OSError):  # A scheduler that is cut off would never answer.
            client.close(timeout=_CLOSE_SECONDS)


def _connect(address: str, seconds: float) -> Any:
    import logging

    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask, which the extra knights[dask] installs") from None

    logging.disable()  # Dask logs failures as tracebacks, through several loggers, even at exit.
    try:
        return distributed.Client(address, timeout=seconds, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
