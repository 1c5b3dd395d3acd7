"""`knights watch`: show the search for the first tour, step by step."""

import argparse
import math
import shutil
import time
from collections.abc import Iterator

from knights._backtrack.driver import EXHAUSTED_REASON
from knights._cli import options, searching
from knights._cli.output import Output, Status
from knights._cli.screen import Screen, is_screen
from knights._errors import InputError, NoTourError
from knights._model.squares import Square, algebraic
from knights._obstacles import refuse_if_impossible
from knights._run.backend import choose_backend
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch

_USUAL_SPEED = 10.0  # steps a second
_FRAME_SECONDS = 1 / 30
_MOST_STEPS_A_FRAME = {"compiled": 1_000_000, "python": 5000}
_LONGEST_PAUSE = 86_400  # seconds; the clock cannot sleep for just any time

EXAMPLES = {
    "knights watch 6 --start a1": "see the search push and pop",
    "knights watch 5 --start a1 --order fixed --no-prune --speed 500": "see the textbook search",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "watch",
        help="show the search in the terminal",
        description="Show the search for the first tour, step by step. "
        "Into a pipe or a file, write a line for each step.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    searching.add_order(parser)
    searching.add_no_prune(parser)
    parser.add_argument(
        "--speed",
        type=float,
        metavar="STEPS",
        help=f"steps a second (default: {_USUAL_SPEED:g} on a terminal, and no limit elsewhere)",
    )
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    problem, deadline = options.read_problem(args), Deadline(args.timeout)
    if args.speed is not None and not args.speed > 0:
        raise InputError(f"speed must be a number of steps a second above 0, not {args.speed:g}")
    backend = choose_backend(args.backend)
    with Output(args.output) as output:
        if args.prune:
            refuse_if_impossible(problem)
        search = BoardSearch(
            problem, args.order, backend, prune=args.prune, heartbeat=deadline.check
        )
        if output.path is None and is_screen():
            _animate(search, args.speed or _USUAL_SPEED, deadline, output)
        else:
            _narrate(search, args.speed or math.inf, deadline, output)
    if search.tour() is None and search.exhausted:
        raise NoTourError(EXHAUSTED_REASON)
    return Status.DONE


def _animate(search: BoardSearch, speed: float, deadline: Deadline, output: Output) -> None:
    from knights._cli.frame import frame

    steps_a_frame = max(1, speed * _FRAME_SECONDS)
    try:
        with Screen() as screen:
            screen.draw(frame(search, *shutil.get_terminal_size()))
            for _ in _ticks(search, max(1 / speed, _FRAME_SECONDS), deadline):
                search.next_tour(round(min(steps_a_frame, _MOST_STEPS_A_FRAME[search.backend])))
                screen.draw(frame(search, *shutil.get_terminal_size()))
    finally:  # the last position stays on the ordinary screen, without the legend
        lines = frame(search, *shutil.get_terminal_size())[:-1]
        output.write("".join(f"{line}\n" for line in lines).encode())


def _narrate(search: BoardSearch, speed: float, deadline: Deadline, output: Output) -> None:
    from knights._cli.frame import candidates, tally

    def say(kind: str, square: Square) -> None:
        name = algebraic(square, search.problem.board.rows)
        output.write(f"{kind} {name}: {tally(search)}; moves: {candidates(search)}\n".encode())

    if search.top is not None:
        say("start", search.top)
    for _ in _ticks(search, 1 / speed, deadline):
        say(*search.step())
        if not output.has_reader:  # The search may be endless, so it gets a moment for a verdict.
            search.next_tour(_MOST_STEPS_A_FRAME[search.backend])
            return
    if tour := search.tour():
        output.write(f"{tour}\n".encode())


def _ticks(search: BoardSearch, interval: float, deadline: Deadline) -> Iterator[None]:
    """Yield every `interval` seconds, until the search has a tour or is exhausted."""
    while search.tour() is None and not search.exhausted:
        if interval:
            time.sleep(max(0.0, min(interval, deadline.remaining(), _LONGEST_PAUSE)))
        deadline.check()
        yield
