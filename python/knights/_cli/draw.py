"""`knights draw`: a picture of the tour, the attempt at one, the puzzle or the board in a file."""

import argparse
import os
from typing import TYPE_CHECKING

from knights._cli import options, pictures
from knights._cli.formats import PICTURES
from knights._cli.output import Output, Status, remark
from knights._model.attempt import attempt_along
from knights._model.board import read_sides
from knights._model.problem import Problem

if TYPE_CHECKING:
    from knights._cli.verdicts import Verdict

EXAMPLES = {
    "knights draw homework.txt --board 8 -o marked.png": "show a tour, with any fault in red",
    "knights draw tour.txt --style lines -o figure.svg": "make a plain figure for a paper",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "draw",
        help="draw a tour, a faulty tour, a puzzle or a board",
        description="Draw what a file holds, as SVG, or as PNG if the -o file ends in .png. "
        "The exit status is 0 only if it is a tour.",
    )
    parser.add_argument(
        "file", metavar="FILE", help="what to draw, or a size such as 6x8; - reads standard input"
    )
    options.add_given_board(parser)
    options.add_ends(parser)
    pictures.add_options(parser)
    options.add_output(parser, *PICTURES)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    found = _read(args)
    fault: str | None
    if isinstance(found, Problem):
        svg, fault = _puzzle_picture(found, args), "this is a board or a puzzle, not a tour"
    else:
        svg, fault = _verdict_picture(found, args), found.fault
    pictures.write_picture(output, svg)
    if fault is None:
        return Status.DONE
    remark(fault + ("; only a tour is animated" if args.animate else ""))
    return Status.NO_TOUR


def _read(args: argparse.Namespace) -> "Verdict | Problem":
    from knights._cli.verdicts import judge
    from knights._text.boards import puzzle_in
    from knights._text.read import read_one

    if args.board is None and read_sides(args.file) and not os.path.lexists(args.file):
        args.board = args.file
        return options.read_problem(args)
    given, drawn = options.read_given(args, [args.file])
    source = options.read_file(args.file)
    if found := puzzle_in(source, given):
        return options.problem_on(found.board, {**drawn, **found.clues}, args, found.closed)
    return judge(read_one(source, given, remark), drawn, args)


def _puzzle_picture(problem: Problem, args: argparse.Namespace) -> str:
    from knights._svg.paths import board_picture
    from knights._svg.puzzles import puzzle_picture

    ends = {1: problem.start, problem.size: problem.end}
    if clues := dict(problem.clues) | {step: at for step, at in ends.items() if at}:
        return puzzle_picture(problem.board, clues)
    return board_picture(problem.board, pictures.style_of(args))


def _verdict_picture(verdict: "Verdict", args: argparse.Namespace) -> str:
    from knights._svg.attempts import attempt_picture

    assert verdict.reading is not None
    attempt, tour = verdict.reading.attempt, verdict.reading.tour
    if tour and verdict.fault is None:
        return pictures.tour_picture(tour, args)
    if tour:
        attempt = attempt_along(tour.board, tour.squares)
    assert attempt is not None
    return attempt_picture(attempt, str(verdict), pictures.style_of(args), verdict.culprit)
