"""Tours to numbers, and numbers to text. `knightcore.digits` explains the arguments."""

import functools

import numpy as np
from numpy.typing import NDArray


def number_cells(
    grids: NDArray[np.int32],
    cells: NDArray[np.int64],
    directions: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    step: int,
) -> None:
    """Move each tour on from its cell, and number the cells that it reaches from `step` up."""
    paths = cells[:, None] + offsets[directions].cumsum(axis=1)
    grids[np.arange(len(grids))[:, None], paths] = np.arange(step, step + paths.shape[1])
    cells[:] = paths[:, -1]


def spell(
    numbers: NDArray[np.int32],
    first_column: int,
    serial: int,
    columns: int,
    gap: bytes,
    line_end: bytes,
    head: bytes,
    tail: bytes,
    foot: bytes,
    width: int,
    lettered: bool,
    dotted: bool,
) -> bytes:
    """Each row of `numbers` as a table, which begins in `first_column` of its `columns`."""
    starts_line = (first_column + np.arange(numbers.shape[1])) % columns == 0
    field = b"%%%dd" % width
    fields = [gap + field, line_end + (b"%s" if lettered else field)]
    template = b"".join([fields[starts] for starts in starts_line.tolist()])
    template = template.removeprefix(line_end if starts_line[0] else gap)
    parts: list[bytes] = []
    for index, values in enumerate(numbers.tolist()):
        if lettered:
            named = slice(-first_column % columns, None, columns)
            values[named] = map(_letters, values[named])
        table = template % tuple(values)
        parts += head, _dot_zeros(table, gap) if dotted else table, tail
        if foot:
            parts.append(b"%d%s" % (serial + index, foot))
    return b"".join(parts)


@functools.lru_cache(1 << 12)
def _letters(col: int) -> bytes:
    return b"" if col < 0 else _letters(col // 26 - 1) + b"%c" % (ord("a") + col % 26)


def _dot_zeros(table: bytes, gap: bytes) -> bytes:
    """Only the number 0 begins with that digit."""
    table = b"\n" + table
    for before in {b" ", b"\n", gap or b" "}:
        table = table.replace(before + b"0", before + b".")
    return table[1:]
