"""A search as `knights watch` shows it: a screenful, or a line."""

import textwrap

from knights._cli.screen import styled
from knights._model.squares import Square, algebraic, column_name
from knights._search.board_search import BoardSearch

_KNIGHT_STYLE, _CANDIDATE_STYLE, _FAINT_STYLE = "1;7", "1;32", "2"
_LEGEND = "N knight  (3) onward moves  x tried  - pruned  Ctrl-C stops"
_LINES_OF_TEXT = 9  # around the board


def frame(search: BoardSearch, width: int, height: int) -> list[str]:
    """The lines for a terminal of this size. Of a large board, the part around the knight."""

    def fitted(text: str, most_lines: int = 1) -> list[str]:
        return textwrap.wrap(text, max(10, width - 1), max_lines=most_lines, placeholder=" ...")

    return [
        *fitted(f"{search.problem}, {search.order} order".capitalize()),
        "",
        *_board_lines(search, width - 1, height - _LINES_OF_TEXT),
        "",
        *fitted(tally(search)),
        *fitted(f"moves: {candidates(search)}", most_lines=2),
        *(styled(line, _FAINT_STYLE) for line in fitted(_LEGEND)),
    ]


def tally(search: BoardSearch) -> str:
    stats = search.stats
    return (
        f"depth {search.depth} of {search.problem.size}, pushes {stats.pushes}, pops {stats.pops}"
    )


def candidates(search: BoardSearch) -> str:
    """The moves from the top in trying order, each with its onward count."""
    words = [
        f"{algebraic(square, search.problem.board.rows)}({onward}{fate and ' '}{fate})"
        for square, onward, fate in _moves(search)
    ]
    return " ".join(words) or "none"


def _moves(search: BoardSearch) -> list[tuple[Square, int, str]]:
    """Each move from the top, its onward count, and "tried", "pruned" or nothing."""
    if not search.depth:
        return []
    fates = dict.fromkeys(search.tried_at(search.depth), "tried")
    fates |= dict.fromkeys(search.unpruned_moves(), "")
    return [(square, onward, fates.get(square, "pruned")) for square, onward in search.moves()]


def _board_lines(search: BoardSearch, width: int, height: int) -> list[str]:
    board = search.problem.board
    margin, cell_width = len(str(board.rows)), max(4, len(str(search.problem.size)) + 2)
    top_row, top_col = search.top or (0, 0)
    rows = _window(top_row, board.rows, height)
    cols = _window(top_col, board.cols, (width - margin) // cell_width)
    marks = _marks(search)

    def cell(square: Square) -> str:
        text, style = marks.get(square, ("" if square in board.holes else ". ", _FAINT_STYLE))
        return " " * (cell_width - len(text)) + (styled(text, style) if style else text)

    lines = [
        f"{board.rows - row:{margin}}" + "".join(cell((row, col)) for col in cols) for row in rows
    ]
    letters = "".join(f"{column_name(col)} ".rjust(cell_width) for col in cols)
    return [*lines, " " * margin + letters]


def _marks(search: BoardSearch) -> dict[Square, tuple[str, str]]:
    """The text and style of each square that is not empty."""
    marks = {square: (f"{step} ", _FAINT_STYLE) for step, square in search.problem.clues}
    marks |= {square: (f"{step} ", "") for step, square in enumerate(search.path(), 1)}
    for square, onward, fate in _moves(search):
        text = {"": f"({onward})", "tried": "x ", "pruned": "- "}[fate]
        marks[square] = text, "" if fate else _CANDIDATE_STYLE
    if search.top is not None and search.tour() is None:
        marks[search.top] = " N ", _KNIGHT_STYLE
    return marks


def _window(centre: int, side: int, room: int) -> range:
    length = max(1, min(side, room))
    first = max(0, min(centre - length // 2, side - length))
    return range(first, first + length)
