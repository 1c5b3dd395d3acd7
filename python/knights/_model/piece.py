"""Pieces. A *leap* such as (1, 2) stands for every *jump* of those lengths, such as (-2, 1)."""

import functools
import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from knights._errors import InputError
from knights._model.squares import plain_text
from knights._run.checks import integer_pair, shown

Jump: TypeAlias = tuple[int, int]  # down and across
Piece: TypeAlias = tuple[tuple[int, int], ...]  # its leaps in order, each with the shorter first
Leaper: TypeAlias = str | Sequence[int] | Sequence[str | Sequence[int]]

KNIGHT: Piece = ((1, 2),)
PIECES: dict[str, Piece] = {
    "knight": KNIGHT,
    "camel": ((1, 3),),
    "giraffe": ((1, 4),),
    "zebra": ((2, 3),),
    "antelope": ((3, 4),),
    "wazir": ((0, 1),),
    "king": ((0, 1), (1, 1)),
    "gnu": ((1, 2), (1, 3)),
    "fiveleaper": ((0, 5), (3, 4)),
}

_MAX_LENGTH = 2**31 - 1  # coordinates are int32


def read_piece(value: object) -> Piece:
    """The piece that a pair, a name, text such as `1,2+1,3`, or a list of those stands for."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    is_list = isinstance(value, tuple | list) and value and integer_pair(value) is None
    leaps: set[tuple[int, int]] = set()
    for item in value if isinstance(value, tuple | list) and is_list else [value]:
        for part in plain_text(item).split("+") if isinstance(item, str) else [item]:
            if (piece := _read_part(part)) is None:
                raise InputError(
                    f"leaper must be two whole numbers from 0 to {_MAX_LENGTH:,}, not both 0, such "
                    f"as (1, 2); a name ({', '.join(PIECES)}); or several of those, "
                    f"not {shown(value)}"
                )
            leaps.update(piece)
    return tuple(sorted(leaps))


def _read_part(part: object) -> Piece | None:
    if isinstance(part, str):
        if part.strip() in PIECES:
            return PIECES[part.strip()]
        match = re.fullmatch(r"\(?([0-9]{1,9})[,\s]+([0-9]{1,9})\)?", part.strip())
        part = match and (int(match[1]), int(match[2]))
    lengths = integer_pair(part)
    if lengths is None or min(lengths) < 0 or not 0 < max(lengths) <= _MAX_LENGTH:
        return None
    return ((min(lengths), max(lengths)),)


def name_of(piece: Piece) -> str:
    """`knight`, `king`, `(1, 3)-leaper` or `(0, 1)+(1, 2)-leaper`."""
    for name, named in PIECES.items():
        if piece == named and (piece == KNIGHT or len(piece) > 1):
            return name
    return f"{'+'.join(map(str, piece))}-leaper"


@functools.lru_cache
def jumps_of(piece: Piece) -> tuple[Jump, ...]:
    """The jumps in "fixed" order: leap by leap, and clockwise."""
    jumps = []
    for a, b in piece:
        jumps += [(-b, a), (-a, b), (a, b), (b, a), (b, -a), (a, -b), (-a, -b), (-b, -a)]
    return tuple(dict.fromkeys(jumps))


def read_jumps(piece: Piece, value: object) -> tuple[Jump, ...]:
    """A caller's own order for the jumps of a piece."""
    own = jumps_of(piece)
    rule = f"jumps must list each of the {name_of(piece)}'s {len(own)} (row, col) jumps once"
    if not isinstance(value, tuple | list | np.ndarray) or not np.iterable(value):
        raise InputError(f"{rule}, as in {list(own)}, not {shown(value)}")
    jumps: list[Jump] = []
    for item in value:
        if (jump := integer_pair(item)) is None or jump not in own:
            raise InputError(f"{rule}, but {shown(jump or item)} is not one of them")
        if jump in jumps:
            raise InputError(f"{rule}, but {jump} is there twice")
        jumps.append(jump)
    if missing := [jump for jump in own if jump not in jumps]:
        raise InputError(f"{rule}, but it lacks {', '.join(map(str, missing))}")
    return tuple(jumps)
