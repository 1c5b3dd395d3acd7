"""One puzzle as text or as a picture, and its rules, which are also read back."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from knights._errors import InputError
from knights._io.canvas import NOTEBOOK_CELLS, card, font_to_fit, text
from knights._io.reading import Given
from knights._model.layout import (
    KNIGHT,
    WRAPS,
    Layout,
    describe_board,
    name_of,
    read_piece,
    require_at_most,
    square_count,
    squares_of,
)
from knights._model.squares import Square
from knights._model.walk import Walk

KEY = "# is a hole"  # a line that settles what a drawing in . and # means
SOLUTIONS = "Solutions, with the clues in brackets"  # the line that ends the puzzles on a sheet

_JOINED = {"left-right": "left or right edge", "top-bottom": "top or bottom edge", "torus": "edges"}

LARGEST_CELL = 44
BLACK, _HOLE, _CLUE = "#000", "#707070", "#d9d9d9"


def puzzle_text(board: Layout, clues: Mapping[int, Square]) -> str:
    steps = {square: str(step) for step, square in clues.items()}
    table = _cells_as_text(board, lambda square: steps.get(square, "."))
    # Where holes are about as common as empty squares, a reader could take either for the other.
    is_doubtful = board.holes and 2 * len(board.holes) + len(clues) >= board.rows * board.cols - 1
    return f"{table}\n{KEY}" if is_doubtful else table


def solution_text(solution: Walk, clues: Mapping[int, Square]) -> str:
    """The grid, with the clues in brackets."""
    steps = {at: f"[{n}]" if n in clues else f"{n} " for n, at in enumerate(solution, 1)}
    return _cells_as_text(solution.board, steps.__getitem__, hole="# ")


def rules_of(board: Layout, closed: bool) -> str:
    """One line, with everything that the solver needs to be told."""
    last = square_count(board)
    leaps = " or ".join(f"{short} by {long}" for short, long in board.leapers)
    move = "a knight's move" if board.leapers == KNIGHT else f"a leap of {leaps}"
    rules = f"Fill in the numbers 1 to {last}, each {move} from the one before."
    if board.wrap:
        rules += f" Moves may cross the {_JOINED[board.wrap]}, and come back on the opposite side."
    if closed:
        rules += f" The tour is closed: {last} is a move from 1."
    return rules


def with_rules(given: Given, text: str) -> Given:
    """Add what `rules_of` wrote in the text, however its lines were wrapped since."""

    def said(words: str) -> re.Match[str] | None:
        return re.search(words.replace(" ", r"\W+"), text)

    closed = given.closed or bool(said(r"tour is closed(?:\.|: [0-9]+ is a move from 1)"))
    wrap = next((wrap for wrap in WRAPS if said(f"may cross the {_JOINED[wrap]}")), None)
    rules = said(r"numbers 1 to ([0-9]{1,9}) each a (?s:(.{1,999}?)) from the one before")
    if rules is None:
        return given._replace(wrap=given.wrap or wrap, closed=closed)
    leaps = [",".join(leap) for leap in re.findall(r"([0-9]+)\s+by\s+([0-9]+)", rules[2])]
    leaper = read_piece(leaps or re.findall(r"^\w*", rules[2]))
    told = (given.board.leapers, given.board.wrap) if given.board else (given.leaper, given.wrap)
    if told[0] not in (None, leaper) or (told[1] != wrap and (told[1] or given.board)):
        raise InputError(
            f"the puzzle's rules are for the {name_of(leaper)} on a {wrap or 'plain'} board; "
            "leave out the --leaper, --wrap or --board that contradicts them"
        )
    return given._replace(leaper=leaper, wrap=wrap, closed=closed, size=int(rules[1]))


def _cells_as_text(board: Layout, cell_of: Callable[[Square], str], hole: str = "#") -> str:
    cells = [
        [hole if (row, col) in board.holes else cell_of((row, col)) for col in range(board.cols)]
        for row in range(board.rows)
    ]
    width = max(len(cell) for row in cells for cell in row)
    return "\n".join(" ".join(cell.rjust(width) for cell in row).rstrip() for row in cells)


class Grid(NamedTuple):
    """One puzzle, with or without its solution."""

    board: Layout
    clues: Mapping[int, Square]
    solution: Walk | None = None


def puzzle_picture(board: Layout, clues: Mapping[int, Square], solution: Walk | None = None) -> str:
    require_at_most(board, NOTEBOOK_CELLS, "a picture of a puzzle")
    cell, edge = LARGEST_CELL, 14
    title = f"{'The solution of a' if solution else 'A'} puzzle on {describe_board(board)}"
    parts = grid_parts(Grid(board, clues, solution), edge, edge, cell)
    return card(board.cols * cell + 2 * edge, board.rows * cell + 2 * edge, title, [*parts])


def grid_parts(grid: Grid, left: float, top: float, cell: float) -> Iterator[str]:
    """Each element has all its own attributes, since the PDF library does not inherit them all."""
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
            paint = f'fill="none" stroke="{BLACK}" stroke-width="{pen}" stroke-linecap="square"'
            yield f'<path d="{"".join(lines)}" {paint}/>'
    font = min(0.5 * cell, font_to_fit(len(str(board.rows * board.cols)), 0.8 * cell))
    for step, (row, col) in enumerate(solution, 1) if solution else sorted(clues.items()):
        x, y = left + (col + 0.5) * cell, top + (row + 0.5) * cell
        yield text(x, y, str(step), font, BLACK, "middle", bold=step in clues)


def _enclosed_holes(board: Layout) -> set[Square]:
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
