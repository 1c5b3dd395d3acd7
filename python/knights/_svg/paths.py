"""Pictures of tours, and of the paths on the way to them."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, describe_board, jumps_of, piece_name
from knights._model.squares import Square, algebraic
from knights._model.tour import Tour
from knights._model.tour_check import Path, directions_along
from knights._model.walk import PIECE
from knights._run.checks import counted
from knights._svg.canvas import INK, LEGIBLE, Canvas, blend, font_to_fit, text, too_large

_COLOURS = "#0b7a6b", "#1f5fae", "#6a3fa0", "#c0283f"  # from the start to the end
_SHADES = 96
_SECONDS_A_MOVE, _LONGEST_ANIMATION = 0.4, 600
_HAIRLINE = 0.5  # pixels; round corners on a thinner line cannot be seen, and are slow to draw
_DISC = 0.26  # the radius behind a step number, in squares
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


def tour_picture(tour: Tour, *, animate: bool = False) -> str:
    canvas = Canvas(tour.board, tour_title(tour))
    canvas.add_chequers()
    _add_path(canvas, tour.squares, closed=tour.is_closed, animate=animate and len(tour) > 1)
    return canvas.svg()


def path_picture(board: Board, path: Sequence[Square]) -> str:
    """For a notebook: a board with a legal path on it, which may be empty."""
    title = describe_board(board).capitalize()
    if path:
        title += f", and a path of {counted(len(path), 'square')}"
    if summary := too_large(board, title):
        return summary
    canvas = Canvas(board, title)
    canvas.add_chequers()
    if path:
        _add_path(canvas, np.array(path), closed=False, animate=False)
    return canvas.svg()


def _add_path(canvas: Canvas, path: Path, *, closed: bool, animate: bool) -> None:
    font = min(0.27 * canvas.cell, font_to_fit(len(str(len(path))), 1.75 * _DISC * canvas.cell))
    numbered = font >= LEGIBLE
    seconds = min(_SECONDS_A_MOVE * len(path), _LONGEST_ANIMATION)
    loop = f'dur="{seconds:g}s" repeatCount="indefinite"' if animate else ""
    pen = 0.045 if numbered else min(0.2, max(0.06, 1.3 / canvas.cell))
    lines = list(_lines(canvas.board, path, loop))
    if closed:
        (row, col), (to_row, to_col) = path[-1], path[0]
        closing = f"M{col} {row}L{to_col} {to_row}"
        dashes = f"{pen:g} {2.5 * pen:g}"
        lines.append(f'<path d="{closing}" stroke="{INK}" stroke-dasharray="{dashes}"/>')
    join = "round" if pen * canvas.cell > _HAIRLINE else "bevel"
    canvas.add_in_cells(
        f'fill="none" stroke-width="{pen:g}" stroke-linecap="round" stroke-linejoin="{join}"', lines
    )
    if numbered:
        _add_numbers(canvas, path, font)
    _add_ends(canvas, path, font if numbered else None)
    if animate:
        _add_knight(canvas, path, loop)


def _lines(board: Board, path: Path, loop: str) -> Iterator[str]:
    """The path in stretches, each of one shade. In an animation, each is drawn in its turn."""
    moves = len(path) - 1
    stretches = max(min(moves, _SHADES), math.ceil(moves / PIECE), 1)
    bounds = sorted({moves * index // stretches for index in range(stretches + 1)})
    for first, last in itertools.pairwise(bounds):
        outline = _outline(board, path[first : last + 1])
        line = f'path d="{outline}" stroke="{blend(_COLOURS, first / max(1, moves - 1))}"'
        if loop:
            yield f'<{line} opacity=".15"/>'
            yield (
                f'<{line} pathLength="1" stroke-dasharray="1 2">'
                f'<animate attributeName="stroke-dashoffset" values="1.01;1.01;0;0" '
                f'keyTimes="0;{first / moves:.6f};{last / moves:.6f};1" {loop}/></path>'
            )
        else:
            yield f"<{line}/>"


def _outline(board: Board, path: Path, origin: Square = (0, 0)) -> str:
    jumps, start = jumps_of(board.leaper), path[0] - origin
    words: NDArray[np.bytes_] = np.array([b" %d %d" % (across, down) for down, across in jumps])
    moves = words[directions_along(board, path)].tobytes().replace(b"\0", b"")
    return f"M{start[1]} {start[0]}l{moves.replace(b' -', b'-').decode().lstrip()}"


def _add_numbers(canvas: Canvas, path: Path, font: float) -> None:
    between = list(enumerate(path.tolist(), 1))[1:-1]
    discs = (
        f'<circle cx="{col}" cy="{row}" r="{_DISC}" '
        f'stroke="{blend(_COLOURS, (step - 1) / (len(path) - 1))}"/>'
        for step, (row, col) in between
    )
    canvas.add_in_cells('fill="#fff" stroke-width=".025"', discs)
    canvas.add(*(text(*canvas.centre(square), str(step), font, INK) for step, square in between))


def _add_ends(canvas: Canvas, path: Path, font: float | None) -> None:
    """A disc at the start and a square at the end, which differ in black and white too."""
    radius = max(0.31 * canvas.cell, 5)
    for step, square in {len(path): path[-1].tolist(), 1: path[0].tolist()}.items():
        name, colour, rounding = ("start", 0, radius) if step == 1 else ("end", -1, radius / 5)
        x, y = canvas.centre(square)
        canvas.add(
            f'<rect x="{x - radius:.1f}" y="{y - radius:.1f}" width="{2 * radius:.1f}" '
            f'height="{2 * radius:.1f}" rx="{rounding:.1f}" fill="{_COLOURS[colour]}" '
            f'stroke="#fff"><title>{name}</title></rect>'
        )
        if font is not None:
            canvas.add(text(x, y, str(step), font, "#fff"))


def _add_knight(canvas: Canvas, path: Path, loop: str) -> None:
    # The motion is relative to the start, so a viewer that cannot animate shows the knight there.
    row, col = path[0].tolist()
    route = _outline(canvas.board, path, origin=(row, col))
    scale = max(0.8, 22 / canvas.cell) / 100
    knight = f'<path d="{_KNIGHT}" transform="translate({col} {row}) scale({scale:g})"/>'
    canvas.add_in_cells(
        f'fill="{INK}" stroke="#fff" stroke-width="3" stroke-linejoin="round"',
        [f'<g>{knight}<animateMotion path="{route}" {loop}/></g>'],
    )
