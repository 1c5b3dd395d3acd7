"""Runs the command that the arguments name, and turns its errors into exit statuses.

Each command has a module, which `COMMANDS` names. It has `add_parser(commands)`, two `EXAMPLES` for
its help, and `run(args, output)`, which returns its status.
"""

import argparse
import io
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from types import ModuleType

from knights._cli import usage
from knights._cli.files import check_not_a_board, check_unread
from knights._cli.formats import choose_format
from knights._cli.output import Output, Status, remark
from knights._cli.signals import TERMINATING, Termination, handled
from knights._cli.streams import Lossy
from knights._errors import InputError, InvalidTourError, LimitError, NoTourError, SearchTimeout
from knights._model.board import read_sides
from knights._run.interrupts import uninterrupted

COMMANDS = {
    "count": "count",
    "sample": "sample",
    "list": "listing",
    "find": "find",
    "check": "check",
    "draw": "draw",
    "puzzle": "puzzle",
    "watch": "watch",
    "dialog": "dialog",
    "bench": "bench",
}


def run(argv: Sequence[str] | None) -> int:
    try:
        with redirect_stderr(Lossy(sys.stderr)), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: remark(f"warning: {message}")
            return _run(_parse(sys.argv[1:] if argv is None else argv))
    except (NoTourError, InvalidTourError) as error:
        return _fail(error, Status.NO_TOUR)
    except InputError as error:
        return _fail(error, Status.BAD_INPUT)
    except (LimitError, SearchTimeout, OSError) as error:
        return _fail(error, Status.LIMIT)
    except MemoryError:
        return _fail("the machine ran out of memory", Status.LIMIT)


def _run(args: argparse.Namespace) -> int:
    output = Output(args.output, choose_format(args))
    if output.path is not None:
        board = getattr(args, "board", None)
        drawing = board if board and not read_sides(board) else None
        check_unread(output.path, filter(None, ("-", drawing, getattr(args, "file", None))))
        if drawing:
            check_not_a_board(output.path)
    args.termination = Termination()
    # Once the file is being put in its place, the command is about to end anyway.
    with handled(TERMINATING, signal.SIG_IGN), output, handled(TERMINATING, args.termination):
        return int(args.run(args, output))


def commands_for(argv: Sequence[str]) -> list[ModuleType]:
    """Only the one that is named, if any: importing them all takes longer than a small count."""
    names = argv[:1] if argv and argv[0] in COMMANDS else COMMANDS
    with uninterrupted():
        return [import_module(f"knights._cli.{COMMANDS[name]}") for name in names]


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    """argparse would ignore a failure to print the help or the version, so `Output` prints them."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            return usage.parse(commands_for(argv), argv)
    finally:
        if text := printed.getvalue():
            Output(None).write(text.encode())


def _fail(cause: object, status: Status) -> int:
    remark(str(cause))
    return status
