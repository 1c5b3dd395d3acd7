"""From rows to a rectangle of cells: finds the columns, and takes off the axis labels."""

import itertools
import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knights._errors import InputError
from knights._model.squares import column_name
from knights._run.checks import counted
from knights._text.cells import DELIMITERS, TO_SPACES, Line, number_in

_ONES = frozenset(["1", "01", "001", "0001", "1.", "1.0"])
_SPARSEST = 50  # cells for each character of text; a table that is emptier still is a mistake


class Table(NamedTuple):
    cells: list[list[str]]  # "" where there is nothing
    lines: list[int]
    delimited: bool  # by commas or the like, rather than lined up with spaces
    doubt: str | None  # something that had to be guessed, and how to settle it

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0]) if self.cells else 0

    def only(self, rows: Sequence[int]) -> "Table":
        lines = [self.lines[row] for row in rows]
        return self._replace(cells=[self.cells[row] for row in rows], lines=lines)

    def trimmed(self) -> "Table":
        """Without the empty rows and columns at the edges."""
        rows = _filled_span([any(row) for row in self.cells])
        cols = _filled_span([any(row[col] for row in self.cells) for col in range(self.shape[1])])
        return self._replace(cells=[row[cols] for row in self.cells[rows]], lines=self.lines[rows])


def read_table(lines: list[Line], *, is_drawn: bool = False) -> Table:
    rows = lines.copy()
    # `1 2 3` is an axis only if there is another 1. Otherwise it is a (0, 1)-leaper's path.
    numeric = is_drawn or sum(sum(map(_ONES.__contains__, row.tokens())) for row in rows) > 1
    least = 3
    for edge in (0, -1):
        labels = rows[edge].tokens()
        has_corner = bool(labels) and len(labels[0]) > 2 and labels[0][0].isalpha()  # row,1,2,3
        if len(rows) > 1 and is_axis(labels[has_corner:], numeric):
            del rows[edge]
            least = 2
    table = without_side_labels(
        _split_at_delimiters(rows) or _split_at_spaces(rows), numeric, least
    )
    return table._replace(doubt=table.doubt or _doubt_about_breaks(rows, table))


def is_axis(labels: list[str], numeric: bool = True, least: int = 3) -> bool:
    """Whether the labels count up from 0, 1 or a, or down to one of them."""
    for ordered in (labels, labels[::-1]) if len(labels) > 1 else ():
        if all(label.lower() == column_name(col) for col, label in enumerate(ordered)):
            return True
        counts = (number_in(it) == n for n, it in enumerate(ordered, number_in(ordered[0]) == 1))
        if numeric and len(labels) >= least and all(counts):
            return True
    return False


def _split_at_delimiters(rows: list[Line]) -> Table | None:
    for delimiter in DELIMITERS:
        if 2 * sum(delimiter in row.text for row in rows) <= len(rows):
            continue
        noise = str.maketrans("", "", " " + DELIMITERS.replace(delimiter, ""))
        cells = [row.text.translate(noise).split(delimiter) for row in rows]
        filled = [len(row) - row.count("") for row in cells]
        if filled != [len(row.tokens()) for row in rows]:
            continue  # it does not part every cell from the next, so it is only a frame
        if delimiter == "|":
            for edge in (0, -1):
                if all(len(row) > 1 and not row[edge] for row in cells):
                    cells = [row[1:] if edge == 0 else row[:-1] for row in cells]
        return _squared_off(cells, rows)
    return None


def _squared_off(cells: list[list[str]], rows: list[Line]) -> Table:
    """Make rows of delimited cells equally long. Separators at the end of a row add nothing."""
    usual = statistics.mode(map(len, cells))
    overhangs = [_filled_span(list(map(bool, row))).stop for row in cells if len(row) > usual]
    width = max([usual, *overhangs])
    _refuse_sparse(rows, width)
    doubt = _uneven(rows, list(map(len, cells))) if min(map(len, cells)) < width else None
    for row in cells:
        row[width:] = []
        row += [""] * (width - len(row))
    return Table(cells, [row.number for row in rows], delimited=True, doubt=doubt)


