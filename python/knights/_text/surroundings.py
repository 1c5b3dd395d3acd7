"""Accounts for the passages that no tour was read from: could one of them change the verdict?"""

import bisect
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from knights._errors import InputError
from knights._model.board import Board, changes_colour, square_count
from knights._model.piece import jumps_of
from knights._model.tour import Tour
from knights._run.checks import shown
from knights._text.cells import number_in, steps_among, tokens_of
from knights._text.passages import ALGEBRAIC, BARE, FEW, Passage
from knights._text.reading import Reading
from knights._text.table import is_axis

_ORDINARY, _SKIPPED, _DOUBTFUL = range(3)
_LETTERS = 26  # z26 may be a square, but CS101 is not
_WORD_OR_DATE = r"(?:[^\W\d]{2}|\b[0-9]{4}-)\S*+"
_BETWEEN_STEPS = r"[][{}()>]|-(?!1\b)"
_UNCLOSED_GRID = r"[\[{]\s*+[\[{][^\]}]*+$"  # as in `[[25, 4,`
_DESCRIBES = r"(?i)\b(?:start|begin|end|finish|size|board|tour)"


def doubts_about(
    unread: list[Passage], readings: list[Reading], note: Callable[[str], None]
) -> Iterator[Reading]:
    """Weigh each passage against the tours above and below it, and take the lesser doubt."""
    for passage in filter(lambda it: it.size or it.wording.numbers, unread):
        is_title = passage.line <= readings[0].line
        weight = min(_weigh(passage, it, is_title) for it in _beside(passage, readings))
        skipped = f"skipped line {passage.line}, {shown(passage.text.strip())}"
        if weight == _DOUBTFUL:
            doubt = f"{skipped}, which could be part of a tour; word it like the rest, or delete it"
            yield Reading(passage.line, "", InputError(doubt))
        elif weight == _SKIPPED:
            note(skipped)


def without_quotations(lists: list[Reading], grids: list[Reading]) -> list[Reading]:
    """The lists, but for those that only quote a few squares of the tour above or below."""
    tours = [grid for grid in grids if grid.tour]

    def is_quotation(reading: Reading) -> bool:
        first, *others = reading.passages
        return not others and any(_quotes(first, grid) for grid in _beside(first, tours))

    return [reading for reading in lists if not is_quotation(reading)]


def _beside(passage: Passage, readings: list[Reading]) -> list[Reading]:
    at = bisect.bisect_left(readings, passage.line, key=lambda reading: reading.line)
    return readings[max(0, at - 1) : at + 1]


def _quotes(passage: Passage, grid: Reading) -> bool:
    """Whether it is a line of words that gives the first or last few squares of a right grid."""
    is_note = passage.wording.words and passage.wording.squares > FEW and "grid" in grid.form
    if not (is_note and grid.tour and 3 * passage.size <= len(grid.tour)):
        return False
    return passage.squares() <= _own_squares(grid, passage.wording.spelling, passage.size)


def _weigh(passage: Passage, reading: Reading, is_title: bool) -> int:
    if (board := reading.board) is None or _quotes(passage, reading):
        return _ORDINARY
    of_squares = _weigh_squares(passage, reading, board, is_title)
    weight = max(of_squares, _weigh_steps(passage, reading, board))
    return weight if reading.tour else min(weight, _SKIPPED)


