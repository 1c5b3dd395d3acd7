"""A table of counts as a heat map."""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, describe_board, squares_of
from knights._model.squares import algebraic
from knights._svg.canvas import INK, LEGIBLE, Canvas, blend, font_to_fit, label, text

_SCALE = "#fdf3c4", "#f7b955", "#e4693a", "#a82550", "#4b1460"
_NONE = "#e6e8eb"
_SHADES = 64
_DARK_SHADE = 34  # from here on, white text reads better
_LEGEND_WIDTH, _LEGEND_HEIGHT = 256, 60
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def heat_map(board: Board, table: NDArray[np.object_]) -> str:
    """Each square in a shade for its count, on a logarithmic scale; grey for 0."""
    canvas = Canvas(board, f"Tours from each square of {describe_board(board)}", largest_cell=80)
    counts = {square: int(table[square]) for square in squares_of(board)}
    positive = [count for count in counts.values() if count]
    least, most = min(positive, default=0), max(positive, default=0)
    colours = [blend(_SCALE, shade / (_SHADES - 1)) for shade in range(_SHADES)]
    longest = max(len(_brief(count)) for count in {0, least, most})
    font = min(canvas.cell / 4, font_to_fit(longest, 0.92 * canvas.cell))

    side = canvas.cell - (1 if canvas.cell >= LEGIBLE else 0)
    for square, count in counts.items():
        x, y = canvas.centre(square)
        shade = _shade(count, least, most)
        tile = (
            f'<rect x="{x - side / 2:g}" y="{y - side / 2:g}" width="{side:g}" height="{side:g}" '
            f'fill="{colours[shade] if count else _NONE}"/>'
        )
        if font >= LEGIBLE:
            words = text(x, y, _brief(count), font, "#fff" if shade >= _DARK_SHADE else INK)
            exact = f"<title>{algebraic(square, board.rows)}: {Decimal(count):,}</title>"
            tile = f"<g>{exact}{tile}{words}</g>"
        canvas.add(tile)
    canvas.add_holes()
    canvas.add_joins()
    if least < most:
        _add_legend(canvas, colours, least, most)
    return canvas.svg()


def _shade(count: int, least: int, most: int) -> int:
    if not count:
        return 0
    spread = math.log(most) - math.log(least)
    fraction = (math.log(count) - math.log(least)) / spread if spread else 0.25
    return round(fraction * (_SHADES - 1))


def _brief(count: int) -> str:
    """In full up to seven digits, then to three figures. A count can be too large for a float."""
    if count < 10**7:
        return f"{count:,}"
    top_bits = max(0, count.bit_length() - 64)
    figures, power = f"{Decimal(count >> top_bits) * Decimal(2) ** top_bits:.2e}".split("e+")
    return f"{figures}×10{power.translate(_SUPERSCRIPTS)}"


def _add_legend(canvas: Canvas, colours: list[str], least: int, most: int) -> None:
    left, top, pitch = canvas.left, round(canvas.height), _LEGEND_WIDTH // _SHADES
    for shade, colour in enumerate(colours):
        x, width = left + shade * pitch, _LEGEND_WIDTH - shade * pitch
        canvas.add(f'<rect x="{x}" y="{top + 16}" width="{width}" height="10" fill="{colour}"/>')
    canvas.add(
        label(left, top + 4, "Tours from each square (log scale)", "start"),
        label(left, top + 38, _brief(least), "start"),
        label(left + _LEGEND_WIDTH, top + 38, _brief(most), "end"),
    )
    canvas.width = max(canvas.width, 2 * left + _LEGEND_WIDTH)
    canvas.height += _LEGEND_HEIGHT
