"""The options that several commands share."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from knights._cli.output import remark
from knights._errors import InputError
from knights._model.board import WRAPS, Board, as_square, read_sides
from knights._model.piece import KNIGHT, PIECES, Piece, read_piece
from knights._model.problem import Problem, make_problem
from knights._model.squares import SquareLike, plain_text
from knights._model.symmetry import SYMMETRIES, with_symmetry
from knights._run.backend import BACKENDS

if TYPE_CHECKING:
    from knights._text.reading import Given

Clues: TypeAlias = dict[int, SquareLike]
Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_board(parser: argparse.ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "board",
        metavar="BOARD",
        nargs="?" if default else None,
        default=default,
        help="8, 6x8 (rows, then columns), or a file that draws the board; - reads standard input",
    )
    add_shape(parser)


def add_given_board(parser: argparse.ArgumentParser) -> None:
    """For a command that reads tours, which may imply their board."""
    parser.add_argument(
        "--board", help="8, 6x8 or a file that draws the board (default: the one the tour fills)"
    )
    add_shape(parser)


def add_shape(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--holes",
        nargs="+",
        action="extend",
        default=[],
        metavar="SQUARE",
        help="squares to leave out, such as a1 h8 or 2,3 4,5",
    )
    parser.add_argument(
        "--leaper",
        metavar="PIECE",
        help="a leap such as the knight's 1,2, several as in 1,2+1,3, or a name: "
        + ", ".join(PIECES),
    )
    parser.add_argument(
        "--wrap", choices=WRAPS, help="join the board's edges, to make a cylinder or a torus"
    )


def add_ends(parser: argparse.ArgumentParser, *, start: bool = True) -> None:
    if start:
        parser.add_argument(
            "--start", metavar="SQUARE", help="the first square: b6, or row,column from 1 as in 3,2"
        )
    parser.add_argument("--end", metavar="SQUARE", help="the last square")
    parser.add_argument(
        "--clue",
        dest="clues",
        action="append",
        type=_read_clue,
        default=[],
        metavar="STEP=SQUARE",
        help="the square of one step, as in 20=e4; repeat it for more",
    )
    parser.add_argument(
        "--closed", action="store_true", help="only tours that end one move from their start"
    )


def add_symmetry(parser: argparse.ArgumentParser, *, distinct: bool = True) -> None:
    parser.add_argument(
        "--symmetry",
        choices=SYMMETRIES,
        metavar="NAME",
        help=f"only tours with this symmetry: {', '.join(SYMMETRIES)}",
    )
    if distinct:
        parser.add_argument(
            "--distinct",
            action="store_true",
            help="only one of the tours that are turns, reflections or reverses of each other",
        )


def add_timeout(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="give up after this long")


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=BACKENDS, default="auto", help="the compiled core or the fallback"
    )


def add_json(parser: argparse.ArgumentParser, help: str) -> None:
    parser.add_argument("--json", dest="format", action="store_const", const="json", help=help)


def add_output(parser: argparse.ArgumentParser, *formats: str) -> None:
    """The formats are those that the command can write, with its default first."""
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write to this file, in the format of its ending"
    )
    parser.set_defaults(format=None, formats=formats)


def read_problem(args: argparse.Namespace) -> Problem:
    """The problem that the options of `add_board`, `add_ends` and any `add_symmetry` describe."""
    board, clues, closed = _read_board(args)
    problem = problem_on(board, clues, args, closed)
    return with_symmetry(problem, getattr(args, "symmetry", None), getattr(args, "distinct", False))


def problem_on(board: Board, drawn: Clues, args: argparse.Namespace, closed: bool) -> Problem:
    """The problem that the options of `add_ends` set on a board, with a puzzle's clues and rule."""
    clues = dict(drawn)
    for step, name in args.clues:
        square = as_square(board, name, f"clue {step}")
        if clues.setdefault(step, square) != square:
            raise InputError(f"--clue {step}={name} clashes with another clue for step {step}")
    return make_problem(board, getattr(args, "start", None), args.end, closed or args.closed, clues)


def read_given(args: argparse.Namespace, files: list[str]) -> tuple["Given", Clues]:
    """What the options of `add_given_board` say about the board, and the clues drawn on it."""
    if args.board is None:
        return _given_shape(args), {}
    if args.board == "-" and "-" in files:
        raise InputError("the tour and the board cannot both come from standard input")
    board, clues, closed = _read_board(args)
    problem_on(board, clues, args, closed)  # A bad option is reported once, and not for every file.
    return _given_shape(args)._replace(board=board, closed=closed), clues


def _given_shape(args: argparse.Namespace) -> "Given":
    from knights._text.reading import Given

    leaper = None if args.leaper is None else read_leaper(args)
    return Given(holes=args.holes, leaper=leaper, wrap=args.wrap)


def read_file(name: str) -> bytes:
    """The contents of a file, or of standard input for `-`, unless it is far too long."""
    from knights._text.decode import MAX_BYTES, check_size

    try:
        if name == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        check_size(Path(name).stat().st_size)
        with Path(name).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _read_board(args: argparse.Namespace) -> tuple[Board, Clues, bool]:
    """The board, and the clues of any puzzle on it, and whether its rules close the tour."""
    if sides := read_sides(args.board):
        return Board(*sides, holes=args.holes, leaper=read_leaper(args), wrap=args.wrap), {}, False
    if args.board != "-" and not os.path.lexists(args.board):
        raise InputError(
            f"the board {args.board!r} is neither a size, such as 8 or 6x8, nor a file"
        )
    from knights._text.boards import read_drawing

    drawing = read_drawing(read_file(args.board), _given_shape(args))
    remark(f"read {'standard input' if args.board == '-' else args.board} as {drawing}")
    return drawing.board, dict(drawing.clues), drawing.closed


def _read_clue(text: str) -> tuple[int, str]:
    if match := re.fullmatch(r"([0-9]{1,18}) *= *(.+)", plain_text(text)):
        return int(match[1]), match[2]
    raise argparse.ArgumentTypeError(f"write a step and its square, as in 20=e4, not {text!r}")


def read_leaper(args: argparse.Namespace) -> Piece:
    return KNIGHT if args.leaper is None else read_piece(args.leaper)
