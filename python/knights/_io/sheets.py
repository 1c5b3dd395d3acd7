"""Puzzles, alone or on sheets: writes them as text, JSON or pages, and reads the first two back."""

import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from knights._errors import InputError
from knights._io.canvas import NOTEBOOK_CELLS, card, font_to_fit, lines_to_fit, text
from knights._io.drawings import MAX_DRAWING, Drawing, out_of_reach, puzzle_in, read_drawing
from knights._io.reading import (
    JSON,
    KEY,
    NOTHING,
    SOLUTIONS,
    Given,
    rules_of,
    stated_board,
    with_rules,
)
from knights._io.tokens import decode
from knights._io.write import encode_tour
from knights._model.layout import (
    PIECES,
    Layout,
    arguments_of,
    as_square,
    describe_board,
    piece_name,
    require_at_most,
    square_count,
    squares_of,
)
from knights._model.squares import Square
from knights._model.walk import Walk
from knights._run.checks import check_flag

JSON_VERSION = 1

_PAGE_WIDTH, _PAGE_HEIGHT = 595, 842  # A4, in points

_MARGIN, _HEADING, _GAP, _NUMBER = 48, 48, 26, 18  # the room for each, in points
_PUZZLE_CELL, _SOLUTION_CELL = 24, 15  # the least sides: to write a number in, and to read one
_LARGEST_CELL = 44
_BLACK, _HOLE, _CLUE = "#000", "#707070", "#d9d9d9"

_TITLE = "'s tour puzzles"  # after the piece's name
_PUZZLE_HEADING = r"(?m)^[ \t]*+Puzzle ([1-9][0-9]{0,8})[ \t\r]*+$"
_JSON_SHEET = r'(?s)[^{]*+\{.*"puzzles"'


def puzzle_text(board: Layout, clues: Mapping[int, Square]) -> str:
    steps = {square: str(step) for step, square in clues.items()}
    table = _cells_as_text(board, lambda square: steps.get(square, "."))
    # Where holes are about as common as empty squares, a reader could take either for the other.
    is_doubtful = board.holes and 2 * len(board.holes) + len(clues) >= board.rows * board.cols - 1
    return f"{table}\n{KEY}" if is_doubtful else table


def _solution_text(solution: Walk, clues: Mapping[int, Square]) -> str:
    """The grid, with the clues in brackets."""
    steps = {at: f"[{n}]" if n in clues else f"{n} " for n, at in enumerate(solution, 1)}
    return _cells_as_text(solution.board, steps.__getitem__, hole="# ")


def _cells_as_text(board: Layout, cell_of: Callable[[Square], str], hole: str = "#") -> str:
    cells = [
        [hole if (row, col) in board.holes else cell_of((row, col)) for col in range(board.cols)]
        for row in range(board.rows)
    ]
    width = max(len(cell) for row in cells for cell in row)
    return "\n".join(" ".join(cell.rjust(width) for cell in row).rstrip() for row in cells)


class Figure(NamedTuple):
    """One puzzle, with or without its solution."""

    board: Layout
    clues: Mapping[int, Square]
    solution: Walk | None = None


def puzzle_picture(board: Layout, clues: Mapping[int, Square], solution: Walk | None = None) -> str:
    require_at_most(board, NOTEBOOK_CELLS, "a picture of a puzzle")
    cell, edge = _LARGEST_CELL, 14
    title = f"{'The solution of a' if solution else 'A'} puzzle on {describe_board(board)}"
    parts = _figure_parts(Figure(board, clues, solution), edge, edge, cell)
    return card(board.cols * cell + 2 * edge, board.rows * cell + 2 * edge, title, [*parts])


def _figure_parts(figure: Figure, left: float, top: float, cell: float) -> Iterator[str]:
    """Each element has all its own attributes, since the PDF library does not inherit them all."""
    board, clues, solution = figure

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


def _enclosed_holes(board: Layout) -> set[Square]:
    """Those that could be taken for empty squares. The others are left as blank paper."""
    if board.wrap:  # A solver must count the holes on the way to a joined edge.
        return set(board.holes)
    edge = [
        it for it in board.holes if it[0] in (0, board.rows - 1) or it[1] in (0, board.cols - 1)
    ]
    return out_of_reach(board.holes, edge, PIECES["wazir"])


# Sheets


class Sheet(NamedTuple):
    """Solved puzzles on one board, and which of its two halves are to be written."""

    figures: Sequence[Figure]
    closed: bool
    has_puzzles: bool = True
    has_solutions: bool = True

    @property
    def board(self) -> Layout:
        return self.figures[0].board

    @property
    def title(self) -> str:
        return piece_name(self.board).capitalize() + _TITLE if self.has_puzzles else "Solutions"

    def lines(self) -> Iterator[str]:
        yield f"{self.title}\n{rules_of(self.board, self.closed)}"
        for number, (board, clues, _) in enumerate(self.figures if self.has_puzzles else (), 1):
            yield f"\nPuzzle {number}\n{puzzle_text(board, clues)}"
        if self.has_puzzles and self.has_solutions:
            yield f"\n{SOLUTIONS}"
        for number, (_, clues, solution) in enumerate(self.figures, 1):
            if solution and self.has_solutions:
                yield f"\nSolution {number}\n{_solution_text(solution, clues)}"

    def records(self) -> Iterator[dict[str, Any]]:
        """One for the sheet. Solutions alone are one each, in the usual form of a tour."""
        if not self.has_puzzles:
            tours = (it.solution for it in self.figures if it.solution)
            yield from (json.loads(b"".join(encode_tour(tour, "json"))) for tour in tours)
            return
        puzzles = [
            {
                "clues": clues,
                **({"solution": [*solution]} if solution and self.has_solutions else {}),
            }
            for _, clues, solution in self.figures
        ]
        rules = {**arguments_of(self.board), "closed": self.closed}
        yield {"version": JSON_VERSION, **rules, "puzzles": puzzles}

    def pages(self) -> Iterator[str]:
        """An SVG for each."""
        yield from (_pages_in_a_column([page], self.title) for page in self._page_parts())

    def svg(self) -> str:
        """The pages, one below another."""
        return _pages_in_a_column([*self._page_parts()], self.title)

    def _page_parts(self) -> Iterator[list[str]]:
        if self.has_puzzles:
            unsolved = [figure._replace(solution=None) for figure in self.figures]
            yield from _pages(unsolved, self.title, rules_of(self.board, self.closed), _PUZZLE_CELL)
        if self.has_solutions:
            yield from _pages(self.figures, "Solutions", "The clues are shaded.", _SOLUTION_CELL)


