"""The one place where a board becomes a graph.

A *cell* is a square's flat index, `row * cols + col`. A board's *vertices* are its squares in
reading order, so the two numberings differ only where there are holes.
"""

import functools
import json
import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.graph import (
    MOST_CACHED,
    NO_VERTEX,
    Edge,
    Graph,
    Vertices,
    edge_between,
    renumbered,
)
from knights._model.layout import (
    Layout,
    arguments_of,
    attacks,
    changes_colour,
    is_knights_rectangle,
    jumps_of,
    moves_from,
    overlap,
    presence,
    require_at_most,
    shifts_of,
    square_count,
    squares_of,
    with_holes,
)
from knights._model.squares import Square, algebraic, describe
from knights._model.symmetry import Symmetry, permutation, symmetries_of

SquarePair: TypeAlias = tuple[Square, Square]  # a move, with its squares in reading order

_NARROW_SIDE = 6
_HOLES_EXAMINED = 5000  # keeps a proof quick on a board with very many
_CELLS_PER_HOLE = 16  # With fewer, the table is made sooner than the holes are examined.
_MOST_FLOODED = 1 << 20  # cells
_FLOODING_WORK = 1 << 29  # bits times rounds: about a quarter of a second


class BoardGraph(Graph):
    """Its tables are made at their first use. Names and quick proofs need none, at any size."""

    def __init__(self, board: Layout, avoiding: Iterable[SquarePair] = ()) -> None:
        self.board = board
        self._shifts = shifts_of(board)
        self._hole_cells = sorted(row * board.cols + col for row, col in board.holes)
        self._vertices_before = [cell - holes for holes, cell in enumerate(self._hole_cells)]
        self.size, self.width = square_count(board), len(self._shifts)
        self.forbidden = frozenset(map(self.edge, avoiding))
        self.is_planar = board.wrap != "torus" and len(jumps_of(board.leapers)) == 4
        self.is_sparse = bool(board.leaper) and not board.wrap
        self.has_best_order = is_knights_rectangle(board)
        short, long = sorted((board.rows, board.cols))
        self.may_be_narrow = short <= _NARROW_SIDE
        # Such a board is in one piece, and each of its squares has two moves or more.
        self.is_classical = is_knights_rectangle(board) and short >= 3 and long >= 4

    def vertex(self, square: Square) -> int:
        return renumbered(square[0] * self.board.cols + square[1], self._hole_cells)

    def square(self, vertex: int) -> Square:
        holes = bisect_right(self._vertices_before, vertex) if self._hole_cells else 0
        return divmod(vertex + holes, self.board.cols)

    def edge(self, move: SquarePair) -> Edge:
        return edge_between(*map(self.vertex, move))

    def move(self, edge: Edge) -> SquarePair:
        return self.square(edge[0]), self.square(edge[1])

    @functools.cached_property
    def neighbours(self) -> Vertices:
        grid = self._grid()
        table = np.full((*grid.shape, self.width), NO_VERTEX, np.int32)
        for direction, shift in enumerate(self._shifts):
            origins, landings = overlap(self.board, shift)
            table[*origins, direction] = grid[landings]
        table = self._on_squares(table)
        for one, other in self.forbidden:
            table[one, table[one] == other] = table[other, table[other] == one] = NO_VERTEX
        return table

    @functools.cached_property
    def colours(self) -> NDArray[np.int8] | None:
        """If every move changes colour on some pattern of checks or stripes."""
        board, shifts = self.board, self._shifts
        unit = math.gcd(*chain.from_iterable(shifts)) or 1  # the width of a check or stripe
        for by_row, by_col in (1, 1), (1, 0), (0, 1):
            if all((by_row * down + by_col * across) // unit % 2 for down, across in shifts):
                rows, cols = (
                    (weight * np.arange(side) // unit % 2).astype(np.int8)
                    for weight, side in ((by_row, board.rows), (by_col, board.cols))
                )
                return self._on_squares(rows[:, np.newaxis] ^ cols)
        return None

    def without(self, holes: list[int]) -> "BoardGraph":
        board = with_holes(self.board, self.board.holes | {*map(self.square, holes)})
        moves = map(self.move, self.forbidden)
        return graph_of(board, [move for move in moves if board.holes.isdisjoint(move)])

    def _grid(self) -> Vertices:
        """The vertex on each cell, or `NO_VERTEX`."""
        grid = np.full((self.board.rows, self.board.cols), NO_VERTEX, np.int32)
        grid[presence(self.board)] = np.arange(self.size, dtype=np.int32)
        return grid

    def _on_squares(self, grid: NDArray[Any]) -> NDArray[Any]:
        """What an array has by row and column, by vertex."""
        by_cell = grid.reshape(self.board.rows * self.board.cols, *grid.shape[2:])
        return np.delete(by_cell, self._hole_cells, axis=0) if self._hole_cells else by_cell

    # Names

    kind, noun, nouns = "board", "square", "squares"
    colour_rule = "every move changes colour"

    @property
    def title(self) -> str:
        board = self.board
        return f"{board.rows}x{board.cols}" + (f" ({board.wrap})" if board.wrap else "")

    def name(self, vertex: int) -> str:
        return describe(self.square(vertex), self.board.rows)

    def short_name(self, vertex: int) -> str:
        return algebraic(self.square(vertex), self.board.rows)

    def as_json(self) -> dict[str, Any]:
        return dict(json.loads(json.dumps(arguments_of(self.board))))  # with lists for tuples

    def vertex_as_json(self, vertex: int) -> object:
        return list(self.square(vertex))

    # What the quick proofs ask

    def has_edge(self, one: int, other: int) -> bool:
        if self.forbidden and edge_between(one, other) in self.forbidden:
            return False
        return attacks(self.board, self.square(one), self.square(other))

    def may_reach(self, one: int, other: int, moves: int) -> bool:
        if moves == 1:
            return self.has_edge(one, other)
        (row, col), (other_row, other_col) = self.square(one), self.square(other)
        down, across = abs(row - other_row), abs(col - other_col)
        longest, farthest = self._reach
        return max(down, across) <= moves * longest and down + across <= moves * farthest

    @functools.cached_property
    def _reach(self) -> tuple[int, int]:
        """The shifts hold the reflections of each, so some have no minus sign."""
        return max(map(max, self._shifts), default=0), max(map(sum, self._shifts), default=0)

    @functools.cached_property
    def short_of_moves(self) -> dict[int, int]:
        cells = self.board.rows * self.board.cols
        if cells <= _CELLS_PER_HOLE * min(len(self.board.holes), _HOLES_EXAMINED):
            return super().short_of_moves
        suspects = {self.square(vertex) for edge in self.forbidden for vertex in edge}
        if not self.is_classical:
            suspects |= _cramped_squares(self.board)
        counts = {}
        for square in sorted(suspects):
            moves = moves_from(self.board, square)
            if self.forbidden:
                moves = iter([to for to in moves if self.edge((square, to)) not in self.forbidden])
            if (count := len(list(islice(moves, 2)))) < 2:
                counts[self.vertex(square)] = count
        return counts

    @functools.cached_property
    def apart(self) -> Edge | None:
        if self.is_classical:
            return None
        pair = _apart_by_arithmetic(self.board) or _apart_by_flooding(self.board)
        return pair and self.edge(pair)

    @functools.cached_property
    def colour_counts(self) -> tuple[int, int] | None:
        """With the squares coloured as in chess."""
        board = self.board
        if not changes_colour(board):
            return None
        odd = board.rows * board.cols // 2 - sum(sum(hole) % 2 for hole in board.holes)
        return self.size - odd, odd

    def colour_of(self, vertex: int) -> int:
        return sum(self.square(vertex)) % 2

    # What geometry knows

    def orders(self) -> Iterator[Vertices]:
        """Row by row from each corner, each way. The knight does best if one colour goes first."""
        upright = self._grid()
        for grid in upright, upright.T:
            evens, odds = (list(range(first, grid.shape[1], 2)) for first in (0, 1))
            for columns in (evens + odds[::-1], odds + evens[::-1], slice(None)):
                for turned in (grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]):
                    order = turned[:, columns].ravel()
                    yield order[order != NO_VERTEX]

    def remoteness(self) -> NDArray[np.int64]:
        """The square of twice the distance from the centre."""
        sides = self.board.rows, self.board.cols
        down, across = (np.arange(1 - side, side, 2, dtype=np.int64) ** 2 for side in sides)
        return self._on_squares(down[:, np.newaxis] + across)

    def columns(self) -> NDArray[np.intp]:
        return np.nonzero(presence(self.board))[1]

    def images(self) -> Iterator[Vertices]:
        for symmetry in symmetries_of(self.board):
            yield (image := self.image(symmetry))
            if symmetry == "quarter-turn":  # whose inverse has no name
                yield image[image[image]]

    def image(self, symmetry: Symmetry) -> Vertices:
        """For each vertex, the one to which a symmetry of the board takes it."""
        cells = permutation(self.board, symmetry)
        return np.delete(self._grid().take(cells), self._hole_cells) if self._hole_cells else cells

    # Sizes

    @property
    def entries(self) -> int:
        return self.board.rows * self.board.cols * max(8, self.width)

    def require_at_most(self, squares: int, work: str) -> None:
        require_at_most(self.board, squares, work)


def graph_of(board: Layout, avoiding: Iterable[SquarePair] = ()) -> BoardGraph:
    make = _cached_graph if board.rows * board.cols <= MOST_CACHED else BoardGraph
    return make(board, frozenset(avoiding))


_cached_graph = functools.lru_cache(64)(BoardGraph)


def as_board_graph(graph: Graph) -> BoardGraph:
    """The graph of a task that is known to be a board's."""
    assert isinstance(graph, BoardGraph)
    return graph


def _cramped_squares(board: Layout) -> set[Square]:
    """The squares that may be short of moves: those next to a hole, and a sample of the rest.

    Without holes, the number of moves changes only at a shift's length from an edge, so a few rows
    and columns stand for all.
    """
    lengths = {length for shift in shifts_of(board) for length in shift if length >= 0}

    def sample(side: int) -> set[int]:
        lines = (0, 1, side - 1, *lengths, *(side - length for length in lengths))
        return {line for line in lines if 0 <= line < side}

    holes = islice(board.holes, _HOLES_EXAMINED)
    beside_holes = chain.from_iterable(moves_from(board, hole) for hole in holes)
    return {*product(sample(board.rows), sample(board.cols)), *beside_holes} - board.holes


def _fitting_shifts(board: Layout) -> list[Square]:
    return [it for it in shifts_of(board) if abs(it[0]) < board.rows and abs(it[1]) < board.cols]


def _apart_by_arithmetic(board: Layout) -> SquarePair | None:
    """Two squares that differ in something that no move changes, looked for among the first few."""
    shifts = _fitting_shifts(board)
    row_unit = math.gcd(*(down for down, _ in shifts)) or board.rows
    col_unit = math.gcd(*(across for _, across in shifts)) or board.cols
    keeps_colour = all(sum(shift) % 2 == 0 for shift in shifts)
    first, *others = islice(squares_of(board), 8)
    for other in others:
        down, across = other[0] - first[0], other[1] - first[1]
        if down % row_unit or across % col_unit or (keeps_colour and (down + across) % 2):
            return first, other
    return None


def _apart_by_flooding(board: Layout) -> SquarePair | None:
    """The first square, and the first that it cannot reach.

    A set of squares is an integer with a bit for each, so that one operation moves them all. Each
    row ends in empty bits, which catch the moves that leave the board sideways.
    """
    if board.rows * board.cols > _MOST_FLOODED:
        return None
    shifts = _fitting_shifts(board)
    width = board.cols + max((across for _, across in shifts), default=0)
    strides = [down * width + across for down, across in shifts if (down, across) > (0, 0)]
    padded = np.zeros((board.rows, width), np.bool_)
    padded[:, : board.cols] = presence(board)
    squares = int.from_bytes(np.packbits(padded, bitorder="little").tobytes(), "little")

    def first_of(bits: int) -> Square:
        return divmod((bits & -bits).bit_length() - 1, width)

    reached = squares & -squares
    for _ in range(_FLOODING_WORK // padded.size):
        before = reached
        for stride in strides:
            reached |= (reached << stride | reached >> stride) & squares
        if reached == squares:
            break
        if reached == before:
            return first_of(squares), first_of(squares ^ reached)
    return None
