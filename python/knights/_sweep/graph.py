"""A problem as the sweep sees it: the Hamiltonian cycles of a graph whose vertices are in order.

An open tour becomes a cycle through one more vertex, the *apex*, which comes last. It is joined to
the start, by an edge that must be used, and to each square where a tour may end.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import attacks
from knights._model.graph import NO_CELL, colours, neighbour_table
from knights._model.problem import Problem
from knights._run.deadline import Deadline

Order: TypeAlias = NDArray[np.int32]  # the board's cells, in the order of the sweep


class Graph(NamedTuple):
    later: list[tuple[int, ...]]  # each vertex's neighbours after it, in increasing order
    start: int | None  # the vertex that must be joined to the apex


def tours_per_cycle(problem: Problem) -> int:
    """A cycle is two tours if nothing fixes which way round it is walked."""
    if problem.closed and problem.start is not None and problem.end is not None:
        return int(problem.size >= 3 and attacks(problem.board, problem.start, problem.end))
    ends_given = (problem.start is not None) + (problem.end is not None)
    return 2 if ends_given == (1 if problem.closed else 0) else 1


def has_apex(problem: Problem) -> bool:
    """With both ends given, and a move apart, every tour is closed: so it is counted as open."""
    return not problem.closed or (problem.start is not None and problem.end is not None)


def make_graph(problem: Problem, order: Order, deadline: Deadline) -> Graph:
    board, size = problem.board, len(order)
    vertex_of = np.full(board.rows * board.cols + 1, NO_CELL, np.int32)  # NO_CELL indexes the last
    vertex_of[order] = np.arange(size)
    later = []
    for vertex, neighbours in enumerate(np.sort(vertex_of[neighbour_table(board)[order]])):
        deadline.check()
        later.append(tuple(u for u in neighbours.tolist() if u > vertex))
    if not has_apex(problem):
        return Graph(later, None)

    # A tour can be walked backwards, so a lone end serves as a start.
    given = [square for square in (problem.start, problem.end) if square is not None]
    ends = [int(vertex_of[row * board.cols + col]) for row, col in given]
    for vertex in ends if len(ends) == 2 else _possible_ends(problem, order, ends):
        later[vertex] += (size,)
    return Graph([*later, ()], ends[0] if ends else None)


def _possible_ends(problem: Problem, order: Order, starts: list[int]) -> list[int]:
    if not starts:
        return list(range(len(order)))
    colour = colours(problem.board)[order]
    last_colour = (int(colour[starts[0]]) + len(order) - 1) % 2
    return list({*starts, *np.flatnonzero(colour == last_colour).tolist()})
