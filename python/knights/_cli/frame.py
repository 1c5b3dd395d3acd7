"""A screenful of `knights watch`."""

import textwrap

from knights._cli.screen import styled
from knights._search.board_search import BoardSearch
from knights._search.positions import position_of
from knights._text.positions import LEGEND, board_lines, candidates_text

_FAINT = "2"
_STYLES = {"knight": "1;7", "waiting": "1;32", "empty": _FAINT, "clue": _FAINT}
_LINES_OF_TEXT = 9  # around the board


def frame(search: BoardSearch, width: int, height: int) -> list[str]:
    """The lines for a terminal of this size."""

    def fitted(text: str, most_lines: int = 1) -> list[str]:
        return textwrap.wrap(text, max(10, width - 1), max_lines=most_lines, placeholder=" ...")

    position = position_of(search)
    moves = candidates_text(search.problem.board, position.candidates)
    return [
        *fitted(f"{search.problem}, {search.order} order".capitalize()),
        "",
        *board_lines(position, width - 1, height - _LINES_OF_TEXT, _painted),
        "",
        *fitted(position.tally),
        *fitted(f"moves: {moves}", most_lines=2),
        *(styled(line, _FAINT) for line in fitted(f"{LEGEND}  Ctrl-C stops")),
    ]


def _painted(text: str, kind: str) -> str:
    return styled(text, _STYLES[kind]) if kind in _STYLES else text
