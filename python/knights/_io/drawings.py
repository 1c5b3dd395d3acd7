"""Reads a drawing of a board: finds its cells, and which symbols are squares, holes and clues."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TypeAlias

import numpy as np

from knights._errors import InputError
from knights._io.reading import KEY, NOTHING, SOLUTIONS, Given, with_rules
from knights._io.tables import (
    Table,
    is_axis,
    paragraphs_of,
    plain_width,
    read_table,
)
from knights._io.tokens import (
    DELIMITERS,
    FEW,
    HOLES,
    TITLE,
    Line,
    decode,
    is_cell,
    is_rule,
    number_in,
    numbers_in,
    steps_among,
    table_lines,
    tidy,
)
from knights._model.layout import (
    KNIGHT,
    Layout,
    Piece,
    describe_board,
    jumps_of,
    name_of,
    square_count,
)
from knights._model.squares import Square, describe
from knights._run.checks import counted, shown

Places: TypeAlias = dict[str, list[Square]]  # where each symbol stands

MAX_DRAWING = 16 << 20  # bytes

BLANK = ""
STARTS = frozenset("sSkKnN@♞♘")
ENDS = frozenset("eE")

# From the most like a square to the most like a hole.
SURE_SQUARES = frozenset("0oO□+?")
PLAIN = frozenset([*"._-", BLANK])
CROSSES = frozenset("xX*")
SURE_HOLES = HOLES | {"-1"}

SYMBOLS = SURE_SQUARES | PLAIN | CROSSES | SURE_HOLES

_SETTLE = "draw each square as . and each hole as #"
_FEWEST = 6  # squares; a handful of marks may be linked by chance
_CHARACTERS = "".join(SYMBOLS | STARTS | ENDS) + "0123456789"
_WORDS_OF_SYMBOLS = "(?i)no|on|ok|so|one|see|[1-9][0-9]?x[1-9][0-9]?"  # as in a title
_BOXES = r"(?m)^ *+(?:\[ *+(?:[0-9]++|[^\s\[\]])?+ *+\] *+){2,}+$"  # [ ][X][12]
_SIZE = r"[# ]*+([1-9][0-9]*+)(?:[ ,;\txX]++([1-9][0-9]*+))?[ ,;\t]*+"  # 8, 6 8 or 6 x 8
_DIVIDED = r"[,;\t]|\S *+\| *+\S|^[^|]*+\|[^|]*+$"  # by more than a frame


class Drawing(NamedTuple):
    board: Layout
    clues: dict[int, Square]
    meanings: list[str]  # what each symbol was taken to mean
    closed: bool  # by the rules that are written with it

    def __str__(self) -> str:
        words = [describe_board(self.board)]
        if 1 in self.clues:
            words.append(f"the start on {describe(self.clues[1], self.board.rows)}")
        if others := len(self.clues.keys() - {1}):
            words.append(counted(others, "clue"))
        words += [f"for the {name_of(self.board.leapers)}"] * (self.board.leapers != KNIGHT)
        words += ["closed"] * self.closed
        return ", ".join(words) + (f" ({', '.join(self.meanings)})" if self.meanings else "")


def read_drawing(source: object, given: Given = NOTHING) -> Drawing:
    text = decode(source, MAX_DRAWING).partition(SOLUTIONS)[0]
    given = with_rules(given, text)
    leaper = given.board.leapers if given.board else given.leaper or KNIGHT
    leaves_its_row = all(shorter for shorter, _ in leaper)
    table = _drawn_table(text.replace(KEY, ""), numeric=leaves_its_row, is_sized=bool(given.size))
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
        small_s = "s" in marks
        chosen = _square_symbol(places, marked, leaper, delimited=table.delimited, small_s=small_s)
    holes = [square for symbol in places if symbol != chosen for square in places[symbol]]
    board = given.board_for(*table.shape, holes)
    if (board.rows, board.cols) != table.shape or given.size not in (None, square_count(board)):
        raise InputError(f"{describe_board(board)} does not fit the drawing or its rules")
    meanings = [
        f"{_symbol_name(symbol)} is a {'square' if symbol == chosen else 'hole'}"
        for symbol in sorted(places, key=lambda symbol: symbol != chosen)
    ]
    meanings += [table.turned] if table.turned else []
    return Drawing(board, _clues_of(board, marks), meanings, given.closed)


def puzzle_in(source: bytes, given: Given = NOTHING) -> Drawing | None:
    """None if the text is rather a tour, or a path that is unfinished or has a mistyped number."""
    try:
        text = decode(source, MAX_DRAWING)
        if _is_filled_in(text):
            return None
        drawing = read_drawing(source, given)
    except InputError:
        if SOLUTIONS in decode(source):
            raise
        return None
    clues, blanks = drawing.clues, square_count(drawing.board) - len(drawing.clues)
    gaps = sum(step > 1 and step - 1 not in clues for step in clues)
    is_puzzle = len(clues) <= FEW or gaps > (0 if blanks >= len(clues) else 2)
    return drawing if (blanks and is_puzzle) or SOLUTIONS in text else None


def _is_filled_in(text: str) -> bool:
    """A quick sign that it is no puzzle: it is titles and plain rows, with a step in every cell."""
    text = re.sub(rf"(?im)^{TITLE} *+$", "", text)
    if re.search(r"[^0-9\s,;]", text) or not plain_width(text):
        return False
    steps = numbers_in(text)
    return bool(np.count_nonzero(steps == 0) <= 1 < steps.max())


def _drawn_table(text: str, *, numeric: bool, is_sized: bool) -> Table:
    """`1 2 3` is surely an axis if `numeric`. If `is_sized`, the caller checks the size."""
    text = re.sub(_BOXES, lambda row: re.sub(r"\] *\[|[\[\]]", "|", row[0].strip()), text)
    lines = list(table_lines(tidy(text)))
    inked = [line for line in lines if line.tokens() and not is_rule(line.text)]
    marks = {mark for it in inked if all(map(_may_be_drawn, {*it.tokens()})) for mark in it.text}
    dashes = "".join(marks & {"-", "_"})  # Beside `-#--`, the line `----` is a row and not a rule.
    rows = [row for rows in paragraphs_of(lines, _may_be_drawn, dashes) for row in rows]
    if not any(map(Line.tokens, rows)):
        raise InputError(
            "the text draws no board: write, in UTF-8, a line for each row, with . for a square, "
            "# for a hole, S for a start and numbers for clues"
        )
    if is_sized:
        return _drawn_cells(rows, numeric)
    if len(rows) > 3 and (size := re.fullmatch(_SIZE, rows[0].text)):
        shape = _drawn_cells(rows[1:], numeric).shape
        rows = rows[set(shape) == set(map(int, size.groups(size[1]))) and shape[1] > 2 :]
    table = _drawn_cells(rows, numeric)
    if not numeric and table.shape != _drawn_cells(rows, True).shape:
        raise InputError("1, 2, 3 and so on could be labels or clues; label both sides, or neither")
    above = [line for line in inked if line.number < rows[0].number][-1:]
    below = [line for line in inked if line.number > rows[-1].number][:1]
    is_compact = _is_compact(rows)
    for edge, outside in ((0, above), (-1, below)):
        if line := _doubtful_line(table, edge, outside, marks & SYMBOLS, is_compact):
            raise InputError(
                f"line {line} may or may not be a row of the board; delete it, "
                "or draw each of its cells, with . for a square and # for a hole"
            )
    if table.heads and len(table.heads) != table.shape[1]:
        raise InputError(f"{len(table.heads)} labels stand over {table.shape[1]} columns")
    if table.shape[1] <= 2 < table.shape[0] and all(map(str.isdecimal, chain(*table.cells))):
        raise InputError("this is a list of numbers, not a board; for a graph, see knights.graphs")
    return table


def _drawn_cells(rows: list[Line], numeric: bool) -> Table:
    table = read_table(list(map(_spread, rows)) if _is_compact(rows) else rows, numeric)
    if table.doubt:
        raise InputError(table.doubt)
    if _squares_are_empty(table):
        return table
    trimmed = table.trimmed()  # without the empty edges and rows that a spreadsheet adds
    filled = [index for index, row in enumerate(trimmed.cells) if any(row)]
    cells, lines = [trimmed.cells[it] for it in filled], [trimmed.lines[it] for it in filled]
    return trimmed._replace(cells=cells, lines=lines) if all(map(all, cells)) else trimmed


def _squares_are_empty(table: Table) -> bool:
    if not table.delimited:
        return False
    filled = [row for row in table.trimmed().cells if any(row)]
    symbols = {cell[:1] for cell in set().union(*filled) if cell and not steps_among([cell])}
    is_solid = all(map(all, filled)) and len(filled) > 2 and len(filled[0]) > 2
    return not (symbols & (SURE_SQUARES | PLAIN) or (is_solid and symbols & CROSSES))


def _doubtful_line(
    table: Table, edge: int, outside: list[Line], marks: set[str], is_compact: bool
) -> int | None:
    """No moves vouch for a board as they do for a tour, so its first and last rows must be sure."""
    row, cols, is_sparse = table.cells[edge], table.shape[1], _squares_are_empty(table)
    for line in outside:  # It has words, but may also have a row's length, or most of its cells.
        cells = list(line.text.strip()) if is_compact else line.tokens()
        alike = bytes(it in marks | {"#"} or (it.isdecimal() and not is_compact) for it in cells)
        is_as_long = len(cells) - cols in (0, 1) and marks.intersection(cells) - {"#"}
        is_padded = is_sparse and max(map(line.text.count, DELIMITERS)) >= cols - 1
        if is_as_long or is_padded or b"\1" * max(3, cols // 2 + 1) in alike:
            return line.number
    if is_sparse:  # An empty row may be a spacer, or the heading of a table in Markdown.
        is_uneven = len(set(np.diff(table.lines))) > 1
        is_doubtful = not any(row) and bool(outside or (edge == 0 and is_uneven))
    else:  # One or two numbers may be a title or a size, rather than a row of holes.
        is_numbers = 0 < len(steps_among(row)) == cols - row.count("") < min(3, cols)
        is_doubtful = is_numbers and (row[0] != "" or sum("" in it for it in table.cells) == 1)
    return table.lines[edge] if is_doubtful else None


def _is_all_symbols(token: str) -> bool:
    return not token.strip(_CHARACTERS)


def _may_be_drawn(token: str) -> bool:
    if token.isdecimal():
        return True
    is_symbols = _is_all_symbols(token) and not re.fullmatch(_WORDS_OF_SYMBOLS, token)
    return is_symbols or is_cell(token) or (len(token) > 2 and is_axis([*token]))


def _is_compact(rows: list[Line]) -> bool:
    """Whether each character is a cell, as in `..#.`, rather than each token, as in `.. 12`."""
    words = {word for row in rows for word in row.tokens()}
    runs = {word for word in words if not steps_among([word]) and word != "-1"}
    if all(len(row.tokens()) <= 1 for row in rows):
        is_delimited = all(re.search(_DIVIDED, row.text) for row in rows if row.tokens())
        return not is_delimited or any(len(run) > 1 for run in runs)
    runs = set(filter(_is_all_symbols, runs - {"0.0"}))
    return any(len(set(run)) > 1 for run in runs) or len({run[0] for run in runs}) < len(runs)


def _spread(row: Line) -> Line:
    if re.search("[2-9][0-9]|[0-9][2-9]", row.text) and row.text.strip() not in "0123456789":
        raise InputError(
            f"line {row.number}: digits side by side could be one clue or several; "
            "put spaces between all the cells"
        )
    return row._replace(text=" ".join(row.text))


def _places_of(table: Table) -> Places:
    """Where each symbol stands. `012` and `12.0` are the symbol `12`, and `..` is `.`."""
    symbols: dict[str, str] = {}
    places: Places = defaultdict(list)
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


def _step_marks(places: Places, rows: int) -> list[str]:
    """The symbols that stand for a step: the start, the end and the clues."""
    if places.keys() <= {"0", "1", BLANK} and len(places.get("1", ())) > 1:
        return []  # a map of ones and zeros
    if len(places.get("0", ())) == 1 and len(places) > 1:
        raise InputError(
            f"the only 0, on {describe(places['0'][0], rows)}, could be a first step, "
            "a square or a hole; number the steps from 1, and draw squares as . and holes as #"
        )
    return [symbol for symbol in places if symbol not in SYMBOLS]


def _clues_of(board: Layout, marks: Places) -> dict[int, Square]:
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


def _symbol_name(symbol: str) -> str:
    return repr(symbol) if symbol else "a blank"


def _square_symbol(
    places: Places, marked: list[Square], leaper: Piece, *, delimited: bool, small_s: bool
) -> str | None:
    """The symbol that means a square, if any does. The `marked` squares hold a start or a clue.

    `small_s` says that the start is an `s`, which goes with the habit of drawing squares as `x`.
    """
    if len(places) > 2:
        names = ", ".join(map(_symbol_name, sorted(places)))
        raise InputError(f"the drawing has too many symbols ({names}); {_SETTLE}")
    _refuse_pictures(places, marked, delimited, leaper)
    # A blank can be a square only as an empty cell, and only where nothing else looks like one.
    blank_may_be_square = delimited and places.keys() <= {BLANK} | CROSSES | SURE_HOLES
    candidates = [symbol for symbol in places if symbol or blank_may_be_square]
    # `#` alone draws a shape, but among clues or beside another symbol it is a hole.
    if len(candidates) == 2 or len(marked) > 2:
        candidates = [symbol for symbol in candidates if symbol not in SURE_HOLES]
    if len(candidates) < 2:
        return candidates[0] if candidates else None

    linked = [symbol for symbol in candidates if _is_a_board({*places[symbol], *marked}, leaper)]
    rarer, commoner = sorted(candidates, key=lambda symbol: len(places[symbol]))
    pairs = (rarer, commoner), (commoner, rarer)
    usual = next((one for one, other in pairs if _is_usual_square(one, other, small_s)), None)
    if usual is not None and (usual in linked or not (linked or usual == "x")):
        return usual
    # A few small crosses are holes, whatever marks the start.
    few_crosses = usual == rarer == "x" and 4 * len(places[rarer]) < len(places[commoner])
    if linked == [commoner] and (usual is None or few_crosses):
        return commoner
    one, other = map(_symbol_name, candidates)
    raise InputError(f"either {one} or {other} could be the squares of this drawing; {_SETTLE}")


def _refuse_pictures(places: Places, marked: list[Square], delimited: bool, leaper: Piece) -> None:
    """Some pictures use the symbols of a drawing to mean something else."""
    if places.keys() == {"-1"} and len(marked) > 2:
        raise InputError(f"'-1' could be an unknown step or a hole; {_SETTLE}")
    if len(places) < 2:
        return
    colours = [{(row + col) % 2 for row, col in squares} for squares in places.values()]
    is_chequered = colours in ([{0}, {1}], [{1}, {0}]) and min(map(len, places.values())) >= _FEWEST
    if is_chequered and all(sum(leap) % 2 for leap in leaper):  # one colour alone has no move
        one, other = map(_symbol_name, places)
        raise InputError(
            f"{one} and {other} alternate like the colours of a chessboard, so both could be "
            "squares; draw the squares of both colours as . and only the holes as #"
        )
    if BLANK in places and not delimited:
        (wall,) = places.keys() - {BLANK}
        inside = {*places[BLANK], *marked}
        bottom, right = map(max, zip(*places[wall], strict=True))
        is_maze = all(0 < row < bottom and 0 < col < right for row, col in inside)
        if is_maze and wall in SURE_HOLES | CROSSES and _is_a_board(inside, leaper):
            raise InputError(
                f"{_symbol_name(wall)} could be the squares, or a wall round blank ones; {_SETTLE}"
            )


def _is_usual_square(symbol: str, other: str, small_s: bool) -> bool:
    """Whether by custom `symbol` is the square when it appears with `other`."""
    return (
        (symbol in SURE_SQUARES and other in PLAIN | CROSSES)
        or (symbol in PLAIN and other == "X" and not small_s)
        or (symbol == "x" and other in PLAIN and small_s)
    )


def _is_a_board(squares: set[Square], leaper: Piece) -> bool:
    """Whether there are several squares, and the piece can reach them all from any one."""
    return len(squares) >= _FEWEST and not out_of_reach(squares, [min(squares)], leaper)


def out_of_reach(squares: Iterable[Square], starts: list[Square], leaper: Piece) -> set[Square]:
    """Those of the squares to which no path among them leads from any of the `starts`."""
    left, reached = set(squares).difference(starts), starts.copy()
    for row, col in reached:
        neighbours = left & {(row + down, col + across) for down, across in jumps_of(leaper)}
        left -= neighbours
        reached += neighbours
    return left
