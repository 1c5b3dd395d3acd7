"""The backtracker on a board: it speaks of squares and tours, where the engine has vertices."""

import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.driver import Backtracker, Heartbeat, Step
from knights._backtrack.stack import MAX_VERTICES, MoveOrder, Ties
from knights._model.board import Board, require_at_most, shifts_of
from knights._model.graph import NO_VERTEX, graph_of
from knights._model.piece import Jump, read_jumps
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour, trusted_tour
from knights._obstacles import find_obstacle
from knights._obstacles.starts import with_proofs
from knights._run.backend import Backend

Batch: TypeAlias = tuple[Square, NDArray[np.uint8]]  # a start, and each tour's directions in a row


class BoardSearch(Backtracker):
    """A search for every tour of a problem. `sharing` has the rules by which it survives Ctrl-C."""

    def __init__(
        self,
        problem: Problem,
        order: MoveOrder,
        backend: Backend,
        *,
        jumps: object = None,
        prune: bool = True,
        heartbeat: Heartbeat = lambda: None,
    ) -> None:
        require_at_most(problem.board, MAX_VERTICES, "backtracking")
        self.problem = problem
        self.jumps = None if jumps is None else read_jumps(problem.board.leapers, jumps)
        self.graph = graph_of(problem.board)
        task = with_proofs(problem, self.graph)

        def starts() -> Iterator[int]:
            if not (prune and find_obstacle(problem)):
                yield from task.searched_starts()

        ties = _ties(problem.board, order, self.jumps)
        super().__init__(
            task, order, backend, ties=ties, starts=starts, prune=prune, heartbeat=heartbeat
        )

    @property
    def top(self) -> Square | None:
        return self.square_at(self.depth) if self.depth else None

    def square_at(self, depth: int) -> Square:
        return self.graph.square(self.stack.vertex_at(depth))

    def path(self) -> list[Square]:
        return self._squares(self.vertices())

    def tried_at(self, depth: int) -> list[Square]:
        """The squares tried as the next after the first `depth`."""
        return self._squares(self.tried_vertices(depth))

    def moves(self) -> list[tuple[Square, int]]:
        """Each legal move from the top, in trying order, with its number of onward moves."""
        return [(self.graph.square(vertex), onward) for vertex, onward in self.legal_moves()]

    def unpruned_moves(self) -> list[Square]:
        """The moves from the top that the search has yet to try."""
        return self._squares(self.stack.untried_at(self.depth))

    def tour(self) -> Tour | None:
        if not self.stack.holds_tour():
            return None
        return trusted_tour(self.problem.board, self.square_at(1), self.stack.directions())

    def push(self, square: Square) -> None:
        """Make a legal move that the search will not undo."""
        self.pin(self.graph.vertex(square))

    def pop(self) -> Square:
        return self.graph.square(self.undo())

    def step(self) -> Step:
        """Take one step of a search that is not exhausted."""
        stack = self.stack
        depth = stack.depth
        top = stack.vertex_at(depth) if depth else NO_VERTEX
        self.advance(1)
        if stack.depth < depth:
            return Step("pop", self.graph.square(top))
        return Step("push", self.graph.square(stack.vertex_at(depth + 1)))

    def next_tour(self, max_steps: float = math.inf) -> Tour | None:
        """Seek a tour, and hand it out. None if exhausted or out of steps."""
        tour = self.tour() if self.seek(max_steps) else None
        self.handed_out = self.found
        return tour

    def batches(self, limit: float = math.inf) -> Iterator[Batch]:
        """Hand out batches, up to `limit` tours in all."""
        while self.handed_out < limit and len(rows := self.seek_batch(limit - self.handed_out)):
            self.handed_out = self.found
            yield self.square_at(1), rows

    def _squares(self, vertices: list[int]) -> list[Square]:
        return [self.graph.square(vertex) for vertex in vertices]


def _ties(board: Board, order: MoveOrder, jumps: tuple[Jump, ...] | None) -> Ties:
    if jumps is None and order == "accessibility":
        textbook = []
        for a, b in board.leapers:
            textbook += [(a, -b), (b, -a), (b, a), (a, b), (-a, b), (-b, a), (-b, -a), (-a, -b)]
        jumps = tuple(dict.fromkeys(textbook))
    return None if jumps is None else tuple(map(shifts_of(board).index, shifts_of(board, jumps)))
