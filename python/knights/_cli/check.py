"""`knights check`: says whether files hold tours, and which kind."""

import argparse

from knights._cli import options
from knights._cli.output import Output

EXAMPLES = {
    "knights check tour.txt --closed": "say whether it is a closed tour, or name its first fault",
    "knights check homework/ --board 8": "mark every file in a folder",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "check",
        help="say whether files hold tours",
        description="Say whether each file holds a tour, and which kind, or name its first fault. "
        "It may be a grid of step numbers or a list of squares, and may hold many tours.",
    )
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a file or a folder; - reads standard input"
    )
    options.add_given_board(parser)
    options.add_ends(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON object for each tour")
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    from knights._cli.marking import Marker, is_folder

    with Output(args.output) as output:
        marker = Marker(args, output)
        first, *others = args.files
        if others or (first != "-" and is_folder(first)):
            return marker.mark_all(args.files)
        return marker.mark_one(first)
