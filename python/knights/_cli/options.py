"""The table of commands and their options."""

import argparse
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from knights._backtrack.stack import MOVE_ORDERS
from knights._cli.output import PICTURES
from knights._io.write import FORMATS, LIST_FORMATS
from knights._model.layout import PIECES, WRAPS, Jump
from knights._model.squares import plain_text
from knights._model.symmetry import SYMMETRIES
from knights._run.backend import BACKENDS
from knights._run.settings import METHODS


class Option:
    """`usage` is its name and what follows, as in `--seed N`. The settings are argparse's."""

    def __init__(self, usage: str, help: str, **settings: Any) -> None:
        self.name, _, metavar = usage.partition(" ")
        self.dest = settings.get("dest", self.name.lstrip("-").replace("-", "_"))
        self.settings: dict[str, Any] = settings | {"help": help}
        if metavar:
            self.settings["metavar"] = metavar


class Command(NamedTuple):
    function: str  # its module is loaded only when it runs, to start quickly
    summary: str
    description: str
    options: list[Option]
    formats: tuple[str, ...]  # those that it can write, with the default first
    examples: Mapping[str, str]


def _flag(name: str, help: str) -> Option:
    return Option(name, help, action="store_true")


def _many(usage: str, help: str) -> Option:
    return Option(usage, help, nargs="+", action="extend", default=[])


def _format(choices: tuple[str, ...], help: str = "how to write a tour (default: grid)") -> Option:
    return Option("--format", help, choices=choices)


def _read_clue(text: str) -> tuple[int, str]:
    if match := re.fullmatch(r"([0-9]{1,18}) *= *(.+)", plain_text(text)):
        return int(match[1]), match[2]
    raise argparse.ArgumentTypeError(f"write a step and its square, as in 20=e4, not {text!r}")


def _read_jump_table(text: str) -> list[Jump]:
    """Any brackets and separators will do, so that a table can be pasted from a program."""
    words = re.findall(r"[^\s,;()\[\]{}]+", plain_text(text).replace("\N{MINUS SIGN}", "-"))
    if len(words) % 2 or not all(re.fullmatch("[-+]?[0-9]{1,18}", word) for word in words):
        raise argparse.ArgumentTypeError(f"write pairs, as in 2,1 1,2 -1,2, not {text!r}")
    return [(int(down), int(across)) for down, across in zip(words[::2], words[1::2], strict=True)]


def _read_share(text: str) -> float:
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write a share, as in 0.01 or 1%, not {text!r}") from None


# Which tours are meant.
_A_BOARD = "8, 6x8 (rows, then columns), or a file that draws the board or holds a puzzle"
_BOARD = Option("board BOARD", f"{_A_BOARD}; - reads standard input")
_GIVEN_BOARD = Option("--board", f"{_A_BOARD} (default: the one that the tour fills)")
_START = Option("--start SQUARE", "the first square: b6, or row,column from 1 as in 3,2")
_RULES = [
    Option("--end SQUARE", "the last square"),
    Option(
        "--clue STEP=SQUARE",
        "the square of one step, as in 20=e4; repeat it for more",
        dest="clues",
        action="append",
        type=_read_clue,
        default=[],
    ),
    _flag("--closed", "only tours that end one move from their start"),
    _many("--holes SQUARE", "squares to leave out, such as a1 h8 or 2,3 4,5"),
    Option(
        "--leaper PIECE",
        f"a leap such as the knight's 1,2, several as in 1,2+1,3, or a name: {', '.join(PIECES)}",
    ),
    Option("--wrap", "join the board's edges, to make a cylinder or a torus", choices=WRAPS),
]
_PROBLEM = [_BOARD, _START, *_RULES]
_MOVES = [
    _many("--using MOVE", "moves that a tour must make, either way, such as a1-b3 d5-f4"),
    _many("--avoiding MOVE", "moves that it must not make"),
]
_SYMMETRY = Option(
    "--symmetry NAME", f"only tours with this symmetry: {', '.join(SYMMETRIES)}", choices=SYMMETRIES
)
_DISTINCT = _flag("--distinct", "one of each set of turns, reflections and reverses")

