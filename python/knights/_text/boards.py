"""Reads a drawing of a board, with its holes, its start and its clues."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from knights._errors import InputError
from knights._model.board import Board, Wrap, describe_board, square_count
from knights._model.piece import KNIGHT, Piece
from knights._model.squares import Square, describe
from knights._run.checks import counted, shown
from knights._text.cells import number_in
from knights._text.decode import decode
from knights._text.drawn_table import drawn_table
from knights._text.symbols import BLANK, ENDS, STARTS, SYMBOLS, name_of, square_symbol
from knights._text.table import Table

MAX_DRAWING = 16 << 20  # bytes
KEY = "# is a hole"  # a line that settles what a drawing in . and # means


class Drawing(NamedTuple):
    board: Board
    clues: dict[int, Square]
    meanings: list[str]  # what each symbol was taken to mean

    def __str__(self) -> str:
        words = [describe_board(self.board)]
        if 1 in self.clues:
            words.append(f"the start on {describe(self.clues[1], self.board.rows)}")
        if others := len(self.clues.keys() - {1}):
            words.append(counted(others, "clue"))
        return ", ".join(words) + (f" ({', '.join(self.meanings)})" if self.meanings else "")


def read_drawing(
    source: object, leaper: Piece = KNIGHT, more_holes: Sequence[str] = (), wrap: Wrap | None = None
) -> Drawing:
    text = decode(source, MAX_DRAWING)
    table = drawn_table(text.replace(KEY, ""))
    places = _places_of(table)
    marks = {symbol: places.pop(symbol) for symbol in _step_marks(places, table.shape[0])}
    marked = [square for squares in marks.values() for square in squares]
    if BLANK in places and len(places) > 2:
        row, col = places[BLANK][0]
        raise InputError(
            f"line {table.lines[row]} has nothing in column {col + 1}; "
            "give every row the same number of cells, and mark each hole with #"
        )
    chosen: str | None = "."
    if KEY not in text or places.keys() - {".", "#"}:
        chosen = square_symbol(
            places, marked, delimited=table.delimited, small_s="s" in marks, leaper=leaper
        )
    holes = [square for symbol in places if symbol != chosen for square in places[symbol]]
    board = Board(*table.shape, holes=[*holes, *more_holes], leaper=leaper, wrap=wrap)
    meanings = [
        f"{name_of(symbol)} is a {'square' if symbol == chosen else 'hole'}"
        for symbol in sorted(places, key=lambda symbol: symbol != chosen)
    ]
    return Drawing(board, _clues_of(board, marks), meanings)


def _places_of(table: Table) -> dict[str, list[Square]]:
    """Where each symbol stands. `012` and `12.0` are the symbol `12`, and `..` is `.`."""
    symbols: dict[str, str] = {}
    places: dict[str, list[Square]] = defaultdict(list)
    for row, cells in enumerate(table.cells):
        for col, cell in enumerate(cells):
            if cell not in symbols:
                symbols[cell] = _symbol_in(cell, table.lines[row])
            places[symbols[cell]].append((row, col))
    return dict(places)


def _symbol_in(cell: str, line: int) -> str:
    number = number_in(cell)
    if number is not None and number >= -1:
        return str(number)
    if len(set(cell)) <= 1 and cell[:1] in SYMBOLS | STARTS | ENDS:
        return cell[:1]
    raise InputError(
        f"line {line}: {shown(cell)} means nothing in a drawing; use . for a square, "
        "# for a hole, S for the start, E for the end and numbers for clues"
    )


def _step_marks(places: dict[str, list[Square]], rows: int) -> list[str]:
    """The symbols that stand for a step: the start, the end and the clues."""
    if places.keys() <= {"0", "1", BLANK} and len(places.get("1", ())) > 1:
        return []  # a map of ones and zeros
    if len(places.get("0", ())) == 1 and len(places) > 1:
        raise InputError(
            f"the only 0, on {describe(places['0'][0], rows)}, could be a first step, "
            "a square or a hole; number the steps from 1, and draw squares as . and holes as #"
        )
    return [symbol for symbol in places if symbol not in SYMBOLS]


def _clues_of(board: Board, marks: dict[str, list[Square]]) -> dict[int, Square]:
    last = square_count(board)
    clues: dict[int, Square] = {}
    for symbol, squares in marks.items():
        step = 1 if symbol in STARTS else last if symbol in ENDS else int(symbol)
        for square in squares:
            if step > last:
                raise InputError(
                    f"the clue on {describe(square, board.rows)} is {step}, "
                    f"but the board has only {counted(last, 'square')}"
                )
            if clues.setdefault(step, square) != square:
                raise InputError(
                    f"the drawing puts step {step} on both {describe(clues[step], board.rows)} "
                    f"and {describe(square, board.rows)}; a step has only one square"
                )
    return dict(sorted(clues.items()))
