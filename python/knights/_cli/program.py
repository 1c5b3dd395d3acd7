"""Parses the arguments, runs the command that they name, and turns its errors into exit statuses.

A command is a function of the arguments and an `Output`. It returns a `Status`, or None if done.
"""

import argparse
import io
import os
import re
import signal
import sys
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from pkgutil import resolve_name
from typing import Any

from knights._cli.files import holds_something, is_folder, spare_inputs
from knights._cli.options import COMMANDS, COUNTERPARTS, OUTPUT
from knights._cli.output import PICTURES, Output, Result, Status, choose_format, remark
from knights._cli.terminal import TERMINATING, Lossy, Termination, handled
from knights._errors import InputError, InvalidTourError, LimitError, NoTourError, SearchTimeout
from knights._run.checks import listed
from knights._run.interrupts import uninterrupted
from knights._version import __version__

_DESCRIPTION = (
    "Count, list and find knight's tours. Exit status: 0 done, 1 no tour or not a tour, "
    "2 bad input, 3 a limit or time-out, 130 interrupted."
)
_EXAMPLES = {
    "find 8 --start a1": "print a tour of the chessboard",
    "help count": "show the options of one command",
}

# A pattern that the whole command line contains, and what to write instead.
_SLIPS = {
    r" (--start|--end) ([0-9]+),? ([0-9]+) ": r"a square is one word: \1 \2,\3",
    r" --leaper ([0-9]+),? ([0-9]+) ": r"a jump is one word: --leaper \1,\2",
    r"(?:^[a-z]+| --board) ([0-9]+) (?:x )?([0-9]+) ": r"a size is one word: \1x\2",
    r"^[a-z]+ \S+ ([a-zA-Z]+[0-9]+|[0-9]+,[0-9]+) ": r"to start there, write --start \1",
}

# How to ask for both, where an option's two values can be one.
_BOTH = {
    "wrap": "to join both pairs of edges, write --wrap torus",
    "leaper": "for a piece with both, write --leaper {}+{}",
    "jumps": "write the whole table after one, as in --jumps 2,1 1,2 -1,2",
}


def run(argv: Sequence[str] | None) -> int:
    try:
        with redirect_stderr(Lossy(sys.stderr)), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: remark(f"warning: {message}")
            return _run_command(parse(sys.argv[1:] if argv is None else argv))
    except (NoTourError, InvalidTourError) as error:
        cause, status = str(error), Status.NO_TOUR
    except InputError as error:
        cause, status = str(error), Status.BAD_INPUT
    except (LimitError, SearchTimeout, OSError) as error:
        cause, status = str(error), Status.LIMIT
    except MemoryError:
        cause, status = "the machine ran out of memory", Status.LIMIT
    remark(cause)
    return status


def _run_command(args: argparse.Namespace) -> Status:
    command = COMMANDS[args.command]
    with uninterrupted():
        function: Callable[..., Status | None] = resolve_name(f"knights._cli.{command.function}")
    # The pictures of a folder go into a folder, and each gets an `Output` of its own.
    name = None if args.file and is_folder(args.file) else args.output
    formats = PICTURES if args.animate or args.style else command.formats
    args.style = args.style or "numbered"
    output = Output(name, choose_format(name, args.format, formats))
    if args.animate and output.format == "png":
        raise InputError("a PNG cannot move; with --animate, write an .svg file")
    spare_inputs(output.path, args.board, args.file)
    args.termination = Termination()
    # Once the file is being put in its place, the command is about to end anyway.
    with handled(TERMINATING, signal.SIG_IGN), output, handled(TERMINATING, args.termination):
        try:
            return function(args, output) or Status.DONE
        except NoTourError as error:
            if output.format == "json":  # It is an answer, but not worth a file of tours.
                target = Output(None, "json") if holds_something(output.path) else output
                target.report(
                    Result(records=[{"version": 1, "tour": None, "reason": error.reason}])
                )
            raise


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """An option that the command lacks is None."""
    if not argv or argv[0] == "help":
        argv = [*argv[1:2], "--help"]
    printed = io.StringIO()
    try:  # argparse would ignore a failure to print the help or the version, so `Output` does it.
        with redirect_stdout(printed):
            args, extras = _parser(argv[0]).parse_known_args(_with_jumps_joined(argv))
    finally:
        Output(None).write(printed.getvalue().encode())
    many = next((name for name in ("files", "played") if name in args), None)
    if many and not any(re.match("-.|[0-9]+$", word) for word in extras):
        vars(args)[many] = vars(args)[many] + extras  # argparse takes only words that adjoin
    elif extras:
        args.parser.error(f"unrecognized arguments: {' '.join(extras)}{_advice(argv, extras[0])}")
    absent = {option.dest: None for command in COMMANDS.values() for option in command.options}
    return argparse.Namespace(**absent | vars(args))


