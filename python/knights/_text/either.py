"""Tells a puzzle or a bare board from a tour, since a grid of numbers and dots could be either."""

from collections.abc import Callable

from knights._errors import InputError
from knights._model.board import square_count
from knights._model.piece import KNIGHT
from knights._text.boards import Drawing, read_drawing
from knights._text.drawn_table import SOLUTIONS
from knights._text.passages import FEW
from knights._text.read import read_one
from knights._text.reading import Given, Reading


def read_tour_or_drawing(
    source: bytes, given: Given, note: Callable[[str], None]
) -> Reading | Drawing:
    """Text that is neither raises the error that it would get as a tour."""
    if SOLUTIONS.encode() in source and (drawing := _drawing_in(source, given)):
        return drawing
    notes: list[str] = []
    try:
        reading = read_one(source, given, notes.append)
    except InputError:
        if drawing := _drawing_in(source, given):
            return drawing
        raise
    may_be_drawn = "grid" in reading.form and (reading.tour is None or reading.tour.board.holes)
    if may_be_drawn and (drawing := _drawing_in(source, given)) and _is_puzzle(drawing, reading):
        return drawing
    for remark in notes:
        note(remark)
    return reading


def _drawing_in(source: bytes, given: Given) -> Drawing | None:
    try:
        if given.board is None:
            return read_drawing(source, given.leaper or KNIGHT, given.holes, given.wrap)
        drawing = read_drawing(source, given.board.leapers)
        fits = (drawing.board.rows, drawing.board.cols) == (given.board.rows, given.board.cols)
        return drawing._replace(board=given.board) if fits else None
    except InputError:
        return None


def _is_puzzle(drawing: Drawing, reading: Reading) -> bool:
    clues, blanks = drawing.clues, square_count(drawing.board) - len(drawing.clues)
    is_sparse = blanks >= len(clues)
    if not blanks:
        return False
    if reading.tour:  # Its holes are the unnumbered cells, which a tour would mark all alike.
        return len(reading.tour) <= FEW or (is_sparse and len(drawing.meanings) > 1)
    # An unfinished path has no gap in its numbers, and one mistyped number makes only two.
    gaps = sum(step > 1 and step - 1 not in clues for step in clues)
    return gaps > (0 if is_sparse else 2) or not clues
