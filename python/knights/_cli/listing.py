"""`knights list`: stream tours."""

import argparse
import math
from collections.abc import Iterator
from contextlib import nullcontext

from knights._backtrack.driver import EXHAUSTED_REASON, Backtracker, Stats
from knights._cli import options, searching
from knights._cli.output import Output, Status, remark
from knights._cli.working import Working
from knights._errors import LimitError, NoTourError, SearchTimeout
from knights._model.folding import why_no_fold
from knights._model.problem import Problem
from knights._obstacles import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._run.interrupts import uninterrupted
from knights._search.board_search import Batch, BoardSearch
from knights._search.sifting import SiftedListing, sources_of
from knights._text.write import LIST_FORMATS, TourWriter

_TRY_FIND = "for just one, `knights find` is quicker"
_PATIENCE_SECONDS = 0.7  # how long Ctrl-C waits for a write to end
_UNQUESTIONED_BYTES = 256 << 20  # of a file, from a list with no limit or time-out
_COUNTING_SECONDS = 5.0
_LARGEST_DISK = 1 << 70  # bytes; a long board's count can be too large to show

EXAMPLES = {
    "knights list 5 --start a1 --limit 3": "print the first three tours from a corner",
    "knights list 3x10 --closed --format algebraic": "print each closed tour on a line",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "list",
        help="print every tour, one after another",
        description="Print every tour, one after another, as backtracking finds them. "
        "Ctrl-C or a time-out keeps the tours written so far.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    options.add_symmetry(parser)
    searching.add_order(parser)
    parser.add_argument("--limit", type=int, metavar="N", help="stop after this many tours")
    searching.add_no_prune(parser)
    parser.add_argument(
        "--stats", action="store_true", help="report the pushes, pops and tours at the end"
    )
    parser.add_argument(
        "--format",
        choices=LIST_FORMATS,
        help="how to write each tour (default: grid); classic is the textbook C program's layout",
    )
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, *LIST_FORMATS)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    problem = searching.read_problem(args)
    output.expect_many()
    listing = _Listing(problem, args, output)
    try:
        listing.write_all()
    except NoTourError:
        listing.write_ending()
        raise
    else:
        listing.write_ending()
    finally:
        if args.stats:
            remark(searching.show_stats(listing.stats))
    return Status.DONE


class _Listing:
    def __init__(self, problem: Problem, args: argparse.Namespace, output: Output) -> None:
        self._problem = problem
        self._args = args
        self._output = output
        self._limit = (
            math.inf if args.limit is None else check_integer("limit", args.limit, least=0)
        )
        self._deadline = Deadline(args.timeout)
        self._backend = choose_backend(args.backend)
        self._writer = TourWriter(problem.board, output.format, self._backend)
        self._searches: list[Backtracker] = []

    @property
    def count(self) -> int:
        """The tours written so far."""
        return self._writer.count

    @property
    def stats(self) -> Stats:
        each = [search.stats for search in self._searches]
        return Stats(*map(sum, zip(Stats(0, 0, 0), *each, strict=True)))

    def write_all(self) -> None:
        may_run_away = self._args.limit is None and self._args.timeout is None
        with Working(f"no tour yet; {_TRY_FIND}") as working:
            for batch in self._batches():
                terminal = nullcontext() if self._output.path else working.hidden()
                with uninterrupted(_PATIENCE_SECONDS), terminal:
                    self._output.write_pieces(self._writer.encode(*batch))
                if not self._output.has_reader:
                    return
                if may_run_away and self._output.size > _UNQUESTIONED_BYTES:
                    may_run_away = False
                    with working.hidden():
                        self._check_room()
                working.message = f"{self.count:,} so far, and searching for more"
                if self.count < self._limit:
                    self._check_time()
        if self._limit and not self.count:
            raise NoTourError(EXHAUSTED_REASON)

    def write_ending(self) -> None:
        """Only for a list that is complete."""
        with uninterrupted(_PATIENCE_SECONDS):
            self._output.write(self._writer.ending())

    def _check_room(self) -> None:
        """Count the tours, to go on only if the disk has room for them all."""
        import shutil

        from knights._count import count_problem
        from knights._run.machine import show_bytes
        from knights._run.settings import make_settings

        path, size = self._output.path, self._output.size
        if path is None or not path.is_file():
            return
        stopped = f"stopped at {show_bytes(size)}, after {self.count:,} tours"
        way_out = "give --limit or --timeout, or use `knights count` or `knights sample`"
        unbounded = LimitError(f"{stopped}, as the rest could fill the disk; {way_out}")
        settings = make_settings(backend=self._backend, timeout=_COUNTING_SECONDS, memory="1GiB")
        try:
            total = count_problem(self._problem, settings, False)
        except (LimitError, SearchTimeout):
            raise unbounded from None
        needed, free = total * size // self.count, shutil.disk_usage(path.resolve().parent).free
        if needed > _LARGEST_DISK:
            raise unbounded
        forecast = f"all {total:,} tours take {show_bytes(needed)}, and {show_bytes(free)} is free"
        if needed - size > free:
            raise LimitError(f"{stopped}: {forecast}; {way_out}")
        remark(forecast)

    def _batches(self) -> Iterator[Batch]:
        problem, args = self._problem, self._args
        if args.prune or not args.stats:  # Unpruned statistics need the search to run.
            refuse_if_impossible(problem)
        if problem.symmetry or problem.distinct:
            return self._sifted_batches()
        search = BoardSearch(
            problem,
            args.order,
            self._backend,
            jumps=args.jumps,
            prune=args.prune,
            heartbeat=self._check_time,
        )
        self._searches = [search]
        if problem.cycles_once:
            remark(
                "each cycle is listed once, from the first square; --start gives both ways round"
            )
        return search.batches(self._limit)

    def _sifted_batches(self) -> Iterator[Batch]:
        problem, args, check = self._problem, self._args, self._check_time
        sources = sources_of(
            problem, args.order, self._backend, jumps=args.jumps, prune=args.prune, heartbeat=check
        )
        if not sources:
            raise NoTourError(why_no_fold(problem))
        self._searches = [source.search for source in sources]
        batches = SiftedListing(sources, lambda *batch: [batch], Deadline(), check)
        while self.count < self._limit and (batch := next(batches, None)):
            start, rows = batch
            yield start, rows[: int(min(len(rows), self._limit - self.count))]

    def _check_time(self) -> None:
        if not self.count:
            self._deadline.check(f"; {_TRY_FIND}")
        elif self._deadline.remaining() <= 0:
            seconds = self._deadline.seconds
            raise SearchTimeout(
                f"stopped after {seconds:g} s, at tour {self.count}; there may be more"
            )