def _weigh_squares(passage: Passage, reading: Reading, board: Board, is_title: bool) -> int:
    """The doubt that its squares raise: they could lengthen a list, or be a list of their own."""
    spelling, named, listed = passage.wording.spelling, passage.squares(), reading.passages
    usual = listed[len(listed) // 2] if "list" in reading.form else None
    is_alike = usual is not None and _style(passage) == _style(usual)
    if usual and usual.wording.words and passage.wording == usual.wording:
        return _DOUBTFUL
    is_move_table = len(named) > 1 and named <= set(jumps_of(board.leapers)) and min(named)[0] < 0
    if not named or is_move_table or (spelling == BARE and not is_alike):
        return _ORDINARY
    if not is_alike or is_title or re.search(_DESCRIBES, passage.text):
        named -= _own_squares(reading, spelling)
    elif not reading.line < passage.line < listed[-1].line:
        named -= {tuple(listed[0].numbers[:2]), tuple(listed[-1].numbers[-2:])}
    near = [it for it in named if max(map(abs, it)) <= 2 * max(board.rows, board.cols)]
    is_list = len(near) > len(passage.wording.words) or passage.size > passage.wording.squares
    if near and (is_alike or is_list):
        return _DOUBTFUL
    return _SKIPPED if near or any(max(it) <= _LETTERS for it in named) else _ORDINARY


def _style(passage: Passage) -> tuple[str, int, bool]:
    """`Assignment A2` is not spelled like a list in lower case."""
    has_capitals = re.search(r"\b[A-Z][0-9]", passage.text[:200]) is not None
    return passage.wording.spelling, passage.wording.numbers, has_capitals


def _own_squares(reading: Reading, spelling: str, count: int = 1) -> set[tuple[int, ...]]:
    """The `count` squares at each end of a tour, and its size, however they may be numbered."""
    if (tour := reading.tour) is None:
        return set()
    rows, cols = tour.board.rows, tour.board.cols
    ends = [*tour.squares[:count].tolist(), *tour.squares[-count:].tolist()]
    if spelling == ALGEBRAIC:
        named = {(col, rank) for row, col in ends for rank in (rows - row, row + 1)}
        return named | {(0, 1), (cols - 1, rows)}  # a prompt may give the range, as a1-h8
    pairs = {(row + base, col + base) for row, col in ends for base in (0, 1)} | {(rows, cols)}
    return {*pairs, *(pair[::-1] for pair in pairs)}


def _weigh_steps(passage: Passage, reading: Reading, board: Board) -> int:
    """The doubt that its numbers raise: they could be a row of this grid, or of another."""
    line = passage.text.partition("\n")[0]
    pieces = [re.sub(_BETWEEN_STEPS, " ", it) for it in re.split(_WORD_OR_DATE, line)]
    cells, size = max(map(tokens_of, pieces), key=len), square_count(board)
    numbers = steps_among(cells)
    steps = {number for number in numbers if number <= size + len(cells)}
    if len(steps) <= 0.7 * len(numbers) or is_axis(cells):
        return _ORDINARY
    if len(numbers) >= size - 1:
        return _ORDINARY if reading.tour and _spell_out(numbers, reading.tour) else _DOUBTFUL
    is_bare, is_below = len(pieces) == 1, passage.line > reading.line
    is_row = len(cells) >= max(FEW, board.cols - is_bare)
    is_start_of_row = is_bare and is_below and len(steps) == len(cells) >= FEW
    goes_on = is_bare and min(steps) == size + 1 and (len(cells) > 1 or bool(board.holes))
    if (is_row or is_start_of_row) and _alternate(cells, board):
        return _DOUBTFUL
    if goes_on or re.search(_UNCLOSED_GRID, passage.text):
        return _DOUBTFUL
    return _SKIPPED if is_row and is_bare else _ORDINARY


def _alternate(cells: list[str], board: Board) -> bool:
    """Along a row of a tour, steps are odd and even by turns, if the piece changes colour."""
    pairs = pairwise(map(number_in, cells))
    turns = [(one + other) % 2 for one, other in pairs if one is not None and other is not None]
    labels = min(2, max(0, len(turns) + 1 - board.cols))
    return sum(turns) >= max(2, len(turns) - labels) or not changes_colour(board)


def _spell_out(numbers: list[int], tour: Tour) -> bool:
    """Whether they are the tour again, as its grid on one line or as the numbers of its squares."""
    grid = tour.grid
    forms = grid[grid > 0], tour.squares @ (tour.board.cols, 1)
    return any(
        numbers[-len(it) :] == it.tolist() for one in forms for it in (one[one > 0], one + 1)
    )