def _parser(first_word: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("knights", **_help(_DESCRIPTION, "knights", _EXAMPLES))
    parser.add_argument("--version", action="version", version=f"knights {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        command = COMMANDS[name]
        texts = _help(command.description, f"knights {name}", command.examples)
        own = choices.add_parser(name, help=command.summary, **texts)
        own.set_defaults(command=name, parser=own)
        for option in command.options:
            usual: dict[str, Any] = {"action": _Once}
            if "choices" in option.settings:
                usual["type"] = str.lower
            own.add_argument(option.name, **usual | option.settings)
        own.add_argument("-o", OUTPUT.name, action=_Once, **OUTPUT.settings)
    return parser


def _help(description: str, program: str, examples: Mapping[str, str]) -> dict[str, Any]:
    """argparse wraps both the description and the epilogue, or neither."""
    lines = (f"  # {purpose}\n  {program} {words}".rstrip() for words, purpose in examples.items())
    return {
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "description": textwrap.fill(description, 78),
        "epilog": "\n".join(["examples:", *lines]),
    }


class _Once(argparse.Action):
    """Stores an option's one value. argparse itself would let a second replace it in silence."""

    def __call__(self, _: object, args: argparse.Namespace, value: object, *__: Any) -> None:
        first = vars(args).setdefault(f"_first_{self.dest}", value)
        if first is not value and first != value:
            advice = _BOTH.get(self.dest, "choose {} or {}").format(first, value)
            raise argparse.ArgumentError(self, f"may be given only once; {advice}")
        setattr(args, self.dest, value)


def _with_jumps_joined(argv: Sequence[str]) -> list[str]:
    """Make `--jumps 2,1 -1,2` one word, or argparse would take `-1,2` for an option."""
    words = [argv[0]]
    for word in argv[1:]:
        if words[-1].partition("=")[0] == "--jumps" and re.search("[0-9], *[-+0-9]", word):
            words[-1] += f" {word}" if "=" in words[-1] else f"={word}"
        else:
            words.append(word)
    return words


def _advice(argv: Sequence[str], stray: str) -> str:
    """What the first word that the command does not take may have been meant to be."""
    if not stray.startswith("-"):
        slips = ((re.search(slip, " ".join(argv) + " "), right) for slip, right in _SLIPS.items())
        return next((f"; {match.expand(right)}" for match, right in slips if match), "")

    if os.path.lexists(stray):
        return f"; for the file of that name, write ./{stray}"

    def owners(option: str) -> list[str]:
        name = re.split("[ =]", option)[0]
        return [it for it in COMMANDS if any(own.name == name for own in COMMANDS[it].options)]

    name = stray.partition("=")[0]
    advice = f"; {name} is for {listed(owners(name))}" if owners(name) else ""
    instead = COUNTERPARTS.get(name, "")
    if argv[0] in owners(instead) and {*instead.split()[1:]} <= {*COMMANDS[argv[0]].formats}:
        advice += f"; with {argv[0]}, write {instead}"
    return advice
