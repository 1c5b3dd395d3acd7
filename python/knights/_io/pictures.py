"""Pictures of boards, of tours, of faulty ones with every fault in red, and of counts."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from knights._io.canvas import (
    COLOURS,
    INK,
    LABEL,
    LEGIBLE,
    MUTED,
    RED,
    Canvas,
    Point,
    blend,
    board_canvas,
    font_to_fit,
    jump_between,
    label,
    lines_to_fit,
    move_outline,
    notice,
    path_outline,
    squares_outline,
    text,
)
from knights._model.layout import (
    Jump,
    Layout,
    attacks,
    describe_board,
    require_at_most,
    square_count,
    squares_of,
)
from knights._model.squares import Square, move_name
from knights._model.walk import PIECE, Attempt, Walk, describe_tour

_SHADES = 96
_SECONDS_A_MOVE, _LONGEST_ANIMATION = 0.4, 600

_NOTICE_WIDTH = 400  # pixels
MAX_CELLS = 1024 * 1024  # Each move is drawn on its own, and a stray square may span any board.

_BLUE = COLOURS[1]

_HEAT = "#fdf3c4", "#f7b955", "#e4693a", "#a82550", "#4b1460"
_UNUSED = "#e6e8eb"
_HEAT_SHADES = 64
_DARK_SHADE = 34  # from here on, white text reads better
_PALEST_LINE = 10  # the first shade that shows as a line on white
_LEGEND_WIDTH, _LEGEND_HEIGHT = 256, 60
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_THINNEST, _THICKEST = 0.012, 0.13  # lines, in squares
_BADGE_REACH = 0.36  # from the centre of a square to the figures of its moves, in squares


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
    return notice(lines_to_fit(verdict, _NOTICE_WIDTH, LABEL), verdict, RED)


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


# Heat maps. A count is a Python integer, and can be too large for a float.


class _Scale:
    """A shade for each count, on a logarithmic scale; grey for 0."""

    def __init__(self, counts: Iterable[int], palest: int = 0) -> None:
        positive = list(filter(None, counts))
        self.least, self.most = min(positive, default=0), max(positive, default=0)
        self._shades = np.linspace(palest, _HEAT_SHADES - 1, _HEAT_SHADES).tolist()
        self._colours = [blend(_HEAT, shade / (_HEAT_SHADES - 1)) for shade in self._shades]

    def paints(self, count: int) -> tuple[str, str]:
        """The count's colour, and that of text upon it."""
        if not count:
            return _UNUSED, INK
        spread = math.log(self.most) - math.log(self.least)
        fraction = (math.log(count) - math.log(self.least)) / spread if spread else 0.25
        index = round(fraction * (_HEAT_SHADES - 1))
        return self._colours[index], "#fff" if self._shades[index] >= _DARK_SHADE else INK

    def add_legend(self, canvas: Canvas, meaning: str) -> None:
        if self.least == self.most:
            return
        left, top, pitch = canvas.left, round(canvas.height), _LEGEND_WIDTH // _HEAT_SHADES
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
    around = itertools.pairwise([*angles, *(angle + math.pi for angle in angles[:1])])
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
