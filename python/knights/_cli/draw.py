"""`knights draw`: a picture of the tour in a file."""

import argparse

from knights._cli import options
from knights._cli.output import Output, Status, remark
from knights._cli.pictures import is_picture, is_png, write_picture
from knights._errors import InputError

EXAMPLES = {
    "knights draw tour.txt --animate -o tour.svg": "move a knight along the tour",
    "knights draw tour.txt -o tour.png": "make a PNG",
}


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "draw",
        help="draw the tour in a file",
        description="Draw the tour in a file, as SVG, or as PNG if the -o file ends in .png.",
    )
    parser.add_argument("file", metavar="FILE", help="the tour; - reads standard input")
    options.add_given_board(parser)
    options.add_ends(parser)
    parser.add_argument("--animate", action="store_true", help="move a knight along the tour")
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    from knights._text.read import read_one_tour

    with Output(args.output) as output:
        if output.path is not None and output.path.suffix and not is_picture(output.path):
            raise InputError(f"cannot draw to {output.path}: the name must end in .svg or .png")
        if args.animate and is_png(output.path):
            raise InputError("a PNG cannot move; with --animate, write an .svg file")
        given, _ = options.read_given(args, [args.file])
        tour = read_one_tour(options.read_file(args.file), given, remark)
        write_picture(output, tour.svg(animate=args.animate))
    return Status.DONE
