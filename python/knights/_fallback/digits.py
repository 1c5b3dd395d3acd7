"""Tours to numbers, and numbers to text: the twin of `knightcore.digits`."""

import functools

import numpy as np
from numpy.typing import NDArray

from knights._model.digits import Layout
from knights._model.squares import column_name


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


def spell(numbers: NDArray[np.int32], layout: Layout, first_column: int, serial: int) -> bytes:
    """Each row of `numbers` as a table in `layout`, which begins in `first_column`."""
    starts_line = (first_column + np.arange(numbers.shape[1])) % layout.columns == 0
    field = b"%%%dd" % layout.width
    fields = [layout.gap + field, layout.turn + (b"%s" if layout.lettered else field)]
    template = b"".join([fields[starts] for starts in starts_line.tolist()])
    template = template.removeprefix(layout.turn if starts_line[0] else layout.gap)
    letters = functools.cache(lambda col: column_name(col).encode())
    parts: list[bytes] = []
    for index, values in enumerate(numbers.tolist()):
        if layout.lettered:
            named = slice(-first_column % layout.columns, None, layout.columns)
            values[named] = map(letters, values[named])
        table = template % tuple(values)
        parts += layout.head, _dot_zeros(table, layout) if layout.dotted else table, layout.tail
        if layout.foot:
            parts.append(b"%d%s" % (serial + index, layout.foot))
    return b"".join(parts)


def _dot_zeros(table: bytes, layout: Layout) -> bytes:
    """Only the number 0 begins with that digit."""
    table = b"\n" + table
    for before in {b" ", b"\n", layout.gap or b" "}:
        table = table.replace(before + b"0", before + b".")
    return table[1:]
