"""Sheets of puzzles: writes them as text, JSON or pages, and reads the first two back."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from knights._errors import InputError
from knights._io.canvas import card, text, wrapped
from knights._io.drawings import MAX_DRAWING, Drawing, puzzle_in, read_drawing
from knights._io.puzzles import (
    BLACK,
    LARGEST_CELL,
    SOLUTIONS,
    Grid,
    grid_parts,
    puzzle_text,
    rules_of,
    solution_text,
    with_rules,
)
from knights._io.reading import JSON, NOTHING, Given, stated_board
from knights._io.tokens import decode
from knights._io.write import encode_tour
from knights._model.layout import (
    Layout,
    arguments_of,
    as_square,
    describe_board,
    piece_name,
    square_count,
)
from knights._model.squares import Square
from knights._run.checks import check_flag

JSON_VERSION = 1

PAGE_WIDTH, PAGE_HEIGHT = 595, 842  # A4, in points

_MARGIN, _HEADING, _GAP, _NUMBER = 48, 48, 26, 18  # the room for each, in points
_PUZZLE_CELL, _SOLUTION_CELL = 24, 15  # the least sides: to write a number in, and to read one

_TITLE = "'s tour puzzles"  # after the piece's name
_PUZZLE_HEADING = r"(?m)^[ \t]*+Puzzle ([1-9][0-9]{0,8})[ \t\r]*+$"
_JSON_SHEET = r'(?s)[^{]*+\{.*"puzzles"'


class Sheet(NamedTuple):
    """Solved puzzles on one board, and which of its two halves are to be written."""

    grids: Sequence[Grid]
    closed: bool
    has_puzzles: bool = True
    has_solutions: bool = True

    @property
    def board(self) -> Layout:
        return self.grids[0].board

    @property
    def title(self) -> str:
        return piece_name(self.board).capitalize() + _TITLE if self.has_puzzles else "Solutions"

    def lines(self) -> Iterator[str]:
        yield f"{self.title}\n{rules_of(self.board, self.closed)}"
        for number, (board, clues, _) in enumerate(self.grids if self.has_puzzles else (), 1):
            yield f"\nPuzzle {number}\n{puzzle_text(board, clues)}"
        if self.has_puzzles and self.has_solutions:
            yield f"\n{SOLUTIONS}"
        for number, (_, clues, solution) in enumerate(self.grids, 1):
            if solution and self.has_solutions:
                yield f"\nSolution {number}\n{solution_text(solution, clues)}"

    def records(self) -> Iterator[dict[str, Any]]:
        """One for the sheet. Solutions alone are one each, in the usual form of a tour."""
        if not self.has_puzzles:
            tours = (it.solution for it in self.grids if it.solution)
            yield from (json.loads(b"".join(encode_tour(tour, "json"))) for tour in tours)
            return
        puzzles = [
            {
                "clues": clues,
                **({"solution": [*solution]} if solution and self.has_solutions else {}),
            }
            for _, clues, solution in self.grids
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
            unsolved = [grid._replace(solution=None) for grid in self.grids]
            yield from _pages(unsolved, self.title, rules_of(self.board, self.closed), _PUZZLE_CELL)
        if self.has_solutions:
            yield from _pages(self.grids, "Solutions", "The clues are shaded.", _SOLUTION_CELL)


def _pages_in_a_column(pages: list[list[str]], title: str) -> str:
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
        LARGEST_CELL,
        (width / across - _GAP) / board.cols,
        (height / down - _NUMBER - _GAP) / board.rows,
    )
    font = 10.0
    while len(lines := wrapped(line, width - _GAP, font)) > 2:
        font *= 0.9
    for first in range(0, len(grids), across * down):
        page = [
            text(_MARGIN, _MARGIN, heading, 17, BLACK, "start", bold=True),
            *(
                text(_MARGIN, _MARGIN + 21 + 13 * at, it, font, BLACK, "start")
                for at, it in enumerate(lines)
            ),
        ]
        for index, grid in enumerate(grids[first : first + across * down]):
            left = _MARGIN + index % across * width / across
            top = _MARGIN + _HEADING + index // across * (board.rows * cell + _NUMBER + _GAP)
            page.append(text(left, top + 6, f"No. {first + index + 1}", 11, BLACK, "start", True))
            page += grid_parts(grid, left, top + _NUMBER, cell)
        yield page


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
