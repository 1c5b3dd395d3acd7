"""What all pictures share: a white card, the board on it, its labels and its holes."""

import itertools
import math
import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

import numpy as np

from knights._model.board import Board
from knights._model.squares import Square, column_name

Point: TypeAlias = tuple[float, float]  # a row and a column, which may lie between squares

NOTEBOOK_CELLS = 40_000  # a larger picture would stall the page
LEGIBLE = 8  # pixels of font size
INK, MUTED, RED = "#23272e", "#5f6670", "#e0141e"
LABEL = 13  # font size

_FONTS = "Helvetica,Arial,'Liberation Sans','DejaVu Sans',sans-serif"
_LIGHT, _DARK, _FRAME = "#f4ecdc", "#dcc9a5", "#b9a67f"
_NARROWEST_CAPTION = 360
_LETTER = 0.6  # the width of a character, as a share of the font size
_PROSE_LETTER = 0.5  # and its average in a sentence
_EDGE = 14
_TYPICAL_SIDE, _LONGEST_SIDE = 840, 1600
_SMALLEST_CHEQUER = 5


class Canvas:
    """A picture in the making. Lengths are pixels, except inside `add_in_cells`.

    A `bare` one has no labels and no colours.
    """

    def __init__(
        self, board: Board, title: str, largest_cell: float = 56, *, bare: bool = False
    ) -> None:
        self.bare = bare
        self.board = board
        cell = min(
            largest_cell,
            _TYPICAL_SIDE / math.sqrt(board.rows * board.cols),
            _LONGEST_SIDE / max(board.rows, board.cols),
        )
        self.cell = math.floor(cell) if cell >= _SMALLEST_CHEQUER else cell  # for sharp edges
        self.left = _EDGE + (0 if bare else 6 + round(_LETTER * LABEL * len(str(board.rows))))
        self.right = self.left + board.cols * self.cell
        self.bottom = _EDGE + board.rows * self.cell
        self.width = self.right + _EDGE
        self.height = self.bottom + _EDGE + (0 if bare else LABEL + 4)
        self._title = title
        self._parts: list[str] = []
        if not bare:
            self._add_labels()

    def centre(self, square: Point) -> tuple[float, float]:
        return self.left + (square[1] + 0.5) * self.cell, _EDGE + (square[0] + 0.5) * self.cell

    def add(self, *elements: str) -> None:
        self._parts += elements

    def in_cells(self, attributes: str, elements: Iterable[str]) -> str:
        """A group in which the centre of the square (row, col) is the point (col, row)."""
        x, y = self.centre((0, 0))
        place = f"translate({x:.9g} {y:.9g}) scale({self.cell:.9g})"
        return "\n".join([f'<g transform="{place}" {attributes}>', *elements, "</g>"])

    def add_in_cells(self, attributes: str, elements: Iterable[str]) -> None:
        self.add(self.in_cells(attributes, elements))

    def add_board(self) -> None:
        if self.bare:
            self._add_grid()
        else:
            self._add_chequers()
        self.add_joins()

    def add_caption(self, words: str, colour: str = INK) -> None:
        """Add a paragraph below all that is there."""
        self.width = max(self.width, _NARROWEST_CAPTION)
        for line in wrapped(words, self.width - self.left - _EDGE, LABEL):
            self.add(text(self.left, self.height, line, LABEL, colour, "start"))
            self.height += LABEL + 5

    def add_joins(self) -> None:
        """A dashed line just outside each edge that is joined to the opposite one."""
        if self.board.wrap is None:
            return
        sides = "".join(f"M{x:g} {_EDGE}V{self.bottom:g}" for x in (self.left - 3, self.right + 3))
        ends = "".join(f"M{self.left} {y:g}H{self.right:g}" for y in (_EDGE - 3, self.bottom + 3))
        joins = {"left-right": sides, "top-bottom": ends}.get(self.board.wrap, sides + ends)
        colour = "#000" if self.bare else MUTED
        self.add(f'<path d="{joins}" fill="none" stroke="{colour}" stroke-dasharray="5 4"/>')

    def _add_grid(self) -> None:
        rows, cols = self.board.rows, self.board.cols
        lines = ""
        if self.cell >= _SMALLEST_CHEQUER:
            lines += "".join(f"M-.5 {row - 0.5}h{cols}" for row in range(1, rows))
            lines += "".join(f"M{col - 0.5}-.5v{rows}" for col in range(1, cols))
        elements = [
            f'<path d="{squares_outline(self.board.holes)}" fill="#bbb"/>',
            f'<path d="{lines}" stroke="#bbb"/>',
            f'<path d="M-.5-.5h{cols}v{rows}h-{cols}z" stroke="#000"/>',
        ]
        self.add_in_cells(f'fill="none" stroke-width="{1 / self.cell:g}"', elements)

    def _add_chequers(self) -> None:
        rows, cols = self.board.rows, self.board.cols
        whole = f'd="M-.5-.5h{cols}v{rows}h-{cols}z"'
        elements = [f'<path {whole} fill="{_LIGHT}"/>']
        if self.cell >= _SMALLEST_CHEQUER:
            # The dark squares of a row are the dashes of one thick line; a1 is dark.
            indents = ((row, (rows - 1 - row) % 2) for row in range(rows))
            lines = "".join(f"M{indent - 0.5} {row}H{cols - 0.5}" for row, indent in indents)
            elements.append(f'<path d="{lines}" stroke="{_DARK}" stroke-dasharray="1"/>')
        self.add_in_cells('fill="none"', elements)
        self.add_holes()
        self.add_in_cells(
            f'fill="none" stroke="{_FRAME}"', [f'<path {whole} stroke-width="{1 / self.cell:g}"/>']
        )

    def add_holes(self) -> None:
        if holes := sorted(self.board.holes):
            elements = [f'<path d="{squares_outline(holes)}" fill="#fff"/>']
            if self.cell >= _SMALLEST_CHEQUER:
                crosses = "".join(f"M{col} {row}m-.1-.1l.2.2m0-.2l-.2.2" for row, col in holes)
                elements.append(f'<path d="{crosses}" stroke="#b4b9c0"/>')
            self.add_in_cells('stroke-width=".03"', elements)

    def svg(self) -> str:
        return card(self.width, self.height, self._title, self._parts)

    def _add_labels(self) -> None:
        rows, cols = self.board.rows, self.board.cols
        widest = _LETTER * LABEL * len(column_name(cols - 1))
        for col in range(0, cols, self._label_stride(widest)):
            self.add(label(self.centre((0, col))[0], self.bottom + LABEL, column_name(col)))
        stride = self._label_stride(LABEL)
        for rank in range(stride, rows + 1, stride):
            self.add(label(self.left - 7, self.centre((rows - rank, 0))[1], str(rank), "end"))

    def _label_stride(self, size: float) -> int:
        """1 if a label of that size fits every square, else a round number that leaves room."""
        room = size + 3 if size + 3 <= self.cell else 2.5 * size
        strides = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        return int(next(stride for stride in strides if stride * self.cell >= room))


