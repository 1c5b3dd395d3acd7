"""What a command reads: its board and rules, files, and folders of them."""

import argparse
import os
import sys
from collections.abc import Container
from pathlib import Path
from typing import Any

from knights import _io
from knights._api.arguments import make_problem, with_symmetry
from knights._api.board import Board
from knights._cli.files import identity, is_folder
from knights._cli.output import remark
from knights._errors import InputError
from knights._model.layout import KNIGHT, Layout, as_square, read_jumps, read_piece, read_sides
from knights._model.problem import Problem
from knights._model.squares import Square


def read_problem(args: argparse.Namespace) -> Problem:
    """The problem that the board and the options describe."""
    problem = read_puzzles(args, several=False)[1]
    if args.jumps is not None:  # A bad table is refused ahead of any proof that there is no tour.
        read_jumps(problem.board.leapers, args.jumps)
    return with_symmetry(problem, args.symmetry, bool(args.distinct))


def read_puzzles(args: argparse.Namespace, several: bool = True) -> dict[int, Problem]:
    """The problems of a sheet, by their numbers. Any other board has just number 1."""
    if sides := read_sides(args.board):
        return {1: problem_on(sized_board(*sides, args), args)}
    if args.board != "-" and not os.path.lexists(args.board):
        raise InputError(
            f"the board {args.board!r} is neither a size, such as 8 or 6x8, nor a file"
        )
    sheet = _io.sheets.read_sheet(read_file(args.board), given_shape(args), several)
    found = f"a sheet of {len(sheet):,} puzzles" if len(sheet) > 1 else sheet[1]
    remark(f"read {'standard input' if args.board == '-' else args.board} as {found}")
    return {number: problem_on(it.board, args, it.clues, it.closed) for number, it in sheet.items()}


def sized_board(rows: int, cols: int, args: argparse.Namespace) -> Board:
    leaper = KNIGHT if args.leaper is None else args.leaper
    return Board(rows, cols, holes=args.holes, leaper=leaper, wrap=args.wrap)


def problem_on(
    board: Layout,
    args: argparse.Namespace,
    drawn: dict[int, Square] | None = None,
    closed: bool = False,
) -> Problem:
    """The problem that the options set on a board, with a puzzle's clues and rule."""
    clues, moves = clues_on(board, args, drawn), (args.using or (), args.avoiding or ())
    return make_problem(board, args.start, args.end, closed or args.closed, clues, *moves)


def clues_on(
    board: Layout, args: argparse.Namespace, drawn: dict[int, Square] | None = None
) -> dict[int, Square]:
    clues = dict(drawn or {})
    for step, name in args.clues:
        square = as_square(board, name, f"clue {step}")
        if clues.setdefault(step, square) != square:
            raise InputError(f"--clue {step}={name} clashes with another clue for step {step}")
    return clues


def given_shape(args: argparse.Namespace) -> "_io.reading.Given":
    leaper = None if args.leaper is None else read_piece(args.leaper)
    return _io.reading.Given(holes=args.holes, leaper=leaper, wrap=args.wrap)


def keywords(problem: Problem, args: argparse.Namespace, *options: str) -> dict[str, Any]:
    """The arguments of a public call: all that the problem asks, the back end and these options."""
    asked = problem._asdict() | {"clues": dict(problem.clues)}
    chosen = {option: getattr(args, option) for option in ("backend", *options)}
    return {name: value for name, value in asked.items() if value} | chosen


def search_options(args: argparse.Namespace, shows_steps: bool) -> dict[str, Any]:
    """`--jumps` alone searches as a plain program does: in that order, and into every dead end.

    Pruning changes no tour, so it stays on unless the steps are to be seen.
    """
    is_plain = args.jumps is not None and args.order is None
    prune = not (args.no_prune or (is_plain and shows_steps))
    if args.jumps is not None and shows_steps and prune:
        remark("this search is pruned; --no-prune takes the steps that a plain program does")
    order = args.order or ("fixed" if is_plain else "warnsdorff")
    return {"order": order, "jumps": args.jumps, "prune": prune}


def read_file(name: str) -> bytes:
    """The contents of a file, or of standard input for `-`, unless it is far too long."""
    try:
        if name == "-":
            return sys.stdin.buffer.read(_io.tokens.MAX_BYTES + 1) if sys.stdin else b""
        _io.tokens.check_size(Path(name).stat().st_size)
        with Path(name).open("rb") as file:
            return file.read(_io.tokens.MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def files_in(name: str, ours: Container[object]) -> list[tuple[str, str | None]]:
    """The file or, in order, those under the folder; each with any reason not to open it.

    `ours` has the `identity` of the board and the output.
    """
    if not is_folder(name):
        return [(name, None)]
    try:
        entries = sorted(os.scandir(name), key=lambda entry: entry.name)
    except OSError as error:
        return [(name, f"cannot list the folder: {error.strerror}")]
    files: list[tuple[str, str | None]] = []
    for entry in entries:
        if entry.name.startswith("."):
            remark_on(entry.path, "skipped, as it is hidden")
        elif identity(entry.path) in ours:
            remark_on(entry.path, "skipped, as it is the board or the output")
        elif entry.is_dir(follow_symlinks=False):
            files += files_in(entry.path, ours)
        else:  # Reading a FIFO could wait for ever, and a link to a folder could be a loop.
            is_file = os.path.isfile(entry)  # noqa: PTH113  # `pathlib` may raise
            files.append((entry.path, None if is_file else "it is not an ordinary file"))
    return files or [(name, "the folder holds no files")]


def remark_on(name: str, message: str) -> None:
    remark(printable(f"{name}: {message}"))


def printable(text: str) -> str:
    """A file's name may hold a line end, a terminal's escape code, or bytes that are not text."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
