"""Finds the lists of squares in a text, and cuts off the notes round them."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from knights._model.board import square_count
from knights._text.lists import keys_of, pairs_of, read_path
from knights._text.passages import ALGEBRAIC, BARE, FEW, Passage, Wording
from knights._text.reading import Given, Reading, until_repeated

_COLUMN_FIRST = r"(?i)\bcol(?:umn)?\b[\W\d]{1,20}row\b"
_ENDING = r"(?i)\b(?:to|end(?:s|ed|ing)?|finish|last)\b"


def read_lists(passages: list[Passage], given: Given) -> Iterator[Reading]:
    least = min(FEW, square_count(given.board)) if given.board else FEW
    for spelling in dict.fromkeys(it.wording.spelling for it in passages if it.size):
        own = [it for it in passages if it.size and it.wording.spelling == spelling]
        notes = _notes_among(own)
        first = passages.index(next(it for it in own if it not in notes))
        above = "\n".join(it.text[:200] for it in passages[: first + 1])[-400:]
        axes = "column,row" if re.search(_COLUMN_FIRST, above) else "row,column"
        for tour in _tours_in(own, notes, least):
            reading = read_path(tour, "" if spelling == ALGEBRAIC else axes, given)
            if reading.is_sure or reading.tour or _is_plausible(tour, given):
                yield reading


def _is_plausible(tour: list[Passage], given: Given) -> bool:
    """Whether it is more squares than words, and at least half of them could be on the board."""
    pairs, wording = pairs_of(tour), tour[0].wording
    side = max(given.board.rows, given.board.cols) if given.board else max(26, len(pairs))
    is_list = len(pairs) > (2 * FEW if wording.spelling == BARE else len(wording.words))
    return is_list and bool(np.mean(((pairs >= 0) & (pairs <= side)).all(axis=1)) >= 0.5)


def _tours_in(passages: list[Passage], notes: set[Passage], least: int) -> Iterator[list[Passage]]:
    spare: list[Passage] = []
    for group in until_repeated(passages, lambda it: set() if it in notes else _keys([it]), least):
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
    pairs, known, top = pairs_of(body), _keys(body), body[0].line
    for note in sorted(notes.intersection(group), key=lambda note: abs(note.line - top)):
        named = pairs_of([note])
        is_inside = (named <= pairs.max(axis=0)).all() and named.min() >= min(1, pairs.min())
        is_returned_to = note.line < top and named.tolist() == pairs[-1:].tolist()
        is_start = is_returned_to and not re.search(_ENDING, note.text)
        if is_start or (is_inside and _keys([note]) - known):
            note.rest = "".join(re.findall(r"(?:[0-9]+\. *)?\0", note.rest))  # no stray numbers
            known |= _keys([note])
            body.append(note)
    return sorted(body, key=lambda passage: passage.line)


def _keys(passages: list[Passage]) -> set[int]:
    return set(keys_of(pairs_of(passages)).tolist())