# How the work is done.
_ENGINE = [
    Option("--timeout SECONDS", "give up after this long", type=float),
    Option("--backend", "the compiled core or the fallback", choices=BACKENDS, default="auto"),
]
_COUNTER = [
    Option("--method", "by default, the cheaper", choices=METHODS, default="auto"),
    Option("--threads N", "by default, one a processor", type=int),
    Option("--memory SIZE", "the most to use, such as 2GiB"),
    *_ENGINE,
]
_ORDER = [
    Option(
        "--order",
        "which move to try first: the one with fewest onward moves now (the default), "
        "or on the empty board, or clockwise",
        choices=MOVE_ORDERS,
    ),
    Option(
        "--jumps TABLE",
        "your program's row,column jumps, as in 2,1 1,2 -1,2 and so on, to get its tour and its "
        "steps; with an --order, they only break that order's ties",
        type=_read_jump_table,
    ),
]
_NO_PRUNE = _flag("--no-prune", "walk into every dead end; the tours and their order are the same")
_COUNT = Option("--count N", "how many (default: 1)", type=int)
_SEED = Option("--seed N", "the same number gives the same result again", type=int)

# How results are written.
OUTPUT = Option("--output FILE", "write to this file, in the format of its ending")
_JSON = Option("--json", "print JSON", dest="format", action="store_const", const="json")
_PICTURE = [
    _flag("--animate", "move a knight along the tour"),
    Option("--style", "lines is a plain black figure, for a paper", choices=("numbered", "lines")),
]
_REPORTS = ("text", "json", "csv")

# For an option that a command lacks, the one that does its job there.
COUNTERPARTS = {
    "--json": "--format json",
    "--format": "--json",
    "--count": "--limit",
    "--limit": "--count",
}

