"""From the lines of a grid or a drawing to its table of cells.

A *row* is a line of nothing but cells and separators. A *paragraph* is a run of rows with no blank
line or title between them.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knights._errors import InputError
from knights._io.tokens import (
    BRACKETS_TO_SPACES,
    DELIMITERS,
    TO_SPACES,
    Line,
    is_cell,
    is_rule,
    number_in,
)
from knights._model.squares import column_name
from knights._run.checks import counted

_DIGITS_TO_ZEROS = str.maketrans("123456789", "000000000")
_RULED = r"\|.*--|--.*\|"
# Even rows, with a 0 for each cell.
_PADDED, _TIGHT = r" *0( +0)\1+|\|( *0 *\|)\2{2,}", r"0((?:, ?|[ ;\t])0)\1+"
_ONES = frozenset(["1", "01", "001", "0001", "1.", "1.0"])
_SPARSEST = 50  # cells for each character of text; a table that is emptier still is a mistake


def paragraphs_of(
    lines: Iterable[Line], belongs: Callable[[str], bool] = is_cell, drawn: str = ""
) -> Iterator[list[Line]]:
    """`belongs` says which tokens a row may hold. A line of the marks in `drawn` is not a rule."""
    rows: list[Line] = []
    before, after = Line(0, ""), "blank"
    for line in lines:
        if is_rule(text := line.text) and (text.strip(drawn + " |") or re.search(_RULED, text)):
            continue
        bare = text.translate(BRACKETS_TO_SPACES)
        is_brackets = bare != text and not bare.strip(" ,;") and bare.count(",") < 2  # as in `],`
        line = line._replace(text="" if is_brackets else bare)
        tokens = line.tokens()
        is_row = "".join(tokens).isdecimal() or all(map(belongs, set(tokens)))
        if (is_row and line.text.strip(" ")) or (rows and _is_mistyped_row(line, before, belongs)):
            if not rows and _is_mistyped_row(before, line, belongs):
                rows.append(before._replace(after=after))
            rows.append(line if rows else line._replace(after=after))
        else:
            if rows:
                yield rows
                rows, after = [], "blank"
            after = "words" if tokens else after
        before = line
    if rows:
        yield rows


def _is_mistyped_row(line: Line, neighbour: Line, belongs: Callable[[str], bool]) -> bool:
    """Whether a line is so like the row beside it that to skip it would hide a mistake."""
    tokens, others = line.tokens(), neighbour.tokens()
    if len(tokens) == 1 == len(others):
        tokens, others = list(tokens[0]), list(others[0])
    good = sum(map(belongs, tokens))
    if any(line.text.count(mark) == neighbour.text.count(mark) > 1 for mark in DELIMITERS):
        return 2 * good > len(others) and good > len(tokens) - good
    is_short_title = len(tokens) <= 5 and re.match(r"\s*[^\W\d]{3}", line.text)
    return len(tokens) == len(others) >= 3 and 3 * good >= 2 * len(tokens) and not is_short_title


class Table(NamedTuple):
    cells: list[list[str]]  # "" where there is nothing
    lines: list[int]
    delimited: bool  # by commas or the like, rather than lined up with spaces
    doubt: str | None = None  # something that had to be guessed, and how to settle it
    heads: Sequence[str] = ()  # the labels of the columns
    turned: str = ""  # says so if the labels have put the rows or columns the other way round

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0]) if self.cells else 0

    def trimmed(self) -> "Table":
        """Without the empty rows and columns at the edges."""
        rows = _filled_span([any(row) for row in self.cells])
        cols = _filled_span([any(row[col] for row in self.cells) for col in range(self.shape[1])])
        return self._replace(cells=[row[cols] for row in self.cells[rows]], lines=self.lines[rows])


def read_table(lines: list[Line], numeric: bool = False) -> Table:
    rows, heads = lines.copy(), list[str]()
    # `1 2 3` is an axis only if there is another 1. Otherwise it is a (0, 1)-leaper's path.
    numeric = numeric or sum(sum(map(_ONES.__contains__, row.tokens())) for row in rows) > 1
    for edge in (0, -1):
        labels = rows[edge].tokens()
        has_corner = bool(labels) and len(labels[0]) > 2 and labels[0][0].isalpha()  # row,1,2,3
        if len(rows) > 1 and is_axis(labels[has_corner:], numeric):
            heads = labels[has_corner:]
            del rows[edge]
    table = (_split_at_delimiters(rows) or _split_at_spaces(rows))._replace(heads=heads)
    table = without_side_labels(table, numeric)
    return table._replace(doubt=table.doubt or _doubt_about_breaks(rows, table))


def plain_width(lines: str) -> int:
    """The cells in each line, if `read_table` is sure to find nothing but a full table; else 0.

    That is so if each has three or more numbers, dots or #, all evenly padded, boxed or delimited.
    """
    rulings = map(_rulings_of, filter(None, lines.translate(_DIGITS_TO_ZEROS).split("\n")))
    shared = next(rulings, frozenset()).intersection(*rulings)
    return min(shared).count("0") if shared else 0


@functools.lru_cache(1 << 10)
def _rulings_of(shape: str) -> frozenset[str]:
    """A line with one 0 for each cell, in each way in which it is even."""
    shape = re.sub(r"[.#](?<![0.#].)(?![0.#])", "0", shape.rstrip(" "))
    if "," in shape:  # Padding means nothing between commas.
        shape = re.sub(" *, +", ", ", shape.lstrip(" "))
    ways = (re.sub("0(?=0)", " ", shape), _PADDED), (re.sub("00+", "0", shape), _TIGHT)
    return frozenset(ruling for ruling, even in ways if re.fullmatch(even, ruling))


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
        left, right = ([row[edge] for row in cells] for edge in (0, -1))
        if delimiter == "|" and all(is_axis(it, least=2) or not any(it) for it in (left, right)):
            cells = [row[not any(left) : None if any(right) else -1] for row in cells]  # a frame
        return _squared_off(cells, rows)
    return None


def _squared_off(cells: list[list[str]], rows: list[Line]) -> Table:
    """Make rows of delimited cells equally long. Separators at the end of a row add nothing."""
    usual = Counter(map(len, cells)).most_common(1)[0][0]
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
            return Table(cells, lines, delimited=False)
        if len(set(counts)) > 1:
            raise InputError(_uneven(rows, counts))
    return Table(tokens, lines, delimited=False)


def _columns(texts: list[str]) -> list[slice]:
    """The stretches between the gutters that run through every line."""
    inked = np.zeros(max(map(len, texts)) + 2, np.bool_)
    for text in texts:
        characters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
        inked[1 : len(text) + 1] |= characters > ord(" ")
    starts, ends = np.flatnonzero(inked[1:] != inked[:-1]).reshape(-1, 2).T.tolist()
    columns = list(map(slice, starts[:1], ends[:1]))
    if len(starts) > 1:
        pitch = sorted(np.diff(ends).tolist())[len(ends) // 2 - 1]  # the median
        for left, right in itertools.pairwise(list(map(slice, starts, ends))):
            if 0 in ((right.start - left.start) % pitch, (right.stop - left.stop) % pitch):
                columns += [slice(0)] * ((right.start - left.stop - 1) // pitch)  # blank ones
            columns.append(right)
    return columns


def without_side_labels(table: Table, numeric: bool = True) -> Table:
    """Where the labels are those of chess, the table is turned to put a1 at the bottom left."""
    down = across = 1
    for edge in (0, -1):
        filled = [col for col in range(table.shape[1]) if any(row[col] for row in table.cells)]
        if not filled or table.shape[1] < 2:
            break
        col = filled[edge]
        labels = [row[col] for row in table.cells if any(row)]
        if is_axis(labels, numeric, 2 if table.heads else 3):
            dashes = {(*it[col + 1 : col + 2], it.count("-")) for it in table.cells}
            is_marked = dashes == {("-", 1)}  # 8 - 1 4 7
            kept = slice(col + 1 + is_marked, None) if edge == 0 else slice(col)
            table = table._replace(cells=[row[kept] for row in table.cells])
            if "".join(table.heads).isalpha():
                down = -1 if [*map(number_in, labels[:2])] == [1, 2] else 1
                across = 1 if table.heads[0] in "aA" else -1
    if down == across == 1:
        return table
    cells, turned = [row[::across] for row in table.cells[::down]], "turned as its labels say"
    return table._replace(cells=cells, lines=table.lines[::down], turned=turned)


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
    usual = Counter(counts).most_common(1)[0][0]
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
