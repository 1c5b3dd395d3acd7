"""Every tour, as it is asked for. Symmetric and distinct ones are sifted from a search's."""

import operator
import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.driver import Backtracker, Heartbeat, SharedSearch, Stats, exclusive
from knights._backtrack.stack import MAX_VERTICES, MoveOrder, Ties
from knights._errors import NoTourError
from knights._model.folding import fold_task
from knights._model.graph import Directions, Graph, Vertices
from knights._model.task import Task
from knights._proofs import refuse_if_impossible
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.progress import Report
from knights._run.settings import Settings

Item = TypeVar("Item")
# Takes rows of vertices, and the number of times that it has had them before. With the tours that
# it makes of them, it returns whether it has done with those rows.
Sieve: TypeAlias = Callable[[Vertices, int], tuple[Vertices, bool]]

COUNTING_SHARE = 0.3  # of the progress of a count by backtracking, and then its `numbered_batches`

# Enough to spread the cost of a batch, and few enough to be made between frequent interruptions.
_MOST_READY = 512


class Source(NamedTuple):
    """A search, and any sieve that makes tours of the `whole` graph from what it finds."""

    whole: Graph
    search: Backtracker
    sieve: Sieve | None = None

    def sift(self, rows: Directions, round_: int) -> tuple[list[tuple[int, Directions]], bool]:
        """The tours from each start, and whether that is all that these rows give."""
        start = self.search.stack.vertex_at(1)
        if self.sieve is None:
            return [(start, rows)], True
        tours, is_last = self.sieve(self.search.task.graph.paths(start, rows), round_)
        directions, starts = self.whole.directions(tours), tours[:, 0]
        return [(it, directions[starts == it]) for it in sorted(set(starts.tolist()))], is_last


def list_tours(
    task: Task,
    order: MoveOrder,
    backend: Backend,
    deadline: Deadline,
    unpack: Callable[[int, Directions], list[Item]],
    ties: Ties = None,
) -> Iterator[Item]:
    heartbeat = partial(deadline.check, "; for one tour, try find_tour")
    try:
        refuse_if_impossible(task)
        return Listing(sources_of(task, order, backend, heartbeat, ties=ties), unpack, deadline)
    except NoTourError:
        return iter(())


def sources_of(
    task: Task,
    order: MoveOrder,
    backend: Backend,
    heartbeat: Heartbeat,
    *,
    ties: Ties = None,
    prune: bool = True,
) -> list[Source]:
    """Between them, they give the task's tours. `NoTourError` if its symmetry leaves none."""
    if task.symmetry is None:
        search = Backtracker(task, order, backend, ties=ties, prune=prune, heartbeat=heartbeat)
        return [Source(task.graph, search, _Representatives(task) if task.distinct else None)]
    task.graph.require_at_most(MAX_VERTICES, "backtracking")
    return [
        Source(
            task.graph,
            Backtracker(kind.task, order, backend, prune=prune, heartbeat=heartbeat),
            kind.lift,
        )
        for kind in fold_task(task)
    ]


class Listing(SharedSearch[Backtracker], Iterator[Item]):
    """What `unpack` makes of the tours of some sources, given a start and rows of directions.

    It is not a generator, which would seem to have run out of tours after a time-out or Ctrl-C.
    `deadline` begins anew for each tour. A search stops on the tour that reaches the `limit`, and
    may find up to `at_once` before any is handed out.
    """

    def __init__(
        self,
        sources: list[Source],
        unpack: Callable[[int, Directions], list[Item]],
        deadline: Deadline,
        *,
        limit: int = sys.maxsize,
        at_once: int = _MOST_READY,
    ) -> None:
        super().__init__(sources[0].search)
        self._sources, self._unpack, self._deadline = sources, unpack, deadline
        self._left, self._at_once = limit, at_once
        self._index = self._round = 0  # of the source, and of its sieve
        self._ready: Iterator[Item] = iter(())

    @property
    def stats(self) -> Stats:
        return Stats(*map(sum, zip(*(it.search.stats for it in self._sources), strict=True)))

    def __next__(self) -> Item:
        while True:
            for item in self._ready:  # `next` is a call, and Ctrl-C after it would drop the item
                return item
            if not self._refill():
                raise StopIteration

    @exclusive
    def _refill(self) -> bool:
        """Make some items ready, unless another thread has. False if none is left."""
        self._deadline.restart()
        while not operator.length_hint(self._ready):
            source = self._sources[self._index]
            most = _MOST_READY if source.sieve else min(self._at_once, self._left)
            if self._left and len(rows := source.search.seek_batch(most)):
                self._hand_out(source, rows)
            elif self._left and self._index + 1 < len(self._sources):
                self._search, self._index = self._sources[self._index + 1].search, self._index + 1
            else:
                return False
        return True

    def _hand_out(self, source: Source, rows: Directions) -> None:
        search, items, left = source.search, [], self._left
        batches, is_last = source.sift(rows, self._round)
        for start, directions in batches:
            if left:
                items += self._unpack(start, directions[:left])
                left = max(0, left - len(directions))
        onward = (0, search.found) if is_last else (self._round + 1, search.handed_out)
        self._ready, self._left, (self._round, search.handed_out) = iter(items), left, onward
        if not items:
            search.heartbeat()


class _Representatives:
    """Keeps the diagram of each class that has the least hash, so it need remember none.

    The search's tours share their first steps for a long time. The least in any plain order would
    depend on those steps, and so might not come for years.
    """

    def __init__(self, task: Task) -> None:
        self._closed, self._group = task.closed, np.array(task.symmetry_group())
        self._keys = np.frombuffer(random.Random(0).randbytes(8 * task.size), "<u8")[self._group]

    def __call__(self, tours: Vertices, round_: int) -> tuple[Vertices, bool]:
        if not self._closed:
            tours = tours[tours[:, 0] <= tours[:, -1]]
        own = self._hashes(tours, self._keys[0])
        for image, keys in zip(self._group[1:], self._keys[1:], strict=True):
            rivals = self._hashes(tours, keys)
            is_least = own < rivals
            for row in np.flatnonzero(own == rivals):
                is_least[row] = self._form(tours[row]) <= self._form(image[tours[row]])
            tours, own = tours[is_least], own[is_least]
        return tours, True

    def _hashes(self, tours: Vertices, keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
        """The sum, over a tour's moves, of the product of the keys of their two ends."""
        ends = keys.take(tours)
        hashes: NDArray[np.uint64] = np.einsum("ts,ts->t", ends[:, :-1], ends[:, 1:])
        return hashes + ends[:, 0] * ends[:, -1] if self._closed else hashes

    def _form(self, tour: Vertices) -> list[int]:
        """The first, in reading order, of the tours with the same diagram."""
        path: list[int] = (np.roll(tour, -tour.argmin()) if self._closed else tour).tolist()
        return min(path, path[:1] + path[:0:-1] if self._closed else path[::-1])


def numbered_batches(
    task: Task, tours: int, settings: Settings, report: Report
) -> Iterator[tuple[int, int, Directions]]:
    """So many tours, in batches: how many came before each batch, its start, and its directions."""

    def check_in() -> None:
        settings.deadline.check()
        report(search.handed_out / tours)

    search = Backtracker(task, "fixed", settings.backend, heartbeat=check_in)
    while (passed := search.handed_out) < tours:
        batch = search.seek_batch(tours - passed)
        assert len(batch), "a search lists as many tours as it counts"
        yield passed, search.stack.vertex_at(1), batch
        search.handed_out = search.found
        check_in()
