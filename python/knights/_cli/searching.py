"""What `list`, `watch` and `dialog` share."""

import argparse

from knights._backtrack.driver import Stats
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder


def add_order(parser: argparse.ArgumentParser, default: MoveOrder | None = "warnsdorff") -> None:
    parser.add_argument(
        "--order",
        choices=MOVE_ORDERS,
        default=default,
        help="which move to try first: the one with fewest onward moves now, "
        f"or on the empty board, or clockwise (default: {default or 'as find does'})",
    )


def add_no_prune(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-prune",
        dest="prune",
        action="store_false",
        help="walk into every dead end; the tours and their order are the same",
    )


def show_stats(stats: Stats) -> str:
    return f"pushes {stats.pushes}, pops {stats.pops}, tours {stats.tours}"
