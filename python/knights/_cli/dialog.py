"""`knights dialog`: ask for start squares, and print their tours."""

import argparse
import io
import re
import sys

from knights._backtrack.driver import EXHAUSTED_REASON
from knights._cli import options, searching
from knights._cli.output import Output, Status, remark
from knights._cli.working import Working
from knights._errors import InputError, NoTourError, SearchTimeout
from knights._find import solve
from knights._model.board import Board, as_square
from knights._model.problem import Problem, make_problem
from knights._model.squares import Square, describe, plain_text
from knights._model.tour import Tour
from knights._obstacles import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch

_QUESTION = "Start square (row and column from 1, such as 2 3), or q to quit: "
_QUIT = ("q", "quit", "exit")
_ROW_AND_COLUMN = r"[(\[]?\s*(-?[0-9]{1,18})(?:\s*,\s*|\s+)(-?[0-9]{1,18})\s*[)\]]?"

EXAMPLES = {
    "knights dialog": "ask for start squares on the chessboard",
    "knights dialog 5 --closed --wrap torus": "answer with closed tours of a torus",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "dialog",
        help="ask for start squares and print their tours",
        description="Ask for a start square, print a tour from it, and ask again, until q or the "
        "end of input. Ctrl-C during a search returns to the question.",
    )
    options.add_board(parser, default="8")
    options.add_ends(parser, start=False)
    searching.add_order(parser, default=None)
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, "text")
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    if args.board == "-":
        raise InputError("the dialog reads squares from standard input, so the board needs a file")
    if args.jumps is not None and args.order is None:
        raise InputError("--jumps needs an --order here, such as --order fixed")
    problem = searching.read_problem(args)
    deadline, args.backend = Deadline(args.timeout), choose_backend(args.backend)
    if problem.start is not None:
        remark("the start marked on the board is set aside, since the dialog asks for one")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(
            encoding=None if sys.stdin.isatty() else "utf-8-sig", errors="replace"
        )
    while output.has_reader and (answer := _ask()) not in _QUIT:
        try:
            start = read_start(problem.board, answer)
            deadline.restart()
            tour = _tour_from(start, problem, args, deadline)
        except (InputError, NoTourError, SearchTimeout) as error:
            remark(str(error))
        except KeyboardInterrupt:
            if args.termination.has_come:
                raise
            print(file=sys.stderr)  # after the terminal's ^C
            remark("search interrupted")
        else:
            output.write(_labelled(tour).encode())
    return Status.DONE


def read_start(board: Board, text: str) -> Square:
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
    with Working("searching; Ctrl-C returns to the question"):
        if args.order is None:
            return solve(problem, seed=None, deadline=deadline, backend=args.backend)
        refuse_if_impossible(problem)
        search = BoardSearch(
            problem, args.order, args.backend, jumps=args.jumps, heartbeat=deadline.check
        )
        if tour := search.next_tour():
            return tour
    raise NoTourError(EXHAUSTED_REASON)


def _labelled(tour: Tour) -> str:
    """The tour's grid, with its rows and columns numbered from 1."""
    board = tour.board
    width, margin = len(str(max(len(tour), board.cols))) + 1, len(str(board.rows))
    lines = [
        f"Tour from {describe(tour.start, board.rows)}:",
        " " * (margin + 2) + "".join(f"{col:{width}}" for col in range(1, board.cols + 1)),
        " " * (margin + 1) + "+" + "-" * (width * board.cols),
    ]
    for row, steps in enumerate(tour.grid.tolist(), 1):
        lines.append(f"{row:{margin}} |" + "".join(f"{step or '.':>{width}}" for step in steps))
    return "\n".join(lines) + "\n\n"
