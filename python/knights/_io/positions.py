"""A search at one moment, as its pictures and its text show it."""

import itertools
import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from knights._io.canvas import (
    COLOURS,
    INK,
    LABEL,
    MUTED,
    NOTEBOOK_CELLS,
    RED,
    board_canvas,
    label,
    move_outline,
    text,
)
from knights._model.layout import Layout, describe_board, require_at_most, square_count
from knights._model.squares import Square, algebraic, column_name
from knights._run.checks import counted

LEGEND = "N knight  (3) onward moves  x tried  - pruned"

_PRINTED_WIDTH, _PRINTED_ROWS = 200, 40

_GREEN, _BLUE, _GREY = COLOURS[0], COLOURS[1], "#8b929b"
_LINES, _DISCS, _ABOVE = range(3)  # the order in which elements are painted
_GAP, _PANEL_WIDTH, _ROW = 24, 230, 22  # pixels
_FEWEST_ROWS = 8
_TRIED_LETTERS = 20  # as many as fit in a row of the stack
_LAST_PAUSE = 3  # seconds, before an animation begins again
_CANDIDATE_COLOURS = {  # of its inside, its edge and its text
    "waiting": (_GREEN, _GREEN, "#fff"),
    "tried": ("#fff", RED, RED),
    "pruned": ("#fff", _GREY, _GREY),
}
_KEY = ("waiting", "a move, and its onward moves"), ("tried", "tried"), ("pruned", "pruned")


class Candidate(NamedTuple):
    """A legal move from the top of the stack."""

    square: Square
    onward: int  # the unvisited squares that it attacks
    fate: Literal["waiting", "tried", "pruned"]


class Position(NamedTuple):
    board: Layout
    clues: Sequence[tuple[int, Square]]  # the steps between the first and the last
    end: Square | None
    path: list[Square]
    tried: list[list[Square]]  # for each square of the path, the moves from it that were undone
    candidates: list[Candidate]  # in the order in which they are tried
    is_tour: bool
    tally: str  # the depth, and the work so far


# As text


def position_text(position: Position) -> str:
    lines = board_lines(position, _PRINTED_WIDTH, _PRINTED_ROWS)
    moves = candidates_text(position.board, position.candidates)
    return "\n".join([*map(str.rstrip, lines), position.tally, f"moves: {moves}"])


def candidates_text(board: Layout, candidates: Iterable[Candidate]) -> str:
    words = (
        f"{algebraic(square, board.rows)}({onward}{'' if fate == 'waiting' else f' {fate}'})"
        for square, onward, fate in candidates
    )
    return " ".join(words) or "none"


