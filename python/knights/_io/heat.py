"""Counts as heat maps: the tours from each square, and the tours that use each move.

A count is a Python integer, and can be too large for a float.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import pairwise
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from knights._io.canvas import (
    INK,
    LEGIBLE,
    MUTED,
    Canvas,
    blend,
    font_to_fit,
    jump_between,
    label,
    move_outline,
    text,
)
from knights._model.layout import Jump, Layout, describe_board, squares_of
from knights._model.squares import Square, move_name

_COLOURS = "#fdf3c4", "#f7b955", "#e4693a", "#a82550", "#4b1460"
_UNUSED = "#e6e8eb"
_SHADES = 64
_DARK_SHADE = 34  # from here on, white text reads better
_PALEST_LINE = 10  # the first shade that shows as a line on white
_LEGEND_WIDTH, _LEGEND_HEIGHT = 256, 60
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_THINNEST, _THICKEST = 0.012, 0.13  # lines, in squares
_BADGE_REACH = 0.36  # from the centre of a square to the figures of its moves, in squares


class _Scale:
    """A shade for each count, on a logarithmic scale; grey for 0."""

    def __init__(self, counts: Iterable[int], palest: int = 0) -> None:
        positive = list(filter(None, counts))
        self.least, self.most = min(positive, default=0), max(positive, default=0)
        self._shades = np.linspace(palest, _SHADES - 1, _SHADES).tolist()
        self._colours = [blend(_COLOURS, shade / (_SHADES - 1)) for shade in self._shades]

    def paints(self, count: int) -> tuple[str, str]:
        """The count's colour, and that of text upon it."""
        if not count:
            return _UNUSED, INK
        spread = math.log(self.most) - math.log(self.least)
        fraction = (math.log(count) - math.log(self.least)) / spread if spread else 0.25
        index = round(fraction * (_SHADES - 1))
        return self._colours[index], "#fff" if self._shades[index] >= _DARK_SHADE else INK

    def add_legend(self, canvas: Canvas, meaning: str) -> None:
        if self.least == self.most:
            return
        left, top, pitch = canvas.left, round(canvas.height), _LEGEND_WIDTH // _SHADES
        for shade, fill in enumerate(self._colours):
            x, width = left + shade * pitch, _LEGEND_WIDTH - shade * pitch
            canvas.add(f'<rect x="{x}" y="{top + 16}" width="{width}" height="10" fill="{fill}"/>')
        canvas.add(
            label(left, top + 4, f"{meaning} (log scale)", "start"),
            label(left, top + 38, _brief(self.least), "start"),
            label(left + _LEGEND_WIDTH, top + 38, _brief(self.most), "end"),
        )
        canvas.width = max(canvas.width, 2 * left + _LEGEND_WIDTH)
        canvas.height += _LEGEND_HEIGHT


def heat_map(board: Layout, table: NDArray[np.object_]) -> str:
    """Each square in the shade of its count."""
    canvas = Canvas(board, f"Tours from each square of {describe_board(board)}", largest_cell=80)
    counts = {square: int(table[square]) for square in squares_of(board)}
    scale = _Scale(counts.values())
    longest = max(len(_brief(count)) for count in (scale.least, scale.most))
    font = min(canvas.cell / 4, font_to_fit(longest, 0.92 * canvas.cell))

    side = canvas.cell - (1 if canvas.cell >= LEGIBLE else 0)
    for square, count in counts.items():
        (x, y), (fill, ink) = canvas.centre(square), scale.paints(count)
        tile = (
            f'<rect x="{x - side / 2:g}" y="{y - side / 2:g}" width="{side:g}" height="{side:g}" '
            f'fill="{fill}"/>'
        )
        if font >= LEGIBLE:
            tile = _titled(tile + text(x, y, _brief(count), font, ink), board, [square], count)
        canvas.add(tile)
    canvas.add_holes()
    canvas.add_joins()
    scale.add_legend(canvas, "Tours from each square")
    return canvas.svg()


