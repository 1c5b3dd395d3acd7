"""Pictures of unfinished paths and faulty tours, with every fault in red."""

import itertools
from collections import Counter, defaultdict

from knights._model.attempt import Attempt
from knights._model.board import Board, attacks, require_at_most, square_count, squares_of
from knights._model.squares import Square
from knights._svg.canvas import INK, RED, Point, squares_outline
from knights._svg.outlines import move_outline
from knights._svg.paths import (
    COLOURS,
    board_canvas,
    disc,
    pen_width,
    step_font,
    strokes,
)

MAX_CELLS = 1024 * 1024  # Each move is drawn on its own, and a stray square may span any board.

_BLUE = COLOURS[1]


def attempt_picture(attempt: Attempt, verdict: str, style: str, culprit: Square | None) -> str:
    """The `verdict` is the caption. A `culprit` is marked as well as the faults that show."""
    board = attempt.board
    require_at_most(board, MAX_CELLS, "a picture of a faulty tour")
    visits = sorted(zip(attempt.steps.tolist(), map(tuple, attempt.squares.tolist()), strict=True))
    moves, bad_jumps = _outlines(board, visits)
    wrong = _wrong_squares(board, visits) | ({culprit} if culprit else set())
    is_faulty = bool(bad_jumps or wrong)  # and not merely unfinished

    canvas = board_canvas(board, verdict, style)
    font, colour = step_font(canvas, square_count(board)), "#000" if canvas.bare else _BLUE
    if 2 * len(visits) > square_count(board) and (is_faulty or not canvas.bare):
        missed = squares_outline({*squares_of(board)} - {square for _, square in visits})
        canvas.add_in_cells(f'fill="{RED}" opacity=".25"', [f'<path d="{missed}"/>'])
    pen = pen_width(canvas, font)
    canvas.add(strokes(canvas, pen, [f'<path d="{moves}" stroke="{colour}"/>']))
    if bad_jumps:
        canvas.add(strokes(canvas, 2 * pen, [f'<path d="{bad_jumps}" stroke="{RED}"/>']))

    steps_on = defaultdict(list)
    for step, square in visits:
        steps_on[square].append(step)
    for square, steps in steps_on.items():
        is_start = square == visits[0][1]
        if font or is_start or square in wrong:
            words = ",".join(map(str, steps[:2]))
            size = font and font * min(1, 3.2 / len(words))
            shade, solid = (RED, True) if square in wrong else (colour, is_start)
            canvas.add(disc(canvas, _in_sight(board, square), words, size, shade, solid))
    canvas.add_caption(verdict, RED if is_faulty else INK)
    return canvas.svg()


def _outlines(board: Board, visits: list[tuple[int, Square]]) -> tuple[str, str]:
    """The legal moves, and the other jumps. Of two squares with one number, either may fit."""
    squares_at = defaultdict(list)
    for step, square in visits:
        squares_at[step].append(square)
    moves, bad_jumps = [], []
    for step, origins in squares_at.items():
        jumps = list(itertools.product(origins[:2], squares_at.get(step + 1, [])[:2]))
        inside = [jump for jump in jumps if all(_is_inside(board, square) for square in jump)]
        if legal := [move_outline(board, *jump) for jump in inside if attacks(board, *jump)]:
            moves += legal
        elif jumps:
            (row, col), (to_row, to_col) = (_in_sight(board, square) for square in jumps[0])
            bad_jumps.append(f"M{col} {row}L{to_col} {to_row}")
    return "".join(moves), "".join(bad_jumps)


def _wrong_squares(board: Board, visits: list[tuple[int, Square]]) -> set[Square]:
    """Those off the board or visited twice, and those whose number is repeated or follows a gap."""
    times_numbered = Counter(step for step, _ in visits)
    times_visited = Counter(square for _, square in visits)
    return {
        square
        for step, square in visits
        if not _is_inside(board, square)
        or square in board.holes
        or times_visited[square] > 1
        or times_numbered[step] > 1
        or not (step in (0, 1) or step - 1 in times_numbered)
    }


def _is_inside(board: Board, square: Square) -> bool:
    return 0 <= square[0] < board.rows and 0 <= square[1] < board.cols


def _in_sight(board: Board, square: Square) -> Point:
    """The square or, if it is off the board, the nearest point on the edge."""
    row, col = square
    return min(max(row, -0.5), board.rows - 0.5), min(max(col, -0.5), board.cols - 0.5)