COMMANDS = {
    "count": Command(
        "count.count",
        "count the tours",
        "Print the exact number of tours. A board such as 5x1..100 gives a line for each length. "
        "With --approximate, a time-out prints the figure so far.",
        [
            *(*_PROBLEM, *_MOVES, _SYMMETRY, _DISTINCT),
            _flag("--table", "the count from each square; -o counts.svg or .png draws a heat map"),
            _flag("--moves", "the count that makes each move; -o moves.svg or .png draws them"),
            _flag("--approximate", "a figure and its error, on boards too large to count"),
            Option("--error SHARE", "the error to reach (default: 0.01, or 1%%)", type=_read_share),
            _SEED,
            _flag("--estimate", "only print the memory, disk and time it would take"),
            Option("--workdir FOLDER", "keep the work so far here, and resume from it"),
            Option("--scheduler ADDRESS", "run on this Dask cluster"),
            *(*_COUNTER, _JSON),
        ],
        (*_REPORTS, *PICTURES),
        {
            "8 --closed": "count the closed tours of the chessboard",
            "8 --closed --using d5-f4 --avoiding a2-c3 b1-d2": "count those with and without moves",
            "6 --table -o counts.svg": "draw the number of tours from each square",
            "8 --closed --moves -o moves.csv": "make a table of the use of each move",
            "3x1..20 --start a1": "count on strips of every length up to 20",
            "12 --closed --approximate --error 0.005": "go past the reach of exact counting",
        },
    ),
    "sample": Command(
        "tours.sample_some",
        "print random tours, each as likely as any other",
        "Print tours that are drawn independently and exactly uniformly from those that "
        "`knights list` prints. It takes a little longer than counting them.",
        [
            *(*_PROBLEM, *_MOVES, _COUNT, _SEED),
            _flag("--approximate", "only nearly uniformly, but on boards far too large to count"),
            *(*_COUNTER, _format(LIST_FORMATS)),
        ],
        LIST_FORMATS,
        {
            "8 --closed": "print a closed tour, with each as likely as any other",
            "6 --count 1000 --seed 1 --format algebraic": "print 1,000 tours, one to a line",
            "20 --closed --approximate --count 10": "print nearly uniform tours of a large board",
        },
    ),
    "list": Command(
        "tours.list_all",
        "print every tour, one after another",
        "Print every tour, one after another, as backtracking finds them. Ctrl-C or a time-out "
        "keeps the tours written so far. The classic format is the textbook C program's.",
        [
            *(*_PROBLEM, *_MOVES, _SYMMETRY, _DISTINCT, *_ORDER, _NO_PRUNE),
            Option("--limit N", "stop after this many tours", type=int),
            _flag("--stats", "report the pushes, pops and tours at the end"),
            *(*_ENGINE, _format(LIST_FORMATS)),
        ],
        LIST_FORMATS,
        {
            "5 --start a1 --limit 3": "print the first three tours from a corner",
            "3x10 --closed --format algebraic": "print each closed tour on a line",
        },
    ),
    "find": Command(
        "tours.find",
        "print one tour, or say why there is none",
        "Print one tour, or say why there is none. "
        "With -o tour.svg or -o tour.png, or with --animate or --style, draw it instead.",
        [*_PROBLEM, *_MOVES, _SYMMETRY, _SEED, *_ENGINE, _format(FORMATS), *_PICTURE],
        (*FORMATS, *PICTURES),
        {
            "8 --start a1 --clue 20=e4": "find a tour whose 20th step is on e4",
            "12 --closed --holes f6 f7 -o tour.svg": "draw a closed tour round two holes",
            "8 --using d4-f5 --avoiding a1-b3": "find a tour that makes one move and not another",
        },
    ),
    "check": Command(
        "marking.check",
        "say whether files hold tours",
        "Say whether each file holds a tour, and which kind, or name its first fault. It may be a "
        "grid of step numbers or a list of squares, and may hold many tours. If --board is a "
        "sheet of puzzles, say which each tour solves.",
        [
            Option("files FILE", "a file or a folder; - reads standard input", nargs="+"),
            *(_GIVEN_BOARD, _START, *_RULES, _JSON),
        ],
        _REPORTS,
        {
            "tour.txt --closed": "say whether it is a closed tour, or name its first fault",
            "homework/ --board 8 -o marks.csv": "make a table with a row for each file",
        },
    ),
    "draw": Command(
        "marking.draw",
        "draw a tour, a faulty tour, a puzzle or a board",
        "Draw what a file holds, as SVG, or as PNG if the -o file ends in .png. The files of a "
        "folder are each drawn, into the -o folder. The exit status is 0 only for tours.",
        [
            Option("file FILE", "a file, a folder, or a size such as 6x8; - reads standard input"),
            *(_GIVEN_BOARD, _START, *_RULES, *_PICTURE, _format(PICTURES, "(default: svg)")),
        ],
        PICTURES,
        {
            "homework/ --board 8 -o pictures/": "show each tour, with any fault in red",
            "tour.txt --style lines -o figure.svg": "make a plain figure for a paper",
        },
    ),
    "puzzle": Command(
        "puzzles.puzzle",
        "make puzzles that have one solution",
        "Make puzzles that have exactly one solution. The sheet is text, unless the -o file ends "
        "in .pdf, .svg, .png or .json. Ctrl-C or a time-out keeps the puzzles made so far.",
        [
            *(*_PROBLEM, _COUNT, _SEED),
            Option("--show N", "show this many steps (default: as few as it takes)", type=int),
            Option("--solutions FILE", "write them to this file, and not at the end of the sheet"),
            *(*_ENGINE, _JSON),
        ],
        ("text", "json", *PICTURES, "pdf"),
        {
            "8 --count 20 --show 24 -o sheet.pdf --solutions key.pdf": "make easy puzzles to print",
            "6 --closed --holes a1 a6 f1 f6": "print one puzzle on a shaped board",
        },
    ),
    "hint": Command(
        "puzzles.hint",
        "print the safe moves of a half-played game",
        "Print the moves after which a tour can still be finished. For a finished tour, say so. "
        "For a lost game, name the move that lost it, and exit with 1.",
        [
            _BOARD,
            Option("played SQUARE", "the squares so far, from the first", nargs="*", default=[]),
            *(_START, *_RULES, *_MOVES, *_ENGINE, _JSON),
        ],
        ("text", "json"),
        {
            "8 d4 f5": "see where the third step may be",
            "puzzle.txt a1 b3": "get help with a puzzle",
        },
    ),
    "watch": Command(
        "interactive.watch",
        "show the search, in the terminal or as an animation",
        "Show the search for the first tour, step by step. With -o search.svg, animate it; with "
        "-o search.png, draw where it ends. Into a pipe or another file, write a line a step.",
        [
            *(*_PROBLEM, *_ORDER, _NO_PRUNE),
            Option("--speed N", "steps a second (default: 10, or 2 in an animation)", type=float),
            Option("--limit N", "stop after this many steps (default: 300 in a picture)", type=int),
            *_ENGINE,
        ],
        ("text", *PICTURES),
        {
            "6 --start a1 --order fixed": "see the search push and pop",
            "6 --start c3 --order fixed -o search.svg": "make an animation for slides",
        },
    ),
    "dialog": Command(
        "interactive.dialog",
        "ask for start squares and print their tours",
        "Ask for a start square, print a tour from it, and ask again, until q or the end of input. "
        "The tour is that of `knights find`, unless --order or --jumps is given. Ctrl-C during a "
        "search returns to the question.",
        [Option("board BOARD", _A_BOARD, nargs="?", default="8"), *_RULES, *_ORDER, *_ENGINE],
        ("text",),
        {
            "": "ask for start squares on the chessboard",
            "5 --closed --wrap torus": "answer with closed tours of a torus",
        },
    ),
    "bench": Command(
        "bench.bench",
        "time the compiled core against the fallback",
        "Time the same work on the compiled core and on the Python fallback, on one thread each. "
        "It takes about ten seconds.",
        [_JSON],
        _REPORTS,
        {"": "print a table of times", "-o times.json": "keep them, to compare with others"},
    ),
}
