"""Reads the tours in a text: cuts out each grid and list, reads it, and accounts for the rest."""

from collections.abc import Callable, Iterator

from knights._errors import InputError, InvalidTourError
from knights._model.tour import Tour
from knights._text.cells import tidy
from knights._text.cut_grids import read_grids
from knights._text.cut_lists import read_lists
from knights._text.decode import decode
from knights._text.passages import Passage, passages_of
from knights._text.reading import Given, Reading
from knights._text.records import are_records, read_records
from knights._text.surroundings import doubts_about, without_quotations


def read_tours(
    source: object, given: Given, note: Callable[[str], None] = lambda remark: None
) -> Iterator[Reading]:
    """Each tour or would-be tour, until a part that cannot be read. `note` is told of skips."""
    text = decode(source)
    if not text or text.isspace():
        raise InputError("the text holds no tour: it is empty")
    records, text = read_records(text, given) if are_records(text) else ([], text)
    passages = passages_of(tidy(text))
    del text  # to save memory
    grids = list(read_grids(passages, given))
    lists = list(read_lists(_unread(passages, [grid for grid in grids if grid.is_sure]), given))
    lists = without_quotations(lists, grids)
    sure = records + [reading for reading in grids + lists if reading.is_sure]
    readings = sorted(sure or max(lists, grids, key=_extent), key=lambda reading: reading.line)
    if not readings:
        raise InputError(
            "the text holds no tour: write a grid of step numbers, "
            "or a list of squares such as a1 b3 c5 or 1,1 2,3 3,5"
        )
    doubts = doubts_about(_unread(passages, readings), readings, note)
    for reading in sorted([*doubts, *readings], key=lambda reading: reading.line):
        if not isinstance(reading.result, Tour | InvalidTourError):
            raise reading.result
        yield reading


def read_one(source: object, given: Given, note: Callable[[str], None]) -> Reading:
    """The only tour or would-be tour in a text."""
    first, *others = read_tours(source, given, note)
    for other in others:
        if other.result != first.result and not _restates(first, other):
            raise InputError(
                f"the text holds more than one tour (another begins at line {other.line}); "
                "give one at a time"
            )
    return first


def read_one_tour(source: object, given: Given) -> Tour:
    result = read_one(source, given, lambda remark: None).result
    if not isinstance(result, Tour):
        raise result
    return result


def _unread(passages: list[Passage], readings: list[Reading]) -> list[Passage]:
    used = {passage for reading in readings for passage in reading.passages}
    return [passage for passage in passages if passage not in used]


def _extent(readings: list[Reading]) -> tuple[int, int]:
    used = {passage for reading in readings for passage in reading.passages}
    return sum(len(it.text) for it in used), sum(it.tour is not None for it in readings)


def _restates(first: Reading, second: Reading) -> bool:
    """A program may print its tour in two forms, whose axes need not agree."""
    if first.form == second.form or not (first.tour and second.tour):
        return False
    one, two = (((it.squares - it.start) ** 2).sum(axis=1) for it in (first.tour, second.tour))
    return bool(one.tolist() == two.tolist())  # each step is as far from the start
