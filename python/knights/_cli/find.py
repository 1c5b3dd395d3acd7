"""`knights find`: print one tour."""

import argparse

from knights._cli import options, pictures
from knights._cli.formats import PICTURES
from knights._cli.output import Output, Status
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
        "With -o tour.svg or -o tour.png, or with --animate or --style, draw it instead.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    options.add_symmetry(parser, distinct=False)
    parser.add_argument("--seed", type=int, metavar="N", help="pick another tour, repeatably")
    parser.add_argument("--format", choices=FORMATS, help="how to write the tour (default: grid)")
    pictures.add_options(parser)
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, *FORMATS, *PICTURES)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    problem = options.read_problem(args)
    deadline, backend = Deadline(args.timeout), choose_backend(args.backend)
    with Working("looking for a tour"):
        tour = solve(problem, seed=args.seed, deadline=deadline, backend=backend)
    if output.format in PICTURES:
        pictures.write_picture(output, pictures.tour_picture(tour, args))
    else:
        output.write_pieces(encode_tour(tour, output.format, backend))
    return Status.DONE
