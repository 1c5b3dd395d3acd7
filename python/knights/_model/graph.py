"""Graphs, on which the engines work, and the one place where a board becomes one.

A *cell* is a square's flat index, `row * cols + col`. A board's *vertices* are its squares in
reading order, so the two numberings differ only where there are holes.
"""

import functools
import math
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, overlap, presence, shifts_of
from knights._model.problem import Problem
from knights._model.squares import Square, describe
from knights._model.tour import Tour, trusted_tour

Vertices: TypeAlias = NDArray[np.int32]

NO_CELL = NO_VERTEX = -1
MOST_CACHED = 1024  # vertices of a graph whose tables are kept from one call to the next


class Graph:
    """Vertices numbered from 0, with no loop and no parallel edges. It never changes."""

    noun, nouns = "vertex", "vertices"  # what messages call them

    def __init__(self, neighbours: Vertices, colours: NDArray[np.int8] | None) -> None:
        self.size = len(neighbours)
        self.width: int = neighbours.shape[1]  # no vertex has more neighbours
        self.neighbours = neighbours  # by vertex and direction, or NO_VERTEX
        self.colours = colours  # 0 or 1, such that every edge has both; or None

    @functools.cached_property
    def degrees(self) -> NDArray[np.int64]:
        degrees: NDArray[np.int64] = np.einsum(
            "vd->v", self.neighbours != NO_VERTEX, dtype=np.int64
        )
        return degrees

    def edge_list(self) -> Vertices:
        """A row for each, with the lower vertex first."""
        ones, directions = np.nonzero(self.neighbours > np.arange(self.size)[:, np.newaxis])
        return np.stack([ones, self.neighbours[ones, directions]], axis=1, dtype=np.int32)

    def remoteness(self) -> NDArray[np.int64]:
        """How far out each vertex lies. A search does well to take the outermost first."""
        return np.zeros(self.size, np.int64)

    def name(self, vertex: int) -> str:
        return f"vertex {vertex}"


class BoardGraph(Graph):
    noun, nouns = "square", "squares"

    def __init__(self, board: Board) -> None:
        self.board = board
        self._cells = np.flatnonzero(presence(board))
        neighbours = _neighbour_table(board)
        if board.holes:
            vertex_at = np.full(len(neighbours) + 1, NO_VERTEX, np.int32)  # the last is NO_CELL's
            vertex_at[self._cells] = np.arange(len(self._cells))
            neighbours = vertex_at[neighbours.take(self._cells, axis=0)]
        colours = _colours(board)
        super().__init__(neighbours, None if colours is None else colours[self._cells])

    def vertex(self, square: Square) -> int:
        cell = square[0] * self.board.cols + square[1]
        return int(self._cells.searchsorted(cell)) if self.board.holes else cell

    def square(self, vertex: int) -> Square:
        return divmod(self._cells.item(vertex) if self.board.holes else vertex, self.board.cols)

    def remoteness(self) -> NDArray[np.int64]:
        """The square of twice the distance from the centre."""
        sides = self.board.rows, self.board.cols
        down, across = (np.arange(1 - side, side, 2, dtype=np.int64) ** 2 for side in sides)
        distances: NDArray[np.int64] = down[:, np.newaxis] + across
        return distances.take(self._cells)

    def name(self, vertex: int) -> str:
        return describe(self.square(vertex), self.board.rows)

    def directions(self, path: Vertices) -> bytes:
        matches = self.neighbours.take(path[:-1], axis=0) == path[1:, np.newaxis]
        directions: NDArray[np.uint8] = matches.argmax(axis=1).astype(np.uint8)
        return directions.tobytes()

    def tour(self, path: Vertices) -> Tour:
        return trusted_tour(self.board, self.square(int(path[0])), self.directions(path))


class GraphProblem(NamedTuple):
    """A `Problem` with vertices in place of squares, which is all that an engine is told."""

    graph: Graph
    start: int | None = None
    end: int | None = None
    closed: bool = False
    clues: tuple[tuple[int, int], ...] = ()
    # A quick proof that no tour starts at a vertex, from what the graph does not show.
    is_hopeless: Callable[[int], bool] = lambda start: False

    @property
    def size(self) -> int:
        return self.graph.size

    @property
    def cycles_once(self) -> bool:
        """Whether a cycle counts once, rather than from each vertex and both ways round."""
        return self.closed and self.start is None and self.end is None and not self.clues

    def __str__(self) -> str:
        ends = ("from", self.start), ("to", self.end)
        words = [f" {word} {self.graph.name(end)}" for word, end in ends if end is not None]
        return (
            f"{'closed ' * self.closed}tours of a graph of {self.size:,} vertices{''.join(words)}"
        )

    def given(self) -> dict[int, int]:
        """The vertex of each step that has one: the start, the clues and the end."""
        steps = (1, self.start), *self.clues, (self.size, self.end)
        return {step: vertex for step, vertex in steps if vertex is not None}

    def legal_starts(self) -> Iterator[int]:
        if self.start is not None:
            return iter([self.start])
        taken = {vertex for _, vertex in self.clues}
        return (vertex for vertex in range(self.size) if vertex not in taken)

    def searched_starts(self) -> Iterator[int]:
        """The legal starts, but only the first where each cycle counts once."""
        return islice(self.legal_starts(), 1 if self.cycles_once else None)

    def backwards(self) -> "GraphProblem":
        """The problem whose tours are this one's, walked from the end."""
        clues = tuple((self.size + 1 - step, vertex) for step, vertex in reversed(self.clues))
        return GraphProblem(self.graph, self.end, self.start, self.closed, clues)


AnyProblem: TypeAlias = Problem | GraphProblem


def graph_of(board: Board) -> BoardGraph:
    return _cached_graph(board) if board.rows * board.cols <= MOST_CACHED else BoardGraph(board)


_cached_graph = functools.lru_cache(64)(BoardGraph)


def on_graph(problem: Problem, graph: BoardGraph) -> GraphProblem:
    start, end = (square and graph.vertex(square) for square in (problem.start, problem.end))
    clues = tuple((step, graph.vertex(square)) for step, square in problem.clues)
    return GraphProblem(graph, start, end, problem.closed, clues)


def _neighbour_table(board: Board) -> NDArray[np.int32]:
    """`table[cell, direction]` is the cell where that move lands, or `NO_CELL`."""
    present = presence(board)
    cells = np.arange(present.size, dtype=np.int32).reshape(present.shape)
    cells[~present] = NO_CELL
    shifts = shifts_of(board)
    table = np.full((*present.shape, len(shifts)), NO_CELL, np.int32)
    for direction, shift in enumerate(shifts):
        origins, landings = overlap(board, shift)
        table[*origins, direction] = cells[landings]
    table[~present] = NO_CELL
    return table.reshape(present.size, len(shifts))


def _colours(board: Board) -> NDArray[np.int8] | None:
    """0 or 1 for each cell, if every move changes colour on some pattern of checks or stripes."""
    shifts = shifts_of(board)
    unit = math.gcd(*chain.from_iterable(shifts)) or 1  # the width of a check or stripe
    for by_row, by_col in (1, 1), (1, 0), (0, 1):
        if all((by_row * down + by_col * across) // unit % 2 for down, across in shifts):
            rows, cols = (
                (weight * np.arange(side) // unit % 2).astype(np.int8)
                for weight, side in ((by_row, board.rows), (by_col, board.cols))
            )
            return (rows[:, np.newaxis] ^ cols).ravel()
    return None
