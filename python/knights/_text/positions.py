"""Writes the board of a search, for `print` and for `knights watch`."""

from collections.abc import Callable, Iterable

from knights._model.board import Board
from knights._model.position import Candidate, Position
from knights._model.squares import Square, algebraic, column_name

LEGEND = "N knight  (3) onward moves  x tried  - pruned"

_PRINTED_WIDTH, _PRINTED_ROWS = 200, 40


def position_text(position: Position) -> str:
    lines = board_lines(position, _PRINTED_WIDTH, _PRINTED_ROWS)
    moves = candidates_text(position.problem.board, position.candidates)
    return "\n".join([*map(str.rstrip, lines), position.tally, f"moves: {moves}"])


def candidates_text(board: Board, candidates: Iterable[Candidate]) -> str:
    words = (
        f"{algebraic(square, board.rows)}({onward}{'' if fate == 'waiting' else f' {fate}'})"
        for square, onward, fate in candidates
    )
    return " ".join(words) or "none"


def board_lines(
    position: Position,
    width: int,
    height: int,
    paint: Callable[[str, str], str] = lambda text, kind: text,
) -> list[str]:
    """As much of the board as fits, around the knight, with its labels.

    `paint` is given the text of each square, and its kind: "empty", "clue", "visited", "knight",
    or the fate of a candidate.
    """
    board = position.problem.board
    margin, cell_width = len(str(board.rows)), max(4, len(str(position.problem.size)) + 2)
    top_row, top_col = position.path[-1] if position.path else (0, 0)
    rows = _window(top_row, board.rows, height)
    cols = _window(top_col, board.cols, (width - margin) // cell_width)
    marks = _marks(position)

    def cell(square: Square) -> str:
        text, kind = marks.get(square, ("" if square in board.holes else ". ", "empty"))
        return " " * (cell_width - len(text)) + paint(text, kind)

    lines = [
        f"{board.rows - row:{margin}}" + "".join(cell((row, col)) for col in cols) for row in rows
    ]
    letters = "".join(f"{column_name(col)} ".rjust(cell_width) for col in cols)
    return [*lines, " " * margin + letters]


def _marks(position: Position) -> dict[Square, tuple[str, str]]:
    """The text and kind of each square that is not empty."""
    marks = {square: (f"{step} ", "clue") for step, square in position.problem.clues}
    marks |= {square: (f"{step} ", "visited") for step, square in enumerate(position.path, 1)}
    for square, onward, fate in position.candidates:
        marks[square] = {"waiting": f"({onward})", "tried": "x ", "pruned": "- "}[fate], fate
    if position.path and not position.is_tour:
        marks[position.path[-1]] = " N ", "knight"
    return marks


def _window(centre: int, side: int, room: int) -> range:
    length = max(1, min(side, room))
    first = max(0, min(centre - length // 2, side - length))
    return range(first, first + length)
