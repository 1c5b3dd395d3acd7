"""Drives a stack from one start to the next, in slices short enough to interrupt."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.stack import Order, Stack, cell_of, is_spent, make_stack, slice_work
from knights._backtrack.starts import is_hopeless, legal_starts, searched_starts
from knights._model.graph import NO_CELL
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import find_obstacle
from knights._run.backend import Backend

EXHAUSTED_REASON = "an exhaustive search tried every possibility, and each came to a dead end"

Heartbeat: TypeAlias = Callable[[], object]

_BATCH_BYTES = 1 << 18


class Stats(NamedTuple):
    """The work of a search so far. A given start is not a push."""

    pushes: int
    pops: int
    tours: int


class Step(NamedTuple):
    """One push or pop."""

    kind: Literal["push", "pop"]
    square: Square


class Batch(NamedTuple):
    """Tours from one start, each a row of directions."""

    start: Square
    directions: NDArray[np.uint8]


class Backtracker:
    """A search for every tour of a problem.

    The kernel searches from one start; choosing the starts is done here, for both back ends.
    `heartbeat` is called every few milliseconds while no tour is in sight, and may raise.
    `sharing` gives the rules by which it survives Ctrl-C.
    """

    def __init__(
        self,
        problem: Problem,
        order: Order,
        backend: Backend,
        *,
        prune: bool = True,
        heartbeat: Heartbeat = lambda: None,
    ) -> None:
        self.problem = problem
        self.order: Order = order
        self.backend: Backend = backend
        self.prune = prune
        self._heartbeat = heartbeat
        self._cols = problem.board.cols
        self._stack = self._new_stack(pinned=[])
        self._slice = slice_work(problem.board, backend)
        self._uncounted = Stats(0, 0, 0)  # work of the stack that `stats` leaves out

        self.pinned: list[int] = []  # the depths of the moves that the search may not undo
        self.tried_starts: set[Square] = set()
        self._is_hopeless = lru_cache(1)(lambda start: prune and is_hopeless(problem, start))
        self.handed_out = 0  # what `found` was when a tour was last handed out
        self._rows = np.empty((1, problem.size - 1), np.uint8)  # the tours found since then
        self._next_start: Square | None = None
        self._later_starts = _starts(problem, prune)
        if problem.start is not None:
            self.push(problem.start)
            self.stats = self.stats._replace(pushes=0)

    # Looking

    @property
    def depth(self) -> int:
        return self._stack.depth

    @property
    def work(self) -> int:
        """The cost of the search on the present stack, in steps that would take as long."""
        return self._stack.work

    @property
    def stats(self) -> Stats:
        return _work_beyond(self._stack, self._uncounted)

    @stats.setter
    def stats(self, stats: Stats) -> None:
        self._uncounted = _work_beyond(self._stack, stats)

    @property
    def found(self) -> int:
        """How many times the path has become a tour."""
        return self._stack.tours - self._uncounted.tours

    @property
    def exhausted(self) -> bool:
        if not self.pinned:
            return not self.depth and self._untried_start() is None
        if self._stack.depth > self.pinned[-1]:
            return False
        return self._is_hopeless(self.square_at(1)) or is_spent(self._stack, self.pinned[-1])

    @property
    def top(self) -> Square | None:
        return self.square_at(self.depth) if self.depth else None

    def square_at(self, depth: int) -> Square:
        return self._square(self._stack.cell_at(depth))

    def path(self) -> list[Square]:
        return [self.square_at(depth) for depth in range(1, self.depth + 1)]

    def tried_at(self, depth: int) -> list[Square]:
        """The squares tried as the next after the first `depth`."""
        if not depth:
            return sorted(self.tried_starts)
        return [self._square(cell) for cell in self._stack.tried_at(depth)]

    def tried(self) -> list[list[Square]]:
        return [self.tried_at(depth) for depth in range(self.depth + 1)]

    def moves(self) -> list[tuple[Square, int]]:
        """Each legal move from the top, in trying order, with its number of onward moves."""
        if not self.depth:
            onward = self.problem.board.accessibility
            return [(start, int(onward[start])) for start in legal_starts(self.problem)]
        return [(self._square(cell), onward) for cell, onward in self._stack.moves()]

    def unpruned_moves(self) -> list[Square]:
        """The moves from the top that the search has yet to try."""
        return [self._square(cell) for cell in self._stack.untried_at(self.depth)]

    def tour(self) -> Tour | None:
        if not self._stack.holds_tour():
            return None
        return trusted_tour(self.problem.board, self.square_at(1), self._stack.directions())

    # Searching

    def step(self) -> Step:
        """Take one step of a search that is not exhausted."""
        stack = self._stack
        depth = stack.depth
        top = stack.cell_at(depth) if depth else NO_CELL
        self._advance(1)
        if stack.depth < depth:
            return Step("pop", self._square(top))
        return Step("push", self._square(stack.cell_at(depth + 1)))

    def seek_tour(self, max_steps: float = math.inf) -> Tour | None:
        """Run to a tour that has not been handed out. None if exhausted or out of steps."""
        last_step = self._steps() + max_steps
        while not self._stack.holds_tour() or self.found == self.handed_out:
            if self.exhausted or (steps_left := last_step - self._steps()) <= 0:
                return None
            if not self._advance(steps_left, self._rows):
                self._heartbeat()
        return self.tour()

    def seek_batch(self, most_tours: float) -> Batch | None:
        """The tours found since the last were handed out, or else the next. None if exhausted.

        Batches start small, so that the first tour comes at once. A search that is asked for
        batches must be moved in no other way.
        """
        size = self.problem.size
        rows = int(min(most_tours, self.handed_out + 1, max(1, _BATCH_BYTES // size)))
        while self.found == self.handed_out:
            if self.exhausted:
                return None
            self._rows = np.empty((rows, size - 1), np.uint8)
            if not self._advance(math.inf, self._rows):
                self._heartbeat()
        return Batch(self.square_at(1), self._rows[: self.found - self.handed_out])

    def next_tour(self, max_steps: float = math.inf) -> Tour | None:
        """Seek a tour, and hand it out."""
        tour = self.seek_tour(max_steps)
        self.handed_out = self.found
        return tour

    def batches(self, limit: float = math.inf) -> Iterator[Batch]:
        """Hand out batches, up to `limit` tours in all."""
        while self.handed_out < limit and (batch := self.seek_batch(limit - self.handed_out)):
            self.handed_out = self.found
            yield batch

    def _advance(self, max_steps: float, rows: NDArray[np.uint8] | None = None) -> int:
        """Take at least one step of a search that is not exhausted; return the tours in `rows`."""
        if not self._stack.depth and (start := self._untried_start()) is not None:
            self._stack.push(cell_of(self.problem.board, start))
        elif not self.pinned and is_spent(self._stack, 1):
            self.pop()
        else:
            floor = self.pinned[-1] if self.pinned else 1
            return self._stack.run(floor, int(min(max_steps, self._slice)), self._slice, rows)
        return 0

    def _untried_start(self) -> Square | None:
        while self._next_start is None or self._next_start in self.tried_starts:
            self._next_start = next(self._later_starts, None)
            if self._next_start is None:
                break
            if self._is_hopeless(self._next_start):
                self._next_start = None
                self._heartbeat()
        return self._next_start

    # Moving by hand

    def push(self, square: Square) -> None:
        """Make a legal move that the search will not undo."""
        if self._one_way(self.pinned):
            self.replay(self.path(), self.tried(), [self.depth + 1])
        else:
            self.pinned.append(self.depth + 1)
        self._stack.push(cell_of(self.problem.board, square))

    def pop(self) -> Square:
        if self.depth == 1:
            self.tried_starts.add(self.square_at(1))
        square = self._square(self._stack.pop())
        if self.pinned and self.pinned[-1] > self.depth:
            self.pinned.pop()
            if self._one_way(self.pinned):
                self.replay(self.path(), self.tried(), [])
        return square

    def replay(self, path: list[Square], tried: list[list[Square]], pinned: list[int]) -> None:
        """Take up a position, with `tried` for each depth from 0, and leave `stats` as they are.

        Raises `ValueError` if a move after the first is not legal.
        """
        board, stats, stack = self.problem.board, self.stats, self._new_stack(pinned)
        for square, tried_next in zip(path, tried[1:], strict=True):
            stack.push(cell_of(board, square))
            for other in tried_next:
                stack.push(cell_of(board, other))
                stack.pop()
        position = stack, pinned, set(tried[0]), _work_beyond(stack, stats)
        self._stack, self.pinned, self.tried_starts, self._uncounted = position

    def repair(self) -> None:
        """Work out afresh whatever an interruption may have left half done."""
        self._next_start, self._later_starts = None, _starts(self.problem, self.prune)
        self.replay(self.path(), self.tried(), [at for at in self.pinned if at <= self.depth])

    def _one_way(self, pinned: list[int]) -> bool:
        """Whether each cycle comes once. A move made by hand is as good as a clue."""
        return self.problem.cycles_once and not pinned

    def _new_stack(self, pinned: list[int]) -> Stack:
        one_way = self._one_way(pinned)
        return make_stack(self.problem, self.order, self.backend, prune=self.prune, one_way=one_way)

    def _steps(self) -> int:
        return self._stack.pushes + self._stack.pops

    def _square(self, cell: int) -> Square:
        return divmod(cell, self._cols)


def _work_beyond(stack: Stack, stats: Stats) -> Stats:
    return Stats(stack.pushes - stats.pushes, stack.pops - stats.pops, stack.tours - stats.tours)


def _starts(problem: Problem, prune: bool) -> Iterator[Square]:
    if not (prune and find_obstacle(problem)):
        yield from searched_starts(problem)
