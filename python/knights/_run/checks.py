"""Checks of single arguments, each with a message that gives the value and what is allowed."""

import reprlib
from collections.abc import Collection, Sequence
from typing import TypeGuard, TypeVar

import numpy as np

from knights._errors import InputError

Choice = TypeVar("Choice", bound=str)


def shown(value: object) -> str:
    """A value as a message quotes it: short, however large the value is."""
    try:
        return reprlib.repr(value)
    except ValueError:  # Python refuses to print the very longest integers
        return "a number with thousands of digits"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def is_integer(value: object) -> TypeGuard[int]:
    """True for Python and NumPy integers, but not for booleans."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def integer_pair(value: object) -> tuple[int, int] | None:
    """The two integers in a tuple, list or array, or None if it is anything else."""
    if type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int:
        return value  # There may be a million holes or clues.
    if isinstance(value, np.ndarray) and value.shape == (2,):
        value = value.tolist()
    if isinstance(value, tuple | list) and len(value) == 2 and all(map(is_integer, value)):
        return int(value[0]), int(value[1])
    return None


def check_integer(name: str, value: object, *, least: int = 1) -> int:
    if not is_integer(value) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {shown(value)}")
    return int(value)


def check_share(name: str, value: object) -> float:
    if not isinstance(value, float | np.floating) or not 0 < value < 1:
        raise InputError(
            f"{name} must be a number between 0 and 1, such as 0.01 for 1%, not {shown(value)}"
        )
    return float(value)


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def check_choice(name: str, value: object, allowed: Collection[Choice]) -> Choice:
    for choice in allowed:
        if isinstance(value, str) and value == choice:
            return choice
    raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {shown(value)}")
