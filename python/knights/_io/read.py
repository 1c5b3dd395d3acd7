"""Reads the tours in a text: cuts out each grid and list, reads it, and accounts for the rest."""

import bisect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from knights._errors import InputError, InvalidTourError, LimitError
from knights._io.grids import read_grids, read_series
from knights._io.lists import read_lists, read_numerals, read_path
from knights._io.reading import JSON, Given, Reading, stated_board, with_rules
from knights._io.tables import is_axis
from knights._io.tokens import (
    ALGEBRAIC,
    BARE,
    FEW,
    MAX_BYTES,
    SPLIT,
    InputTooLarge,
    Line,
    Numbers,
    Passage,
    decode,
    line_ends,
    nested_too_deeply,
    number_in,
    numbers_in,
    passages_of,
    steps_among,
    tidy,
)
from knights._io.write import JSON_VERSION
from knights._model.layout import Layout, changes_colour, jumps_of, square_count
from knights._model.walk import Walk, as_path
from knights._run.checks import shown

_ORDINARY, _SKIPPED, _DOUBTFUL = range(3)
_LETTERS = 26  # z26 may be a square, but CS101 is not
_WORD_OR_DATE = r"(?:[^\W\d]{2}|\b[0-9]{4}-)\S*+"
_BETWEEN_STEPS = r"[][{}()>]|-(?!1\b)"
_UNCLOSED_GRID = r"[\[{]\s*+[\[{][^\]}]*+$"  # as in `[[25, 4,`
_DESCRIBES = r"(?i)\b(?:start|begin|end|finish|size|board|tour)"
_LINE = attrgetter("line")
_OPENING = 1 << 14  # characters, in which `read_one` looks for a second tour first
_IF_HOLES = "; mark any hole with #, or give the board (--board or --holes)"

_PAIR = r"\s*+\[\s*+[0-9]{1,9}+\s*+,\s*+[0-9]{1,9}+\s*+\]\s*+"
_PLAIN_SQUARES = rf'"squares"\s*+:\s*+\[((?:{_PAIR},)*+{_PAIR})\]'
_KEYS = ("version", "rows", "cols", "squares")


def read_tours(
    source: object, given: Given, note: Callable[[str], None] = lambda remark: None
) -> Iterator[Reading]:
    """Each tour or would-be tour, until a part that cannot be read. `note` is told of skips."""
    text = decode(source)
    if not text or text.isspace():
        raise InputError("the text holds no tour: it is empty")
    given = with_rules(given, text)
    records, text = _read_records(text, given)
    series, rest = read_series(tidy(text), given)
    grids, passages = read_grids(passages_of(rest), given)
    grids = sorted(series + [it for it in grids if not _is_rather_a_list(it, given)], key=_LINE)
    may_be_one_square = given.board or (given.hole_marks and re.fullmatch(r"[1.,\s]+", text))
    del text, rest  # to save memory
    unread = _unread(passages, [grid for grid in grids if grid.is_sure])
    tours = [grid for grid in grids if grid.tour]
    lists = [it for it in read_lists(unread, given) if not _is_quotation(it, tours)]
    sure = records + [reading for reading in grids + lists if reading.is_sure]
    settled = [it for it in grids + lists if it.tour or (it.is_sure and it.kind == "grid")]
    sure = _with_numerals(sure, _unread(passages, settled), passages, given)
    readings = sorted(sure or max(lists, grids, key=_extent), key=_LINE)
    names_a_square = all(it.tour and len(it.tour) == 1 for it in readings)  # as in `Start: a1`
    if not readings or (names_a_square and not (records or may_be_one_square)):
        raise InputError(
            "the text holds no tour: write, in UTF-8, a grid of step numbers or a list such as "
            "a1 b3 c5 or 1,1 2,3 3,5" + "; other forms need the board (--board)" * (not given.board)
        )
    doubts = _doubts_about(_unread(passages, readings), readings, note)
    answered = [it for it in readings if not _is_untouched(it, given)] or readings[:1]
    for reading in sorted([*doubts, *answered], key=_LINE):
        if not isinstance(reading.result, Walk | InvalidTourError):
            raise reading.result
        if reading.is_unfinished and not given.board:
            reading = reading._replace(result=InvalidTourError(f"{reading.result}{_IF_HOLES}"))
        yield reading._replace(must_close=True) if given.closed else reading


def read_one(source: object, given: Given, note: Callable[[str], None]) -> Reading:
    """The only tour or would-be tour in a text."""
    first, *others = _opening_tours(source, given) or read_tours(source, given, note)
    for other in others:
        if other.result != first.result and not _restates(first, other):
            raise InputError(
                f"the text holds more than one tour (another begins at line {other.line}); "
                "give one at a time"
            )
    return first


