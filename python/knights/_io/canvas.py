"""What all pictures share: a card with a board on it, and the lines, discs and knight upon that.

Pictures are SVG text. All words pass through here, so no input can become markup. They use no ids
and no style sheets, which would clash when several share a notebook's page.
"""

import functools
import itertools
import math
import operator
import textwrap
from collections.abc import Iterable
from html import escape
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.layout import Jump, Layout, jumps_of, shifts_of
from knights._model.squares import Square, column_name
from knights._model.walk import Walk, as_batch
from knights._run.checks import check_choice

Point: TypeAlias = tuple[float, float]  # a row and a column, which may lie between squares

NOTEBOOK_CELLS = 40_000  # a larger picture would stall the page
LEGIBLE = 8  # pixels of font size
INK, MUTED, RED = "#23272e", "#5f6670", "#e0141e"
COLOURS = "#0b7a6b", "#1f5fae", "#6a3fa0", "#c0283f"  # from the start to the end
LABEL = 13  # font size

_FONTS = "Helvetica,Arial,'Liberation Sans','DejaVu Sans',sans-serif"
_LIGHT, _DARK, _FRAME = "#f4ecdc", "#dcc9a5", "#b9a67f"
_NARROWEST_CAPTION = 360
_LETTER = 0.6  # the width of a character, as a share of the font size
_PROSE_LETTER = 0.5  # and its average in a sentence
_EDGE = 14
_TYPICAL_SIDE, _LONGEST_SIDE = 840, 1600
_SMALLEST_CHEQUER = 5
_HAIRLINE = 0.5  # pixels; round corners on a thinner line cannot be seen, and are slow to draw
_DISC = 0.26  # the radius behind a step number, in squares
_KNIGHT = (  # a hundred units tall, about the origin
    "M-30 46V38H-24C-24 20-6 12-4-4C-10 2-18 0-24 8C-28 12-42 6-40-3C-34-14-30-20-26-28"
    "C-22-34-18-36-14-37L-13-50L-3-40C26-38 34-6 30 38H36V46ZM-19-23a2.5 2.5 0 1 0 .1-.1"
)


