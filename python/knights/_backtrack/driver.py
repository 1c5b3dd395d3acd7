"""The search for every tour, which drives a stack from one start to the next.

It runs in slices short enough to interrupt, and goes on afterwards. CPython raises
`KeyboardInterrupt`, as it changes threads, only where a function starts, a call returns or a loop
jumps back. So statements with none of those between them happen together or not at all. Two rules
rest on that:

- The position of a search, which is its path, tried moves and `stats`, changes a whole step at a
  time. All else that an interruption may spoil is worked out afresh from the position.
- A tour that was found is offered again until `Backtracker.handed_out` counts it. A public method
  gives up a tour as its last act, after the lock is released, with no call before its `return`.
"""

import math
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, wraps
from typing import Any, Concatenate, Generic, Literal, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np

from knights._backtrack.stack import MoveOrder, Stack, Ties, is_spent, make_stack, slice_work
from knights._errors import KnightsError
from knights._model.graph import Directions
from knights._model.task import Task
from knights._proofs import find_obstacle, is_hopeless
from knights._run.backend import Backend

EXHAUSTED_REASON = "an exhaustive search tried every possibility, and each came to a dead end"

Heartbeat: TypeAlias = Callable[[], object]

_BATCH_BYTES = 1 << 18


# Released pickles name these three classes in this module.


class Stats(NamedTuple):
    """The work of a search so far. A given start is not a push."""

    pushes: int
    pops: int
    tours: int


class Step(NamedTuple):
    """One push or pop."""

    kind: Literal["push", "pop"]
    square: tuple[int, int]


class Move(NamedTuple):
    """A legal move from the top of the stack."""

    square: tuple[int, int]
    onward: int  # the unvisited squares that it attacks
    tried: bool


