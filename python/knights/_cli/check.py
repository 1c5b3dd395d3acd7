"""`knights check`: says whether files hold tours, and which kind."""

import argparse
import re
from pathlib import Path

from knights._cli import options
from knights._cli.files import check_unread, is_same_file
from knights._cli.output import Output, remark
from knights._errors import InputError

EXAMPLES = {
    "knights check tour.txt --closed": "say whether it is a closed tour, or name its first fault",
    "knights check homework/ --board 8": "mark every file in a folder",
}

# Each line of a report has one of these, in every format.
_REPORT_LINE = (
    rb"(A closed|An open) .*'s tour of |(Not a tour|Not the tour asked for|Unreadable): "
    rb'|^Checked [0-9,]+ |"valid": .*"fault": |^file,line,|^[][]?\s*$'
)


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
    options.add_json(parser, "print a JSON object for each tour")
    options.add_output(parser, "text", "json", "csv")
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    from knights._cli.marking import Marker, is_folder

    first, *others = args.files
    is_many = others or is_folder(first)
    names = args.files if output.path is None else _apart_from(output.path, args.files)
    marker = Marker(args, output)
    return marker.mark_all(names) if is_many else marker.mark_one(first)


def _apart_from(report: Path, names: list[str]) -> list[str]:
    """The files to check, less the earlier report that a pattern such as `*.txt` may take in.

    Nothing else is written over: of `-o hw/*.txt`, the shell makes the first file the output.
    """
    if report.is_file() and (held := report.read_bytes().strip()):
        is_foreign = not all(re.search(_REPORT_LINE, line) for line in held.splitlines())
        if not is_foreign and (others := [it for it in names if not is_same_file(report, it)]):
            if others != names:
                remark(f"{report}: skipped, as it is the report")
            return others
    else:  # An empty file may be a script's temporary one, or else a blank answer.
        is_foreign = report.is_file() and any(_is_among(report, Path(it)) for it in names)
    check_unread(report, names)
    if is_foreign:
        raise InputError(
            f"cannot write to {report}: it is no earlier report, and may be a file to check; "
            "give -o a new name, or delete the file first"
        )
    return names


def _is_among(file: Path, checked: Path) -> bool:
    file, checked = file.resolve(), checked.resolve()
    is_alike = file.suffix and (file.parent, file.suffix) == (checked.parent, checked.suffix)
    return bool(is_alike) or file.is_relative_to(checked)
