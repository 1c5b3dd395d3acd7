"""Accounts for the passages that no tour was read from: could one of them change the verdict?"""

import bisect
import re
from collections.abc import Callable, Iterator

from knights._board import Board, square_count
from knights._checks import shown
from knights._errors import InputError
from knights._text.cells import is_cell, steps_among, tokens_of
from knights._text.passages import ALGEBRAIC, BARE, FEW, Passage
from knights._text.reading import Reading
from knights._text.table import is_axis

_ORDINARY, _SKIPPED, _DOUBTFUL = range(3)
_WORD_OR_DATE = r"(?:[^\W\d]{2}|\b[0-9]{4}-)\S*+"
_BETWEEN_STEPS = r"[][{}()>]|-(?!1\b)"
_DESCRIBES = r"(?i)\b(?:start|begin|end|finish|size|board|tour)"


def doubts_about(
    unread: list[Passage], readings: list[Reading], note: Callable[[str], None]
) -> Iterator[Reading]:
    """A passage may belong with the tour above it or with the one below; the milder view holds."""
    for passage in filter(lambda it: it.size or it.wording.numbers, unread):
        at = bisect.bisect_left(readings, passage.line, key=lambda reading: reading.line)
        weight = min(_weigh(passage, it, not at) for it in readings[max(0, at - 1) : at + 1])
        skipped = f"skipped line {passage.line}, {shown(passage.text.strip())}"
        if weight == _DOUBTFUL:
            doubt = f"{skipped}, which could be part of a tour; word it like the rest, or delete it"
            yield Reading(passage.line, "", InputError(doubt))
        elif weight == _SKIPPED:
            note(skipped)


def _weigh(passage: Passage, reading: Reading, is_title: bool) -> int:
    if (board := reading.board) is None:
        return _ORDINARY
    of_squares = _weigh_squares(passage, reading, board, is_title)
    weight = max(of_squares, _weigh_steps(passage, reading, board))
    return weight if reading.tour else min(weight, _SKIPPED)


def _weigh_squares(passage: Passage, reading: Reading, board: Board, is_title: bool) -> int:
    """Squares could lengthen a list that is spelled like them, or be a list of their own."""
    spelling, numbers, listed = passage.wording.spelling, passage.numbers, reading.passages
    is_alike = "list" in reading.form and _style(passage) == _style(listed[len(listed) // 2])
    if not numbers or min(numbers) < -1 or (spelling == BARE and not is_alike):
        return _ORDINARY
    squares = zip(numbers[::2], numbers[1::2], strict=True)
    named = {it for it in squares if max(it) <= 2 * max(board.rows, board.cols)}
    if not is_alike or is_title or re.search(_DESCRIBES, passage.text):
        named -= _own_squares(reading, board, spelling)
    elif not reading.line < passage.line < listed[-1].line:
        named -= {tuple(listed[0].numbers[:2]), tuple(listed[-1].numbers[-2:])}
    is_list = len(named) > len(passage.wording.words) or passage.size > passage.wording.squares
    if named and (is_alike or is_list):
        return _DOUBTFUL
    return _SKIPPED if named else _ORDINARY


def _style(passage: Passage) -> tuple[str, int, bool]:
    """`Assignment A2` is not spelled like a list in lower case."""
    has_capitals = re.search(r"\b[A-Z][0-9]", passage.text[:200]) is not None
    return passage.wording.spelling, passage.wording.numbers, has_capitals


def _own_squares(reading: Reading, board: Board, spelling: str) -> set[tuple[int, ...]]:
    """A tour's ends and size. A program's input may count from 0 or 1, along either axis first."""
    ends = (reading.tour.start, reading.tour.end) if reading.tour else ()
    if spelling == ALGEBRAIC:
        return {(col, rank) for row, col in ends for rank in (board.rows - row, row + 1)}
    pairs = [(board.rows, board.cols), *ends, *((row + 1, col + 1) for row, col in ends)]
    return {*pairs, *(pair[::-1] for pair in pairs)}


def _weigh_steps(passage: Passage, reading: Reading, board: Board) -> int:
    """A row's worth of steps could be part of a grid, and so could the steps after its last."""
    pieces = [re.sub(_BETWEEN_STEPS, " ", it) for it in re.split(_WORD_OR_DATE, passage.text)]
    cells, size = max(map(tokens_of, pieces), key=len), square_count(board)
    numbers = steps_among(cells)
    steps = {number for number in numbers if number <= size + len(cells)}
    if len(steps) <= 0.7 * len(numbers) or is_axis(cells):
        return _ORDINARY
    if (tour := reading.tour) and len(numbers) >= size - 1:  # it may say the tour again, in a line
        for same in (tour.grid[tour.grid > 0], tour.squares @ (board.cols, 1)):
            if any(numbers[-len(it) :] == it.tolist() for it in (same[same > 0], same + 1)):
                return _ORDINARY
    others = sum(cell == "0" or not is_cell(cell) for cell in cells)  # a first step, or mistyped
    has_words = len(pieces) > 1
    is_row = len(steps) + others >= max(FEW, board.cols - 1) + has_words
    is_cut_short = len(steps) == len(numbers) >= FEW and passage.line > reading.line
    goes_on = min(steps) == size + 1 and (len(cells) > 1 or bool(board.holes))
    is_open = re.search(r"[\[{]\s*+[\[{][^\]}]*+$", passage.text)  # as in `[[25, 4,`
    is_fragment = is_open or (not has_words and (is_cut_short or goes_on))
    return _DOUBTFUL if is_row or is_fragment else _ORDINARY
