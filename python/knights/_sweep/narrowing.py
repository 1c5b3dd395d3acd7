"""The search for a narrow order of a graph whose geometry is unknown, or of no help.

A vertex is *seen* once it or a neighbour has been swept, so the frontier is those that are seen but
not swept. A vertex's *growth* is the number that sweeping it would see for the first time.
"""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from knights._run.deadline import Deadline

HUB_DEGREE = 24  # With more neighbours than any frontier can hold, a vertex must wait until last.
MOST_BEAMED = 8192  # vertices; a set of more is too slow and large as an integer

# Effort is counted and never timed, so that the same order is found on every machine.
_EDGE_SECONDS = 1e-6
_CANDIDATE_SECONDS, _BIT_SECONDS = 4e-7, 3e-10
_PREFIX_SECONDS = 3e-6

_WIDEST = 200  # whose cost still fits in a float
_MOST_EXTRA_GROWTH = 2  # over that of a prefix's best candidate


class _Prefix(NamedTuple):
    """The beginning of an order. A set of vertices is an integer with a bit for each."""

    cost: float
    swept: int
    seen: int
    near: int  # the seen vertices, and their neighbours
    last: int
    before: "_Prefix | None"


class Narrowing:
    """Orders that take ever longer to find. `base` to the power of its width is a layer's cost."""

    def __init__(self, neighbours: list[list[int]], base: float, deadline: Deadline) -> None:
        self._base, self._deadline = base, deadline
        is_hub = [len(set(others)) > HUB_DEGREE for others in neighbours]
        self._hubs = [vertex for vertex, hub in enumerate(is_hub) if hub]
        self._around = {
            vertex: [other for other in dict.fromkeys(others) if not is_hub[other]]
            for vertex, others in enumerate(neighbours)
            if not is_hub[vertex]
        }
        self._size = len(neighbours)
        self.seconds = 0.0  # the effort so far
        self.patience = math.inf  # the effort at which to stop, even within an order

    def orders(self) -> Iterator[list[int]]:
        """Where one order ends is far from the middle of the graph, and so a good next start."""
        if not self._around:
            yield self._hubs
            return
        order = [min(self._around, key=lambda vertex: len(self._around[vertex]))]
        for _ in range(2):
            order = list(self._greedily(order[-1]))
            yield order + self._hubs
            if self.seconds > self.patience:
                return
        if self._size > MOST_BEAMED:
            return
        reach = {v: sum(1 << u for u in (v, *others)) for v, others in self._around.items()}
        for doubling in count(1):
            starts = reach if doubling % 2 else order[-HUB_DEGREE // 2 :]
            order = self._by_beam(reach, sum(1 << v for v in starts), 2**doubling)
            if not order:
                return
            yield order + self._hubs

    def _greedily(self, start: int) -> Iterator[int]:
        """Always the frontier's vertex of least growth, and of those the oldest."""
        around = self._around
        growth = {vertex: len(others) for vertex, others in around.items()}
        self.seconds += _EDGE_SECONDS * (sum(growth.values()) + len(growth))
        ages: dict[int, int] = {}
        frontier: set[int] = set()
        queue: list[tuple[int, int, int]] = []

        def see(vertex: int) -> None:
            if vertex not in ages:
                ages[vertex] = len(ages)
                frontier.add(vertex)
                for other in around[vertex]:
                    growth[other] -= 1
                for changed in frontier.intersection([vertex, *around[vertex]]):
                    heapq.heappush(queue, (growth[changed], ages[changed], changed))

        for root in start, *sorted(around, key=growth.__getitem__):
            see(root)
            while queue:
                if (vertex := heapq.heappop(queue)[2]) in frontier:
                    self._deadline.check()
                    frontier.remove(vertex)
                    yield vertex
                    for other in around[vertex]:
                        see(other)

    def _by_beam(self, reach: dict[int, int], starts: int, beam: int) -> list[int]:
        """Lengthen prefixes by a vertex at a time, and keep the `beam` narrowest of each length.

        `reach` has each vertex with its neighbours. The result is empty if patience runs out.
        """
        everything = sum(1 << vertex for vertex in reach)
        prefixes = [_Prefix(0, 0, 0, 0, -1, None)]
        for length in range(1, len(reach) + 1):
            # Of those that have seen the same vertices, only the cheapest is kept.
            longer: dict[int, tuple[int, float, _Prefix, int]] = {}
            for prefix in prefixes:
                self._deadline.check()
                if self.seconds > self.patience:
                    return []
                candidates = (prefix.near & ~prefix.swept) or (everything ^ prefix.swept)
                candidates = candidates if length > 1 else starts
                for vertex in self._worth_trying(reach, prefix, candidates):
                    seen = prefix.seen | reach[vertex]
                    width = seen.bit_count() - length
                    cost = prefix.cost + self._base ** min(width, _WIDEST)
                    if seen not in longer or cost < longer[seen][1]:
                        longer[seen] = width, cost, prefix, vertex
            prefixes = []
            for _, cost, prefix, vertex in sorted(longer.values(), key=lambda it: it[:2])[:beam]:
                swept, seen = prefix.swept | 1 << vertex, prefix.seen | reach[vertex]
                near = prefix.near | reach[vertex]
                for other in self._around[vertex]:
                    near |= reach[other]
                prefixes.append(_Prefix(cost, swept, seen, near, vertex, prefix))
        order, best = [], prefixes[0]
        while best.before is not None:
            order.append(best.last)
            best = best.before
        return order[::-1]

    def _worth_trying(self, reach: dict[int, int], prefix: _Prefix, candidates: int) -> list[int]:
        unseen, growths = ~prefix.seen, {}
        while candidates:
            vertex = candidates.bit_length() - 1
            candidates ^= 1 << vertex
            growths[vertex] = (reach[vertex] & unseen).bit_count()
        self.seconds += _PREFIX_SECONDS + len(growths) * (
            _CANDIDATE_SECONDS + _BIT_SECONDS * self._size
        )
        best = min(growths, key=growths.__getitem__)
        if growths[best] <= 1:  # The frontier gets no wider, so nothing is gained by waiting.
            return [best]
        most = growths[best] + _MOST_EXTRA_GROWTH
        return [vertex for vertex, growth in growths.items() if growth <= most]