def _split_at_spaces(rows: list[Line]) -> Table:
    """Cells that line up may have blanks among them. Others must fill every row."""
    rows = [row for row in rows if row.text.strip(DELIMITERS + " ")] or rows
    texts = [row.text.expandtabs().translate(TO_SPACES) for row in rows]
    tokens = [text.split() for text in texts]
    lines, counts = [row.number for row in rows], list(map(len, tokens))
    columns = _columns(texts)
    if set(counts) != {len(columns)}:
        _refuse_sparse(rows, len(columns))
        cells = [[text[column].strip() for column in columns] for text in texts]
        if not any(" " in cell for row in cells for cell in row):
            return Table(cells, lines, delimited=False, doubt=None)
        if len(set(counts)) > 1:
            raise InputError(_uneven(rows, counts))
    return Table(tokens, lines, delimited=False, doubt=None)


def _columns(texts: list[str]) -> list[slice]:
    """The stretches between the gutters that run through every line."""
    inked = np.zeros(max(map(len, texts)) + 2, np.bool_)
    for text in texts:
        characters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
        inked[1 : len(text) + 1] |= characters > ord(" ")
    starts, ends = np.flatnonzero(inked[1:] != inked[:-1]).reshape(-1, 2).T.tolist()
    columns = list(map(slice, starts[:1], ends[:1]))
    if len(starts) > 1:
        pitch = statistics.median_low(np.diff(ends).tolist())
        for left, right in itertools.pairwise(list(map(slice, starts, ends))):
            if 0 in ((right.start - left.start) % pitch, (right.stop - left.stop) % pitch):
                columns += [slice(0)] * ((right.start - left.stop - 1) // pitch)  # blank ones
            columns.append(right)
    return columns


def without_side_labels(table: Table, numeric: bool = True, least: int = 3) -> Table:
    for edge in (0, -1):
        filled = [col for col in range(table.shape[1]) if any(row[col] for row in table.cells)]
        if not filled or table.shape[1] < 2:
            break
        col = filled[edge]
        if is_axis([row[col] for row in table.cells if any(row)], numeric, least):
            is_marked = all(row[col + 1 : col + 2] == ["-"] for row in table.cells)  # 8 - 1 4 7
            kept = slice(col + 1 + is_marked, None) if edge == 0 else slice(col)
            table = table._replace(cells=[row[kept] for row in table.cells])
    return table


def _doubt_about_breaks(rows: list[Line], table: Table) -> str | None:
    breaks = [row for row in rows[1:] if row.after]
    if titled := [row.number for row in breaks if row.after == "words"]:
        return f"there are words in the middle of the grid, above line {titled[0]}"
    if 0 < len(breaks) < len(table.lines) - 1 and not all(map(all, table.trimmed().cells)):
        return (
            f"the blank line above line {breaks[0].number} may be a row of holes; "
            "delete it, or mark each hole with #"
        )
    return None


def _uneven(rows: list[Line], counts: list[int]) -> str:
    usual = statistics.mode(counts)
    odd = next(index for index, count in enumerate(counts) if count != usual)
    return (
        f"line {rows[odd].number} has {counted(counts[odd], 'cell')} where others have {usual:,}; "
        "give every row the same number, and mark each hole with #"
    )


def _refuse_sparse(rows: list[Line], width: int) -> None:
    if len(rows) * width > _SPARSEST * sum(len(row.text) + 1 for row in rows):
        raise InputError(f"the lines from line {rows[0].number} are too uneven to be a grid")


def _filled_span(filled: list[bool]) -> slice:
    if not any(filled):
        return slice(0, 0)
    return slice(filled.index(True), len(filled) - filled[::-1].index(True))
