"""`knights watch` and `knights dialog`: the commands for someone who sits at the terminal."""

import argparse
import io
import math
import re
import shutil
import sys
import textwrap
import time
from collections.abc import Iterator
from typing import NamedTuple

import knights
from knights._api.arguments import make_problem
from knights._api.search import BoardSearch
from knights._api.tour import Tour
from knights._backtrack.driver import EXHAUSTED_REASON
from knights._cli.inputs import keywords, read_problem, search_options
from knights._cli.output import PICTURES, Output, Result, remark
from knights._cli.terminal import alternate_screen, is_screen, styled
from knights._errors import InputError, NoTourError, SearchTimeout
from knights._io import positions
from knights._model.layout import Layout, as_square
from knights._model.problem import Problem
from knights._model.squares import Square, algebraic, describe, plain_text
from knights._proofs import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline
from knights._run.progress import Spinner

_USUAL_SPEED = 10.0  # steps a second
_PICTURE_SPEED, _PICTURE_LIMIT = 2.0, 300
_FRAME_SECONDS = 1 / 30
_MOST_STEPS_A_FRAME = {"compiled": 1_000_000, "python": 5000}
_SHORTEST_STEP = 0.001  # seconds, in an animation
_LONGEST_PAUSE = 86_400  # seconds; the clock cannot sleep for just any time
_FAINT = "2"
_STYLES = {"knight": "1;7", "waiting": "1;32", "empty": _FAINT, "clue": _FAINT}
_LINES_OF_TEXT = 9  # around the board

_QUESTION = "Start square (row and column from 1, such as 2 3), or q to quit: "
_QUIT = ("q", "quit", "exit")
_ROW_AND_COLUMN = r"[(\[]?\s*(-?[0-9]{1,18})(?:\s*,\s*|\s+)(-?[0-9]{1,18})\s*[)\]]?"


def watch(args: argparse.Namespace, output: Output) -> None:
    problem, deadline = read_problem(args), Deadline(args.timeout)
    if args.speed is not None and not args.speed > 0:
        raise InputError(f"speed must be a number of steps a second above 0, not {args.speed:g}")
    limit = _PICTURE_LIMIT if output.format in PICTURES else math.inf
    if args.limit is not None:
        limit = check_integer("limit", args.limit, least=0)
    search = _search_for(problem, args, deadline, shows_steps=True)
    show = _Show(search, limit, deadline, output)
    if output.format in PICTURES:
        output.report(Result(picture=lambda: show.picture(args.speed or _PICTURE_SPEED)))
    elif output.path is None and is_screen():
        show.on_screen(args.speed or _USUAL_SPEED)
    else:
        show.as_lines(args.speed or math.inf)
    if search.tour() is None:
        if search.exhausted:
            raise NoTourError(EXHAUSTED_REASON)
        if output.has_reader:
            remark(f"stopped after {limit:,} steps, before a tour; a larger --limit shows more")


def _search_for(
    problem: Problem, args: argparse.Namespace, deadline: Deadline, shows_steps: bool
) -> BoardSearch:
    how, backend = search_options(args, shows_steps), choose_backend(args.backend)
    if how["prune"]:
        refuse_if_impossible(problem.task())
    return BoardSearch(problem, backend=backend, heartbeat=deadline.check, **how)


class _Show(NamedTuple):
    """Runs the search to its first tour, or for `limit` steps, in one of three guises."""

    search: BoardSearch
    limit: float
    deadline: Deadline
    output: Output

    def on_screen(self, speed: float) -> None:
        search = self.search
        steps = round(min(max(1, speed * _FRAME_SECONDS), _MOST_STEPS_A_FRAME[search.backend]))
        try:
            with alternate_screen() as draw:
                draw(frame(search))
                for steps_left in self._ticks(max(1 / speed, _FRAME_SECONDS)):
                    search.next_tour(min(steps, steps_left))
                    draw(frame(search))
        finally:  # The last position stays on the ordinary screen, without the legend.
            self.output.report(Result(frame(search)[:-1]))

    def as_lines(self, speed: float) -> None:
        search, board = self.search, self.search.problem.board

        def say(kind: str, square: Square) -> None:
            moves = positions.candidates_text(board, search.candidates())
            line = f"{kind} {algebraic(square, board.rows)}: {search.tally()}; moves: {moves}"
            self.output.report(Result([line]))

        if search.top is not None:
            say("start", search.top)
        for steps_left in self._ticks(1 / speed):
            say(*search.step())
            if not self.output.has_reader:
                # The search may be endless, so it gets only a moment to reach its verdict.
                search.next_tour(min(steps_left - 1, _MOST_STEPS_A_FRAME[search.backend]))
                return
        if tour := search.tour():
            self.output.report(Result([str(tour)]))

    def picture(self, speed: float) -> str:
        if self.output.format == "svg":
            seconds_each = min(max(1 / speed, _SHORTEST_STEP), _LONGEST_PAUSE)
            return positions.positions_animation(self._positions(), seconds_each)
        for steps_left in self._ticks(0):
            self.search.next_tour(steps_left)
        return positions.position_picture(self.search.position())

    def _positions(self) -> Iterator[positions.Position]:
        yield (position := self.search.position())
        for _ in self._ticks(0):
            self.search.step()
            yield (position := self.search.position(position))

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


