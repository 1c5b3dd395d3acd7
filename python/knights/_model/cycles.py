"""Tours as the Hamiltonian cycles of a graph, which is what the sweep counts.

An open tour becomes a cycle through one more vertex, the *apex*, which is numbered last. It is
joined to each given end, by an edge that must be used, and to each vertex where a tour may end.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, is_knights_rectangle, presence, require_at_most, shifts_of
from knights._model.graph import NO_CELL, AnyProblem, GraphProblem, graph_of, on_graph
from knights._model.piece import jumps_of
from knights._model.symmetry import permutation, symmetries_of
from knights._run.allowance import ALLOW_MORE, Allowance

MAX_CELLS = 1 << 20
CELL_BYTES = 250  # for the edges, and the orders that are compared

Vertices: TypeAlias = NDArray[np.int32]  # each vertex but the apex, once
Edges: TypeAlias = NDArray[np.int32]  # of some cycles: by cycle, edge and end


@dataclass(frozen=True, eq=False)
class CycleGraph:
    """Vertices 0 to `size` - 1 and, if `is_open`, the apex: three or more in all.

    Parallel edges make different cycles. Loops are not allowed.
    """

    size: int
    edges: NDArray[np.int32]  # a row for each, but for those to the apex
    is_open: bool = False
    ends: tuple[int, ...] = ()  # of an open tour: those that are given
    tours_each: int = 1  # how many tours a cycle stands for
    title: str = "tours of the graph"  # for messages
    problem: Mapping[str, object] | None = None  # as JSON, if there is a shorter way than the edges
    # Hints, which change only the time and memory that a count takes.
    orders: Callable[[], Iterable[Vertices]] = tuple  # which may keep the frontier narrow
    has_best_order: bool = False  # among those, so that no other is looked for
    images: Callable[[], Iterable[Vertices]] = tuple  # permutations that may be symmetries
    is_planar: bool = False

    @property
    def apex(self) -> int:
        return self.size

    @property
    def record(self) -> dict[str, object]:
        """What a work folder keeps, to tell this count from any other."""
        if self.problem is not None:
            return dict(self.problem)
        kind = {"open": self.is_open, "ends": list(self.ends), "tours_each": self.tours_each}
        return {"vertices": self.size, "edges": self.edges.tolist(), **kind}

    def with_apex(self, order: Vertices) -> tuple[int, ...]:
        return (*order.tolist(), *[self.apex] * self.is_open)

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """Each vertex's, and then the apex's, with one entry for each edge."""
        lists = self.lists()
        if self.is_open:
            lists.append(self._possible_ends(self.colours))
            for end in lists[self.apex]:
                lists[end].append(self.apex)
        return lists

    @cached_property
    def colours(self) -> list[int] | None:
        return two_colouring(self.lists())

    @property
    def start(self) -> int | None:
        """The vertex that must be joined to the apex. With two ends, the apex has no choice."""
        return self.ends[0] if len(self.ends) == 1 else None

    def lists(self) -> list[list[int]]:
        """Each vertex's neighbours, without the apex."""
        lists: list[list[int]] = [[] for _ in range(self.size)]
        for one, other in zip(*self.edges.T.tolist(), strict=True):
            lists[one].append(other)
            lists[other].append(one)
        return lists

    def _possible_ends(self, colours: list[int] | None) -> list[int]:
        if len(self.ends) == 2:
            return list(self.ends)
        if colours is None or not (self.ends or self.size % 2):
            return list(range(self.size))
        _, last = end_colours(np.array(colours, np.int8), self.start, None)
        return [v for v, colour in enumerate(colours) if colour == last or v in self.ends]


def end_colours(colours: NDArray[np.int8], start: int | None, end: int | None) -> tuple[int, int]:
    """The colours of a tour's first vertex and its last, since it takes the two by turns."""
    if len(colours) % 2:
        commoner = int(2 * np.count_nonzero(colours) > len(colours))
        return commoner, commoner
    if start is not None:
        first = int(colours[start])
    else:  # With neither end given, a tour or its reverse starts on 0.
        first = 0 if end is None else 1 - int(colours[end])
    return first, 1 - first


def two_colouring(neighbours: list[list[int]]) -> list[int] | None:
    """0 or 1 for each vertex, so that every edge has both; None if there is an odd cycle."""
    colours = [-1] * len(neighbours)
    for root in range(len(neighbours)):
        if colours[root] < 0:
            colours[root], reached = 0, [root]
            for vertex in reached:
                for other in neighbours[vertex]:
                    if colours[other] < 0:
                        colours[other] = 1 - colours[vertex]
                        reached.append(other)
                    elif colours[other] == colours[vertex]:
                        return None
    return colours


def cycle_graph(problem: AnyProblem, allowance: Allowance) -> CycleGraph:
    """The graph of a problem with no clues. A board gives it hints."""
    if isinstance(problem, GraphProblem):
        return _as_cycles(problem)
    board = problem.board
    require_at_most(board, MAX_CELLS, "counting")
    need = CELL_BYTES * board.rows * board.cols * max(8, len(shifts_of(board))) // 8
    allowance.require(f"even planning to count the {problem}", need, ALLOW_MORE)
    present = presence(board)
    vertex_at = np.where(present, np.cumsum(present, dtype=np.int32).reshape(present.shape) - 1, -1)
    return replace(
        _as_cycles(on_graph(problem, graph_of(board))),
        title=str(problem),
        problem=problem.as_json(),
        orders=partial(_row_by_row, vertex_at),
        has_best_order=is_knights_rectangle(board),
        images=partial(_images, board, vertex_at.ravel()),
        is_planar=board.wrap != "torus" and len(jumps_of(board.leapers)) == 4,
    )


def _as_cycles(problem: GraphProblem) -> CycleGraph:
    edges = problem.graph.edge_list()
    ends = tuple(end for end in (problem.start, problem.end) if end is not None)
    if problem.closed and len(ends) == 2:
        # If the ends are a move apart, every tour is closed: so it is counted as open.
        is_open, tours_each = True, int(problem.size >= 3 and (edges == sorted(ends)).all(1).any())
    else:
        # A cycle is two tours if nothing fixes which way round it is walked.
        is_open, tours_each = not problem.closed, 2 if len(ends) == problem.closed else 1
    return CycleGraph(problem.size, edges, is_open, ends * is_open, tours_each, str(problem))


def _row_by_row(vertex_at: NDArray[np.int32]) -> Iterator[Vertices]:
    """From each corner, each way. The knight's frontier is narrowest if one colour goes first."""
    for grid in (vertex_at, vertex_at.T):
        evens, odds = (list(range(first, grid.shape[1], 2)) for first in (0, 1))
        for columns in (evens + odds[::-1], odds + evens[::-1], slice(None)):
            for turned in (grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]):
                order = turned[:, columns].ravel()
                yield order[order != NO_CELL]


def _images(board: Board, vertex_at: NDArray[np.int32]) -> Iterator[Vertices]:
    for symmetry in symmetries_of(board):
        yield vertex_at[permutation(board, symmetry)][vertex_at != NO_CELL]
