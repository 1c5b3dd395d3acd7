"""What `check` and `draw` say about one reading of a file."""

import argparse
from typing import Any, NamedTuple

from knights._cli import options, properties
from knights._cli.output import Status
from knights._model.board import arguments_of, describe_board, piece_name
from knights._model.squares import Square, describe
from knights._text.reading import Reading

JSON_VERSION = 1


class Verdict(NamedTuple):
    status: Status
    fault: str | None = None
    reading: Reading | None = None  # None if the text could not be read
    culprit: Square | None = None  # where a tour differs from the one asked for

    def __str__(self) -> str:
        if self.reading is None:
            return f"Unreadable: {self.fault}."
        if (tour := self.reading.tour) is None:
            return f"Not a tour: {self.fault}."
        if self.fault is not None:
            return f"Not the tour asked for: {self.fault}."
        board = tour.board
        return (
            f"{'A closed' if tour.is_closed else 'An open'} {piece_name(board)}'s tour of "
            f"{describe_board(board)}, from {describe(tour.start, board.rows)} "
            f"to {describe(tour.end, board.rows)}.{properties.as_sentences(tour)}"
        )

    def as_json(self) -> dict[str, Any]:
        reading = self.reading
        record = {"version": JSON_VERSION, "valid": self.fault is None, "fault": self.fault}
        record |= {"line": reading and reading.line, "read_as": reading and reading.form}
        if reading is None or (tour := reading.tour) is None:
            return record
        board = tour.board
        return record | {
            **arguments_of(board),
            "start": tour.start,
            "end": tour.end,
            "closed": tour.is_closed,
            **properties.as_json(tour),
        }


def judge(reading: Reading, drawn: options.Clues, args: argparse.Namespace) -> Verdict:
    """Hold a reading to the ends and clues in the options, and to those `drawn` on the board."""
    if (tour := reading.tour) is None:
        return Verdict(Status.NO_TOUR, str(reading.result), reading)
    wanted = options.problem_on(tour.board, drawn, args, reading.must_close)
    rows = tour.board.rows
    for step, square in ((1, wanted.start), *wanted.clues, (len(tour), wanted.end)):
        if square is not None and (found := tuple(tour.squares[step - 1].tolist())) != square:
            subject = {len(tour): "it ends", 1: "it starts"}.get(step, f"step {step} is")
            fault = f"{subject} on {describe(found, rows)}, not on {describe(square, rows)}"
            return Verdict(Status.NO_TOUR, fault, reading, found)
    if wanted.closed and not tour.is_closed:
        fault = (
            f"it is open: no further move leads from {describe(tour.end, rows)} "
            f"back to {describe(tour.start, rows)}"
        )
        return Verdict(Status.NO_TOUR, fault, reading, tour.end)
    return Verdict(Status.DONE, None, reading)
