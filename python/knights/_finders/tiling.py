"""Knight's tours of whole rectangles, in linear time, by cutting them into small tiles.

To tour a tile from one square to another, cut it in two.

- If the ends lie in different parts, tour one part, cross the cut, and tour the other.
- If they lie in the same part, tour that part, and replace one of its moves by a detour through
  the other. A corner has only two moves, so a suitable one is found at a corner beside the cut.

Few of the parts differ in shape or ends, and each that does is solved once. Joining at corners
follows Parberry's construction of closed tours.

Four rows are special. Every tour covers one *half* of such a board (the outer squares of one colour
and the inner squares of the other) and then the other half, so the halves are toured separately.
"""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from knights._finders.merging import Merger, make_circuit
from knights._finders.race import Context
from knights._model.board_graph import BoardGraph, as_board_graph
from knights._model.layout import KNIGHT, Layout, jumps_of
from knights._model.squares import Square
from knights._model.task import Task
from knights._proofs import find_obstacle

MAX_TILE = 400  # squares; a larger tile is cut

_JUMPS = jumps_of(KNIGHT)
_LEAST_SIDE = 8  # of a part, at the first cut tried
_CROSSINGS_TRIED = 4
_PATIENCE = 100


class Tile(NamedTuple):
    top: int
    left: int
    rows: int
    cols: int

    def holds(self, square: Square) -> bool:
        return 0 <= square[0] - self.top < self.rows and 0 <= square[1] - self.left < self.cols

    def borders(self, square: Square) -> bool:
        return -1 <= square[0] - self.top <= self.rows and -1 <= square[1] - self.left <= self.cols

    def corners(self) -> list[Square]:
        bottom, right = self.top + self.rows - 1, self.left + self.cols - 1
        return list(product((self.top, bottom), (self.left, right)))

    def moves_from(self, square: Square) -> list[Square]:
        """The squares of this tile that `square` attacks."""
        top, left, rows, cols = self
        row, col = square
        return [
            (row + down, col + across)
            for down, across in _JUMPS
            if 0 <= row + down - top < rows and 0 <= col + across - left < cols
        ]

    def half(self, square: Square) -> int:
        """Which half a square is in, 0 or 1. A tile without a side of four is all one half."""
        if 4 not in (self.rows, self.cols):
            return 0
        is_inner = square[0 if self.rows == 4 else 1] in (1, 2)
        return (is_inner + sum(square)) % 2

    def colours_allow(self, start: Square, end: Square) -> bool:
        if self.rows * self.cols % 2 == 0:
            return sum(start) % 2 != sum(end) % 2
        return start != end and sum(start) % 2 == sum(end) % 2 == (self.top + self.left) % 2

    def cuts(self) -> Iterator[tuple["Tile", "Tile"]]:
        """A few ways to cut the tile in two.

        Cutting into bands first, and at powers of two, makes the same few shapes recur.
        """
        top, left, rows, cols = self
        into_bands = rows >= 2 * _LEAST_SIDE
        room = (rows if into_bands else cols) - _LEAST_SIDE
        power = 1 << (room.bit_length() - 1)
        earlier = max(power // 2, _LEAST_SIDE)  # for ends that lie too near the first cuts
        for at in (power, power + 1, earlier, earlier + 1):
            if into_bands:
                yield Tile(top, left, at, cols), Tile(top + at, left, rows - at, cols)
            else:
                yield Tile(top, left, rows, at), Tile(top, left + at, rows, cols - at)


class TileTour(NamedTuple):
    """A tour of a tile, or of the half of it that holds the start."""

    directions: bytes
    corner_steps: dict[Square, int]  # the moves made before reaching each corner


def can_be_tiled(task: Task) -> bool:
    """Tiles know nothing of holes, clues, symmetries, or moves to use and to avoid."""
    graph = task.graph
    if task.clues or task.symmetry or task.required or graph.forbidden:
        return False
    return task.size > MAX_TILE and isinstance(graph, BoardGraph) and graph.is_classical


def cover_with_tiles(task: Task, context: Context) -> tuple[int, bytes] | None:
    """The start and the directions of a tour, or None, which proves nothing."""
    graph, tiler = as_board_graph(task.graph), _Tiler(context)
    whole = Tile(0, 0, graph.board.rows, graph.board.cols)
    given = (None if end is None else graph.square(end) for end in (task.start, task.end))
    for start, end in _choices_of_ends(whole, task.closed, *given):
        if find_obstacle(task._replace(start=graph.vertex(start), end=graph.vertex(end))) is None:
            directions = tiler.tour(whole, start, end)
            if directions is not None:
                return graph.vertex(start), directions
    return None


def _choices_of_ends(
    whole: Tile, closed: bool, start: Square | None, end: Square | None
) -> list[tuple[Square, Square]]:
    def opposite(square: Square) -> list[Square]:
        squares = whole.moves_from(square) if closed else whole.corners()
        return [other for other in squares if other != square]

    if end is None:
        first = start or (0, 0)
        return [(first, last) for last in opposite(first)]
    return [(first, end) for first in opposite(end)] if start is None else [(start, end)]


class _Tiler:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._routes: dict[tuple[Tile, Square, Square], TileTour | None] = {}
        self._graphs: dict[tuple[Tile, int], BoardGraph] = {}

    def tour(self, whole: Tile, start: Square, end: Square) -> bytes | None:
        if whole.half(start) == whole.half(end):
            route = self._route(whole, start, end)
            return route and route.directions
        for leave in product(range(min(whole.rows, 8)), range(min(whole.cols, 8))):
            for enter in whole.moves_from(leave):
                changes_half = whole.half(start) == whole.half(leave) != whole.half(enter)
                if changes_half and (route := self._chain(whole, start, leave, whole, enter, end)):
                    return route.directions
        return None

    def _route(self, tile: Tile, start: Square, end: Square) -> TileTour | None:
        """Tour a tile, or reuse the tour of one with the same shape and ends."""
        if not tile.colours_allow(start, end):
            return None
        top, left, rows, cols = tile
        shape = Tile(0, 0, rows, cols)
        key = shape, (start[0] - top, start[1] - left), (end[0] - top, end[1] - left)
        if key not in self._routes:
            self._context.deadline.check()
            self._routes[key] = self._cut(*key) if rows * cols > MAX_TILE else self._search(*key)
        route = self._routes[key]
        if route is None:
            return None
        steps = {(row + top, col + left): step for (row, col), step in route.corner_steps.items()}
        return TileTour(route.directions, steps)

    def _cut(self, tile: Tile, start: Square, end: Square) -> TileTour | None:
        for parts in tile.cuts():
            near, far = parts if parts[0].holds(start) else parts[::-1]
            join = self._detour if near.holds(end) else self._cross
            if route := join(near, far, start, end):
                corners = tile.corners()
                steps = {at: step for at, step in route.corner_steps.items() if at in corners}
                return TileTour(route.directions, steps)
        return None

    def _cross(self, near: Tile, far: Tile, start: Square, end: Square) -> TileTour | None:
        """Tour `near` from the start, cross the cut, and tour `far` to the end."""
        top, left = max(near.top, far.top), max(near.left, far.left)  # where the cut begins
        beside_cut = product(range(top - 2, top + 4), range(left - 2, left + 4))
        crossings = (
            (leave, enter)
            for leave in beside_cut
            if near.holds(leave) and near.colours_allow(start, leave)
            for enter in far.moves_from(leave)
            if far.colours_allow(enter, end)
            and near.half(start) == near.half(leave) == far.half(enter)
        )
        for leave, enter in islice(crossings, _CROSSINGS_TRIED):
            if route := self._chain(near, start, leave, far, enter, end):
                return route
        return None

    def _chain(
        self, near: Tile, start: Square, leave: Square, far: Tile, enter: Square, end: Square
    ) -> TileTour | None:
        first = self._route(near, start, leave)
        second = first and self._route(far, enter, end)
        if first is None or second is None:
            return None
        moves_before = len(first.directions) + 1
        return TileTour(
            b"".join([first.directions, _move(leave, enter), second.directions]),
            first.corner_steps | _delayed(second, moves_before),
        )

    def _detour(self, near: Tile, far: Tile, start: Square, end: Square) -> TileTour | None:
        """Tour `near` from the start to the end, with one move replaced by a tour of `far`."""
        host = self._route(near, start, end)
        if host is None:
            return None
        for step, leave, resume in _corner_moves(host, far):
            for enter, finish in product(far.moves_from(leave), far.moves_from(resume)):
                in_half = near.half(start) == far.half(enter) == far.half(finish)
                if in_half and (guest := self._route(far, enter, finish)):
                    moves = memoryview(host.directions)
                    detour = _move(leave, enter), guest.directions, _move(finish, resume)
                    extra = len(guest.directions) + 1
                    return TileTour(
                        b"".join([moves[:step], *detour, moves[step + 1 :]]),
                        _delayed(host, extra, since=step + 1) | _delayed(guest, step + 1),
                    )
        return None

    def _search(self, tile: Tile, start: Square, end: Square) -> TileTour | None:
        graph = self._graph(tile, tile.half(start))
        task = Task(graph, graph.vertex(start), graph.vertex(end))
        merger = Merger(make_circuit(task), self._context)
        if merger.cover() is not None or not merger.merge(_PATIENCE):
            return None
        path = merger.path()
        visits = path.tolist()
        corners = [corner for corner in tile.corners() if corner not in graph.board.holes]
        steps = {corner: visits.index(graph.vertex(corner)) for corner in corners}
        return TileTour(graph.directions(path[np.newaxis]).tobytes(), steps)

    def _graph(self, tile: Tile, half: int) -> BoardGraph:
        if (tile, half) not in self._graphs:
            holes = []
            if 4 in (tile.rows, tile.cols):
                squares = product(range(tile.rows), range(tile.cols))
                holes = [square for square in squares if tile.half(square) != half]
            self._graphs[tile, half] = BoardGraph(Layout(tile.rows, tile.cols, holes=holes))
        return self._graphs[tile, half]


def _move(origin: Square, landing: Square) -> bytes:
    return bytes([_JUMPS.index((landing[0] - origin[0], landing[1] - origin[1]))])


def _corner_moves(route: TileTour, beside: Tile) -> Iterator[tuple[int, Square, Square]]:
    """Each move into or out of a corner beside a tile: its index, origin and landing."""
    for (row, col), step in route.corner_steps.items():
        if not beside.borders((row, col)):
            continue
        if step > 0:
            down, across = _JUMPS[route.directions[step - 1]]
            yield step - 1, (row - down, col - across), (row, col)
        if step < len(route.directions):
            down, across = _JUMPS[route.directions[step]]
            yield step, (row, col), (row + down, col + across)


def _delayed(route: TileTour, moves: int, since: int = 0) -> dict[Square, int]:
    """The corners' steps, once `moves` moves are put in before the step `since`."""
    steps = route.corner_steps.items()
    return {corner: step + moves if step >= since else step for corner, step in steps}
