"""The table of cells in a drawing. Unlike a tour's grid, a drawing may run its cells together."""

import re

from knights._errors import InputError
from knights._text.cells import Line, is_cell, number_in, paragraphs_of, table_lines, tidy
from knights._text.symbols import CROSSES, ENDS, PLAIN, STARTS, SURE_SQUARES, SYMBOLS
from knights._text.table import Table, read_table

SOLUTIONS = "Solutions, with the clues in brackets"  # the line that ends the puzzles on our sheets

_CHARACTERS = "".join(SYMBOLS | STARTS | ENDS) + "0123456789"
_WORDS_OF_SYMBOLS = "(?i)no|on|ok|so|one|see|[1-9][0-9]?x[1-9][0-9]?"  # as in a title
_BOXES = r"(?m)^ *+(?:\[ *+(?:[0-9]++|[^\s\[\]])?+ *+\] *+){2,}+$"  # [ ][X][12]


def drawn_table(text: str) -> Table:
    text = text.partition(SOLUTIONS)[0]
    text = re.sub(_BOXES, lambda row: re.sub(r"\] *\[|[\[\]]", "|", row[0].strip()), text)
    paragraphs = paragraphs_of(table_lines(tidy(text)), _may_be_drawn, drawn=_dashes_in_use(text))
    rows = [row for paragraph in paragraphs for row in paragraph]
    if not any(map(Line.tokens, rows)):
        raise InputError(
            "the text draws no board: write a line for each row, with . for a square, "
            "# for a hole, S for a start and numbers for clues"
        )
    if _is_compact([row.tokens() for row in rows]):
        rows = list(map(_spread, rows))
    table = read_table(rows[_states_the_size([row.tokens() for row in rows]) :], is_drawn=True)
    if table.doubt:
        raise InputError(table.doubt)
    return _without_margins(table)


def _states_the_size(rows: list[list[str]]) -> bool:
    """Whether the first row is a heading such as `8`, `6 8` or `6 x 8`."""
    size = re.fullmatch(r"(?:# )?([0-9]+)(?: [xX])?(?: ([0-9]+))?", " ".join(rows[0]))
    found = {frozenset([str(len(rows) - 1), str(len(row))]) for row in rows[1:]}
    if size is None or len(rows) <= 3 or len(rows[0]) == 2 == len(rows[1]):  # or a row of clues
        return False
    return found == {frozenset(size.groups(size[1]))}


def _is_all_symbols(token: str) -> bool:
    return not token.strip(_CHARACTERS)


def _may_be_drawn(token: str) -> bool:
    return is_cell(token) or (_is_all_symbols(token) and not re.fullmatch(_WORDS_OF_SYMBOLS, token))


def _dashes_in_use(text: str) -> str:
    """Beside a row such as `-#--`, the line `----` is another row, and not a rule."""
    words = filter(_is_all_symbols, set(re.split(r"[\s|,]+", text)))
    mixed = "".join(word for word in words if re.search("[^-+_1-9]", word) or word.count("1") > 1)
    return "".join(dash for dash in "-_" if dash in mixed)


def _is_compact(rows: list[list[str]]) -> bool:
    """Whether each character is a cell, as in `..#.`, rather than each token, as in `.. 12`."""
    if all(len(row) <= 1 for row in rows):
        return True
    tokens = {token for row in rows for token in row} - STARTS - ENDS
    runs = {token for token in tokens if number_in(token) is None or not token.strip("0")}
    if any(len(set(run)) > 1 and _is_all_symbols(run) for run in runs):
        return True
    return len(set(map(len, runs))) > 1 and all(map(_is_all_symbols, runs))


def _spread(row: Line) -> Line:
    is_axis = row.text.strip() in "0123456789"
    if re.search("[2-9][0-9]|[0-9][2-9]", row.text) and not is_axis:
        raise InputError(
            f"line {row.number}: digits side by side could be one clue or several; "
            "put spaces between all the cells"
        )
    return row._replace(text=" ".join(row.text))


def _without_margins(table: Table) -> Table:
    """Drop the empty edges and rows that a spreadsheet adds, unless empty cells are the squares."""
    trimmed = table.trimmed()
    filled = [index for index, row in enumerate(trimmed.cells) if any(row)]
    is_solid = all(all(trimmed.cells[index]) for index in filled)
    symbols = {cell for row in table.cells for cell in row if cell}
    shows_squares = symbols & (SURE_SQUARES | PLAIN) or (
        symbols & CROSSES and is_solid and min(len(filled), trimmed.shape[1]) > 2
    )
    if table.delimited and not shows_squares:
        return table
    return trimmed.only(filled) if is_solid else trimmed
