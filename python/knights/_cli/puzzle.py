"""`knights puzzle`: a sheet of puzzles, with their solutions at the end."""

import argparse
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from knights._cli import options, pictures
from knights._cli.formats import PICTURES
from knights._cli.output import Output, Status, remark
from knights._cli.working import Working
from knights._errors import LimitError, SearchTimeout
from knights._model.board import piece_name
from knights._model.problem import Problem
from knights._run.backend import choose_backend
from knights._run.checks import check_integer, counted
from knights._run.deadline import Deadline

if TYPE_CHECKING:
    from knights._puzzle import Puzzle

EXAMPLES = {
    "knights puzzle 8 --count 20 --seed 1 -o sheet.pdf": "make twenty puzzles to print",
    "knights puzzle 6 --closed --holes a1 a6 f1 f6": "print one puzzle on a shaped board",
}

_MOST_REPEATS = 200  # in a row, after which the board is taken to have no more puzzles


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "puzzle",
        help="make puzzles that have one solution",
        description="Make puzzles that have exactly one solution and no clue to spare. The sheet "
        "is text, unless the -o file ends in .pdf, .svg or .png. Solutions come at the end. "
        "Ctrl-C or a time-out keeps the puzzles made so far.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    parser.add_argument("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    parser.add_argument("--seed", type=int, metavar="N", help="make the same sheet every time")
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, "text", *PICTURES, "pdf")
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    from knights._puzzle.making import puzzles

    problem, count = options.read_problem(args), check_integer("count", args.count)
    stream = puzzles(problem, args.seed, Deadline(args.timeout), choose_backend(args.backend))
    made: list[Puzzle] = []
    try:
        with Working() as working:
            while len(made) < count:
                working.message = f"making puzzle {len(made) + 1:,} of {count:,}"
                made.append(_another(stream, made))
    except (KeyboardInterrupt, LimitError, SearchTimeout):
        if not made:
            raise
        remark(f"the sheet has {counted(len(made), 'puzzle')} of the {count:,} asked for")
        _write_sheet(output, problem, made)
        raise
    _write_sheet(output, problem, made)
    return Status.DONE


def _another(stream: Iterator["Puzzle"], made: list["Puzzle"]) -> "Puzzle":
    for puzzle in islice(stream, _MOST_REPEATS):
        if puzzle not in made:
            return puzzle
    raise LimitError("no further puzzle was found that differs from the others")


def _write_sheet(output: Output, problem: Problem, made: list["Puzzle"]) -> None:
    from knights._svg.puzzles import Grid, pages_picture, sheet_pages
    from knights._text.puzzles import rules_of, sheet_text

    title = f"{piece_name(problem.board).capitalize()}'s tour puzzles"
    rules, grids = rules_of(problem), [Grid(it.board, it.clues, it.solution) for it in made]
    if output.format == "text":
        output.write(sheet_text([(it.clues, it.solution) for it in made], title, rules).encode())
    elif output.format == "pdf":
        pages = (pages_picture([page], title) for page in sheet_pages(grids, title, rules))
        pictures.write_pdf(output, pages, title)
    else:
        pictures.write_picture(output, pages_picture(sheet_pages(grids, title, rules), title))
