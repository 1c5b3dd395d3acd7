"""What `list`, `watch` and `dialog` share."""

import argparse
import re

from knights._backtrack.driver import Stats
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder
from knights._cli import options
from knights._model.piece import Jump, read_jumps
from knights._model.problem import Problem
from knights._model.squares import plain_text


def add_order(parser: argparse.ArgumentParser, default: MoveOrder | None = "warnsdorff") -> None:
    parser.add_argument(
        "--order",
        choices=MOVE_ORDERS,
        default=default,
        help="which move to try first: the one with fewest onward moves now, "
        f"or on the empty board, or clockwise (default: {default or 'as find does'})",
    )
    parser.add_argument(
        "--jumps",
        type=_read_jumps,
        metavar="TABLE",
        help="the piece's row,column jumps in your own order, as in 2,1 1,2 -1,2 and so on; "
        "they are the fixed order, and break the others' ties",
    )


def add_no_prune(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-prune",
        dest="prune",
        action="store_false",
        help="walk into every dead end; the tours and their order are the same",
    )


def read_problem(args: argparse.Namespace) -> Problem:
    """A bad move table is refused here, ahead of any proof that there is no tour."""
    problem = options.read_problem(args)
    if args.jumps is not None:
        read_jumps(problem.board.leapers, args.jumps)
    return problem


def show_stats(stats: Stats) -> str:
    return f"pushes {stats.pushes}, pops {stats.pops}, tours {stats.tours}"


def _read_jumps(text: str) -> list[Jump]:
    """Any brackets and separators will do, so that a table can be pasted from a program."""
    words = re.findall(r"[^\s,;()\[\]{}]+", plain_text(text).replace("\N{MINUS SIGN}", "-"))
    if len(words) % 2 or not all(re.fullmatch("[-+]?[0-9]{1,18}", word) for word in words):
        raise argparse.ArgumentTypeError(f"write pairs, as in 2,1 1,2 -1,2, not {text!r}")
    return [(int(down), int(across)) for down, across in zip(words[::2], words[1::2], strict=True)]
