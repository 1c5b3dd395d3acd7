"""A tour's *diagram*: its set of moves without direction, with the closing move if it is closed.

A tour keeps a byte for each move, and a symmetry only changes those bytes by a table. So nothing
here loops over the moves in Python, and the tables are made once for each board.
"""

import functools
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import InputError
from knights._model.layout import Jump, Layout, shifts_of, squares_of
from knights._model.squares import Square, describe
from knights._model.symmetry import Symmetry, check_symmetry, image, refuse_wrap, symmetries_of
from knights._model.walk import Walk, directions_of
from knights._run.checks import check_flag

# A start, and each move's *rank* among the sorted shifts. These compare as the lists of squares do.
Form: TypeAlias = tuple[Square, bytes]


class Diagram:
    def __init__(self, tour: Walk, closed: object = False) -> None:
        self._tour, self._board, self._moves = tour, tour.board, directions_of(tour)
        self._closed = check_flag("closed", closed)
        if self._closed:
            self._moves += bytes([_closing_direction(tour)])
        refuse_wrap(self._board)

    def transformed(self, symmetry: object) -> Walk:
        view = _views_of(self._board)[check_symmetry(self._board, symmetry),]
        return self._walk((view.place(self._tour.start), self._moves.translate(view.forwards)))

    def symmetries(self) -> frozenset[Symmetry]:
        views, start = _views_of(self._board), self._tour.start
        named = [key for key in views if len(key) == 1]
        if not self._closed:  # most tours show at their ends that they lack it
            named = [key for key in named if views[key].place(start) in (start, self._end)]
        own = self._standard(views[()]) if named else None
        return frozenset(key[0] for key in named if self._standard(views[key]) == own)

    def canonical(self) -> Walk:
        """The first, in reading order, of the tours that draw an image of this."""
        start, ranks = min(map(self._standard, _views_of(self._board).values()))
        return self._walk((start, ranks[: len(self._tour) - 1]))

    def turns(self) -> int:
        route = self._moves + self._moves[: self._closed]
        slopes = np.frombuffer(route.translate(_slopes_of(shifts_of(self._board))), np.uint8)
        return int(np.count_nonzero(slopes[1:] != slopes[:-1]))

    def crossings(self) -> int:
        """The moves of each jump are the bits of an integer, so that one `&` tries them all."""
        shifts, (row, col) = shifts_of(self._board), self._tour.start
        used = tuple(way for way in range(len(shifts)) if way in self._moves)
        chart = _chart_of(shifts, used, self._board.rows, self._board.cols)
        moves = np.frombuffer(self._moves, np.uint8)
        landings = chart.spans.take(moves).cumsum() + (row * chart.width + col)
        marks = np.zeros(chart.shape, np.bool_)
        marks.ravel()[landings + chart.lifts.take(moves)] = True
        bits = [int.from_bytes(it, "little") for it in np.packbits(marks, 1, bitorder="little")]
        return sum((bits[one] & bits[other] >> gap).bit_count() for one, other, gap in chart.looks)

    @functools.cached_property
    def _end(self) -> Square:
        return self._tour.end

    @functools.cached_property
    def _grid(self) -> NDArray[np.int32]:
        return self._tour.grid

    def _standard(self, view: "_View") -> Form:
        """The first, in reading order, of the tours that draw the diagram's image in a view."""
        moves = self._moves
        if self._closed:
            start = end = view.origin
            before = self._grid.item(start) - 1
            moves = moves[before:] + moves[:before]
        else:
            start, end = self._tour.start, self._end
        return min(
            (view.place(start), moves.translate(view.forwards)),
            (view.place(end), moves[::-1].translate(view.backwards)),
        )

    def _walk(self, form: Form) -> Walk:
        start, ranks = form
        return Walk(self._board, start, ranks.translate(_ranked_directions(shifts_of(self._board))))


def _closing_direction(tour: Walk) -> int:
    (row, col), end = tour.start, tour.end
    shifts, shift = shifts_of(tour.board), (row - end[0], col - end[1])
    if len(tour) < 3 or shift not in shifts:
        start, last = (describe(square, tour.board.rows) for square in (tour.start, end))
        raise InputError(
            f"closed=True needs a closed tour, but no further move leads from {last} "
            f"back to {start}"
        )
    return shifts.index(shift)


