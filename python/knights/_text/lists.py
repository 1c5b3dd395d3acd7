"""Finds the lists of squares in a text, cuts off the notes round them, and judges each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from knights._errors import InputError, InvalidTourError
from knights._model.attempt import attempt_along
from knights._model.board import Board, attacks, describe_board, piece_name, square_count
from knights._model.squares import describe
from knights._model.tour import Tour, checked_tour
from knights._text.passages import ALGEBRAIC, BARE, FEW, NAMED, Passage, Wording, until_repeated
from knights._text.reading import Given, Numbers, Reading, are_mostly_moves, tour_or_fault

_COLUMN_FIRST = r"(?i)\b(?:col(?:umn)?[\W\d]{1,20}row|(x)[\W\d]{1,20}y)(?![a-z])"
_ENDING = r"(?i)\b(?:to|end(?:s|ed|ing)?|finish|last)\b"
_SHORTEST_TOUR = 12  # of a knight on a whole rectangle, other than 1x1
_ONLY_DIGITS = bytes(code if code in b"0123456789\0" else ord(" ") for code in range(256))


def read_lists(passages: list[Passage], given: Given) -> Iterator[Reading]:
    least = min(FEW, square_count(given.board)) if given.board else FEW
    for spelling in dict.fromkeys(it.wording.spelling for it in passages if it.size):
        own = [it for it in passages if it.size and it.wording.spelling == spelling]
        notes = _notes_among(own)
        first = next(it for it in own if it not in notes)
        orders = [""] if spelling == ALGEBRAIC else axes_of(first, passages, given)
        for tour in _tours_in(own, notes, least):
            pairs, slip = _in_order(_pairs_of(tour), "\n".join(it.rest for it in tour))
            reading = best_of([read_pairs(pairs, axes, tour, given, slip) for axes in orders])
            if reading.is_sure or reading.tour or _is_plausible(tour, given):
                yield reading


def axes_of(first: Passage, passages: list[Passage], given: Given) -> list[str]:
    """As the words name them. `x` is the column, but some mean the row, which a board can show."""
    stop = bisect_right(passages, first.line, key=lambda passage: passage.line)
    above = "\n".join(it.text[:200] for it in passages[max(0, stop - 20) : stop])[-400:]
    words = own[0] if (own := re.search(NAMED, first.text[:200].lower())) else above
    if not (named := re.search(_COLUMN_FIRST, words)):
        return ["row,column"]
    return ["column,row", "row,column"] if named[1] and given.board else ["column,row"]


def best_of(readings: list[Reading]) -> Reading:
    return max(readings, key=lambda it: (it.tour is not None, it.is_sure, it.is_unfinished))


def _is_plausible(tour: list[Passage], given: Given) -> bool:
    """Whether it is more squares than words, and at least half of them could be on the board."""
    pairs, wording = _pairs_of(tour), tour[0].wording
    side = max(given.board.rows, given.board.cols) if given.board else max(26, len(pairs))
    is_list = len(pairs) > (2 * FEW if wording.spelling == BARE else len(wording.words))
    return is_list and bool(np.mean(((pairs >= 0) & (pairs <= side)).all(axis=1)) >= 0.5)


def _tours_in(passages: list[Passage], notes: set[Passage], least: int) -> Iterator[list[Passage]]:
    spare: list[Passage] = []
    for group in until_repeated(passages, lambda it: _keys({it} - notes), least):
        yield (tour := _without_idle_notes(spare + group, notes))
        spare = [it for it in group if it.line > tour[-1].line]  # notes that may head the next


def _notes_among(passages: list[Passage]) -> set[Passage]:
    """A note is short, and is worded unlike most of the list or stands apart above it."""
    sizes: Counter[Wording] = Counter()
    for passage in passages:
        sizes[passage.wording] += passage.size
    [(usual, _)] = sizes.most_common(1)
    head = next((at for at, passage in enumerate(passages[:FEW]) if passage.size > FEW), 0)
    unlike = [it for it in passages if it.wording.words not in ((), usual.words)]
    notes = {it for it in passages[:head] + unlike if it.size <= FEW or min(it.numbers) < 0}
    notes |= {it for it in passages if it.wording.numbers != usual.numbers}
    return notes if len(notes) < len(passages) else set()


def _without_idle_notes(group: list[Passage], notes: set[Passage]) -> list[Passage]:
    """A note such as `Start on a1` is part of the list if it has a square that the rest lacks."""
    body = [passage for passage in group if passage not in notes]
    if len(body) == len(group):
        return body
    pairs, known, top = _pairs_of(body), _keys(body), body[0].line
    for note in sorted(notes.intersection(group), key=lambda note: abs(note.line - top)):
        named = _pairs_of([note])
        is_inside = (named <= pairs.max(axis=0)).all() and named.min() >= min(1, pairs.min())
        is_returned_to = note.line < top and named.tolist() == pairs[-1:].tolist()
        is_start = is_returned_to and not re.search(_ENDING, note.text)
        if is_start or (is_inside and _keys([note]) - known):
            note.rest = "".join(re.findall(r"(?:[0-9]+\. *)?\0", note.rest))  # no stray numbers
            known |= _keys([note])
            body.append(note)
    return sorted(body, key=lambda passage: passage.line)


def _keys(passages: Iterable[Passage]) -> set[int]:
    return set(_keys_of(_pairs_of(passages)).tolist())


def _keys_of(pairs: Numbers) -> Numbers:
    return (pairs[:, 0] << 32) + pairs[:, 1]


def read_pairs(
    pairs: Numbers, axes: str, passages: list[Passage], given: Given, slip: str = ""
) -> Reading:
    """`axes` is "row,column" or "column,row", or "" for algebraic squares."""
    # In `a1-b3 b3-c5`, each move begins by naming the square where the last one ended.
    echoes = (pairs[2::2] == pairs[1:-1:2]).all(axis=1)
    if 4 * echoes.sum() > len(pairs):
        if not (joins := echoes[: len(pairs) // 2 - 1]).all():
            slip = f"move {joins.argmin() + 2} does not begin where the one before it ends"
        pairs = np.delete(pairs, 2 + 2 * np.flatnonzero(echoes), axis=0)
    base = _base_of(pairs, given.board) if axes else (1, 0)
    path = (pairs if axes == "row,column" else pairs[:, ::-1]) - base
    try:
        board = given.board_for(*_extent(path))
    except InputError as error:
        return Reading(passages[0].line, "", error, passages=passages)
    if not axes:
        path[:, 0] = board.rows - 1 - path[:, 0]
    form = f"{axes} pairs counted from {base}" if axes else "algebraic squares"
    reading = read_path(path, board, passages[0].line, f"a list of {form}", slip)
    is_sure = are_mostly_moves(np.diff(path, axis=0), board)
    return reading._replace(is_sure=is_sure, passages=passages)


def read_path(path: Numbers, board: Board, line: int, form: str, slip: str = "") -> Reading:
    result = tour_or_fault(_tour_of_list, board, path)
    result = InvalidTourError(slip) if slip and isinstance(result, Tour) else result
    attempt = None if isinstance(result, Tour) else attempt_along(board, path)
    return Reading(line, f"{form}, on {describe_board(board)}", result, board, attempt=attempt)


def _tour_of_list(board: Board, path: Numbers) -> Tour:
    """Check a list of squares, which may end by returning to its first."""
    if len(path) != square_count(board) + 1 or len(path) < 4 or (path[0] != path[-1]).any():
        return checked_tour(board, path, 1)
    tour = checked_tour(board, path[:-1], 1)
    if not attacks(board, tour.end, tour.start):
        raise InvalidTourError(
            f"the closing jump from {describe(tour.end, board.rows)} back to "
            f"{describe(tour.start, board.rows)} is not a {piece_name(board)}'s move"
        )
    return tour


def _in_order(pairs: Numbers, rest: str) -> tuple[Numbers, str]:
    """The squares in turn, and the first slip in their numbering. `rest` is the text round them."""
    if not re.search("[0-9]", rest):
        return pairs, ""
    spaced = ("\0" + rest).encode(errors="replace").translate(_ONLY_DIGITS)
    steps = np.fromstring(spaced.replace(b"\0", b" -1 "), np.int64, sep=" ")  # -1 for a square
    is_table = len(steps) == 2 * len(pairs) + 1 and rest.count("\n") + 1 >= len(pairs)
    steps = steps[steps >= 0] if is_table else steps[:-1][steps[1:] < 0]
    if is_table and not (in_turn := np.diff(steps) == 1).all():
        order = steps.argsort(kind="stable")  # The table may be sorted by square, or reversed.
        if (np.diff(steps[order]) == 1).sum() > in_turn.sum():
            pairs, steps = pairs[order], steps[order]
    returns = (pairs[0] == pairs[-1]).all()  # A closed list may number its last square 1 again.
    at = np.flatnonzero(steps[: len(steps) - returns] >= 0)
    rises = np.diff(steps[at])
    follows = (rises == 1) | (rises == np.diff(at))
    if follows.all() or follows.mean() < 0.6:  # they count rightly, or are not steps at all
        return pairs, ""
    return pairs, "step {1} follows step {0}".format(*steps[at[follows.argmin() :][:2]])


def _pairs_of(passages: Iterable[Passage]) -> Numbers:
    return np.frombuffer(b"".join(it.numbers for it in passages), np.int64).reshape(-1, 2)


def _base_of(pairs: Numbers, board: Board | None) -> int:
    """Whether the pairs count from 0 or from 1. In a long list, a lone 0 is a slip."""
    if board is None or not board.holes:
        zeros = np.count_nonzero(pairs == 0)
        return 1 if zeros == 0 or (zeros == 1 and len(pairs) >= _SHORTEST_TOUR) else 0
    holes = _keys_of(np.array(list(board.holes), np.int64))

    def misses(base: int) -> int:
        path = pairs - base
        outside = ((path < 0) | (path >= (board.rows, board.cols))).any(axis=1)
        return int(np.count_nonzero(outside | np.isin(_keys_of(path), holes)))

    return min((1, 0), key=misses)


def _extent(path: Numbers) -> tuple[int, int]:
    """The rectangle that the path spans, or that all but one stray square of it fill."""
    rows, cols = (max(1, int(side) + 1) for side in path.max(axis=0))
    if rows * cols > len(path) > 2:
        second_largest = np.partition(path, -2, axis=0)[-2]
        inner_rows, inner_cols = (max(1, int(side) + 1) for side in second_largest)
        if abs(inner_rows * inner_cols - len(path)) <= 1:
            return inner_rows, inner_cols
    return rows, cols
