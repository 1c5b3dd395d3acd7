"""Reads our own JSON form: one object for each tour."""

import json
import re
from typing import Any

import numpy as np

from knights._errors import InputError, LimitError
from knights._model.board import Board
from knights._model.tour_check import as_path
from knights._run.checks import check_integer, shown
from knights._text.decode import InputTooLarge, nested_too_deeply
from knights._text.lists import read_path
from knights._text.reading import Given, Numbers, Reading
from knights._text.tokens import SPLIT, line_ends
from knights._text.write import JSON_VERSION

_PAIR = r"\s*+\[\s*+[0-9]{1,9}+\s*+,\s*+[0-9]{1,9}+\s*+\]\s*+"
_PLAIN_SQUARES = rf'"squares"\s*+:\s*+\[((?:{_PAIR},)*+{_PAIR})\]'
_KEYS = ("version", "rows", "cols", "squares")


def are_records(text: str) -> bool:
    return "{" in text and sum(f'"{key}"' in text for key in _KEYS) >= len(_KEYS) - 1


def read_records(text: str, given: Given) -> tuple[list[Reading], str]:
    """The objects, and the rest of the text with only their line ends left."""
    # As Python lists, a large tour would take many times the time and memory.
    text = re.sub(_PLAIN_SQUARES, lambda squares: f'"squares":"\0{squares[1]}"', text)
    decoder = json.JSONDecoder(parse_float=_whole_if_possible, strict=False)
    readings, rest, line, end = [], [], 1, 0
    while (start := text.find("{", end)) >= 0:
        rest.append(text[end:start])
        line += rest[-1].count("\n")
        try:
            record, end = decoder.raw_decode(text, start)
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


def _whole_if_possible(digits: str) -> int | float:
    number = float(digits)
    return int(number) if number.is_integer() else number


def _board_of(record: dict[str, Any], given: Given) -> Board:
    for key in _KEYS:
        if key not in record:
            raise InputError(f'the JSON object has no "{key}"')
        if key == "version" and check_integer("version", record[key]) > JSON_VERSION:
            raise InputError(
                f"the JSON has version {shown(record[key])}, but this release of knights "
                f"reads only up to version {JSON_VERSION}"
            )
    if record["cols"] is None or not isinstance(record["squares"], list | str):
        raise InputError('"cols" must be a number, and "squares" a list of [row, col] pairs')
    options = {key: record[key] for key in ("holes", "leaper", "wrap") if key in record}
    stated = Board(record["rows"], record["cols"], **options)
    given = given._replace(leaper=given.leaper or stated.leapers, wrap=given.wrap or stated.wrap)
    return given.board_for(stated.rows, stated.cols, list(stated.holes))


def _path_of(squares: object, board: Board) -> Numbers:
    if not (isinstance(squares, str) and re.fullmatch(rf"\0(?:{_PAIR},?)++", squares)):
        return np.asarray(as_path(board, squares), np.int64)
    numbers = squares.translate(str.maketrans("\0[],", "    "))
    return np.fromstring(numbers, np.int64, sep=" ").reshape(-1, 2)
