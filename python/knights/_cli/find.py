"""`knights find`: print one tour."""

import argparse

from knights._cli import options
from knights._cli.output import Output, Status
from knights._cli.pictures import is_picture, write_picture
from knights._cli.working import Working
from knights._find import solve
from knights._run.backend import choose_backend
from knights._run.deadline import Deadline
from knights._text.write import FORMATS, encode_tour

EXAMPLES = {
    "knights find 8 --start a1 --clue 20=e4": "find a tour whose 20th step is on e4",
    "knights find 12 --closed --holes f6 f7 -o tour.svg": "draw a closed tour round two holes",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "find",
        help="print one tour, or say why there is none",
        description="Print one tour, or say why there is none. "
        "With -o tour.svg or -o tour.png, draw it instead.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    parser.add_argument("--seed", type=int, metavar="N", help="pick another tour, repeatably")
    parser.add_argument("--format", choices=FORMATS, help="how to write the tour (default: grid)")
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    problem = options.read_problem(args)
    deadline, backend = Deadline(args.timeout), choose_backend(args.backend)
    with Output(args.output) as output:
        draws = is_picture(output.path)
        with Working("looking for a tour"):
            tour = solve(problem, seed=args.seed, deadline=deadline, backend=backend)
        if draws:
            write_picture(output, tour.svg())
        else:
            output.write_pieces(encode_tour(tour, args.format or "grid", backend))
    return Status.DONE