class Backtracker:
    """A search for every tour of a graph.

    The kernel searches from one start; going from one to the next is done here, for both back ends.
    `starts` gives them, if they are not to be the task's own. `heartbeat` is called every few
    milliseconds while no tour is in sight, and may raise.
    """

    def __init__(
        self,
        task: Task,
        order: MoveOrder,
        backend: Backend,
        *,
        ties: Ties = None,
        starts: Callable[[], Iterator[int]] | None = None,
        prune: bool = True,
        heartbeat: Heartbeat = lambda: None,
    ) -> None:
        self.task = task
        self.order: MoveOrder = order
        self.backend: Backend = backend
        self.prune = prune
        self._ties = ties
        self.heartbeat = heartbeat
        self.stack = self._new_stack(pinned=[])
        self._slice = slice_work(task.graph, backend)
        self._uncounted = Stats(0, 0, 0)  # work of the stack that `stats` leaves out

        self.pinned: list[int] = []  # the depths of the moves that the search may not undo
        self.tried_starts: set[int] = set()
        self._is_hopeless = lru_cache(1)(lambda start: prune and is_hopeless(task, start))
        self.handed_out = 0  # what `found` was when a tour was last handed out
        self._rows = np.empty((1, task.size - 1), np.uint8)  # the tours found since then
        self._starts = starts or partial(_starts_of, task, prune)
        self._next_start: int | None = None
        self._later_starts = self._starts()
        if task.start is not None:
            self.pin(task.start)
            self.stats = self.stats._replace(pushes=0)

    # Looking

    @property
    def depth(self) -> int:
        return self.stack.depth

    @property
    def stats(self) -> Stats:
        return _work_beyond(self.stack, self._uncounted)

    @stats.setter
    def stats(self, stats: Stats) -> None:
        self._uncounted = _work_beyond(self.stack, stats)

    @property
    def found(self) -> int:
        """How many times the path has become a tour."""
        return self.stack.tours - self._uncounted.tours

    @property
    def exhausted(self) -> bool:
        stack = self.stack
        if not self.pinned:
            return not stack.depth and self._untried_start() is None
        if stack.depth > self.pinned[-1]:
            return False
        return self._is_hopeless(stack.vertex_at(1)) or is_spent(stack, self.pinned[-1])

    def vertices(self) -> list[int]:
        """The path."""
        return [self.stack.vertex_at(depth) for depth in range(1, self.depth + 1)]

    def tried_vertices(self, depth: int) -> list[int]:
        """Those tried as the next after the first `depth`."""
        return self.stack.tried_at(depth) if depth else sorted(self.tried_starts)

    def legal_moves(self) -> list[tuple[int, int]]:
        """Each move's vertex and its number of onward moves, in trying order."""
        if self.depth:
            return self.stack.moves()
        return [(start, self.task.graph.degrees.item(start)) for start in self.task.legal_starts()]

    # Searching

    def advance(self, max_steps: float, rows: Directions | None = None) -> int:
        """Take at least one step of a search that is not exhausted; return the tours in `rows`."""
        if not self.stack.depth and (start := self._untried_start()) is not None:
            self.stack.push(start)
        elif not self.pinned and is_spent(self.stack, 1):
            self.undo()
        else:
            floor = self.pinned[-1] if self.pinned else 1
            return self.stack.run(floor, int(min(max_steps, self._slice)), self._slice, rows)
        return 0

    def seek(self, max_steps: float = math.inf) -> bool:
        """Run to a tour that has not been handed out. False if exhausted or out of steps."""
        last_step = self._steps() + max_steps
        while not self.stack.holds_tour() or self.found == self.handed_out:
            if self.exhausted or (steps_left := last_step - self._steps()) <= 0:
                return False
            if not self.advance(steps_left, self._rows):
                self.heartbeat()
        return True

    def seek_batch(self, most_tours: float) -> Directions:
        """The tours found since the last were handed out, or else the next; none if exhausted.

        Each is a row of directions from the start on the stack. Batches begin small, so that the
        first tour comes at once. A search that is asked for batches must be moved in no other way.
        """
        size = self.task.size
        rows = int(min(most_tours, self.handed_out + 1, max(1, _BATCH_BYTES // size)))
        while self.found == self.handed_out and not self.exhausted:
            self._rows = np.empty((rows, size - 1), np.uint8)
            if not self.advance(math.inf, self._rows):
                self.heartbeat()
        return self._rows[: self.found - self.handed_out]

    def _untried_start(self) -> int | None:
        while self._next_start is None or self._next_start in self.tried_starts:
            self._next_start = next(self._later_starts, None)
            if self._next_start is None:
                break
            if self._is_hopeless(self._next_start):
                self._next_start = None
                self.heartbeat()
        return self._next_start

    # Moving by hand

    def pin(self, vertex: int) -> None:
        """Make a legal move that the search will not undo."""
        if self._one_way(self.pinned):
            self._rebuild([self.depth + 1])
        else:
            self.pinned.append(self.depth + 1)
        self.stack.push(vertex)

    def undo(self) -> int:
        """Pop the top move, pinned or not, which then counts as tried."""
        if self.depth == 1:
            self.tried_starts.add(self.stack.vertex_at(1))
        vertex = self.stack.pop()
        if self.pinned and self.pinned[-1] > self.depth:
            self.pinned.pop()
            if self._one_way(self.pinned):
                self._rebuild([])
        return vertex

    def replay(self, path: list[int], tried: list[list[int]], pinned: list[int]) -> None:
        """Take up a position, with `tried` for each depth from 0, and leave `stats` as they are.

        Raises `ValueError` if a move after the first is not legal.
        """
        stats, stack = self.stats, self._new_stack(pinned)
        for vertex, tried_next in zip(path, tried[1:], strict=True):
            stack.push(vertex)
            for other in tried_next:
                stack.push(other)
                stack.pop()
        position = stack, pinned, set(tried[0]), _work_beyond(stack, stats)
        self.stack, self.pinned, self.tried_starts, self._uncounted = position

    def repair(self) -> None:
        """Work out afresh whatever an interruption may have left half done."""
        self._next_start, self._later_starts = None, self._starts()
        self._rebuild([at for at in self.pinned if at <= self.depth])

    def _rebuild(self, pinned: list[int]) -> None:
        tried = [self.tried_vertices(depth) for depth in range(self.depth + 1)]
        self.replay(self.vertices(), tried, pinned)

    def _one_way(self, pinned: list[int]) -> bool:
        """Whether each cycle comes once. A move made by hand is as good as a clue."""
        return self.task.cycles_once and not pinned

    def _new_stack(self, pinned: list[int]) -> Stack:
        one_way = self._one_way(pinned)
        return make_stack(
            self.task, self.order, self.backend, ties=self._ties, prune=self.prune, one_way=one_way
        )

    def _steps(self) -> int:
        return self.stack.pushes + self.stack.pops


def _starts_of(task: Task, prune: bool) -> Iterator[int]:
    if not (prune and find_obstacle(task)):
        yield from task.searched_starts()


def _work_beyond(stack: Stack, stats: Stats) -> Stats:
    return Stats(stack.pushes - stats.pushes, stack.pops - stats.pops, stack.tours - stats.tours)


# Sharing a search among threads

Engine = TypeVar("Engine", bound=Backtracker)
Owner = TypeVar("Owner", bound="SharedSearch[Any]")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SharedSearch(Generic[Engine]):
    """The owner of a search that only its `exclusive` methods change."""

    def __init__(self, search: Engine) -> None:
        self._search = search
        self._lock = threading.RLock()
        self._was_interrupted = False


def exclusive(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Give a method sole use of the search, repaired if an earlier call was cut short."""

    @wraps(method)
    def guarded(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self._lock:
            if self._was_interrupted:
                self._search.repair()
                self._was_interrupted = False
            try:
                return method(self, *args, **kwargs)
            except (KnightsError, IndexError):  # these are raised only between steps
                raise
            except BaseException:
                # The repair is slow on a large board, so it waits until it is needed.
                self._was_interrupted = True
                raise

    return guarded