def parse_tour(source: object, board: Layout | None) -> Walk:
    """For `Tour.parse`, which must also open the grids with holes that `Tour.format` writes."""
    result = read_one(source, Given(board, hole_marks=".x"), lambda remark: None).result
    if not isinstance(result, Walk):
        raise result
    return result


def _opening_tours(source: object, given: Given) -> list[Reading]:
    """Two different tours at the top of a long text, if it has them. Then the rest is no matter."""
    if isinstance(source, str | bytes) and 8 * _OPENING < len(source) <= MAX_BYTES:
        with suppress(InputError):
            opening = decode(source[:_OPENING]).rpartition("\n")[0]
            found = list(islice(read_tours(opening, given), 3))  # so the second is not cut short
            if len(found) == 3 and len({it.tour for it in found[:2]} - {None}) == 2:
                return [] if _restates(*found[:2]) else found[:2]
    return []


def _restates(first: Reading, second: Reading) -> bool:
    """A program may print its tour in two forms, whose axes need not agree."""
    if first.form == second.form or not (first.tour and second.tour):
        return False
    one, two = (((it.squares - it.start) ** 2).sum(axis=1) for it in (first.tour, second.tour))
    return bool(one.tolist() == two.tolist())  # each step is as far from the start


def _is_untouched(grid: Reading, given: Given) -> bool:
    """Whether it is a puzzle as it was set. Like an empty board, that is no answer."""
    if not (given.puzzles and grid.attempt):
        return False
    _, steps, squares = grid.attempt
    return dict(zip(steps.tolist(), map(tuple, squares.tolist()), strict=True)) in given.puzzles


def _is_rather_a_list(grid: Reading, given: Given) -> bool:
    """Whether a table that is no grid of the given board is, line for line, a right list on it."""
    if grid.kind or not (grid.is_sure and given.board):
        return False
    passages = list(dict.fromkeys(grid.passages))
    return any(it.tour and it.passages == passages for it in read_lists(passages, given))


def _with_numerals(
    sure: list[Reading], unread: list[Passage], passages: list[Passage], given: Given
) -> list[Reading]:
    """Bare numbers may explain what is left, or a faulty reading that is no grid of the board."""
    board = given.board or next((it.tour.board for it in sure if it.tour), None)
    owners, added = {passage: it for it in sure if it.kind == "list" for passage in it.passages}, []
    for reading in read_numerals(unread, passages, board, owners) if board else ():
        rivals = {id(it): it.passages for it in map(owners.get, reading.passages) if it}
        is_legal = reading.tour or reading.is_unfinished
        if all(is_legal and set(reading.passages).issuperset(it) for it in rivals.values()):
            added.append(reading)
    taken = {passage for reading in added for passage in reading.passages}
    return [reading for reading in sure if taken.isdisjoint(reading.passages)] + added


def _unread(passages: list[Passage], readings: list[Reading]) -> list[Passage]:
    used = {passage for reading in readings for passage in reading.passages}
    return [passage for passage in passages if passage not in used]


def _extent(readings: list[Reading]) -> tuple[int, int]:
    used = {passage for reading in readings for passage in reading.passages}
    return sum(len(it.text) for it in used), sum(it.tour is not None for it in readings)


# The text outside the tours


def _doubts_about(
    unread: list[Passage], readings: list[Reading], note: Callable[[str], None]
) -> Iterator[Reading]:
    """Could a passage change the verdict? Weigh it against the tours above and below it."""
    for passage in filter(lambda it: it.size or it.wording.numbers, unread):
        is_title = passage.line <= readings[0].line
        weight = min(_weigh(passage, it, is_title) for it in _beside(passage, readings))
        skipped = f"skipped line {passage.line}, {shown(passage.text.strip())}"
        if weight == _DOUBTFUL:
            doubt = f"{skipped}, which could be part of a tour; word it like the rest, or delete it"
            yield Reading(passage.line, "", InputError(doubt))
        elif weight == _SKIPPED:
            note(skipped)


def _is_quotation(reading: Reading, tours: list[Reading]) -> bool:
    """Whether a list only quotes a few squares of the tour above or below."""
    first, *others = reading.passages
    return not others and any(_quotes(first, grid) for grid in _beside(first, tours))


def _beside(passage: Passage, readings: list[Reading]) -> list[Reading]:
    at = bisect.bisect_left(readings, passage.line, key=_LINE)
    return readings[max(0, at - 1) : at + 1]


def _quotes(passage: Passage, grid: Reading) -> bool:
    """Whether it is a line of words that gives the first or last few squares of a right grid."""
    is_note = passage.wording.words and passage.wording.squares > FEW and grid.kind == "grid"
    if not (is_note and grid.tour and 3 * passage.size <= len(grid.tour)):
        return False
    return passage.squares() <= _own_squares(grid, passage.wording.spelling, passage.size)


