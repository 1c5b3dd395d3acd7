"""`knights watch`: show the search for the first tour, step by step."""

import argparse
import math
import shutil
import time
from collections.abc import Iterator
from typing import NamedTuple

from knights._backtrack.driver import EXHAUSTED_REASON
from knights._cli import options, pictures, searching
from knights._cli.formats import PICTURES
from knights._cli.output import Output, Status, remark
from knights._cli.screen import Screen, is_screen
from knights._errors import InputError, NoTourError
from knights._model.position import Position
from knights._model.squares import Square, algebraic
from knights._obstacles import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch
from knights._search.positions import candidates, position_of, tally

_USUAL_SPEED = 10.0  # steps a second
_PICTURE_SPEED, _PICTURE_LIMIT = 2.0, 300
_FRAME_SECONDS = 1 / 30
_MOST_STEPS_A_FRAME = {"compiled": 1_000_000, "python": 5000}
_SHORTEST_STEP = 0.001  # seconds, in an animation
_LONGEST_PAUSE = 86_400  # seconds; the clock cannot sleep for just any time

EXAMPLES = {
    "knights watch 6 --start a1 --order fixed": "see the search push and pop",
    "knights watch 6 --start c3 --order fixed -o search.svg": "make an animation for slides",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "watch",
        help="show the search, in the terminal or as an animation",
        description="Show the search for the first tour, step by step. "
        "With -o search.svg, animate it; with -o search.png, draw where it ends. "
        "Into a pipe or another file, write a line for each step.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    searching.add_order(parser)
    searching.add_no_prune(parser)
    parser.add_argument(
        "--speed",
        type=float,
        metavar="STEPS",
        help=f"steps a second (default: {_USUAL_SPEED:g} on a terminal, {_PICTURE_SPEED:g} in an "
        "animation, and no limit elsewhere)",
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="STEPS",
        help=f"stop after this many pushes and pops (default: {_PICTURE_LIMIT} in a picture)",
    )
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, "text", *PICTURES)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    problem, deadline = searching.read_problem(args), Deadline(args.timeout)
    if args.speed is not None and not args.speed > 0:
        raise InputError(f"speed must be a number of steps a second above 0, not {args.speed:g}")
    backend = choose_backend(args.backend)
    draws = output.format in PICTURES
    limit = _PICTURE_LIMIT if draws else math.inf
    if args.limit is not None:
        limit = check_integer("limit", args.limit, least=0)
    if args.prune:
        refuse_if_impossible(problem)
    search = BoardSearch(
        problem,
        args.order,
        backend,
        jumps=args.jumps,
        prune=args.prune,
        heartbeat=deadline.check,
    )
    show = _Show(search, limit, deadline, output)
    if draws:
        show.as_picture(args.speed or _PICTURE_SPEED)
    elif output.path is None and is_screen():
        show.on_screen(args.speed or _USUAL_SPEED)
    else:
        show.as_lines(args.speed or math.inf)
    if search.tour() is None:
        if search.exhausted:
            raise NoTourError(EXHAUSTED_REASON)
        if output.has_reader:
            remark(f"stopped after {limit:,} steps, before a tour; a larger --limit shows more")
    return Status.DONE


class _Show(NamedTuple):
    """Runs the search to its first tour, or for `limit` steps, in one of three guises."""

    search: BoardSearch
    limit: float
    deadline: Deadline
    output: Output

    def on_screen(self, speed: float) -> None:
        from knights._cli.frame import frame

        search = self.search
        steps = round(min(max(1, speed * _FRAME_SECONDS), _MOST_STEPS_A_FRAME[search.backend]))
        try:
            with Screen() as screen:
                screen.draw(frame(search, *shutil.get_terminal_size()))
                for steps_left in self._ticks(max(1 / speed, _FRAME_SECONDS)):
                    search.next_tour(min(steps, steps_left))
                    screen.draw(frame(search, *shutil.get_terminal_size()))
        finally:  # The last position stays on the ordinary screen, without the legend.
            lines = frame(search, *shutil.get_terminal_size())[:-1]
            self.output.write("".join(f"{line}\n" for line in lines).encode())

    def as_lines(self, speed: float) -> None:
        from knights._text.positions import candidates_text

        search, board = self.search, self.search.problem.board

        def say(kind: str, square: Square) -> None:
            name, moves = algebraic(square, board.rows), candidates_text(board, candidates(search))
            self.output.write(f"{kind} {name}: {tally(search)}; moves: {moves}\n".encode())

        if search.top is not None:
            say("start", search.top)
        for steps_left in self._ticks(1 / speed):
            say(*search.step())
            if not self.output.has_reader:
                # The search may be endless, so it gets only a moment to reach its verdict.
                search.next_tour(min(steps_left - 1, _MOST_STEPS_A_FRAME[search.backend]))
                return
        if tour := search.tour():
            self.output.write(f"{tour}\n".encode())

    def as_picture(self, speed: float) -> None:
        from knights._svg.positions import position_picture, positions_animation

        if self.output.format == "svg":
            seconds_each = min(max(1 / speed, _SHORTEST_STEP), _LONGEST_PAUSE)
            svg = positions_animation(self._positions(), seconds_each)
        else:
            for steps_left in self._ticks(0):
                self.search.next_tour(steps_left)
            svg = position_picture(position_of(self.search))
        pictures.write_picture(self.output, svg)

    def _positions(self) -> Iterator[Position]:
        yield position_of(self.search)
        for _ in self._ticks(0):
            self.search.step()
            yield position_of(self.search)

    def _ticks(self, interval: float) -> Iterator[float]:
        """Yield the steps left every `interval` seconds, while the search has more to show."""
        search = self.search
        while search.tour() is None and not search.exhausted:
            if (steps_left := self.limit - search.stats.pushes - search.stats.pops) <= 0:
                return
            if interval:
                time.sleep(max(0.0, min(interval, self.deadline.remaining(), _LONGEST_PAUSE)))
            self.deadline.check()
            yield steps_left
