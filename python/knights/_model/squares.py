"""How squares are spelled: 0-based pairs in Python, algebraic or 1-based in text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._run.checks import integer_pair, shown

Square: TypeAlias = tuple[int, int]
SquareLike: TypeAlias = str | Sequence[int | np.integer[Any]] | NDArray[np.integer[Any]]

_ALGEBRAIC = r"([a-z]{1,12})([0-9]{1,18})"
_PAIR = r"([(\[]?)\s*([0-9]{1,18})(?:\s*,\s*|\s+)([0-9]{1,18})\s*([)\]]?)"


def plain_text(text: str) -> str:
    """Typed text in lower case, with full-width digits and punctuation made ASCII."""
    return unicodedata.normalize("NFKC", text).replace("\N{IDEOGRAPHIC COMMA}", ",").strip().lower()


def column_name(col: int) -> str:
    """The letters of a 0-based column: a to z, then aa."""
    letters = ""
    while col >= 0:
        letters = ascii_lowercase[col % 26] + letters
        col = col // 26 - 1
    return letters


def column_index(letters: str) -> int:
    """The 0-based column that lower-case letters name."""
    number = 0
    for letter in letters:
        number = number * 26 + ascii_lowercase.index(letter) + 1
    return number - 1


def algebraic(square: Square, rows: int) -> str:
    return f"{column_name(square[1])}{rows - square[0]}"


def move_name(move: Iterable[Square], rows: int) -> str:
    return "-".join(algebraic(square, rows) for square in move)


def describe(square: Square, rows: int) -> str:
    """A square as messages name it: `b6 (row 3, column 2)`."""
    return f"{algebraic(square, rows)} (row {square[0] + 1}, column {square[1] + 1})"


def read_square(value: object, rows: int, cols: int, name: str) -> Square:
    """The square that `value` spells on a rows×cols rectangle; `name` is its role in messages."""
    square = locate_square(value, rows, name)
    if 0 <= square[0] < rows and 0 <= square[1] < cols:
        return square
    if isinstance(value, str):
        extent = f"a1 to {algebraic((0, cols - 1), rows)}, or 1,1 to {rows},{cols}"
    else:
        extent = f"(0, 0) to ({rows - 1}, {cols - 1})"
    raise InputError(
        f"{name} {shown(value)} is off the {rows}x{cols} board, whose squares run from {extent}"
    )


def locate_square(value: object, rows: int, name: str) -> Square:
    """As `read_square`, but the square may lie off the board."""
    square = _read_text(value, rows, name) if isinstance(value, str) else integer_pair(value)
    if square is None:
        raise InputError(
            f"{name} must be a (row, col) pair of whole numbers or text such as 'a1', "
            f"not {shown(value)}"
        )
    return square


def _read_text(text: str, rows: int, name: str) -> Square:
    plain = plain_text(text)
    if match := re.fullmatch(_ALGEBRAIC, plain):
        return rows - int(match[2]), column_index(match[1])
    if match := re.fullmatch(_PAIR, plain):
        row, col = int(match[2]), int(match[3])
        if match[1] or match[4] or 0 in (row, col):
            raise InputError(f"{name} {shown(text)} {_both_readings(row, col, rows)}")
        return row - 1, col - 1
    raise InputError(
        f"{name} {shown(text)} is not a square: write it like b6, or as row,column like 3,2"
    )


def _both_readings(row: int, col: int, rows: int) -> str:
    def spellings(square: Square) -> str:
        pair = f"{square[0] + 1},{square[1] + 1}"
        return f"{pair} or {algebraic(square, rows)}" if square[0] < rows else pair

    advice = (
        "looks like a Python square, which counts from 0, but text counts from 1: "
        f"for Python's ({row}, {col}) write {spellings((row, col))}"
    )
    if row and col:
        advice += f"; for row {row}, column {col} write {spellings((row - 1, col - 1))}"
    return advice
