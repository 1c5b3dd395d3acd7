"""Pictures of boards, of tours, and of unfinished or faulty ones, with every fault in red."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from knights._io.canvas import (
    COLOURS,
    INK,
    LABEL,
    RED,
    Canvas,
    Point,
    blend,
    board_canvas,
    move_outline,
    notice,
    path_outline,
    squares_outline,
    text,
    wrapped,
)
from knights._model.layout import (
    Layout,
    attacks,
    describe_board,
    require_at_most,
    square_count,
    squares_of,
)
from knights._model.squares import Square
from knights._model.walk import PIECE, Attempt, Walk, describe_tour

_SHADES = 96
_SECONDS_A_MOVE, _LONGEST_ANIMATION = 0.4, 600

_NOTICE_WIDTH = 400  # pixels
MAX_CELLS = 1024 * 1024  # Each move is drawn on its own, and a stray square may span any board.

_BLUE = COLOURS[1]


def tour_picture(tour: Walk, *, animate: bool = False, style: str = "numbered") -> str:
    canvas = board_canvas(tour.board, describe_tour(tour), style)
    _add_tour(canvas, tour, animate=animate and len(tour) > 1)
    return canvas.svg()


def board_picture(board: Layout, style: str = "numbered") -> str:
    return board_canvas(board, describe_board(board).capitalize(), style).svg()


def _add_tour(canvas: Canvas, tour: Walk, *, animate: bool) -> None:
    font, start, end, closed = canvas.step_font(len(tour)), tour.start, tour.end, tour.is_closed
    seconds = min(_SECONDS_A_MOVE * len(tour), _LONGEST_ANIMATION)
    loop = f'dur="{seconds:g}s" repeatCount="indefinite"' if animate else ""
    pen = canvas.pen_width(font)
    lines = list(_lines(tour, ("#000000",) if canvas.bare else COLOURS, loop))
    if closed:
        dotted = f'stroke="{INK}" stroke-dasharray="{pen:g} {2.5 * pen:g}"'
        paint = 'stroke="#000000"' if canvas.bare else dotted
        lines.append(f'<path d="{move_outline(tour.board, end, start)}" {paint}/>')
    canvas.add(canvas.strokes(pen, lines))
    if font:
        for index, (row, col) in enumerate(tour.squares[1:-1].tolist(), 1):
            colour = blend(COLOURS, index / (len(tour) - 1))
            canvas.add(canvas.disc((row, col), str(index + 1), font, colour))
    if not canvas.bare:
        _add_ends(canvas, {len(tour): end, 1: start}, font)
    elif not closed:
        canvas.add(canvas.disc(end, "", None, "#000"), canvas.disc(start, "", None, "#000", True))
    if animate:
        # The motion is relative, so a viewer that cannot animate shows the knight at the start.
        route = path_outline(tour, range(len(tour) - 1), origin=start)
        canvas.add(canvas.knight(start, f'<animateMotion path="{route}" {loop}/>'))


def _lines(tour: Walk, colours: tuple[str, ...], loop: str) -> Iterator[str]:
    """The path in stretches, each of one shade. In an animation, each is drawn in its turn."""
    moves = len(tour) - 1
    stretches = max(min(moves, _SHADES), math.ceil(moves / PIECE), 1)
    bounds = sorted({moves * index // stretches for index in range(stretches + 1)})
    for first, last in itertools.pairwise(bounds):
        outline = path_outline(tour, range(first, last))
        line = f'path d="{outline}" stroke="{blend(colours, first / max(1, moves - 1))}"'
        if loop:
            yield f'<{line} opacity=".15"/>'
            yield (
                f'<{line} pathLength="1" stroke-dasharray="1 2">'
                f'<animate attributeName="stroke-dashoffset" values="1.01;1.01;0;0" '
                f'keyTimes="0;{first / moves:.6f};{last / moves:.6f};1" {loop}/></path>'
            )
        else:
            yield f"<{line}/>"


def _add_ends(canvas: Canvas, ends: dict[int, Square], font: float | None) -> None:
    """A disc at the start and a square at the end, which differ in black and white too."""
    radius = max(0.31 * canvas.cell, 5)
    for step, square in ends.items():
        name, colour, rounding = ("start", 0, radius) if step == 1 else ("end", -1, radius / 5)
        x, y = canvas.centre(square)
        canvas.add(
            f'<rect x="{x - radius:.1f}" y="{y - radius:.1f}" width="{2 * radius:.1f}" '
            f'height="{2 * radius:.1f}" rx="{rounding:.1f}" fill="{COLOURS[colour]}" '
            f'stroke="#fff"><title>{name}</title></rect>'
        )
        if font is not None:
            canvas.add(text(x, y, str(step), font, "#fff"))


def attempt_picture(attempt: Attempt, verdict: str, style: str, culprit: Square | None) -> str:
    """The `verdict` is the caption. A `culprit` is marked as well as the faults that show."""
    board = attempt.board
    require_at_most(board, MAX_CELLS, "a picture of a faulty tour")
    visits = sorted(zip(attempt.steps.tolist(), map(tuple, attempt.squares.tolist()), strict=True))
    moves, bad_jumps = _outlines(board, visits)
    wrong = _wrong_squares(board, visits) | ({culprit} if culprit else set())
    is_faulty = bool(bad_jumps or wrong)  # and not merely unfinished

    canvas = board_canvas(board, verdict, style)
    font, colour = canvas.step_font(square_count(board)), "#000" if canvas.bare else _BLUE
    if 2 * len(visits) > square_count(board) and (is_faulty or not canvas.bare):
        missed = squares_outline({*squares_of(board)} - {square for _, square in visits})
        canvas.add_in_cells(f'fill="{RED}" opacity=".25"', [f'<path d="{missed}"/>'])
    pen = canvas.pen_width(font)
    canvas.add(canvas.strokes(pen, [f'<path d="{moves}" stroke="{colour}"/>']))
    if bad_jumps:
        canvas.add(canvas.strokes(2 * pen, [f'<path d="{bad_jumps}" stroke="{RED}"/>']))

    steps_on = defaultdict(list)
    for step, square in visits:
        steps_on[square].append(step)
    for square, steps in steps_on.items():
        is_start = square == visits[0][1]
        if font or is_start or square in wrong:
            words = ",".join(map(str, steps[:2]))
            size = font and font * min(1, 3.2 / len(words))
            shade, solid = (RED, True) if square in wrong else (colour, is_start)
            canvas.add(canvas.disc(_in_sight(board, square), words, size, shade, solid))
    canvas.add_caption(verdict, RED if is_faulty else INK)
    return canvas.svg()


def notice_picture(verdict: str) -> str:
    """For a file in which there is nothing to draw."""
    return notice(wrapped(verdict, _NOTICE_WIDTH, LABEL), verdict, RED)


def _outlines(board: Layout, visits: list[tuple[int, Square]]) -> tuple[str, str]:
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


def _wrong_squares(board: Layout, visits: list[tuple[int, Square]]) -> set[Square]:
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


def _is_inside(board: Layout, square: Square) -> bool:
    return 0 <= square[0] < board.rows and 0 <= square[1] < board.cols


def _in_sight(board: Layout, square: Square) -> Point:
    """The square or, if it is off the board, the nearest point on the edge."""
    row, col = square
    return min(max(row, -0.5), board.rows - 0.5), min(max(col, -0.5), board.cols - 0.5)
