"""Tours as the Hamiltonian cycles of a graph, which is what the sweep counts.

An open tour becomes a cycle through one more vertex, the *apex*, which is numbered last. It is
joined to each given end, by an edge that must be used, and to each vertex where a tour may end.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.graph import Vertices as Vertices
from knights._model.graph import two_colouring
from knights._model.task import Task
from knights._run.machine import ALLOW_MORE, Allowance

MAX_CELLS = 1 << 20
ENTRY_BYTES = 32  # for the edges, and the orders that are compared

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
    required: frozenset[tuple[int, int]] = frozenset()  # edges, each with the lower vertex first
    zone: tuple[int, ...] = ()  # where both ends must be, if neither is given; or else anywhere
    # Hints, which change only the time and memory that a count takes.
    orders: Callable[[], Iterable[Vertices]] = tuple  # which may keep the frontier narrow
    has_best_order: bool = False  # among those, so that no other is looked for
    images: Callable[[], Iterable[Vertices]] = tuple  # permutations that may be symmetries
    is_planar: bool = False
    has_ends_together: bool = False  # in one half of the order

    @property
    def apex(self) -> int:
        return self.size

    @property
    def record(self) -> dict[str, object]:
        """What a work folder keeps, to tell this count from any other."""
        zone = {"zone": list(self.zone)} if self.zone else {}
        if self.problem is not None:
            return {**self.problem, **zone}
        kind = {"open": self.is_open, "ends": list(self.ends), "tours_each": self.tours_each}
        required = {"required": sorted(map(list, self.required))} if self.required else {}
        return {"vertices": self.size, "edges": self.edges.tolist(), **kind, **required, **zone}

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

    @cached_property
    def forced(self) -> frozenset[tuple[int, int]]:
        """The edges that every cycle must have, each both ways round."""
        edges = self.required if self.start is None else {*self.required, (self.start, self.apex)}
        return frozenset({*edges, *((other, one) for one, other in edges)})

    def lists(self) -> list[list[int]]:
        """Each vertex's neighbours, without the apex."""
        lists: list[list[int]] = [[] for _ in range(self.size)]
        vertices = list(range(self.size))  # One object for each takes half the memory.
        for one, other in zip(self.edges[:, 0].data, self.edges[:, 1].data, strict=True):
            lists[one].append(vertices[other])
            lists[other].append(vertices[one])
        return lists

    def _possible_ends(self, colours: list[int] | None) -> list[int]:
        if len(self.ends) == 2 or self.zone:
            return list(self.ends or self.zone)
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


def require_plannable(task: Task, allowance: Allowance) -> None:
    task.graph.require_at_most(MAX_CELLS, "counting")
    need = ENTRY_BYTES * task.graph.entries
    allowance.require(f"even planning to count the {task}", need, ALLOW_MORE)


def cycle_graph(task: Task, allowance: Allowance) -> CycleGraph:
    """The graph of a task with no clues."""
    require_plannable(task, allowance)
    graph, required = task.graph, task.required
    ends = tuple(end for end in (task.start, task.end) if end is not None)
    if task.closed and len(ends) == 2:
        # If the ends are a move apart, every tour is closed: so it is counted as open.
        is_open, tours_each = True, int(task.size >= 3 and graph.has_edge(*ends))
        required -= task.played()
    else:
        # A cycle is two tours if nothing fixes which way round it is walked.
        is_open = not task.closed
        tours_each = 2 if len(ends) == task.closed and not task.directed else 1
    return CycleGraph(
        task.size,
        graph.edge_list(),
        is_open,
        ends * is_open,
        tours_each,
        title=str(task),
        problem=task.as_json() if graph.as_json() else None,
        required=required,
        orders=graph.orders,
        has_best_order=graph.has_best_order,
        images=graph.images,
        is_planar=graph.is_planar,
    )