def frame(search: BoardSearch) -> list[str]:
    """The lines that fill the terminal."""
    (width, height), position = shutil.get_terminal_size(), search.position()

    def fitted(text: str, most_lines: int = 1) -> list[str]:
        return textwrap.wrap(text, max(10, width - 1), max_lines=most_lines, placeholder=" ...")

    def painted(text: str, kind: str) -> str:
        return styled(text, _STYLES.get(kind, ""))

    return [
        *fitted(f"{search.problem}, {search.order} order".capitalize()),
        *("", *positions.board_lines(position, width - 1, height - _LINES_OF_TEXT, painted), ""),
        *fitted(position.tally),
        *fitted(f"moves: {positions.candidates_text(position.board, position.candidates)}", 2),
        *(styled(line, _FAINT) for line in fitted(f"{positions.LEGEND}  Ctrl-C stops")),
    ]


def dialog(args: argparse.Namespace, output: Output) -> None:
    if args.board == "-":
        raise InputError("the dialog reads squares from standard input, so the board needs a file")
    problem, deadline = read_problem(args), Deadline(args.timeout)
    args.backend = choose_backend(args.backend)
    if problem.start is not None:
        remark("the start marked on the board is set aside, since the dialog asks for one")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(
            encoding=None if sys.stdin.isatty() else "utf-8-sig", errors="replace"
        )
    while output.has_reader and (answer := _ask()) not in _QUIT:
        try:
            deadline.restart()
            with Spinner("searching; Ctrl-C returns to the question"):
                tour = _tour_from(_read_start(problem.board, answer), problem, args, deadline)
        except (InputError, NoTourError, SearchTimeout) as error:
            remark(str(error))
        except KeyboardInterrupt:
            if args.termination.has_come:
                raise
            print(file=sys.stderr)  # after the terminal's ^C
            remark("search interrupted")
        else:
            output.report(Result(_labelled(tour)))


def _read_start(board: Layout, text: str) -> Square:
    """The square that a person typed. Here every pair counts from 1, in brackets or not."""
    if not text:
        raise InputError("type a square, such as 2 3 or b6, or q to quit")
    if match := re.fullmatch(_ROW_AND_COLUMN, text):
        readings = [(int(match[1]), int(match[2]))]
    elif re.fullmatch("[0-9]{1,18}", text):
        cuts = [cut for cut in range(1, len(text)) if text[cut] != "0"]
        readings = [(int(text[:cut]), int(text[cut:])) for cut in cuts]
    else:
        return as_square(board, text, "start")

    fitting = [(r, c) for r, c in readings if 1 <= r <= board.rows and 1 <= c <= board.cols]
    if not fitting:
        raise InputError(
            f"{text!r} is not a square of the board: "
            f"give a row from 1 to {board.rows} and a column from 1 to {board.cols}"
        )
    if len(fitting) > 1:
        choices = " or ".join(f"{row} {col}" for row, col in fitting)
        raise InputError(f"{text!r} could be {choices}: put a space after the row")
    [(row, col)] = fitting
    return as_square(board, (row - 1, col - 1), "start")


def _ask() -> str:
    print(_QUESTION, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line or not sys.stdin.isatty():
        print(file=sys.stderr)  # no Enter was echoed
    return plain_text(line) if line else "q"


def _tour_from(start: Square, given: Problem, args: argparse.Namespace, deadline: Deadline) -> Tour:
    problem = make_problem(given.board, start, given.end, given.closed, dict(given.clues))
    if args.order is None and args.jumps is None:
        return knights.find_tour(**keywords(problem, args, "timeout"))
    if tour := _search_for(problem, args, deadline, shows_steps=False).next_tour():
        return tour
    raise NoTourError(EXHAUSTED_REASON)


def _labelled(tour: Tour) -> Iterator[str]:
    """The tour's grid, with its rows and columns numbered from 1."""
    board = tour.board
    width, margin = len(str(max(len(tour), board.cols))) + 1, len(str(board.rows))
    yield f"Tour from {describe(tour.start, board.rows)}:"
    yield " " * (margin + 2) + "".join(f"{col:{width}}" for col in range(1, board.cols + 1))
    yield " " * (margin + 1) + "+" + "-" * (width * board.cols)
    for row, steps in enumerate(tour.grid.tolist(), 1):
        yield f"{row:{margin}} |" + "".join(f"{step or '.':>{width}}" for step in steps)
    yield ""
