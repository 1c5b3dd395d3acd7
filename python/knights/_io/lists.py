"""Finds the lists of squares or bare numbers in a text, cuts off the notes, and judges each."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from knights._errors import InputError
from knights._io.grids import read_steps
from knights._io.reading import Given, Reading, are_mostly_moves, faulty_reading, until_repeated
from knights._io.tokens import (
    ALGEBRAIC,
    BARE,
    FEW,
    NAMED,
    Numbers,
    Passage,
    Wording,
    cells_in,
    count_numbers,
    numbers_in,
)
from knights._model.layout import Layout, describe_board, piece_name, presence, square_count
from knights._model.squares import describe
from knights._model.walk import Fault, Walk, attempt_along, tour_along

_COLUMN_FIRST = r"(?i)\b(?:col(?:umn)?[\W\d]{1,20}row|(x)[\W\d]{1,20}y)(?![a-z])"
_ENDING = r"(?i)\b(?:to|end(?:s|ed|ing)?|finish|last)\b"
_SHORTEST_TOUR = 12  # of a knight on a whole rectangle, other than 1x1
_HEADING = r"(?=[^:=\n]*+[:=][^:=]*+$)(?=[^:=\n]*[^\W\d])[^:=]*+[:=]"  # Tour 2:


def read_lists(passages: list[Passage], given: Given) -> Iterator[Reading]:
    least = min(FEW, square_count(given.board)) if given.board else FEW
    for spelling in dict.fromkeys(it.wording.spelling for it in passages if it.size):
        own = [it for it in passages if it.size and it.wording.spelling == spelling]
        notes = _notes_among(own)
        first = next(it for it in own if it not in notes)
        orders = [""] if spelling == ALGEBRAIC else _axes_of(first, passages, given)
        for tour in _tours_in(own, notes, least):
            pairs, slip = _in_order(_pairs_of(tour), "\n".join(it.rest for it in tour))
            reading = _best_of([_read_pairs(pairs, axes, tour, given, slip) for axes in orders])
            if reading.is_sure or reading.tour or _is_plausible(tour, given):
                yield reading


def _axes_of(first: Passage, passages: list[Passage], given: Given) -> list[str]:
    """As the words name them. `x` is the column, but some mean the row, which a board can show."""
    stop = bisect_right(passages, first.line, key=lambda passage: passage.line)
    above = "\n".join(it.text[:200] for it in passages[max(0, stop - 20) : stop])[-400:]
    words = own[0] if (own := re.search(NAMED, first.text[:200].lower())) else above
    if not (named := re.search(_COLUMN_FIRST, words)):
        return ["row,column"]
    return ["column,row", "row,column"] if named[1] and given.board else ["column,row"]


def _best_of(readings: list[Reading]) -> Reading:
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
    for note in sorted(filter(notes.__contains__, group), key=lambda note: abs(note.line - top)):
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


def _read_pairs(
    pairs: Numbers, axes: str, passages: list[Passage], given: Given, slip: str = ""
) -> Reading:
    """`axes` is "row,column" or "column,row", or "" for algebraic squares."""
    # In `a1-b3 b3-c5`, each move begins by naming the square where the last one ended.
    echoes = np.logical_and(*(pairs[2::2] == pairs[1:-1:2]).T)
    if 4 * echoes.sum() > len(pairs):
        if not (joins := echoes[: len(pairs) // 2 - 1]).all():
            slip = f"move {joins.argmin() + 2} does not begin where the one before it ends"
        pairs = np.delete(pairs, 2 + 2 * np.flatnonzero(echoes), axis=0)
    base = _base_of(pairs, given.board) if axes else (1, 0)
    path = (pairs if axes == "row,column" else pairs[:, ::-1]) - base
    try:
        board = given.board_for(*_spanned_sides(path))
    except InputError as error:
        return Reading(passages[0].line, "", error, passages=passages)
    if not axes:
        path[:, 0] = board.rows - 1 - path[:, 0]
    form = f"{axes} pairs counted from {base}" if axes else "algebraic squares"
    reading = read_path(path, board, passages[0].line, f"a list of {form}", slip)
    is_sure = len(reading.tour or ()) > FEW or are_mostly_moves(path[:-1], path[1:], board)
    return reading._replace(kind="list", is_sure=is_sure, passages=passages)


def read_path(path: Numbers, board: Layout, line: int, form: str, slip: str = "") -> Reading:
    form, found = f"{form}, on {describe_board(board)}", _tour_of_list(board, path)
    if isinstance(found, Walk) and not slip:
        return Reading(line, form, found, board)
    fault = found if isinstance(found, Fault) else Fault(slip)
    return faulty_reading(line, form, fault, attempt_along(board, path))


def _tour_of_list(board: Layout, path: Numbers) -> Walk | Fault:
    """Check a list of squares, which may end by returning to its first."""
    if len(path) != square_count(board) + 1 or len(path) < 4 or (path[0] != path[-1]).any():
        return tour_along(board, path)
    tour = tour_along(board, path[:-1])
    if isinstance(tour, Fault) or tour.is_closed:
        return tour
    return Fault(
        f"the closing jump from {describe(tour.end, board.rows)} back to "
        f"{describe(tour.start, board.rows)} is not a {piece_name(board)}'s move"
    )


def _in_order(pairs: Numbers, rest: str) -> tuple[Numbers, str]:
    """The squares in turn, and the first slip in their numbering. `rest` is the text round them."""
    if not re.search("[0-9]", rest):
        return pairs, ""
    steps = numbers_in(f"\0{rest}".replace("-", " ").replace("\0", " -1 "))  # -1 for a square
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


def _base_of(pairs: Numbers, board: Layout | None) -> int:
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


def _spanned_sides(path: Numbers) -> tuple[int, int]:
    """The rectangle that the path spans, or that all but one stray square of it fill."""
    rows, cols = (max(1, int(axis.max()) + 1) for axis in path.T)
    if rows * cols > len(path) > 2:
        second_largest = np.partition(path, -2, axis=0)[-2]
        inner_rows, inner_cols = (max(1, int(side) + 1) for side in second_largest)
        if abs(inner_rows * inner_cols - len(path)) <= 1:
            return inner_rows, inner_cols
    return rows, cols


# Bare numbers


def read_numerals(
    unread: list[Passage], text: list[Passage], board: Layout, owners: Mapping[Passage, Reading]
) -> Iterator[Reading]:
    """On a known board, the count of the numbers says what they can be.

    As many as there are cells may be a grid, or the squares by number. Any even count may be pairs,
    or moves of two pairs. The right reading is the one in which the piece can make the jumps.
    `owners` has the list that a passage surely belongs to, if any.
    """
    for run in _runs_in([it for it in unread if it.wording.spelling != ALGEBRAIC]):
        if sum(len(it.text) for it in run) < square_count(board):
            continue
        if (owner := owners.get(run[0])) and owner.board == board and _is_only_pairs(run, owner):
            continue
        orders = _axes_of(run[0], text, Given(board))
        each = [_read_run([it], orders, board) for it in run if len(run) > 1 and _is_long(it)]
        if not any(it.tour for it in each):
            each = [_read_run(run, orders, board)]
        if any(it.is_sure for it in each):  # then a line that is worded alike cannot be skipped
            yield from (it._replace(is_sure=True) for it in each)


def _is_only_pairs(run: list[Passage], owner: Reading) -> bool:
    """Whether the list has all its numbers, and they repeat too often to be steps or cells."""
    if owner.passages != run or any(re.search("[0-9]", it.rest) for it in run):
        return False
    pairs = _pairs_of(run)
    return bool(0 <= pairs.min() <= pairs.max() < pairs.size / 8)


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
    return count_numbers(passage.text[:200].partition("\n")[0]) > FEW


def _read_run(run: list[Passage], orders: list[str], board: Layout) -> Reading:
    text, line = "\n".join(it.text for it in run), run[0].line
    text = text[heading.end() :] if (heading := re.match(_HEADING, text)) else text
    found = cells_in(text)
    fault = f"line {line}: {len(found):,} numbers fit neither a grid nor a list of squares"
    readings, least = [Reading(line, "", InputError(fault))], max(square_count(board), 2 * FEW)
    numbered = [width for width in (2, 3, 5) if (np.diff(found[::width]) == 1).all()]  # by step
    for numbers in [found, *(np.delete(found, np.s_[::width]) for width in numbered)]:
        if len(numbers) == board.rows * board.cols:
            readings.append(read_steps(numbers.reshape(board.rows, board.cols), board, line))
        if len(numbers) > least and len(numbers) % 2 == 0:
            readings += [
                _read_pairs(numbers.reshape(-1, 2), it, run, Given(board)) for it in orders
            ]
        if 2 * len(numbers) > least:
            for first in (0, 1) if presence(board).argmax() in numbers else (1, 0):
                pairs = np.stack(np.divmod(numbers - first, board.cols), axis=1) + 1
                reading = _read_pairs(pairs, "row,column", run, Given(board))
                readings.append(reading._replace(form=f"a list by number of square, from {first}"))
    return _best_of(readings)._replace(passages=run)