def moves_map(board: Layout, uses: Mapping[tuple[Square, Square], int]) -> str:
    """Each move as a line with the shade and the width of its count."""
    canvas = Canvas(board, f"Tours that use each move of {describe_board(board)}", largest_cell=100)
    canvas.add_board(light="#fff", dark="#f3f4f6")
    scale, lines = _Scale(uses.values(), _PALEST_LINE), []
    for move, count in sorted(uses.items(), key=itemgetter(1)):  # the heaviest lie on top
        pen = max(_THINNEST, _THICKEST * (count / (scale.most or 1)))
        paint = f'stroke="{scale.paints(count)[0]}" stroke-width="{pen:.3g}"'
        line = f'<path d="{move_outline(board, *move)}" {paint}/>'
        lines.append(_titled(line, board, move, count))
    dots = "".join(f"M{col} {row}h0" for row, col in squares_of(board))
    lines.append(f'<path d="{dots}" stroke="{INK}" stroke-width="{_THICKEST}"/>')
    canvas.add_in_cells('fill="none" stroke-linecap="round"', lines)
    scale.add_legend(canvas, "Tours that use each move")
    if badges := list(_badges(canvas, scale, uses)):
        canvas.add(*badges)
        canvas.add_caption(f"Figures are percentages of the most, {_brief(scale.most)}.", MUTED)
    return canvas.svg()


def _badges(
    canvas: Canvas, scale: _Scale, uses: Mapping[tuple[Square, Square], int]
) -> Iterator[str]:
    """A figure at the outer end of each move, where fewer lines meet, if there is room for them."""
    board, reach = canvas.board, _BADGE_REACH * canvas.cell
    jumps = {move: jump_between(board, *move) for move, count in uses.items() if count}
    radius = reach * math.sin(_narrowest_angle(set(jumps.values())) / 2)
    if (font := font_to_fit(len("100"), 1.7 * radius)) < LEGIBLE:
        return

    def remoteness(square: Square) -> int:
        return (2 * square[0] + 1 - board.rows) ** 2 + (2 * square[1] + 1 - board.cols) ** 2

    for move, (down, across) in jumps.items():
        count, share = uses[move], reach / math.hypot(down, across)
        (fill, ink), percent = scale.paints(count), 100 * count / scale.most
        words = "100" if count == scale.most else "<1" if percent < 1 else f"{min(percent, 99):.0f}"
        for end, onwards in zip(move, (share, -share), strict=True):
            if remoteness(end) == max(map(remoteness, move)):
                x, y = canvas.centre(end)
                x, y = x + onwards * across, y + onwards * down
                place = f'cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}"'
                circle = f'<circle {place} fill="{fill}" stroke="#fff"/>'
                yield _titled(circle + text(x, y, words, font, ink), board, move, count)


def _narrowest_angle(jumps: set[Jump]) -> float:
    """Between two of the jumps, made either way; at most that of a knight, to keep badges small."""
    downwards = {max((down, across), (-down, -across)) for down, across in jumps}
    angles = sorted(math.atan2(*jump) for jump in downwards)
    around = pairwise([*angles, *(angle + math.pi for angle in angles[:1])])
    return min([math.atan(3 / 4), *(later - earlier for earlier, later in around)])


def _titled(element: str, board: Layout, squares: Iterable[Square], count: int) -> str:
    """In a browser, pointing at it shows every digit."""
    return f"<g><title>{move_name(squares, board.rows)}: {Decimal(count):,}</title>{element}</g>"


def _brief(count: int) -> str:
    """In full up to seven digits, then to three figures."""
    if count < 10**7:
        return f"{count:,}"
    top_bits = max(0, count.bit_length() - 64)
    figures, power = f"{Decimal(count >> top_bits) * Decimal(2) ** top_bits:.2e}".split("e+")
    return f"{figures}×10{power.translate(_SUPERSCRIPTS)}"
