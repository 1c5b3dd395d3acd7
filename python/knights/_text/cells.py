"""The tokeniser for tours, boards and clues: from text to lines, and from lines to rows of cells.

A *cell* is a number, a letter or a mark. A *row* is a line of nothing but cells and separators.
A *paragraph* is a run of rows with no blank line or title between them.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from knights._text.notations import in_plain_notation

DELIMITERS = "|;\t,"  # the first that splits the rows well is used
LARGEST = 10**12  # Every larger number is read as this one.

_FOLD = "\f"  # a line end inside brackets; `decode` leaves none of these
SPLIT = "\v\n"  # a line end that we insert, and that line numbers must not count
TO_SPACES = str.maketrans(dict.fromkeys(DELIMITERS, " "))
_BRACKETS_TO_SPACES = str.maketrans(dict.fromkeys("[]{}():\\" + _FOLD, " "))

_NUMBER = r"[-+]?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]{1,3})?"
_CELL = rf"{_NUMBER}|[^\w\s]++|_++|[xX]++|[a-zA-Z]|(?i:null|none|nan|n/?a)"
_OPEN, _CLOSE, _INNER = r"[\[{(]", r"[\]})]", r"[^\[\]{}()]"
_GROUP = rf"{_OPEN}{_INNER}*+{_CLOSE}"
_CUT_SHORT = rf"{_OPEN}\s*+[0-9][\s0-9,]*+"
_NESTED = rf"{_OPEN}\s*+(?:{_GROUP}(?:[\s,]*+{_GROUP})*+|{_CUT_SHORT})"
_ROW_GROUP = rf"(?={_OPEN}\s*+[^\s,\[\]{{}}()]*+\s*+{_INNER}){_GROUP}"  # with more than one cell
_ROWS = rf"{_ROW_GROUP}(?:[ \t,{_FOLD}]*+{_ROW_GROUP})++"
_BETWEEN = rf"{_CLOSE}[\s,]*+{_OPEN}"


class Line(NamedTuple):
    number: int
    text: str
    after: str = ""  # what is above a paragraph's first row: "words" or "blank"
    passage: int = 0  # the index of the passage that holds it

    def tokens(self) -> list[str]:
        return tokens_of(self.text)


def tidy(text: str) -> str:
    """Text in plain notation, with each nested list on one line."""
    text = in_plain_notation(text, SPLIT)
    if any(bracket in text for bracket in "[{("):
        text = re.sub(_NESTED, lambda nest: nest[0].replace("\n", _FOLD), text)
    return text


def tokens_of(text: str) -> list[str]:
    return text.translate(TO_SPACES).split()


def line_ends(text: str) -> int:
    """How many line ends the text had before it was tidied."""
    return text.count("\n") + text.count(_FOLD) - text.count(SPLIT[0])


def lines_of(text: str, number: int = 1) -> Iterator[Line]:
    for line in text.split("\n"):
        yield Line(number, line.removesuffix(SPLIT[0]))
        number += 1 + line_ends(line)


def table_lines(text: str, number: int = 1) -> Iterator[Line]:
    """The lines, with one for each row of a nested list."""

    def in_rows(nest: re.Match[str]) -> str:
        rows = re.sub(_BETWEEN, lambda gap: _FOLD * gap[0].count(_FOLD) + SPLIT, nest[0][1:-1])
        return SPLIT + rows + SPLIT

    return lines_of(re.sub(_ROWS, in_rows, text) if re.search(_OPEN, text) else text, number)


def number_in(cell: str) -> int | None:
    """The whole number that a cell such as `12`, `012` or `12.0` holds, if it holds one."""
    if cell.isdecimal() and len(cell) < 10:
        return int(cell)
    if not re.fullmatch(_NUMBER, cell):
        return None
    value = max(-LARGEST, min(float(cell), LARGEST))
    return int(value) if value == int(value) else None


def steps_among(cells: Sequence[str]) -> list[int]:
    """The positive numbers in the cells. 0 is left out, as it may be a hole."""
    try:
        return [step for step in map(int, cells) if step > 0]
    except ValueError:
        return [number for number in map(number_in, cells) if number and number > 0]


def is_cell(token: str) -> bool:
    return token.isdecimal() or re.fullmatch(_CELL, token) is not None


def paragraphs_of(
    lines: Iterable[Line], belongs: Callable[[str], bool] = is_cell, drawn: str = ""
) -> Iterator[list[Line]]:
    """`belongs` says which tokens a row may hold. A line of the marks in `drawn` is not a rule."""
    rows: list[Line] = []
    before, after = Line(0, ""), "blank"
    for line in lines:
        if is_rule(text := line.text) and text.strip(drawn + " "):
            continue
        bare = text.translate(_BRACKETS_TO_SPACES)
        line = line if bare == text else line._replace(text=bare if bare.strip(" ,;") else "")
        tokens = line.tokens()
        is_row = line.text.strip(" ") and ("".join(tokens).isdecimal() or all(map(belongs, tokens)))
        if is_row or (rows and _is_mistyped_row(line, before, belongs)):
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


def is_rule(line: str) -> bool:
    """A line of a frame or of Markdown, as against a row of holes such as `- - -`."""
    marks = line.strip()
    if not marks or marks.strip("-+=_|: ") or not marks.strip("|: "):
        return False
    return re.search(r"[-=_]{3}|[-=]\+|\+[-=]|:-|-:|\|--?\||=", marks) is not None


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
