"""Pictures of a search: the board with its candidate moves, and beside it the stack.

An animation is a run of such pictures. Most of their elements are the same from one to the next, so
each is written once, with the times at which it is shown.
"""

import itertools
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator

from knights._model.board import describe_board, require_at_most
from knights._model.position import Position
from knights._model.squares import algebraic
from knights._run.checks import counted
from knights._svg.canvas import INK, LABEL, MUTED, NOTEBOOK_CELLS, RED, label, text
from knights._svg.outlines import move_outline
from knights._svg.paths import (
    COLOURS,
    board_canvas,
    disc,
    knight,
    pen_width,
    step_font,
    strokes,
)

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


def position_picture(position: Position) -> str:
    board, path = describe_board(position.problem.board), counted(len(position.path), "square")
    scene = _Scene(position, f"A search of {board}, with a path of {path}")
    scene.canvas.add(*(element for _, element in sorted(scene.elements(position))))
    return scene.canvas.svg()


def positions_animation(positions: Iterable[Position], seconds_each: float) -> str:
    """A viewer that cannot animate shows the last position."""
    first = next(positions := iter(positions))
    scene = _Scene(first, f"A search of {describe_board(first.problem.board)}, step by step")
    changes: dict[tuple[int, str], list[int]] = defaultdict(list)  # when each comes and goes
    shown: set[tuple[int, str]] = set()
    for index, position in enumerate(itertools.chain([first], positions)):
        before, shown = shown, set(scene.elements(position))
        for changed in before ^ shown:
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
        problem = position.problem
        require_at_most(problem.board, NOTEBOOK_CELLS, "a picture of a search")
        canvas = self.canvas = board_canvas(problem.board, title)
        self._font = step_font(canvas, problem.size)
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
        for step, square in (*problem.clues, (problem.size, problem.end)):
            if square is not None and self._font:
                canvas.add(text(*canvas.centre(square), str(step), self._font, MUTED, bold=True))

    def elements(self, position: Position) -> Iterator[tuple[int, str]]:
        canvas, font, path = self.canvas, self._font, position.path
        board, pen = canvas.board, pen_width(canvas, font)
        for move in itertools.pairwise(path):
            line = f'<path d="{move_outline(board, *move)}" stroke="{_BLUE}"/>'
            yield _LINES, strokes(canvas, pen, [line])
        for step, square in enumerate(path if font else path[:1], 1):
            if step < len(path) or position.is_tour:
                yield _DISCS, disc(canvas, square, str(step), font, _BLUE, solid=step == 1)
        for square, onward, fate in position.candidates:
            yield (
                _DISCS,
                _candidate(canvas.centre(square), 0.36 * canvas.cell, str(onward), fate, font),
            )
        if path and not position.is_tour:
            yield _ABOVE, knight(canvas, path[-1])
        yield from ((_ABOVE, row) for row in self._stack(position))
        tally = position.tally + (": a tour" if position.is_tour else "")
        yield _ABOVE, text(canvas.left, self._floor + 1.8 * _ROW, tally, LABEL, INK, "start")

    def _stack(self, position: Position) -> Iterator[str]:
        """The top of the stack, growing upwards. It scrolls seldom, by half its height."""
        depth, half, rows = len(position.path), self._rows // 2, self.canvas.board.rows
        hidden = max(0, math.ceil((depth - self._rows) / half)) * half
        for index in range(hidden, depth):
            left, y = self._left, self._floor - (index - hidden + 0.5) * _ROW
            fill, colour = (_BLUE, "#fff") if index == depth - 1 else ("#e4ecf6", INK)
            yield (
                f'<rect x="{left:g}" y="{y - 10:g}" width="84" height="20" rx="3" fill="{fill}"/>'
                + text(left + 36, y, str(index + 1), LABEL, colour, "end")
                + text(
                    left + 44,
                    y,
                    algebraic(position.path[index], rows),
                    LABEL,
                    colour,
                    "start",
                    True,
                )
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
