"""Finds the grids in a text, above one another or side by side, and cuts off what is round them."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator

from knights._errors import InputError
from knights._text.cells import Line, paragraphs_of, steps_among, table_lines, tokens_of
from knights._text.grids import read_grid
from knights._text.passages import ALGEBRAIC, FEW, Passage
from knights._text.reading import Given, Reading, until_repeated
from knights._text.table import Table, is_axis, read_table, without_side_labels

_WORD = r"\b(?!null|none|nan?\b|xx)[^\W\d_]{2,}+"
_PROMPT = rf"(?i)(?=.*?{_WORD}).*(?:[:?>=]|{_WORD}[.!\]]*+(?= ))| *+(?:>|//)"
_AFTERWORD = rf"(?i)(?<=[0-9]) ++(?:<-|=|\(?{_WORD})\D*+[0-9]*+\D*+$"
_LABEL = r"^( *+(?:[0-9]++|[a-zA-Z]))[-=>]++"
_PLAIN = "0123456789 ,.|"  # a line of these has no words
_MOST_CUTS = 32
_SURE, _RIGHT = 3, 4  # the two highest values of `_merit`


def read_grids(passages: list[Passage], given: Given) -> Iterator[Reading]:
    paragraphs = list(paragraphs_of(_rows_of(passages)))
    if paragraphs[1:] and any(len(it) > 2 and len(it[1].tokens()) > 2 for it in paragraphs):
        # Beside a real grid, lone numbers and empty boards are of no interest.
        paragraphs = [it for it in paragraphs if len(_steps_of(it)) > 2]
    for grid in until_repeated(paragraphs, _steps_of) if paragraphs else ():
        rows = list(itertools.chain(*grid))
        whole = _best_cut(rows, passages, given)
        is_settled = _merit(whole) == _RIGHT and len(whole[0].passages) >= len(rows) - 1
        yield from whole if is_settled else _stacked(rows, passages, given) or whole


def _stacked(rows: list[Line], passages: list[Passage], given: Given) -> list[Reading]:
    """Several grids, if the rows begin to repeat the steps and each part is surely a grid."""
    parts = [it for it in until_repeated(rows, lambda row: _steps_of([row])) if it[1:]]
    if len(parts) < 2:
        return []
    readings = [reading for part in parts for reading in _best_cut(part, passages, given)]
    return readings if _merit(readings) >= _SURE else []


def _best_cut(rows: list[Line], passages: list[Passage], given: Given) -> list[Reading]:
    best: list[Reading] = []
    for cut in itertools.islice(_cuts(rows), _MOST_CUTS):
        used = [passages[row.passage] for row in cut]
        found = [reading._replace(passages=used) for reading in _read_rows(cut, given)]
        if _merit(best := max(best, found, key=_merit)) == _RIGHT:
            break
    return best


def _merit(readings: list[Reading]) -> int:
    """The worst reading's score: a point each for being plausible, readable, sure and right."""
    merits = (1 + bool(it.board) + it.is_sure + bool(it.tour) for it in readings)
    return min(merits, default=0)


def _rows_of(passages: list[Passage]) -> Iterator[Line]:
    """The lines that may be rows, without the words beside them or a mark after their labels."""
    for at, passage in enumerate(passages):
        rows = "squares" if _is_list(passage) else passage.text
        for number, text, *_ in table_lines(rows, passage.line):
            if text.strip(_PLAIN):
                row = re.sub(_AFTERWORD, "", text)
                row = row[prompt.end() :] if (prompt := re.match(_PROMPT, row[:200])) else row
                if row != text and len(re.findall("[0-9]+", row)) >= FEW:
                    text = row
                    if prompt:  # like a title, it ends the paragraph above
                        yield Line(number, "prompt")
            yield Line(number, re.sub(_LABEL, r"\1 ", text), passage=at)


def _is_list(passage: Passage) -> bool:
    """Two or three columns may be squares or steps. Squares repeat numbers; steps do not."""
    if passage.size <= FEW or passage.wording.spelling == ALGEBRAIC:
        return passage.size > FEW
    number = "(?<!-)[1-9][0-9]*" if passage.wording.numbers == 3 else "(?<!-)[0-9]+"
    numbers = re.findall(number, passage.text[:10_000])
    return len(set(numbers)) <= 0.6 * len(numbers)


def _steps_of(paragraph: list[Line]) -> set[int]:
    cells = tokens_of(" ".join(row.text for row in paragraph))
    return set() if len(paragraph) == 1 and is_axis(cells) else set(steps_among(cells))


def _cuts(rows: list[Line]) -> Iterator[list[Line]]:
    """All the rows, and then fewer: a first or last row with few new steps may be a heading."""
    yield rows
    times = Counter(step for row in rows for step in steps_among(row.tokens()))

    def worth(edge: int) -> tuple[int, int]:
        cells = rows[edge].tokens()
        return sum(times[it] == 1 and it <= len(times) for it in steps_among(cells)), len(cells)

    while len(rows) > 2 and worth(edge := min((0, -1), key=worth))[0] < FEW:
        cut, rows = rows[edge], rows[1:] if edge == 0 else rows[:-1]
        if "." in cut.tokens() and len(cut.tokens()) == len(rows[edge].tokens()):
            return  # It is a row of a puzzle, and what is left could pass for a tiny tour.
        times -= Counter(steps_among(cut.tokens()))
        if cut.passage != rows[edge].passage:  # a passage is read whole, or not at all
            yield rows


def _read_rows(rows: list[Line], given: Given) -> list[Reading]:
    """Several grids, if the columns begin to repeat the steps; else one, if it is plausible."""
    try:
        whole = read_grid(table := read_table(rows).trimmed(), given)
        parts = [] if whole.tour else _side_by_side(table)
        if len(parts) > 1 and all(min(part.shape) > 1 for part in parts):
            readings = [read_grid(part, given) for part in parts]
            if all(reading.is_sure for reading in readings):
                return readings
    except InputError as error:
        whole = Reading(rows[0].number, "", error)
    return [whole] if whole.is_sure or whole.tour else _if_plausible(whole, rows, given)


def _if_plausible(reading: Reading, rows: list[Line], given: Given) -> list[Reading]:
    """The reading, if the rows fit the given board or make a table of mostly different steps."""
    cells = [cell for row in rows for cell in row.tokens()]
    numbers, shape = steps_among(cells), (len(rows), len(cells) / len(rows))
    steps = {number for number in numbers if number <= len(cells) + 1}
    if min(shape) > 1 and len(steps) > 0.6 * len(numbers):
        return [reading._replace(is_sure=len(steps) > max(3 * FEW, 0.7 * len(cells)))]
    return [reading] if given.board and shape == (given.board.rows, given.board.cols) else []


def _side_by_side(table: Table) -> list[Table]:
    columns = list(zip(*table.cells, strict=True))
    sides = until_repeated(columns, lambda column: set(steps_among(column)))
    parts = [table._replace(cells=list(map(list, zip(*side, strict=True)))) for side in sides]
    return [without_side_labels(part).trimmed() for part in parts]
