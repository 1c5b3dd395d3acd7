"""Parses the arguments, prints the help, and hints at what a misplaced argument was meant to be."""

import argparse
import re
import textwrap
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from knights._version import __version__

_STATUSES = (
    "Exit status: 0 done, 1 no tour or not a tour, 2 bad input, 3 a limit or time-out, "
    "130 interrupted."
)
_EXAMPLES = {
    "knights find 8 --start a1": "print a tour of the chessboard",
    "knights help count": "show the options of one command",
}

# A pattern that the whole command line contains, and what to write instead.
_HINTS = {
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


class _Once(argparse.Action):
    """Stores an option's one value. argparse itself would let a second replace it in silence."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        first = vars(namespace).setdefault(f"_first_{self.dest}", values)
        if first is not values and first != values:
            advice = _BOTH.get(self.dest, "choose {} or {}").format(first, values)
            raise argparse.ArgumentError(self, f"may be given only once; {advice}")
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    """Its options take one value unless they say otherwise, and choices in any letter case."""

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        settings.setdefault("action", _Once)
        if "choices" in settings:
            settings["type"] = str.lower
        return super().add_argument(*names, **settings)


def parse(commands: Sequence[ModuleType], argv: Sequence[str]) -> argparse.Namespace:
    if not argv or argv[0] == "help":
        argv = [*argv[1:2], "--help"]
    args, extras = _parser(commands).parse_known_args(_with_jumps_joined(argv))
    if "files" in args and not any(re.match("-.|[0-9]+$", word) for word in extras):
        args.files += extras  # argparse takes only the names that stand together
    elif extras:
        args.parser.error(f"unrecognized arguments: {' '.join(extras)}{_hint(argv, extras)}")
    return args


def _with_jumps_joined(argv: Sequence[str]) -> list[str]:
    """Make `--jumps 2,1 -1,2` one word, or argparse would take `-1,2` for an option."""
    words: list[str] = []
    for word in argv:
        if (
            words
            and words[-1].partition("=")[0] == "--jumps"
            and re.search("[0-9], *[-+0-9]", word)
        ):
            words[-1] += f" {word}" if "=" in words[-1] else f"={word}"
        else:
            words.append(word)
    return words


def _parser(commands: Sequence[ModuleType]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="knights", description=f"Count, list and find knight's tours. {_STATUSES}"
    )
    _end_with(parser, _EXAMPLES)
    parser.add_argument("--version", action="version", version=f"knights {__version__}")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in commands:
        own = command.add_parser(choices)
        own.set_defaults(run=command.run, parser=own)
        _end_with(own, command.EXAMPLES)
    return parser


def _end_with(parser: argparse.ArgumentParser, examples: Mapping[str, str]) -> None:
    """argparse wraps both the description and the epilogue, or neither."""
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.description = textwrap.fill(parser.description or "", 78)
    lines = (f"  # {purpose}\n  {command}" for command, purpose in examples.items())
    parser.epilog = "examples:\n" + "\n".join(lines)


def _hint(argv: Sequence[str], extras: Sequence[str]) -> str:
    for pattern, advice in _HINTS.items():
        match = re.search(pattern, " ".join(argv) + " ")
        if match and not extras[0].startswith("-"):
            return f"; {match.expand(advice)}"
    return ""
