"""A tour, open or closed, as a Hamiltonian cycle in a bipartite graph.

The first vertices are the squares, in reading order. A *handle* of extra vertices leads from the
end of the tour round to its start. Its first vertex is joined to every square where the tour may
end, and its last to every square where it may start. The one or two between have no other edges,
so a cycle must take the whole handle; their number keeps the graph bipartite. A closed tour that
may start anywhere needs no handle.
"""

from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board
from knights._model.graph import HOLE, NO_CELL, colours, neighbour_table
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour, trusted_tour
from knights._obstacles.steps import given_steps

Vertices: TypeAlias = NDArray[np.int32]
_Indices: TypeAlias = NDArray[np.intp]


class Layout:
    """The part of the graph that depends on the board alone."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.colours = colours(board)
        self.neighbours = neighbour_table(board)  # by vertex and direction, or NO_CELL
        self._cells = np.flatnonzero(self.colours != HOLE)
        if board.holes:
            vertex_at = np.full(len(self.colours) + 1, NO_CELL, np.int32)  # the last is NO_CELL's
            vertex_at[self._cells] = np.arange(len(self._cells))
            self.neighbours = vertex_at[self.neighbours.take(self._cells, axis=0)]
            self.colours = self.colours[self._cells]

    def vertex(self, square: Square) -> int:
        return int(self._cells.searchsorted(square[0] * self.board.cols + square[1]))

    def square(self, vertex: int) -> Square:
        return divmod(int(self._cells[vertex]), self.board.cols)

    def directions(self, path: Vertices) -> bytes:
        matches = self.neighbours.take(path[:-1], axis=0) == path[1:, np.newaxis]
        directions: NDArray[np.uint8] = matches.argmax(axis=1).astype(np.uint8)
        return directions.tobytes()

    def tour(self, path: Vertices) -> Tour:
        return trusted_tour(self.board, self.square(path[0]), self.directions(path))


class Circuit(NamedTuple):
    """The graph: the neighbours of v are `targets[offsets[v]:offsets[v + 1]]`."""

    squares: int
    offsets: Vertices
    targets: Vertices

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def neighbours(self, vertex: int) -> list[int]:
        return self.targets.data[self.offsets[vertex] : self.offsets[vertex + 1]].tolist()


def make_circuit(layout: Layout, problem: Problem) -> Circuit:
    """A graph that has a Hamiltonian cycle for each tour, and no other if `is_exact(problem)`."""
    squares = problem.size
    steps = np.zeros(squares, np.int32)  # by vertex; 0 where none is given
    for step, square in given_steps(problem):
        steps[layout.vertex(square)] = step
    neighbours = _follow_runs(layout.neighbours, steps) if problem.clues else layout.neighbours
    if problem.closed and problem.start is None and problem.end is None:
        return _pack(neighbours, [])

    starts, ends = _possible_ends(layout, problem, steps)
    first = squares
    last = first + (2 if squares % 2 else 3)
    table = np.full((squares, neighbours.shape[1] + 2), NO_CELL, np.int32)
    table[:, :-2] = neighbours
    table[ends, -2] = first
    table[starts, -1] = last
    between = [np.array([vertex - 1, vertex + 1]) for vertex in range(first + 1, last)]
    return _pack(table, [np.append(ends, first + 1), *between, np.append(starts, last - 1)])


def is_exact(problem: Problem) -> bool:
    """Whether the clues are only the first steps and the last, as in a half-played game.

    A graph can say which squares follow one another, but not how far apart two are.
    """
    numbers = [0, *(step for step, _ in given_steps(problem)), problem.size + 1]
    return sum(later > earlier + 1 for earlier, later in pairwise(numbers)) <= 1


def _follow_runs(neighbours: Vertices, steps: Vertices) -> Vertices:
    """Take the other edges from each square whose steps before and after are both given."""
    is_given = np.zeros(len(steps) + 2, np.bool_)
    is_given[steps] = is_given[0] = is_given[-1] = True  # the handle stands before and after
    is_settled = (steps > 0) & is_given[steps - 1] & is_given[steps + 1]
    here, there = steps[:, np.newaxis], steps[neighbours]
    is_in_run = (here > 0) & (there > 0) & (abs(here - there) == 1)
    is_barred = (is_settled[:, np.newaxis] | is_settled[neighbours]) & ~is_in_run
    return np.where(is_barred, NO_CELL, neighbours)


def _possible_ends(layout: Layout, problem: Problem, steps: Vertices) -> tuple[_Indices, _Indices]:
    """The vertices where the tour may start, and those where it may end."""
    is_even = problem.size % 2 == 0
    if not is_even:
        start_colour = int(2 * np.count_nonzero(layout.colours) > problem.size)
    elif problem.start is not None:
        start_colour = layout.colours[layout.vertex(problem.start)]
    elif problem.end is not None:
        start_colour = 1 - layout.colours[layout.vertex(problem.end)]
    else:
        start_colour = 0  # a cycle has no direction, so either will do

    def choices(step: int, colour: int, given: Square | None, opposite: Square | None) -> _Indices:
        vertices = np.flatnonzero((layout.colours == colour) & (steps == (step if given else 0)))
        if problem.closed and opposite is not None:
            vertices = vertices[np.isin(vertices, layout.neighbours[layout.vertex(opposite)])]
        return vertices

    return (
        choices(1, start_colour, problem.start, problem.end),
        choices(problem.size, start_colour ^ is_even, problem.end, problem.start),
    )


def _pack(table: Vertices, handle: list[_Indices]) -> Circuit:
    present = table != NO_CELL
    degrees = [[0], present.sum(axis=1), *([len(row)] for row in handle)]
    offsets = np.concatenate(degrees).cumsum(dtype=np.int32)
    return Circuit(len(table), offsets, np.concatenate([table[present], *handle], dtype=np.int32))