def board_lines(
    position: Position,
    width: int,
    height: int,
    paint: Callable[[str, str], str] = lambda text, kind: text,
) -> list[str]:
    """As much of the board as fits, around the knight, with its labels.

    `paint` is given the text of each square, and its kind: "empty", "clue", "visited", "knight",
    or the fate of a candidate.
    """
    board = position.board
    margin, cell_width = len(str(board.rows)), max(4, len(str(square_count(board))) + 2)
    top_row, top_col = position.path[-1] if position.path else (0, 0)
    rows = _window(top_row, board.rows, height)
    cols = _window(top_col, board.cols, (width - margin) // cell_width)
    marks = _marks(position)

    def cell(square: Square) -> str:
        text, kind = marks.get(square, ("" if square in board.holes else ". ", "empty"))
        return " " * (cell_width - len(text)) + paint(text, kind)

    lines = [
        f"{board.rows - row:{margin}}" + "".join(cell((row, col)) for col in cols) for row in rows
    ]
    letters = "".join(f"{column_name(col)} ".rjust(cell_width) for col in cols)
    return [*lines, " " * margin + letters]


def _marks(position: Position) -> dict[Square, tuple[str, str]]:
    """The text and kind of each square that is not empty."""
    marks = {square: (f"{step} ", "clue") for step, square in position.clues}
    marks |= {square: (f"{step} ", "visited") for step, square in enumerate(position.path, 1)}
    for square, onward, fate in position.candidates:
        marks[square] = {"waiting": f"({onward})", "tried": "x ", "pruned": "- "}[fate], fate
    if position.path and not position.is_tour:
        marks[position.path[-1]] = " N ", "knight"
    return marks


def _window(centre: int, side: int, room: int) -> range:
    length = max(1, min(side, room))
    first = max(0, min(centre - length // 2, side - length))
    return range(first, first + length)


# As a picture: the board with its candidate moves, and beside it the stack


def position_picture(position: Position) -> str:
    board, path = describe_board(position.board), counted(len(position.path), "square")
    scene = _Scene(position, f"A search of {board}, with a path of {path}")
    scene.canvas.add(
        *(element for _, element in sorted({*scene.trail(position), *scene.top(position)}))
    )
    return scene.canvas.svg()


def positions_animation(positions: Iterable[Position], seconds_each: float) -> str:
    """Each position is a push or a pop on. A viewer that cannot animate shows the last.

    Most elements stay from one position to the next, so each is written once, with its times.
    """
    first = next(positions := iter(positions))
    scene = _Scene(first, f"A search of {describe_board(first.board)}, step by step")
    changes: dict[tuple[int, str], list[int]] = defaultdict(list)  # when each comes and goes
    last, top = first._replace(path=[]), set[tuple[int, str]]()
    for index, position in enumerate(itertools.chain([first], positions)):
        settled = max(0, min(len(last.path), len(position.path)) - 1)
        before = {*scene.trail(last, settled), *top}
        last, top = position, set(scene.top(position))
        for changed in before ^ {*scene.trail(position, settled), *top}:
            changes[changed].append(index)

    seconds = index * seconds_each + max(_LAST_PAUSE, seconds_each)
    for (_, element), indexes in sorted(changes.items()):
        states = {0: "none"} | dict(zip(indexes, itertools.cycle(["inline", "none"])))
        if states != {0: "inline"}:
            times = ";".join(f"{at * seconds_each / seconds:.7f}" for at in states)
            element = (
                f'<g display="{states[indexes[-1]]}">{element}<animate attributeName="display" '
                f'calcMode="discrete" values="{";".join(states.values())}" keyTimes="{times}" '
                f'dur="{seconds:.3f}s" repeatCount="indefinite"/></g>'
            )
        scene.canvas.add(element)
    return scene.canvas.svg()


class _Scene:
    """A canvas with all that never changes, and the places of all that does."""

    def __init__(self, position: Position, title: str) -> None:
        board, last = position.board, square_count(position.board)
        require_at_most(board, NOTEBOOK_CELLS, "a picture of a search")
        canvas = self.canvas = board_canvas(board, title)
        self._font = canvas.step_font(last)
        self._left = canvas.right + _GAP
        self._rows = max(_FEWEST_ROWS, int(canvas.bottom // _ROW) - 2)
        self._floor = max(canvas.bottom, (self._rows + 2) * _ROW)
        canvas.width = self._left + _PANEL_WIDTH + _GAP / 2
        canvas.height = self._floor + 4 * _ROW
        canvas.add(
            text(self._left, _ROW, "The stack", LABEL, INK, "start", bold=True),
            label(self._left + _PANEL_WIDTH, _ROW, "moves tried from there", "end"),
            *self._key(),
        )
        for step, square in (*position.clues, (last, position.end)):
            if square is not None and self._font:
                canvas.add(text(*canvas.centre(square), str(step), self._font, MUTED, bold=True))

    def trail(self, position: Position, settled: int = 0) -> Iterator[tuple[int, str]]:
        """The moves and the discs of the path, but for those of its first `settled` squares."""
        canvas, font, path = self.canvas, self._font, position.path
        board, pen = canvas.board, canvas.pen_width(font)
        for move in itertools.pairwise(path[settled:]):
            line = f'<path d="{move_outline(board, *move)}" stroke="{_BLUE}"/>'
            yield _LINES, canvas.strokes(pen, [line])
        for step, square in enumerate(path[settled : None if font else 1], settled + 1):
            if step < len(path) or position.is_tour:
                yield _DISCS, canvas.disc(square, str(step), font, _BLUE, solid=step == 1)

    def top(self, position: Position) -> Iterator[tuple[int, str]]:
        """The knight, its moves, and the top of the stack."""
        canvas, font, path = self.canvas, self._font, position.path
        for square, onward, fate in position.candidates:
            centre, reach = canvas.centre(square), 0.36 * canvas.cell
            yield _DISCS, _candidate(centre, reach, str(onward), fate, font)
        if path and not position.is_tour:
            yield _ABOVE, canvas.knight(path[-1])
        yield from ((_ABOVE, row) for row in self._stack(position))
        tally = position.tally + (": a tour" if position.is_tour else "")
        yield _ABOVE, text(canvas.left, self._floor + 1.8 * _ROW, tally, LABEL, INK, "start")

    def _stack(self, position: Position) -> Iterator[str]:
        """The top of the stack, growing upwards. It scrolls seldom, by half its height."""
        depth, half, rows = len(position.path), self._rows // 2, self.canvas.board.rows
        hidden = max(0, math.ceil((depth - self._rows) / half)) * half
        for index in range(hidden, depth):
            left, y = self._left, self._floor - (index - hidden + 0.5) * _ROW
            name = algebraic(position.path[index], rows)
            fill, colour = (_BLUE, "#fff") if index == depth - 1 else ("#e4ecf6", INK)
            yield (
                f'<rect x="{left:g}" y="{y - 10:g}" width="84" height="20" rx="3" fill="{fill}"/>'
                + text(left + 36, y, str(index + 1), LABEL, colour, "end")
                + text(left + 44, y, name, LABEL, colour, "start", bold=True)
            )
            if names := " ".join(algebraic(square, rows) for square in position.tried[index]):
                words = textwrap.shorten(names, _TRIED_LETTERS, placeholder=" ...")
                yield text(left + 94, y, words, LABEL, RED, "start")

    def _key(self) -> Iterator[str]:
        x, y = self.canvas.left + 9.0, self._floor + 3 * _ROW
        for fate, meaning in _KEY:
            yield _candidate((x, y), 11, "2", fate, 11)
            yield label(x + 16, y, meaning, "start")
            x += 44 + 7 * len(meaning)
        self.canvas.width = max(self.canvas.width, x)


def _candidate(
    centre: tuple[float, float], reach: float, onward: str, fate: str, font: float | None
) -> str:
    """A diamond, unlike the discs of the path, with a cross on it once it has been tried."""
    x, y = centre
    fill, edge, ink = _CANDIDATE_COLOURS[fate]
    corners = f"M{x:g} {y - reach:g}l{reach:g} {reach:g}-{reach:g} {reach:g}-{reach:g}-{reach:g}z"
    diamond = f'<path d="{corners}" fill="{fill}" stroke="{edge}" stroke-width="1.5"/>'
    return diamond + (
        text(x, y, "×" if fate == "tried" else onward, font, ink, bold=True) if font else ""
    )
