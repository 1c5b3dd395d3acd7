"""Pictures of boards and tours, and the lines, discs and knight that other pictures share."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, TypeAlias

from knights._model.board import Board, describe_board, piece_name
from knights._model.squares import Square, algebraic
from knights._model.tour import Tour
from knights._model.tour_check import PathArray
from knights._model.walk import PIECE
from knights._run.checks import check_choice
from knights._svg.canvas import INK, LEGIBLE, Canvas, Point, blend, font_to_fit, text
from knights._svg.outlines import move_outline, path_outline

Style: TypeAlias = Literal["numbered", "lines"]
STYLES: tuple[Style, ...] = ("numbered", "lines")

COLOURS = "#0b7a6b", "#1f5fae", "#6a3fa0", "#c0283f"  # from the start to the end
_SHADES = 96
_SECONDS_A_MOVE, _LONGEST_ANIMATION = 0.4, 600
_HAIRLINE = 0.5  # pixels; round corners on a thinner line cannot be seen, and are slow to draw
DISC = 0.26  # the radius behind a step number, in squares
_KNIGHT = (  # a hundred units tall, about the origin
    "M-30 46V38H-24C-24 20-6 12-4-4C-10 2-18 0-24 8C-28 12-42 6-40-3C-34-14-30-20-26-28"
    "C-22-34-18-36-14-37L-13-50L-3-40C26-38 34-6 30 38H36V46ZM-19-23a2.5 2.5 0 1 0 .1-.1"
)


def tour_title(tour: Tour) -> str:
    board = tour.board
    return (
        f"{'A closed' if tour.is_closed else 'An open'} {piece_name(board)}'s tour of "
        f"{describe_board(board)}, from {algebraic(tour.start, board.rows)} "
        f"to {algebraic(tour.end, board.rows)}"
    )


def tour_picture(tour: Tour, *, animate: bool = False, style: str = "numbered") -> str:
    canvas = board_canvas(tour.board, tour_title(tour), style)
    _add_path(canvas, tour.squares, closed=tour.is_closed, animate=animate and len(tour) > 1)
    return canvas.svg()


def board_canvas(board: Board, title: str, style: str = "numbered") -> Canvas:
    canvas = Canvas(board, title, bare=check_choice("style", style, STYLES) == "lines")
    canvas.add_board()
    return canvas


def board_picture(board: Board, style: str = "numbered") -> str:
    return board_canvas(board, describe_board(board).capitalize(), style).svg()


def step_font(canvas: Canvas, last_step: int) -> float | None:
    """The size of the step numbers, or None if they are left out."""
    font = min(0.27 * canvas.cell, font_to_fit(len(str(last_step)), 1.75 * DISC * canvas.cell))
    return font if font >= LEGIBLE and not canvas.bare else None


def pen_width(canvas: Canvas, font: float | None) -> float:
    """In squares. A line is finer where it runs among numbers."""
    return 0.045 if font else min(0.2, max(0.06, 1.3 / canvas.cell))


def strokes(canvas: Canvas, pen: float, lines: Iterable[str]) -> str:
    join = "round" if pen * canvas.cell > _HAIRLINE else "bevel"
    return canvas.in_cells(
        f'fill="none" stroke-width="{pen:g}" stroke-linecap="round" stroke-linejoin="{join}"', lines
    )


def disc(
    canvas: Canvas, square: Point, words: str, font: float | None, colour: str, solid: bool = False
) -> str:
    """A ring on a square, or a `solid` disc, with the words inside it if there is a font."""
    x, y = canvas.centre(square)
    radius = DISC * canvas.cell if font else max(0.12 * canvas.cell, 3)
    ring = (
        f'<circle cx="{x:g}" cy="{y:g}" r="{radius:.1f}" fill="{colour if solid else "#fff"}" '
        f'stroke="{colour}" stroke-width="{max(1, 0.025 * canvas.cell):.1f}"/>'
    )
    return ring + (text(x, y, words, font, "#fff" if solid else INK) if font else "")


def knight(canvas: Canvas, square: Square, motion: str = "") -> str:
    scale = max(0.8, 22 / canvas.cell) / 100
    place = f"translate({square[1]} {square[0]}) scale({scale:g})"
    return canvas.in_cells(
        f'fill="{INK}" stroke="#fff" stroke-width="3" stroke-linejoin="round"',
        [f'<g><path d="{_KNIGHT}" transform="{place}"/>{motion}</g>'],
    )


def _add_path(canvas: Canvas, path: PathArray, *, closed: bool, animate: bool) -> None:
    board, font = canvas.board, step_font(canvas, len(path))
    start, end = tuple(path[0].tolist()), tuple(path[-1].tolist())
    seconds = min(_SECONDS_A_MOVE * len(path), _LONGEST_ANIMATION)
    loop = f'dur="{seconds:g}s" repeatCount="indefinite"' if animate else ""
    pen = pen_width(canvas, font)
    lines = list(_lines(board, path, ["#000000"] if canvas.bare else COLOURS, loop))
    if closed:
        dotted = f'stroke="{INK}" stroke-dasharray="{pen:g} {2.5 * pen:g}"'
        paint = 'stroke="#000000"' if canvas.bare else dotted
        lines.append(f'<path d="{move_outline(board, end, start)}" {paint}/>')
    canvas.add(strokes(canvas, pen, lines))
    if font:
        for index, (row, col) in enumerate(path[1:-1].tolist(), 1):
            colour = blend(COLOURS, index / (len(path) - 1))
            canvas.add(disc(canvas, (row, col), str(index + 1), font, colour))
    if not canvas.bare:
        _add_ends(canvas, {len(path): end, 1: start}, font)
    elif not closed:
        canvas.add(disc(canvas, end, "", None, "#000"), disc(canvas, start, "", None, "#000", True))
    if animate:
        # The motion is relative, so a viewer that cannot animate shows the knight at the start.
        route = path_outline(board, path, origin=start)
        canvas.add(knight(canvas, start, f'<animateMotion path="{route}" {loop}/>'))


def _lines(board: Board, path: PathArray, colours: Sequence[str], loop: str) -> Iterator[str]:
    """The path in stretches, each of one shade. In an animation, each is drawn in its turn."""
    moves = len(path) - 1
    stretches = max(min(moves, _SHADES), math.ceil(moves / PIECE), 1)
    bounds = sorted({moves * index // stretches for index in range(stretches + 1)})
    for first, last in itertools.pairwise(bounds):
        outline = path_outline(board, path[first : last + 1])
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