def _translation(values: Iterable[int]) -> bytes:
    """For `bytes.translate`."""
    return bytes(values).ljust(256, b"\0")


class _View:
    """The board as it looks after some symmetries, in turn."""

    def __init__(self, board: Layout, symmetries: tuple[Symmetry, ...]) -> None:
        self._board, self._symmetries = board, symmetries
        ranked, (top, left) = sorted(shifts_of(board)), self.place((0, 0))
        images = [(row - top, col - left) for row, col in map(self.place, shifts_of(board))]
        # From a move's direction to the rank of its image, made forwards and backwards.
        self.forwards = _translation(map(ranked.index, images))
        self.backwards = _translation(map(ranked[::-1].index, images))
        self.origin = first = next(iter(squares_of(board)))  # what comes to be the first square
        while self.place(self.origin) != first:
            self.origin = self.place(self.origin)

    def place(self, square: Square) -> Square:
        for symmetry in self._symmetries:
            square = image(self._board, symmetry, square)
        return square


@functools.lru_cache(16)
def _views_of(board: Layout) -> dict[tuple[Symmetry, ...], _View]:
    """The identity, each symmetry that has a name, and the quarter-turn's inverse."""
    keys: list[tuple[Symmetry, ...]] = [(), *((name,) for name in symmetries_of(board))]
    if ("quarter-turn",) in keys:
        keys.append(("quarter-turn", "half-turn"))
    return {key: _View(board, key) for key in keys}


@functools.lru_cache
def _ranked_directions(shifts: tuple[Jump, ...]) -> bytes:
    """From a rank to its direction."""
    return _translation(map(shifts.index, sorted(shifts)))


@functools.lru_cache
def _slopes_of(shifts: tuple[Jump, ...]) -> bytes:
    """From a direction to the first that is parallel to it."""
    return _translation(
        [down * x == across * y for y, x in shifts].index(True) for down, across in shifts
    )


class _Chart(NamedTuple):
    """A row of bits for each jump, in which a move is marked at its upper end.

    The rows of the board lie in it one after another, with margins that no look can cross.
    """

    shape: tuple[int, int]
    width: int  # of a row of the board, with its margin
    spans: NDArray[np.int64]  # by direction: how far a move goes
    lifts: NDArray[np.int64]  # and how far its mark is from where it lands
    looks: list[tuple[int, int, int]]  # two rows of bits, and a gap at which their moves cross


@functools.lru_cache
def _chart_of(shifts: tuple[Jump, ...], used: tuple[int, ...], rows: int, cols: int) -> _Chart:
    downwards = {way: max(shifts[way], (-shifts[way][0], -shifts[way][1])) for way in used}
    jumps = sorted(set(downwards.values()))
    width = cols + 2 * max((abs(across) for _, across in jumps), default=0)
    spans = np.array([down * width + across for down, across in shifts], np.int64)
    lifts = -spans.clip(min=0)
    for way, jump in downwards.items():
        lifts[way] += jumps.index(jump) * rows * width
    looks = [
        (one, other, gap) if (gap := down * width + across) >= 0 else (other, one, -gap)
        for one, other in combinations(range(len(jumps)), 2)
        for down, across in _crossing_offsets(jumps[one], jumps[other])
    ]
    return _Chart((len(jumps), rows * width), width, spans, lifts, looks)


def _crossing_offsets(one: Jump, other: Jump) -> list[list[int]]:
    """Where a move `other` may begin, from the start of a move `one`, so that they cross."""
    down, across = (np.arange(-reach, reach + 1) for reach in np.abs([one, other]).sum(axis=0))
    offsets = np.stack(np.meshgrid(down, across), axis=-1).reshape(-1, 2)
    area = one[0] * other[1] - one[1] * other[0]
    # The lines meet this far along each move, as a share of `area`. Parallel ones have no area.
    along = offsets @ np.array([[other[1], one[1]], [-other[0], -one[0]]]) * np.sign(area)
    crossing: list[list[int]] = offsets[((along > 0) & (along < abs(area))).all(axis=1)].tolist()
    return crossing
