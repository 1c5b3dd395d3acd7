"""The fast way for any graph: cover it with cycles, then merge them into one.

That needs a tour, open or closed, to be a Hamiltonian cycle, and a bipartite graph to stay so. The
*circuit* is such a graph. It has the task's vertices, and then some that have only two edges:

- Two stand along each required edge, so that every cycle must pass that way.
- An open tour has a *handle*, which is the apex of `_model/cycles` drawn out into a path. Its first
  vertex is joined to every vertex where the tour may end, and its last to every one where it may
  start. The one or two between have no other edges.

The effort is counted in rounds, never in seconds, so that a seed always gives the same tour.
"""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import NoTourError
from knights._finders.race import Context, Racer
from knights._model.cycles import end_colours
from knights._model.graph import NO_VERTEX, Edge, Vertices, edge_between, pieces_without_each
from knights._model.task import Task
from knights._run.backend import kernel

_Indices: TypeAlias = NDArray[np.intp]

ROUND_SECONDS = 1.5e-7  # for each vertex

_SLICE = 50_000  # vertices searched between looks at the clock
_PASSES = 256  # of a lack from one vertex to another, in vain, before a cover is given up
_ODDS = 8  # a round forces one in this many of the edges between cycles
_LEAST_REACH = 32  # vertices that the repair of a forced edge may search
_EDGE_SECONDS = 3e-7  # to look for cuts


class Circuit(NamedTuple):
    """The neighbours of v are `targets[offsets[v]:offsets[v + 1]]`.

    It has a Hamiltonian cycle for each tour. It cannot say how far apart two vertices are, so with
    clues it has others too.
    """

    length: int  # of a tour
    handle: int  # its first vertex, or `size` if there is none
    is_exact: bool  # whether every Hamiltonian cycle is a tour
    is_bipartite: bool
    offsets: Vertices
    targets: Vertices

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def neighbours(self, vertex: int) -> list[int]:
        return self.targets.data[self.offsets[vertex] : self.offsets[vertex + 1]].tolist()


def make_circuit(task: Task) -> Circuit:
    graph, fixed = task.graph, task.required | task.played()
    has_handle = not task.closed
    if task.closed and task.start is not None and task.end is not None:
        has_handle, fixed = True, fixed - {edge_between(task.start, task.end)}
    table = _subdivided(graph.neighbours, [edge for edge in sorted(fixed) if graph.has_edge(*edge)])
    first, handle = len(table), []
    if has_handle:
        starts, ends = _possible_ends(task)
        last = first + (2 if first % 2 else 3)
        table = np.hstack([table, np.full((first, 2), NO_VERTEX, np.int32)])
        table[ends, -2], table[starts, -1] = first, last
        between = [np.array([vertex - 1, vertex + 1]) for vertex in range(first + 1, last)]
        handle = [np.append(ends, first + 1), *between, np.append(starts, last - 1)]
    present = table != NO_VERTEX
    degrees = [[0], present.sum(axis=1), *([len(row)] for row in handle)]
    offsets = np.concatenate(degrees).cumsum(dtype=np.int32)
    targets = np.concatenate([table[present], *handle], dtype=np.int32)
    is_exact = not task.clues and (has_handle or task.is_free)
    return Circuit(task.size, first, is_exact, graph.colours is not None, offsets, targets)


def _subdivided(neighbours: Vertices, edges: list[Edge]) -> Vertices:
    """The table with two new vertices along each of these edges."""
    if not edges:
        return neighbours
    size, width = neighbours.shape
    table = np.full((size + 2 * len(edges), max(width, 2)), NO_VERTEX, np.int32)
    table[:size, :width] = neighbours
    tips = np.ravel(edges)  # each is beside the new vertex that has its index
    indices = np.arange(len(tips))
    directions = (neighbours[tips] == tips[indices ^ 1, np.newaxis]).argmax(axis=1)
    table[tips, directions] = size + indices
    table[size:, 0], table[size:, 1] = tips, size + (indices ^ 1)
    return table


def _possible_ends(task: Task) -> tuple[_Indices, _Indices]:
    """The vertices where the tour may start, and those where it may end."""
    colours = task.graph.colours
    first, last = (0, 0) if colours is None else end_colours(colours, task.start, task.end)
    steps = np.zeros(task.size, np.int32)  # by vertex; 0 where none is given
    for step, vertex in task.given().items():
        steps[vertex] = step

    def choices(step: int, colour: int, given: int | None, opposite: int | None) -> _Indices:
        fits = steps == (0 if given is None else step)
        vertices = np.flatnonzero(fits if colours is None else fits & (colours == colour))
        if task.closed and opposite is not None:
            vertices = vertices[np.isin(vertices, task.graph.neighbours[opposite])]
        return vertices

    return choices(1, first, task.start, task.end), choices(task.size, last, task.end, task.start)


