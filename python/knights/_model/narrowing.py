"""Orders of any graph's vertices that keep few of them on a sweep's frontier."""

import heapq
from collections.abc import Iterator

import numpy as np

from knights._model.graph import NO_VERTEX, Graph, Vertices
from knights._run.deadline import Deadline

_EFFORT = 4000  # vertices placed, in all the orders together
_FEWEST_ORDERS = 2


def greedy_orders(graph: Graph, deadline: Deadline) -> Iterator[Vertices]:
    """From each of the outermost vertices, as many as the graph's size allows."""
    neighbours = [[to for to in row if to != NO_VERTEX] for row in graph.neighbours.tolist()]
    starts = np.lexsort([graph.degrees, -graph.remoteness()])
    for start in starts[: max(_FEWEST_ORDERS, _EFFORT // graph.size)].tolist():
        yield np.fromiter(_greedily(neighbours, start, deadline), np.int32)


def _greedily(neighbours: list[list[int]], start: int, deadline: Deadline) -> Iterator[int]:
    """Always the frontier's vertex that adds the fewest to it, and of those the oldest."""
    unseen = [len(others) for others in neighbours]  # each one's neighbours beyond the frontier
    ages: dict[int, int] = {}
    frontier: set[int] = set()
    queue: list[tuple[int, int, int]] = []

    def see(vertex: int) -> None:
        if vertex not in ages:
            ages[vertex] = len(ages)
            frontier.add(vertex)
            for other in neighbours[vertex]:
                unseen[other] -= 1
            for changed in frontier.intersection([vertex, *neighbours[vertex]]):
                heapq.heappush(queue, (unseen[changed], ages[changed], changed))

    for root in start, *range(len(neighbours)):
        see(root)
        while queue:
            if (vertex := heapq.heappop(queue)[2]) in frontier:
                deadline.check()
                frontier.remove(vertex)
                yield vertex
                for other in neighbours[vertex]:
                    see(other)