def squares_outline(squares: Iterable[Square]) -> str:
    return "".join(f"M{col - 0.5} {row - 0.5}h1v1h-1z" for row, col in sorted(squares))


def text(
    x: float, y: float, words: str, size: float, colour: str, anchor: str = "", bold: bool = False
) -> str:
    """Words whose digits are centred on `y`; renderers disagree about baseline attributes."""
    place = f'x="{x:.1f}" y="{y + 0.35 * size:.1f}"' + (anchor and f' text-anchor="{anchor}"')
    weight = ' font-weight="bold"' if bold else ""
    return f'<text {place} font-size="{size:.3g}" fill="{colour}"{weight}>{_inert(words)}</text>'


def wrapped(words: str, width: float, size: float) -> list[str]:
    return textwrap.wrap(words, int(width / (_PROSE_LETTER * size)))


def label(x: float, y: float, words: str, anchor: str = "") -> str:
    return text(x, y, words, LABEL, MUTED, anchor)


def font_to_fit(characters: int, width: float) -> float:
    return width / (_LETTER * characters)


def blend(colours: Sequence[str], fraction: float) -> str:
    """The colour that far along a scale of evenly spaced colours."""
    stops = np.linspace(0, 1, len(colours))
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in colours), strict=True)
    return "#" + bytes(round(np.interp(fraction, stops, values)) for values in channels).hex()


def too_large(board: Board, title: str) -> str | None:
    """A summary that stands in for the picture in a notebook, or None if the picture is fine."""
    if board.rows * board.cols <= NOTEBOOK_CELLS:
        return None
    lines = title, "It is too large to draw in a notebook."
    width = 2 * _EDGE + _LETTER * LABEL * max(map(len, lines))
    parts = [label(width / 2, 22 + 20 * index, line) for index, line in enumerate(lines)]
    return card(width, 64, title, parts)


def card(width: float, height: float, title: str, parts: list[str]) -> str:
    width, height = math.ceil(width), math.ceil(height)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="{_FONTS}" text-anchor="middle">'
    )
    paper = f'<rect width="{width}" height="{height}" rx="6" fill="#fff"/>'
    return "\n".join([opening, f"<title>{_inert(title)}</title>", paper, *parts, "</svg>\n"])


def _inert(words: str) -> str:
    """XML forbids control characters, even escaped."""
    return escape("".join(filter(str.isprintable, words)), quote=False)
