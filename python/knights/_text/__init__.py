"""Tours and boards as text. `write` makes it; `read` and `boards` understand it."""

from knights._model.board import Board
from knights._model.squares import Square


def parse_board(text: str | bytes) -> tuple[Board, dict[int, Square]]:
    """The board that a drawing shows, and its clues. A marked start is clue 1.

    Draw a line for each row: `.` for a square, `#` for a hole, `S` for the start, and numbers for
    clues. Other common symbols are understood; a drawing with two meanings raises `InputError`.
    """
    from knights._text.boards import read_drawing

    drawing = read_drawing(text)
    return drawing.board, drawing.clues