def _weigh(passage: Passage, reading: Reading, is_title: bool) -> int:
    if (board := reading.board) is None or _quotes(passage, reading):
        return _ORDINARY
    of_squares = _weigh_squares(passage, reading, board, is_title)
    weight = max(of_squares, _weigh_steps(passage, reading, board))
    return weight if reading.tour else min(weight, _SKIPPED)


def _weigh_squares(passage: Passage, reading: Reading, board: Layout, is_title: bool) -> int:
    """The doubt that its squares raise: they could lengthen a list, or be a list of their own."""
    spelling, named, listed = passage.wording.spelling, passage.squares(), reading.passages
    usual = listed[len(listed) // 2] if reading.kind == "list" else None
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


def _weigh_steps(passage: Passage, reading: Reading, board: Layout) -> int:
    """The doubt that its numbers raise: they could be a row of this grid, or of another."""
    line = passage.text.partition("\n")[0]
    pieces = [re.sub(_BETWEEN_STEPS, " ", it) for it in re.split(_WORD_OR_DATE, line)]
    cells, size = max((Line(0, it).tokens() for it in pieces), key=len), square_count(board)
    numbers = steps_among(cells)
    steps = {number for number in numbers if number <= size + len(cells)}
    if len(steps) <= 0.7 * len(numbers) or is_axis(cells):
        return _ORDINARY
    if len(numbers) >= size - 1:
        return _DOUBTFUL
    is_bare, is_below = len(pieces) == 1, passage.line > reading.line
    is_row = len(cells) >= max(FEW, board.cols - is_bare)
    is_start_of_row = is_bare and is_below and len(steps) == len(cells) >= FEW
    goes_on = is_bare and min(steps) == size + 1 and (len(cells) > 1 or bool(board.holes))
    if (is_row or is_start_of_row) and _alternate(cells, board):
        return _DOUBTFUL
    if goes_on or re.search(_UNCLOSED_GRID, passage.text):
        return _DOUBTFUL
    return _SKIPPED if is_row and is_bare else _ORDINARY


def _alternate(cells: list[str], board: Layout) -> bool:
    """Along a row of a tour, steps are odd and even by turns, if the piece changes colour."""
    pairs = pairwise(map(number_in, cells))
    turns = [(one + other) % 2 for one, other in pairs if one is not None and other is not None]
    labels = min(2, max(0, len(turns) + 1 - board.cols))
    return sum(turns) >= max(2, len(turns) - labels) or not changes_colour(board)


# Our own JSON form


def _read_records(text: str, given: Given) -> tuple[list[Reading], str]:
    """An object for each tour, and the rest of the text with only their line ends left."""
    if "{" not in text or sum(f'"{key}"' in text for key in _KEYS) < len(_KEYS) - 1:
        return [], text
    # As Python lists, a large tour would take many times the time and memory.
    text = re.sub(_PLAIN_SQUARES, lambda squares: f'"squares":"\0{squares[1]}"', text)
    readings, rest, line, end = [], [], 1, 0
    while (start := text.find("{", end)) >= 0:
        rest.append(text[end:start])
        line += rest[-1].count("\n")
        try:
            record, end = JSON.raw_decode(text, start)
            board = _board_of(record, given)
            path = _path_of(record["squares"], board)
        except RecursionError:
            raise nested_too_deeply() from None
        except (InputError, LimitError) as error:
            kind = InputTooLarge if isinstance(error, LimitError) else InputError
            raise kind(f"line {line}: {error}") from None
        except ValueError as error:
            cause = f"the JSON is damaged: {getattr(error, 'msg', 'a number is too long')}"
            raise InputError(f"line {getattr(error, 'lineno', line)}: {cause}") from None
        readings.append(read_path(path, board, line, "JSON"))
        rest.append(SPLIT + "\n" * text.count("\n", start, end))
        line += line_ends(rest[-1])
    return readings, "".join(rest) + text[end:]


def _board_of(record: dict[str, Any], given: Given) -> Layout:
    if "puzzles" in record and "squares" not in record:
        raise InputError("this is a sheet of puzzles, not a tour; give it as --board")
    stated = stated_board(record, JSON_VERSION, "squares")
    given = given._replace(leaper=given.leaper or stated.leapers, wrap=given.wrap or stated.wrap)
    return given.board_for(stated.rows, stated.cols, list(stated.holes))


def _path_of(squares: object, board: Layout) -> Numbers:
    if not (isinstance(squares, str) and re.fullmatch(rf"\0(?:{_PAIR},?)++", squares)):
        return np.asarray(as_path(board, squares), np.int64)
    return numbers_in(squares).reshape(-1, 2)
