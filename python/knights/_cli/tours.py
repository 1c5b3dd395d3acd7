"""`knights find`, `sample` and `list`: the commands that write tours."""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import nullcontext, suppress

import knights
from knights._api.finding import Batch, list_batches
from knights._ask.listing import Listing
from knights._backtrack.driver import EXHAUSTED_REASON
from knights._cli.inputs import keywords, read_problem, search_options
from knights._cli.output import PICTURES, Output, Result, remark
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._io.write import TourWriter, encode_tour
from knights._model.walk import as_arrays
from knights._proofs import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._run.interrupts import uninterrupted
from knights._run.machine import show_bytes
from knights._run.progress import Spinner

_TOURS_PER_WRITE = 256
_TRY_FIND = "for just one, `knights find` is quicker"
_ONCE = "each cycle is listed once, from the first square; --start gives both ways round"
_PATIENCE_SECONDS = 0.7  # how long Ctrl-C waits for a write to end
_UNQUESTIONED_BYTES = 256 << 20  # of a file, from a list with no limit or time-out
_COUNTING_SECONDS = 5.0
_LARGEST_DISK = 1 << 70  # bytes; a long board's count can be too large to show


def find(args: argparse.Namespace, output: Output) -> None:
    wanted = keywords(read_problem(args), args, "seed", "timeout")
    with Spinner("looking for a tour"):
        tour = knights.find_tour(**wanted)
    if output.format in PICTURES:
        output.report(Result(picture=lambda: tour.svg(args.animate, style=args.style)))
    else:
        output.write_pieces(encode_tour(tour, output.format, args.backend))


def sample_some(args: argparse.Namespace, output: Output) -> None:
    problem, count = read_problem(args), 1 if args.count is None else args.count
    wanted = keywords(problem, args, "seed", "method", "threads", "memory", "timeout")
    writer = TourWriter(problem.board, output.format, args.backend)
    tours = knights.sample_tours(**wanted, count=count, exact=not args.approximate)
    if args.count is not None:
        output.expect_many()
    for first in range(0, len(tours), _TOURS_PER_WRITE):
        output.write_pieces(writer.encode(*as_arrays(tours[first : first + _TOURS_PER_WRITE])))
    output.write(writer.ending())


def list_all(args: argparse.Namespace, output: Output) -> None:
    listing = _ListCommand(args, output)
    try:
        listing.write_all()
    except NoTourError:
        listing.write_ending()
        raise
    else:
        output.expect_many()
        listing.write_ending()
    finally:
        if args.stats:
            pushes, pops, tours = listing.batches.stats if listing.batches else (0, 0, 0)
            remark(f"pushes {pushes}, pops {pops}, tours {tours}")


class _ListCommand:
    def __init__(self, args: argparse.Namespace, output: Output) -> None:
        self._args, self._output, self._problem = args, output, read_problem(args)
        self._limit = (
            sys.maxsize if args.limit is None else check_integer("limit", args.limit, least=0)
        )
        self._deadline = Deadline(args.timeout)
        self._writer = TourWriter(self._problem.board, output.format, args.backend)
        self.batches: Listing[Batch] | None = None

    def write_all(self) -> None:
        output, writer = self._output, self._writer
        may_run_away = self._args.limit is None and self._args.timeout is None
        with Spinner(f"no tour yet; {_TRY_FIND}") as spinner:
            for batch in self._batches():
                output.expect_many()
                terminal = nullcontext() if output.path else spinner.hidden()
                with uninterrupted(_PATIENCE_SECONDS), terminal:
                    output.write_pieces(writer.encode(*batch))
                if not output.has_reader:
                    return
                if may_run_away and output.size > _UNQUESTIONED_BYTES:
                    may_run_away = False
                    with spinner.hidden():
                        self._check_room()
                spinner.message = f"{writer.count:,} so far, and searching for more"
                if writer.count < self._limit:
                    self._check_time()
        if self._limit and not writer.count:
            raise NoTourError(EXHAUSTED_REASON)

    def write_ending(self) -> None:
        """Only for a list that is complete."""
        with uninterrupted(_PATIENCE_SECONDS):
            self._output.write(self._writer.ending())

    def _batches(self) -> Iterator[Batch]:
        problem, backend = self._problem, choose_backend(self._args.backend)
        task, how = problem.task(), search_options(self._args, shows_steps=self._args.stats)
        how |= {"backend": backend, "heartbeat": self._check_time}
        if how["prune"] or not self._args.stats:  # Unpruned statistics need the search to run.
            refuse_if_impossible(task)
        self.batches = list_batches(problem, limit=self._limit, **how)
        if task.cycles_once and not (task.symmetry or task.distinct):
            remark(_ONCE)
        return self.batches

    def _check_time(self) -> None:
        if not (count := self._writer.count):
            self._deadline.check(f"; {_TRY_FIND}")
        elif self._deadline.remaining() <= 0:
            seconds = self._deadline.seconds
            raise SearchTimeout(f"stopped after {seconds:g} s, at tour {count}; there may be more")

    def _check_room(self) -> None:
        """Count the tours, to go on only if the disk has room for them all."""
        path, size, count = self._output.path, self._output.size, self._writer.count
        if path is None or not path.is_file():
            return
        wanted, total = keywords(self._problem, self._args), _LARGEST_DISK
        with suppress(LimitError, SearchTimeout):
            total = knights.count_tours(
                **wanted, progress=False, timeout=_COUNTING_SECONDS, memory="1GiB"
            )
        needed, free = total * size // count, shutil.disk_usage(path.resolve().parent).free
        stopped = f"stopped at {show_bytes(size)}, after {count:,} tours"
        way_out = "give --limit or --timeout, or use `knights count` or `knights sample`"
        if needed > _LARGEST_DISK:
            raise LimitError(f"{stopped}, as the rest could fill the disk; {way_out}")
        forecast = f"all {total:,} tours take {show_bytes(needed)}, and {show_bytes(free)} is free"
        if needed - size > free:
            raise LimitError(f"{stopped}: {forecast}; {way_out}")
        remark(forecast)
