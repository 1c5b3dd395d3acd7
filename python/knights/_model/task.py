"""The `Task`: which tours of a graph are wanted. Every question is asked of one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from knights._model.graph import Edge, Graph, Vertices, edge_between, renumbered
from knights._model.squares import Square
from knights._model.symmetry import Symmetry

Place = TypeVar("Place", Square, int)  # a square, or a vertex


class Task(NamedTuple):
    """A board, a caller's graph or a folded board, and what its tours must do.

    A clue for the first or last step is held as `start` or `end`, so `clues` has only the steps
    between, in order. In a graph of one vertex, that vertex is only ever the `start`.

    A tour uses each `required` edge, perhaps as the move that closes it. The edges that it must
    not use are simply absent from the graph, which knows them as `graph.forbidden`.
    """

    graph: Graph
    start: int | None = None
    end: int | None = None
    closed: bool = False
    clues: tuple[tuple[int, int], ...] = ()
    required: frozenset[Edge] = frozenset()
    symmetry: Symmetry | None = None  # Either of these two comes with nothing but `closed`.
    distinct: bool = False
    # Whether the graph stands for a directed one. Of a tour and its reverse, one then starts on an
    # even vertex, and only that one counts.
    directed: bool = False

    @property
    def size(self) -> int:
        return self.graph.size

    @property
    def is_free(self) -> bool:
        """Whether no step is given."""
        return self.start is None and self.end is None and not self.clues

    @property
    def cycles_once(self) -> bool:
        """Whether a cycle counts once, rather than from each vertex and both ways round."""
        return self.closed and self.is_free

    def given(self) -> dict[int, int]:
        """The vertex of each step that has one: the start, the clues and the end."""
        steps = (1, self.start), *self.clues, (self.size, self.end)
        return {step: vertex for step, vertex in steps if vertex is not None}

    def with_given(self, steps: Mapping[int, int]) -> "Task":
        """The task with these steps given, in place of its own."""
        start, end, clues = split_steps(steps, self.size)
        return self._replace(start=start, end=end, clues=clues)

    def backwards(self) -> "Task":
        """The task whose tours are this one's, walked from the end."""
        return self.with_given({self.size + 1 - step: at for step, at in self.given().items()})

    def played(self) -> set[Edge]:
        """The pairs of given vertices that follow one another, if only by closing the tour."""
        given = self.given()
        onward = {**given, self.size + 1: self.start} if self.closed else given
        pairs = ((vertex, onward.get(step + 1)) for step, vertex in given.items())
        return {edge_between(one, other) for one, other in pairs if other is not None}

    def legal_starts(self) -> Iterator[int]:
        if self.start is not None:
            return iter([self.start])
        taken = {vertex for _, vertex in self.clues}
        vertices = range(0, self.size, 2 if self.directed and self.is_free else 1)
        return (vertex for vertex in vertices if vertex not in taken)

    def searched_starts(self) -> Iterator[int]:
        """The legal starts, but only the first where each cycle counts once."""
        return islice(self.legal_starts(), 1 if self.cycles_once else None)

    def alike_starts(self) -> list[list[int]]:
        """The vertices on which a tour may start, in sets that begin equally many."""
        if self.start is not None or self.cycles_once:  # every cycle passes through every vertex
            return [list(self.legal_starts())]
        least, classes = np.min(self.symmetry_group(), axis=0).tolist(), defaultdict(list)
        for start in self.legal_starts():
            if start != self.end:
                classes[least[start]].append(start)
        return list(classes.values())

    def symmetry_group(self) -> list[Vertices]:
        """The identity, and the graph's other symmetries that take tours to tours."""
        given, marked = self.given().values(), (self.required, self.graph.forbidden)
        return [np.arange(self.size, dtype=np.int32)] + [
            image
            for image in self.graph.images()
            if all(image[vertex] == vertex for vertex in given)
            and all(image_of(edge, image) in edges for edges in marked for edge in edges)
        ]

    def as_json(self) -> dict[str, object]:
        """The board and all that is asked of its tours, under the names of the arguments."""
        place = self.graph.vertex_as_json
        optional = {
            "clues": {str(step): place(vertex) for step, vertex in self.clues},
            "using": [[*map(place, edge)] for edge in sorted(self.required)],
            "avoiding": [[*map(place, edge)] for edge in sorted(self.graph.forbidden)],
            "symmetry": self.symmetry,
            "distinct": self.distinct,
        }
        return {
            **self.graph.as_json(),
            "start": None if self.start is None else place(self.start),
            "end": None if self.end is None else place(self.end),
            "closed": self.closed,
            **{name: value for name, value in optional.items() if value},
        }

    def name_step(self, step: int) -> str:
        """A given step, as reasons call it."""
        role = {1: "the start", self.size: "the end"}.get(step, f"step {step}")
        return f"{role} on {self.graph.name(self.given()[step])}"

    def __str__(self) -> str:
        ends = ("from", self.start), ("to", self.end)
        words = [*["distinct"] * self.distinct, *["closed"] * self.closed, "tours of"]
        words.append(self.graph.title)
        words += [f"{word} {self.graph.name(end)}" for word, end in ends if end is not None]
        if self.symmetry:
            words.append(f"with {self.symmetry} symmetry")
        return " ".join(words)