class Canvas:
    """A picture in the making. Lengths are pixels, except inside `add_in_cells`.

    A `bare` one has no labels and no colours.
    """

    def __init__(
        self, board: Layout, title: str, largest_cell: float = 56, *, bare: bool = False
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

    def add_board(self, light: str = _LIGHT, dark: str = _DARK) -> None:
        if self.bare:
            self._add_grid()
        else:
            self._add_chequers(light, dark)
        self.add_joins()

    def add_caption(self, words: str, colour: str = INK) -> None:
        """Add a paragraph below all that is there."""
        self.width = max(self.width, _NARROWEST_CAPTION)
        for line in lines_to_fit(words, self.width - self.left - _EDGE, LABEL):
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

    def _add_chequers(self, light: str, dark: str) -> None:
        rows, cols = self.board.rows, self.board.cols
        whole = f'd="M-.5-.5h{cols}v{rows}h-{cols}z"'
        elements = [f'<path {whole} fill="{light}"/>']
        if self.cell >= _SMALLEST_CHEQUER:
            # The dark squares of a row are the dashes of one thick line; a1 is dark.
            indents = ((row, (rows - 1 - row) % 2) for row in range(rows))
            lines = "".join(f"M{indent - 0.5} {row}H{cols - 0.5}" for row, indent in indents)
            elements.append(f'<path d="{lines}" stroke="{dark}" stroke-dasharray="1"/>')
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

    def step_font(self, last_step: int) -> float | None:
        """The size of the step numbers, or None if they are left out."""
        font = min(0.27 * self.cell, font_to_fit(len(str(last_step)), 1.75 * _DISC * self.cell))
        return font if font >= LEGIBLE and not self.bare else None

    def pen_width(self, font: float | None) -> float:
        """In squares. A line is finer where it runs among numbers."""
        return 0.045 if font else min(0.2, max(0.06, 1.3 / self.cell))

    def strokes(self, pen: float, lines: Iterable[str]) -> str:
        join = "round" if pen * self.cell > _HAIRLINE else "bevel"
        return self.in_cells(
            f'fill="none" stroke-width="{pen:g}" stroke-linecap="round" stroke-linejoin="{join}"',
            lines,
        )

    def disc(
        self, square: Point, words: str, font: float | None, colour: str, solid: bool = False
    ) -> str:
        """A ring on a square, or a `solid` disc, with the words inside it if there is a font."""
        x, y = self.centre(square)
        radius = _DISC * self.cell if font else max(0.12 * self.cell, 3)
        ring = (
            f'<circle cx="{x:g}" cy="{y:g}" r="{radius:.1f}" fill="{colour if solid else "#fff"}" '
            f'stroke="{colour}" stroke-width="{max(1, 0.025 * self.cell):.1f}"/>'
        )
        return ring + (text(x, y, words, font, "#fff" if solid else INK) if font else "")

    def knight(self, square: Square, motion: str = "") -> str:
        scale = max(0.8, 22 / self.cell) / 100
        place = f"translate({square[1]} {square[0]}) scale({scale:g})"
        return self.in_cells(
            f'fill="{INK}" stroke="#fff" stroke-width="3" stroke-linejoin="round"',
            [f'<g><path d="{_KNIGHT}" transform="{place}"/>{motion}</g>'],
        )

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


def lines_to_fit(words: str, width: float, size: float) -> list[str]:
    return textwrap.wrap(words, int(width / (_PROSE_LETTER * size)))


def label(x: float, y: float, words: str, anchor: str = "") -> str:
    return text(x, y, words, LABEL, MUTED, anchor)


def font_to_fit(characters: int, width: float) -> float:
    return width / (_LETTER * characters)


@functools.lru_cache(1024)  # Tours of one board have the same shades.
def blend(colours: tuple[str, ...], fraction: float) -> str:
    """The colour that far along a scale of evenly spaced colours."""
    stops = np.linspace(0, 1, len(colours))
    channels = zip(*(bytes.fromhex(colour[1:]) for colour in colours), strict=True)
    return "#" + bytes(round(np.interp(fraction, stops, values)) for values in channels).hex()


def too_large(board: Layout, title: str) -> str | None:
    """A summary that stands in for the picture in a notebook, or None if the picture is fine."""
    if board.rows * board.cols <= NOTEBOOK_CELLS:
        return None
    return notice([title, "It is too large to draw in a notebook."], title, MUTED)


def notice(lines: list[str], title: str, colour: str) -> str:
    """A card with nothing but words."""
    width = 2 * _EDGE + _LETTER * LABEL * max(map(len, lines))
    parts = [text(_EDGE, 20 * n, line, LABEL, colour, "start") for n, line in enumerate(lines, 1)]
    return card(width, 20 * (len(lines) + 1), title, parts)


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


def board_canvas(board: Layout, title: str, style: str = "numbered") -> Canvas:
    canvas = Canvas(
        board, title, bare=check_choice("style", style, ("numbered", "lines")) == "lines"
    )
    canvas.add_board()
    return canvas


# The lines of moves, as path data in which the square (row, col) is the point (col, row). A move
# across a joined edge leaves the board on one side and enters it on the other.


def path_outline(tour: Walk, steps: range, origin: Square = (0, 0)) -> str:
    """The moves from these steps of a tour, counted from 0, measured from `origin`."""
    board, directions, words = tour.board, as_batch(tour)[0], _words_for(shifts_of(tour.board))

    def straight(first: int, last: int) -> str:
        moves = words[directions[first:last]].tobytes().replace(b"\0", b"")
        return f"l{moves.replace(b' -', b'-').decode().lstrip()}" if moves else ""

    row, col = tour.squares[steps.start].tolist()
    parts, done = [f"M{col - origin[1]} {row - origin[0]}"], steps.start
    if board.wrap:
        jumps = [_jump_for(board, shift) for shift in shifts_of(board)]
        crosses = np.array(list(map(operator.ne, jumps, shifts_of(board))))
        for move in (np.flatnonzero(crosses[directions[done : steps.stop]]) + done).tolist():
            line = _crossing(board, tour.squares[move].tolist(), jumps[directions[move]], origin)
            parts += straight(done, move), line
            done = move + 1
    return "".join(parts) + straight(done, steps.stop)


@functools.lru_cache
def _words_for(shifts: tuple[Jump, ...]) -> NDArray[np.bytes_]:
    return np.array([b" %d %d" % (across, down) for down, across in shifts])


def move_outline(board: Layout, start: Square, end: Square) -> str:
    """One legal move."""
    onwards = _crossing(board, start, jump_between(board, start, end), (0, 0))
    return f"M{start[1]} {start[0]}{onwards}"


def jump_between(board: Layout, start: Square, end: Square) -> Jump:
    return _jump_for(board, (end[0] - start[0], end[1] - start[1]))


@functools.lru_cache(1024)
def _jump_for(board: Layout, shift: Jump) -> Jump:
    """The jump to draw for a shift: itself if that is one, or else the shortest that has it."""
    jumps = jumps_of(board.leapers)
    if shift in jumps:
        return shift
    fitting = [jump for jump in jumps if shift in shifts_of(board, (jump,))]
    down, across = min(fitting, key=lambda jump: math.hypot(*jump))
    # Whole laps of the board are left out.
    return int(math.fmod(down, board.rows)), int(math.fmod(across, board.cols))


def _crossing(board: Layout, start: Square, jump: Jump, origin: Square) -> str:
    """The line onwards from `start`, which is cut wherever it meets an edge."""
    axes = list(zip(start, jump, (board.rows, board.cols), strict=True))
    cuts = {
        ((side if length > 0 else 0) - 0.5 - at) / length
        for at, length, side in axes
        if not 0 <= at + length < side
    }

    def point(share: float, within: float) -> str:
        """The point that far along, moved by the sides that bring `within` onto the board."""
        row, col = (
            at + share * length - (at + within * length + 0.5) // side * side
            for at, length, side in axes
        )
        return f"{round(col - origin[1], 3):.10g} {round(row - origin[0], 3):.10g}"

    return "".join(
        (f"M{point(begin, (begin + end) / 2)}" if begin else "")
        + f"L{point(end, (begin + end) / 2)}"
        for begin, end in itertools.pairwise([0, *sorted(cuts), 1])
    )
