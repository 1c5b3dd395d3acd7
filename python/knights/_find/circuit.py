"""A tour, open or closed, as a Hamiltonian cycle of a graph in the form that merging needs.

Merging and matching need a bipartite graph to stay so, and an apex (see `_model/cycles`) would make
odd cycles. So here the apex is drawn out into a path, the *handle*. Its first vertex is joined to
every vertex where the tour may end, and its last to every one where it may start. The one or two
between have no other edges. A closed tour that may start anywhere needs no handle.
"""

from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.cycles import end_colours
from knights._model.graph import NO_VERTEX, GraphProblem, Vertices

_Indices: TypeAlias = NDArray[np.intp]


class Circuit(NamedTuple):
    """The graph: the neighbours of v are `targets[offsets[v]:offsets[v + 1]]`."""

    handle: int  # its first vertex, which is also the length of a tour
    is_bipartite: bool
    offsets: Vertices
    targets: Vertices

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def neighbours(self, vertex: int) -> list[int]:
        return self.targets.data[self.offsets[vertex] : self.offsets[vertex + 1]].tolist()


def make_circuit(problem: GraphProblem) -> Circuit:
    """A graph that has a Hamiltonian cycle for each tour, and no other if `is_exact(problem)`."""
    size, neighbours = problem.size, problem.graph.neighbours
    steps = np.zeros(size, np.int32)  # by vertex; 0 where none is given
    for step, vertex in problem.given().items():
        steps[vertex] = step
    if problem.clues:
        neighbours = _follow_runs(neighbours, steps)
    if problem.closed and problem.start is None and problem.end is None:
        return _pack(problem, neighbours, [])

    starts, ends = _possible_ends(problem, steps)
    first = size
    last = first + (2 if size % 2 else 3)
    table = np.full((size, neighbours.shape[1] + 2), NO_VERTEX, np.int32)
    table[:, :-2] = neighbours
    table[ends, -2] = first
    table[starts, -1] = last
    between = [np.array([vertex - 1, vertex + 1]) for vertex in range(first + 1, last)]
    handle = [np.append(ends, first + 1), *between, np.append(starts, last - 1)]
    return _pack(problem, table, handle)


def is_exact(problem: GraphProblem) -> bool:
    """Whether the clues are only the first steps and the last, as in a half-played game.

    A graph can say which vertices follow one another, but not how far apart two are.
    """
    steps = [0, *problem.given(), problem.size + 1]
    return sum(later > earlier + 1 for earlier, later in pairwise(steps)) <= 1


def _follow_runs(neighbours: Vertices, steps: Vertices) -> Vertices:
    """Take the other edges from each vertex whose steps before and after are both given."""
    is_given = np.zeros(len(steps) + 2, np.bool_)
    is_given[steps] = is_given[0] = is_given[-1] = True  # the handle stands before and after
    is_settled = (steps > 0) & is_given[steps - 1] & is_given[steps + 1]
    here, there = steps[:, np.newaxis], steps[neighbours]
    is_in_run = (here > 0) & (there > 0) & (abs(here - there) == 1)
    is_barred = (is_settled[:, np.newaxis] | is_settled[neighbours]) & ~is_in_run
    return np.where(is_barred, NO_VERTEX, neighbours)


def _possible_ends(problem: GraphProblem, steps: Vertices) -> tuple[_Indices, _Indices]:
    """The vertices where the tour may start, and those where it may end."""
    colours = problem.graph.colours
    first, last = (0, 0) if colours is None else end_colours(colours, problem.start, problem.end)

    def choices(step: int, colour: int, given: int | None, opposite: int | None) -> _Indices:
        fits = steps == (0 if given is None else step)
        vertices = np.flatnonzero(fits if colours is None else fits & (colours == colour))
        if problem.closed and opposite is not None:
            vertices = vertices[np.isin(vertices, problem.graph.neighbours[opposite])]
        return vertices

    return (
        choices(1, first, problem.start, problem.end),
        choices(problem.size, last, problem.end, problem.start),
    )


def _pack(problem: GraphProblem, table: Vertices, handle: list[_Indices]) -> Circuit:
    present = table != NO_VERTEX
    degrees = [[0], present.sum(axis=1), *([len(row)] for row in handle)]
    offsets = np.concatenate(degrees).cumsum(dtype=np.int32)
    targets = np.concatenate([table[present], *handle], dtype=np.int32)
    return Circuit(problem.size, problem.graph.colours is not None, offsets, targets)
