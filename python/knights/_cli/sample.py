"""`knights sample`: random tours."""

import argparse
from itertools import groupby, islice

import numpy as np

from knights._cli import options
from knights._cli.output import Output, Status
from knights._model.tour import as_batch
from knights._run.settings import METHODS
from knights._text.write import LIST_FORMATS, TourWriter

EXAMPLES = {
    "knights sample 8 --closed": "print a closed tour, with each as likely as any other",
    "knights sample 6 --count 1000 --seed 1 --format algebraic": "print 1,000 tours, one to a line",
}

TOURS_PER_WRITE = 256


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "sample",
        help="print random tours, each as likely as any other",
        description="Print tours that are drawn independently and exactly uniformly from those "
        "that `knights list` prints. It takes a little longer than counting them.",
    )
    options.add_board(parser)
    options.add_ends(parser)
    parser.add_argument("--count", type=int, metavar="N", help="how many (default: 1)")
    parser.add_argument("--seed", type=int, metavar="N", help="the same gives the same tours again")
    parser.add_argument(
        "--format", choices=LIST_FORMATS, help="how to write each tour (default: grid)"
    )
    parser.add_argument("--method", choices=METHODS, default="auto", help="by default, the cheaper")
    parser.add_argument("--threads", type=int, metavar="N", help="by default, one a processor")
    parser.add_argument("--memory", metavar="SIZE", help="the most to use, such as 2GiB")
    options.add_timeout(parser)
    options.add_backend(parser)
    options.add_output(parser, *LIST_FORMATS)
    return parser


def run(args: argparse.Namespace, output: Output) -> int:
    from knights._sample import sample_problem
    from knights._sample.request import make_request

    problem = options.read_problem(args)
    count = 1 if args.count is None else args.count
    request = make_request(
        count, args.seed, args.method, args.backend, args.threads, args.timeout, args.memory
    )
    if args.count is not None:
        output.expect_many()
    writer = TourWriter(problem.board, output.format, request.settings.backend)
    for start, run in groupby(sample_problem(problem, request, None), lambda tour: tour.start):
        while output.has_reader and (rows := [*map(as_batch, islice(run, TOURS_PER_WRITE))]):
            output.write_pieces(writer.encode(start, np.concatenate(rows)))
    output.write(writer.ending())
    return Status.DONE