def _pages_in_a_column(pages: list[list[str]], title: str) -> str:
    parts = []
    for index, page in enumerate(pages):
        parts += [f'<g transform="translate(0 {index * _PAGE_HEIGHT})">', *page, "</g>"]
    return card(_PAGE_WIDTH, len(pages) * _PAGE_HEIGHT, title, parts)


def _pages(
    figures: Sequence[Figure], heading: str, line: str, least_cell: int
) -> Iterator[list[str]]:
    board = figures[0].board
    width = _PAGE_WIDTH - 2 * _MARGIN + _GAP
    height = _PAGE_HEIGHT - 2 * _MARGIN - _HEADING + _GAP
    across = max(1, width // (board.cols * least_cell + _GAP))
    down = max(1, height // (board.rows * least_cell + _NUMBER + _GAP))
    across = min(across, len(figures))
    down = min(down, math.ceil(len(figures) / across))
    cell = min(
        _LARGEST_CELL,
        (width / across - _GAP) / board.cols,
        (height / down - _NUMBER - _GAP) / board.rows,
    )
    font = 10.0
    while len(lines := lines_to_fit(line, width - _GAP, font)) > 2:
        font *= 0.9
    for first in range(0, len(figures), across * down):
        page = [
            text(_MARGIN, _MARGIN, heading, 17, _BLACK, "start", bold=True),
            *(
                text(_MARGIN, _MARGIN + 21 + 13 * at, it, font, _BLACK, "start")
                for at, it in enumerate(lines)
            ),
        ]
        for index, figure in enumerate(figures[first : first + across * down]):
            left = _MARGIN + index % across * width / across
            top = _MARGIN + _HEADING + index // across * (board.rows * cell + _NUMBER + _GAP)
            page.append(text(left, top + 6, f"No. {first + index + 1}", 11, _BLACK, "start", True))
            page += _figure_parts(figure, left, top + _NUMBER, cell)
        yield page


# Reading them back


def is_sheet(source: bytes) -> bool:
    """Whether it is one that was written from here, and not a user's own drawing."""
    return _TITLE.encode() in source or SOLUTIONS.encode() in source


def read_sheet(source: object, given: Given = NOTHING, several: bool = False) -> dict[int, Drawing]:
    """The puzzles by their numbers. A lone puzzle, or any other drawing, is number 1."""
    questions = decode(source, MAX_DRAWING).partition(SOLUTIONS)[0]
    head, *parts = re.split(_PUZZLE_HEADING, questions)
    if re.match(_JSON_SHEET, questions):
        sheet = _read_json(questions, given)
    elif len(parts) > 2:
        ruled, numbered = with_rules(given, head), zip(parts[::2], parts[1::2], strict=True)
        sheet = {int(number): read_drawing(part, ruled) for number, part in numbered}
        if 2 * len(sheet) < len(parts) or len({it.board for it in sheet.values()}) > 1:
            raise InputError("the puzzles of a sheet need one board, and each its own number")
    else:
        sheet = {1: read_drawing(source, given)}
    if len(sheet) > 1 and not several:
        raise InputError(
            f"the sheet holds {len(sheet):,} puzzles, but only one is wanted here; "
            "copy it to a file of its own, with the rules"
        )
    return sheet


def lone_puzzle(source: bytes, given: Given) -> Drawing | None:
    """`puzzle_in`, for a file that may also be a sheet."""
    if re.match(_JSON_SHEET.encode(), source) or (is_sheet(source) and b"Puzzle 1" in source):
        return read_sheet(source, given)[1]
    return puzzle_in(source, given)


def _read_json(source: str, given: Given) -> dict[int, Drawing]:
    try:
        record, _ = JSON.raw_decode(source, source.index("{"))
        stated = stated_board(record, JSON_VERSION, "closed", "puzzles")
        ruled = with_rules(given, rules_of(stated, check_flag("closed", record["closed"])))
        board = ruled.board_for(stated.rows, stated.cols, list(stated.holes))
        if board != stated:
            raise InputError(f"{describe_board(board)} does not fit the sheet's rules")
        puzzles = [_read_clues(board, puzzle["clues"]) for puzzle in record["puzzles"]]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"the JSON sheet is damaged: {cause}") from None
    if not puzzles:
        raise InputError("the sheet holds no puzzle")
    return {n: Drawing(board, clues, [], ruled.closed) for n, clues in enumerate(puzzles, 1)}


def _read_clues(board: Layout, stored: dict[str, object]) -> dict[int, Square]:
    clues = {int(step): as_square(board, at, f"clue {step}") for step, at in stored.items()}
    if len({*clues.values()}) < len(stored) or not all(
        0 < it <= square_count(board) for it in clues
    ):
        raise ValueError("each clue needs a step of the tour, and a square of its own")
    return dict(sorted(clues.items()))