class Merger:
    def __init__(self, circuit: Circuit, context: Context) -> None:
        self.circuit = circuit
        self.partners: Vertices = np.full((circuit.size, 2), NO_VERTEX, np.int32)  # in the cover
        self._kernel = kernel("cycles", context.backend).Cover(
            circuit.offsets, circuit.targets, self.partners, context.seed, context.deadline.check
        )

    def cover(self) -> int | None:
        """Give every vertex two partners, or return one that is left without.

        That proves that there is no cover only if the graph is bipartite.
        """
        if self.circuit.is_bipartite:
            return self._fill()
        # Odd cycles through its tips would hide the handle's own edges, so they are put in first.
        for one, other in pairwise(range(self.circuit.handle, self.circuit.size)):
            self.partners[one, 1], self.partners[other, 0] = other, one
        passes = Counter[int]()  # by the number of partners still lacking
        while (stuck := self._fill()) is not None:
            lacking = int(np.count_nonzero(self.partners == NO_VERTEX))
            if passes[lacking] == _PASSES:
                break
            passes[lacking] += 1
            self._kernel.pass_on(stuck)
        return stuck

    def _fill(self) -> int | None:
        vertex = 0
        while vertex < self.circuit.size:
            vertex, is_stuck = self._kernel.fill(vertex, _SLICE)
            if is_stuck:
                return int(vertex)
        return None

    def merge(self, patience: int) -> bool:
        """Try to make the cover one cycle. Give up after `patience` rounds without progress."""
        cycles: int = self._kernel.merge()
        fewest, idle = cycles, 0
        while cycles > 1 and idle < patience:
            cycles = self.shake_and_merge()
            idle = 0 if cycles < fewest else idle + 1
            fewest = min(fewest, cycles)
        return cycles == 1

    def shake_and_merge(self) -> int:
        """One round. Returns the number of cycles left."""
        self._kernel.shake(_ODDS, _LEAST_REACH)
        cycles: int = self._kernel.merge()
        return cycles

    def path(self) -> Vertices:
        """The vertices in the order of the tour, once the cover is one cycle."""
        circuit, last = self.circuit, self.circuit.size - 1
        order = np.empty(circuit.handle, np.int32)
        if circuit.handle == circuit.size:
            self._kernel.walk(0, int(self.partners[0, 1]), order)
        else:
            self._kernel.walk(min(self.partners[last].tolist()), last, order)
        return order if circuit.handle == circuit.length else order[order < circuit.length]


def keep_merging(merger: Merger) -> Racer:
    """Go on with a cover that `merge` gave up on."""
    while merger.shake_and_merge() > 1:
        yield ROUND_SECONDS * merger.circuit.size
    yield merger.path()


# Proofs that a circuit has no Hamiltonian cycle, which an exact search would be slow to find


def refuse_without_cover(task: Task, circuit: Circuit, stuck: int, context: Context) -> None:
    """Raise `NoTourError`, if it can be shown that no cover gives `stuck` its two partners."""
    if not circuit.is_bipartite:
        if (in_double := Merger(_doubled(circuit), context).cover()) is None:
            return
        stuck = in_double % circuit.size
    graph = task.graph
    ends = "" if task.closed else ", or one at each end of the tour"
    reason = f"there is no way to give every {graph.noun} two moves, one in and one out{ends}"
    if task.required or graph.forbidden:
        reason = f"with the moves to use and to avoid, {reason}"
    if task.given():
        reason = f"with the given {graph.nouns} at their steps, {reason}"
    if stuck < task.size:
        reason += f": {graph.name(stuck)} can have its share only if another goes short"
    raise NoTourError(reason)


def _doubled(circuit: Circuit) -> Circuit:
    """Two copies, with every edge led across. It is bipartite, and has a cover if one copy has."""
    offsets = np.concatenate([circuit.offsets[:-1], circuit.offsets + len(circuit.targets)])
    targets = np.concatenate([circuit.targets + circuit.size, circuit.targets])
    return circuit._replace(is_bipartite=True, offsets=offsets, targets=targets)


def look_for_cuts(task: Task, circuit: Circuit) -> Racer:
    """A cycle stays in one piece when a vertex is taken out. Withdraws if the circuit does too."""
    yield _EDGE_SECONDS * len(circuit.targets)
    pieces = pieces_without_each([circuit.neighbours(vertex) for vertex in range(circuit.size)])
    for vertex, number in enumerate(pieces[: task.size]):
        if number is not None and number > 1:
            raise NoTourError(
                f"{task.graph.name(vertex)} is the only way to some of the "
                f"{task.graph.nouns}, so a tour could not both reach them and go on"
            )
