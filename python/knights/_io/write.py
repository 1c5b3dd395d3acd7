"""Turns batches of tours into bytes. One tour is a batch of one."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.layout import (
    MAX_ARRAY_CELLS,
    Layout,
    arguments_of,
    require_at_most,
    shifts_of,
    square_count,
    stored_version,
)
from knights._model.walk import (
    PIECE,
    Starts,
    Walk,
    as_batch,
    step_grids,
    walk_in_pieces,
)
from knights._run.backend import choose_backend, kernel
from knights._run.checks import check_choice

Format: TypeAlias = Literal["grid", "algebraic", "pairs", "json", "csv"]

FORMATS: tuple[Format, ...] = ("grid", "algebraic", "pairs", "json", "csv")
LIST_FORMATS: tuple[str, ...] = (*FORMATS, "classic")
JSON_VERSION = 2  # the latest

_GRIDS = ("grid", "csv", "classic")


class Framing(NamedTuple):
    """Every format is a table of numbers, and this is what stands around them."""

    columns: int  # numbers in a line of the table
    gap: bytes  # between two numbers of a line
    line_end: bytes  # between two lines
    head: bytes = b""
    tail: bytes = b"\n"
    foot: bytes = b""  # if there is one, the table's serial number and this follow the tail
    width: int = 0  # to which numbers are padded on the left
    lettered: bool = False  # the first number of each line is a column, written as its letters
    dotted: bool = False  # 0 is a hole, written as a dot


class TourWriter:
    """The text of a stream of tours of one board: `encode` each batch, then add `ending()`.

    Grids have a blank line between them, and the other formats take a line a tour.
    """

    def __init__(self, board: Layout, format: str, backend: str = "auto") -> None:
        self._format = check_choice("format", format, LIST_FORMATS)
        if self._format in _GRIDS:
            require_at_most(board, MAX_ARRAY_CELLS, "a grid")
        self._board = board
        self._framing = _framing(board, self._format)
        self._backend = choose_backend(backend)
        self.count = 0  # of the tours in the pieces given out so far, whole or in part

    def encode(self, start: Starts, directions: NDArray[np.uint8]) -> Iterator[bytes]:
        """The text of some tours, one to a row of `directions`, in pieces.

        A piece holds whole tours, unless one tour is too long for a piece.
        """
        is_grid = self._format in _GRIDS
        board = self._board
        numbers_each = board.rows * board.cols if is_grid else 2 * square_count(board)
        tours_each = max(1, PIECE // numbers_each)
        starts = np.full((len(directions), 2), start, np.int32)
        for first in range(0, len(directions), tours_each):
            part = slice(first, first + tours_each)
            batch = directions[part]
            pieces = (self._grids if is_grid else self._squares)(starts[part], batch)
            serial = self.count + 1
            for text in self._spell(pieces, numbers_each, serial):
                self.count = serial - 1 + len(batch)
                yield text

    def ending(self) -> bytes:
        return b"End at:%d\n" % self.count if self._format == "classic" else b""

    def _spell(
        self, pieces: Iterator[NDArray[np.int32]], total: int, serial: int
    ) -> Iterator[bytes]:
        done = 0
        for numbers in pieces:
            framing, column = self._framing, done % self._framing.columns
            if done:
                framing = framing._replace(head=framing.gap if column else framing.line_end)
            opens_stream = serial == 1 and not done
            done += numbers.shape[1]
            if done < total:
                framing = framing._replace(tail=b"", foot=b"")
            text: bytes = kernel("digits", self._backend).spell(numbers, column, serial, *framing)
            yield text.removeprefix(b"\n") if opens_stream else text

    def _grids(self, start: Starts, batch: NDArray[np.uint8]) -> Iterator[NDArray[np.int32]]:
        grids = step_grids(self._board, start, batch, self._backend)
        for cell in range(0, grids.shape[1], PIECE):
            yield grids[:, cell : cell + PIECE]

    def _squares(
        self, starts: NDArray[np.int32], batch: NDArray[np.uint8]
    ) -> Iterator[NDArray[np.int32]]:
        jumps = shifts_of(self._board)
        if self._format == "pairs":
            starts = starts + 1
        elif self._format == "algebraic":
            starts = np.column_stack([starts[:, 1], self._board.rows - starts[:, 0]])
            jumps = tuple((across, -down) for down, across in jumps)
        for squares in walk_in_pieces(starts, jumps, batch):
            yield squares.reshape(len(batch), -1)


def encode_tour(tour: Walk, format: str, backend: str = "auto") -> Iterator[bytes]:
    """The text of one tour, with its last line end, in pieces."""
    writer = TourWriter(tour.board, check_choice("format", format, FORMATS), backend)
    return writer.encode(tour.start, as_batch(tour))


def _framing(board: Layout, format: str) -> Framing:
    digits = len(str(square_count(board)))
    grid = Framing(board.cols, gap=b" ", line_end=b"\n", head=b"\n", dotted=bool(board.holes))
    match format:
        case "grid":
            return grid._replace(width=digits)
        case "csv":
            return grid._replace(gap=b",")
        case "classic":
            width = max(3, digits + 1)
            return grid._replace(gap=b"", head=b"", tail=b"\nNow Count:", foot=b"\n\n", width=width)
        case "algebraic":
            return Framing(2, gap=b"", line_end=b" ", lettered=True)
        case "pairs":
            return Framing(2, gap=b",", line_end=b" ")
        case _:
            return Framing(2, gap=b",", line_end=b"],[", head=_json_head(board), tail=b"]]}\n")


def _json_head(board: Layout) -> bytes:
    head = json.dumps(
        {"version": stored_version(board), **arguments_of(board)}, separators=(",", ":")
    )
    return head.removesuffix("}").encode() + b',"squares":[['
