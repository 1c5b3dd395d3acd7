"""`knights check`: says whether a file holds a tour, and which kind."""

import argparse
from typing import TYPE_CHECKING, Any

from knights._cli import options, properties
from knights._cli.output import Output, Status, remark
from knights._model.board import describe_board, piece_name
from knights._model.problem import make_problem
from knights._model.squares import Square, describe
from knights._model.tour import Tour

if TYPE_CHECKING:
    from knights._text.reading import Reading


def add_parser(commands: options.Commands) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        "check",
        help="say whether a file holds a tour",
        description="Say whether a file holds a tour, and which kind, or name its first fault. "
        "It may be a grid of step numbers or a list of squares, and may hold many tours.",
    )
    options.add_tour_file(parser)
    options.add_ends(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON object for each tour")
    options.add_output(parser)
    return parser


def run(args: argparse.Namespace) -> int:
    import json

    from knights._text.read import read_tours

    with Output(args.output) as output:
        given, clues = options.read_given(args)
        readings = read_tours(options.read_file(args.file), given, remark)
        reading, count, faulty = next(readings, None), 0, 0
        while reading is not None:
            following = next(readings, None)
            count += 1
            fault = _fault_of(reading, args, clues)
            faulty += fault is not None
            if args.json:
                verdict = json.dumps(_record(reading, fault))
            elif count == 1 and following is None:
                remark(f"read {reading.form}")
                verdict = _verdict(reading, fault)
            else:
                verdict = f"Tour {count}, line {reading.line}: {_verdict(reading, fault)}"
            output.write(f"{verdict}\n".encode())
            reading = following
        if count > 1 and not args.json:
            output.write(f"Checked {count:,} tours: {faulty or 'none'} faulty.\n".encode())
    return Status.NO_TOUR if faulty else Status.DONE


def _fault_of(reading: "Reading", args: argparse.Namespace, clues: dict[int, Square]) -> str | None:
    tour = reading.result
    if not isinstance(tour, Tour):
        return str(tour)
    wanted = make_problem(tour.board, args.start, args.end, args.closed, clues)
    rows = tour.board.rows
    for step, square in ((1, wanted.start), *wanted.clues, (len(tour), wanted.end)):
        if square is not None and (found := tuple(tour.squares[step - 1].tolist())) != square:
            subject = {len(tour): "it ends", 1: "it starts"}.get(step, f"step {step} is")
            return f"{subject} on {describe(found, rows)}, not on {describe(square, rows)}"
    if wanted.closed and not tour.is_closed:
        return (
            f"it is open: no further move leads from {describe(tour.end, rows)} "
            f"back to {describe(tour.start, rows)}"
        )
    return None


def _verdict(reading: "Reading", fault: str | None) -> str:
    tour = reading.result
    if not isinstance(tour, Tour):
        return f"Not a tour: {fault}."
    if fault is not None:
        return f"Not the tour asked for: {fault}."
    board = tour.board
    proviso = f", but only if {reading.proviso}" if reading.proviso else ""
    return (
        f"{'A closed' if tour.is_closed else 'An open'} {piece_name(board)}'s tour of "
        f"{describe_board(board)}, from {describe(tour.start, board.rows)} "
        f"to {describe(tour.end, board.rows)}{proviso}.{properties.as_sentences(tour)}"
    )


def _record(reading: "Reading", fault: str | None) -> dict[str, Any]:
    record = {"version": 1, "valid": fault is None, "fault": fault}
    record |= {"line": reading.line, "read_as": reading.form}
    if not isinstance(tour := reading.result, Tour):
        return record
    board = tour.board
    return record | {
        "rows": board.rows,
        "cols": board.cols,
        "holes": sorted(board.holes),
        "leaper": board.leaper,
        "start": tour.start,
        "end": tour.end,
        "closed": tour.is_closed,
        **properties.as_json(tour),
        **({"only_if": reading.proviso} if reading.proviso else {}),
    }
