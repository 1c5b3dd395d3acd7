"""Puzzles in black and white, alone or several to a page.

Each element carries all its own attributes, since the PDF library does not inherit them all.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from knights._model.board import Board, describe_board, require_at_most, squares_of
from knights._model.squares import Square
from knights._model.tour import Tour
from knights._svg.canvas import NOTEBOOK_CELLS, card, font_to_fit, text, wrapped

PAGE_WIDTH, PAGE_HEIGHT = 595, 842  # A4, in points

_MARGIN, _HEADING, _GAP, _NUMBER = 48, 48, 26, 18  # the room for each, in points
_PUZZLE_CELL, _SOLUTION_CELL = 24, 15  # the least sides: to write a number in, and to read one
_LARGEST_CELL = 44
_BLACK, _HOLE, _CLUE = "#000", "#707070", "#d9d9d9"


class Grid(NamedTuple):
    """One puzzle, with or without its solution."""

    board: Board
    clues: Mapping[int, Square]
    solution: Tour | None = None


def puzzle_picture(board: Board, clues: Mapping[int, Square], solution: Tour | None = None) -> str:
    require_at_most(board, NOTEBOOK_CELLS, "a picture of a puzzle")
    cell, edge = _LARGEST_CELL, 14
    title = f"{'The solution of a' if solution else 'A'} puzzle on {describe_board(board)}"
    parts = _grid(Grid(board, clues, solution), edge, edge, cell)
    return card(board.cols * cell + 2 * edge, board.rows * cell + 2 * edge, title, [*parts])


def sheet_pages(grids: Sequence[Grid], title: str, rules: str) -> list[list[str]]:
    """The elements of each page: the puzzles, and then on new pages their solutions."""
    unsolved = [grid._replace(solution=None) for grid in grids]
    return [
        *_pages(unsolved, title, rules, _PUZZLE_CELL),
        *_pages(grids, "Solutions", "The clues are shaded.", _SOLUTION_CELL),
    ]


def pages_picture(pages: list[list[str]], title: str) -> str:
    """Pages, one below another."""
    parts = []
    for index, page in enumerate(pages):
        parts += [f'<g transform="translate(0 {index * PAGE_HEIGHT})">', *page, "</g>"]
    return card(PAGE_WIDTH, len(pages) * PAGE_HEIGHT, title, parts)


def _pages(grids: Sequence[Grid], heading: str, line: str, least_cell: int) -> Iterator[list[str]]:
    board = grids[0].board
    width = PAGE_WIDTH - 2 * _MARGIN + _GAP
    height = PAGE_HEIGHT - 2 * _MARGIN - _HEADING + _GAP
    across = max(1, width // (board.cols * least_cell + _GAP))
    down = max(1, height // (board.rows * least_cell + _NUMBER + _GAP))
    across = min(across, len(grids))
    down = min(down, math.ceil(len(grids) / across))
    cell = min(
        _LARGEST_CELL,
        (width / across - _GAP) / board.cols,
        (height / down - _NUMBER - _GAP) / board.rows,
    )
    font = 10.0
    while len(lines := wrapped(line, width - _GAP, font)) > 2:
        font *= 0.9
    for first in range(0, len(grids), across * down):
        page = [
            text(_MARGIN, _MARGIN, heading, 17, _BLACK, "start", bold=True),
            *(
                text(_MARGIN, _MARGIN + 21 + 13 * at, it, font, _BLACK, "start")
                for at, it in enumerate(lines)
            ),
        ]
        for index, grid in enumerate(grids[first : first + across * down]):
            left = _MARGIN + index % across * width / across
            top = _MARGIN + _HEADING + index // across * (board.rows * cell + _NUMBER + _GAP)
            page.append(text(left, top + 6, f"No. {first + index + 1}", 11, _BLACK, "start", True))
            page += _grid(grid, left, top + _NUMBER, cell)
        yield page


def _grid(grid: Grid, left: float, top: float, cell: float) -> Iterator[str]:
    board, clues, solution = grid

    def corner(row: int, col: int) -> str:
        return f"M{left + col * cell:.2f} {top + row * cell:.2f}"

    for shaded, fill in (
        (_enclosed_holes(board), _HOLE),
        (clues.values() if solution else (), _CLUE),
    ):
        if shaded:
            boxes = (f"{corner(*it)}h{cell:.2f}v{cell:.2f}h{-cell:.2f}z" for it in sorted(shaded))
            yield f'<path d="{"".join(boxes)}" fill="{fill}"/>'
    # Each side of a cell has a square on one side of it, on both, or on neither.
    squares, sides = set(squares_of(board)), defaultdict(list)
    for row, col in itertools.product(range(board.rows + 1), range(board.cols + 1)):
        for other, way in (((row - 1, col), "h"), ((row, col - 1), "v")):
            sides[len(squares & {(row, col), other})].append(f"{corner(row, col)}{way}{cell:.2f}")
    for lines, pen in ((sides[2], 0.5), (sides[1], 1.5)):
        if lines:
            paint = f'fill="none" stroke="{_BLACK}" stroke-width="{pen}" stroke-linecap="square"'
            yield f'<path d="{"".join(lines)}" {paint}/>'
    font = min(0.5 * cell, font_to_fit(len(str(board.rows * board.cols)), 0.8 * cell))
    for step, (row, col) in enumerate(solution, 1) if solution else sorted(clues.items()):
        x, y = left + (col + 0.5) * cell, top + (row + 0.5) * cell
        yield text(x, y, str(step), font, _BLACK, "middle", bold=step in clues)


def _enclosed_holes(board: Board) -> set[Square]:
    """Those that could be taken for empty squares. The others are left as blank paper."""
    if board.wrap:  # A solver must count the holes on the way to a joined edge.
        return set(board.holes)
    outside = [
        (row, col)
        for row, col in board.holes
        if row in (0, board.rows - 1) or col in (0, board.cols - 1)
    ]
    enclosed = set(board.holes.difference(outside))
    for row, col in outside:
        beside = enclosed & {(row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)}
        enclosed -= beside
        outside += beside
    return enclosed
