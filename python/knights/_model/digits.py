"""Every text that we write is a table of numbers. A `Layout` says what stands around them."""

import functools
from types import ModuleType
from typing import NamedTuple

from knights._run.backend import Backend


class Layout(NamedTuple):
    columns: int  # numbers in a line of the table
    gap: bytes  # between two numbers of a line
    turn: bytes  # between two lines
    head: bytes = b""
    tail: bytes = b"\n"
    foot: bytes = b""  # if there is one, the table's serial number and this follow the tail
    width: int = 0  # to which numbers are padded on the left
    lettered: bool = False  # the first number of each line is a column, written as its letters
    dotted: bool = False  # 0 is a hole, written as a dot


@functools.cache
def digit_kernels(backend: Backend) -> ModuleType:
    """The module that has `number_cells` and `spell`."""
    if backend == "compiled":
        import knightcore.digits

        return knightcore.digits
    import knights._fallback.digits

    return knights._fallback.digits