def split_steps(
    steps: Mapping[int, Place], last: int
) -> tuple[Place | None, Place | None, tuple[tuple[int, Place], ...]]:
    """The start, the end, and the clues between them."""
    rest = dict(sorted(steps.items()))
    return rest.pop(1, None), rest.pop(last, None), tuple(rest.items())


def image_of(edge: Edge, image: Vertices) -> Edge:
    return edge_between(image.item(edge[0]), image.item(edge[1]))


class Remainder(NamedTuple):
    """What a run of clues leaves of a `whole` task: a `task` with as many tours, and no clues."""

    whole: Task
    task: Task
    holes: list[int]  # the vertices of the whole that it lacks, in order
    first: int  # the step of the whole on which its tours begin

    def vertices(self) -> Vertices:
        """Each of its vertices, as the whole numbers it."""
        return np.delete(np.arange(self.whole.size, dtype=np.int32), self.holes)

    def restore(self, paths: Vertices) -> Vertices:
        """The tours of the whole, from its own."""
        if self.task is self.whole:
            return paths
        given, size = self.whole.given(), self.whole.size
        tours = np.empty((len(paths), size), np.int32)
        tours[:, [step - 1 for step in given]] = list(given.values())
        tours[:, (self.first - 1 + np.arange(self.task.size)) % size] = self.vertices()[paths]
        return tours


def without_clues(task: Task) -> Remainder | None:
    """What is left once the clues are played, or None if they are scattered.

    Picture the steps in a ring, with the last beside the first. If the given steps are one run of
    that ring, the tour is a path from the run's last vertex round to its first, and the vertices
    inside the run are holes. That the run is legal is left to the quick proofs.
    """
    if not task.clues:
        return Remainder(task, task, [], 1)
    given, ring = task.given(), task.size + (not task.closed)
    run = {*given, *[ring] * (not task.closed)}  # an open tour has a step off the graph
    firsts = [step for step in run if (step - 1 or ring) not in run]
    if len(firsts) > 1:
        return None
    if not firsts:  # every step is given, so one vertex is left, with its one tour
        first, start, end = 1, task.start, None
    elif len(run) == 1:
        [(step, vertex)] = given.items()
        return Remainder(task, task.with_given({1: vertex}), [], step)
    else:
        [first] = [step for step in run if step % ring + 1 not in run]
        start, end = given.get(first), given.get(firsts[0])

    holes = sorted({*given.values()} - {start, end})
    start, end = (None if at is None else renumbered(at, holes) for at in (start, end))
    owed = task.required and task.required - task.played()
    required = frozenset((renumbered(one, holes), renumbered(other, holes)) for one, other in owed)
    rest = Task(task.graph.without(holes), start, end, required=required)
    return Remainder(task, rest, holes, 1 if start is None else first)
