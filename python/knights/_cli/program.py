"""Runs the command that the arguments name, and turns its errors into exit statuses.

Each command is a module with `add_parser(commands)` and `run(args)`, which returns its status.
"""

import argparse
import io
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType

from knights._cli import bench, check, count, dialog, draw, find, listing, options, watch
from knights._cli.output import Output, Status, remark
from knights._cli.streams import Lossy
from knights._errors import InputError, InvalidTourError, LimitError, NoTourError, SearchTimeout
from knights._version import __version__

COMMANDS: tuple[ModuleType, ...] = (count, listing, find, check, draw, watch, dialog, bench)


def run(argv: Sequence[str] | None) -> int:
    try:
        with redirect_stderr(Lossy(sys.stderr)), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: remark(f"warning: {message}")
            args = _parse(argv)
            options.remark_on_output_name(args)
            status: int = args.run(args)
    except (NoTourError, InvalidTourError) as error:
        return _fail(error, Status.NO_TOUR)
    except InputError as error:
        return _fail(error, Status.BAD_INPUT)
    except (LimitError, SearchTimeout, OSError) as error:
        return _fail(error, Status.LIMIT)
    except MemoryError:
        return _fail("the machine ran out of memory", Status.LIMIT)
    return status


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """argparse would ignore a failure to print the help or the version, so `Output` prints them."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            return _parser().parse_args(argv)
    finally:
        if text := printed.getvalue():
            Output(None).write(text.encode())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="knights",
        description="Count, list and find knight's tours.",
        epilog="Exit status: 0 done, 1 no tour or not a tour, 2 bad input, "
        "3 a limit or time-out, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"knights {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands).set_defaults(run=command.run)
    return parser


def _fail(cause: object, status: Status) -> int:
    remark(str(cause))
    return status
