"""Reads bare numbers on a known board, where their count says what they can be.

As many as there are cells may be a grid, or the squares by number. Any even count may be pairs, or
moves of two pairs. The right reading is the one in which the piece can make the jumps.
"""

import re
from collections.abc import Iterator

import numpy as np

from knights._errors import InputError
from knights._model.board import Board, presence, square_count
from knights._text.grids import read_steps
from knights._text.lists import axes_of, best_of, read_pairs
from knights._text.passages import ALGEBRAIC, FEW, Passage
from knights._text.reading import Given, Reading

_HEADING = r"^(?=[^:=\n]*[^\W\d])[^:=\n]*+[:=](?=[^:=]*+$)"  # Tour 2:
_NUMERAL = r"(?<![\w-])-[0-9]{1,9}|[0-9]{1,9}|(?<![^\s,;])[.#_](?![^\s,;])"


def read_numerals(unread: list[Passage], text: list[Passage], board: Board) -> Iterator[Reading]:
    for run in _runs_in([it for it in unread if it.wording.spelling != ALGEBRAIC]):
        if sum(len(it.text) for it in run) < square_count(board):
            continue
        orders = axes_of(run[0], text, Given(board))
        each = [_read([it], orders, board) for it in run if len(run) > 1 and _is_long(it)]
        if not any(it.tour for it in each):
            each = [_read(run, orders, board)]
        if any(it.is_sure for it in each):  # then a line that is worded alike cannot be skipped
            yield from (it._replace(is_sure=True) for it in each)


def _runs_in(passages: list[Passage]) -> list[list[Passage]]:
    """Lines of numbers that are worded alike, or that carry on a long line."""
    runs: list[list[Passage]] = []
    words, was_long = None, False
    for passage in (it for it in passages if re.search("[0-9]", it.text)):
        is_alike = set(passage.wording.words) == words and was_long >= _is_long(passage)
        if not (is_alike or (was_long and not passage.wording.words)):
            runs.append([])
        runs[-1].append(passage)
        words, was_long = set(passage.wording.words), _is_long(passage)
    return runs


def _is_long(passage: Passage) -> bool:
    return len(re.findall("[0-9]+", passage.text[:200].partition("\n")[0])) > FEW


def _read(run: list[Passage], orders: list[str], board: Board) -> Reading:
    text, line = re.sub(_HEADING, "", "\n".join(it.text for it in run)), run[0].line
    found = np.array([-1 if it in ".#_" else int(it) for it in re.findall(_NUMERAL, text)], int)
    fault = f"line {line}: {len(found):,} numbers fit neither a grid nor a list of squares"
    readings, least = [Reading(line, "", InputError(fault))], max(square_count(board), 2 * FEW)
    numbered = [width for width in (2, 3, 5) if (np.diff(found[::width]) == 1).all()]  # by step
    for numbers in [found, *(np.delete(found, np.s_[::width]) for width in numbered)]:
        if len(numbers) == board.rows * board.cols:
            readings.append(read_steps(numbers.reshape(board.rows, board.cols), board, line))
        if len(numbers) > least and len(numbers) % 2 == 0:
            readings += [read_pairs(numbers.reshape(-1, 2), it, run, Given(board)) for it in orders]
        if 2 * len(numbers) > least:
            for first in (0, 1) if presence(board).argmax() in numbers else (1, 0):
                pairs = np.stack(np.divmod(numbers - first, board.cols), axis=1) + 1
                reading = read_pairs(pairs, "row,column", run, Given(board))
                readings.append(reading._replace(form=f"a list by number of square, from {first}"))
    return best_of(readings)._replace(passages=run)
