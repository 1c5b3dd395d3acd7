"""Listing the tours with a symmetry, or one of each class, by sifting what a backtracker finds."""

import operator
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.driver import Backtracker, Heartbeat
from knights._backtrack.stack import MAX_VERTICES, MoveOrder
from knights._errors import InputError
from knights._model.board import require_at_most
from knights._model.diagram import standard_form
from knights._model.folding import fold_board
from knights._model.graph import BoardGraph, Vertices, graph_of
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.symmetry import on_vertices, symmetry_group
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._search.board_search import Batch, BoardSearch
from knights._search.sharing import SharedSearch, exclusive

Item = TypeVar("Item")

_MOST_SIFTED = 512


class Source(NamedTuple):
    """A search, and the sieve that makes tours of the `whole` board from what it finds.

    The sieve takes rows of vertices, and the number of times that it has had them before. With its
    tours it returns whether it has done with those rows.
    """

    search: Backtracker
    sieve: Callable[[Vertices, int], tuple[Vertices, bool]]
    whole: BoardGraph

    def sift(self, rows: NDArray[np.uint8], round_: int) -> tuple[list[Batch], bool]:
        """The sieve, with directions in place of vertices."""
        tours, is_last = self.sieve(self.search.paths(rows), round_)
        matches = self.whole.neighbours[tours[:, :-1]] == tours[:, 1:, np.newaxis]
        moves, starts = matches.argmax(axis=2).astype(np.uint8), tours[:, 0]
        batches = [
            (self.whole.square(start), moves[starts == start])
            for start in sorted(set(starts.tolist()))
        ]
        return batches, is_last


def sources_of(
    problem: Problem,
    order: MoveOrder,
    backend: Backend,
    *,
    jumps: object = None,
    prune: bool = True,
    heartbeat: Heartbeat,
) -> list[Source]:
    """Between them, they give the tours of a problem with `symmetry` or `distinct`."""
    require_at_most(problem.board, MAX_VERTICES, "backtracking")
    whole = graph_of(problem.board)
    if problem.distinct:
        search = BoardSearch(problem, order, backend, jumps=jumps, prune=prune, heartbeat=heartbeat)
        return [Source(search, _Representatives(problem), whole)]
    if jumps is not None:
        raise InputError("jumps cannot be combined with symmetry, which searches a folded board")
    return [
        Source(
            Backtracker(kind.task, order, backend, prune=prune, heartbeat=heartbeat),
            kind.lift,
            whole,
        )
        for kind in fold_board(problem, whole)
    ]


class SiftedListing(SharedSearch[Backtracker], Iterator[Item]):
    """What `unpack` makes of each batch of some sources. It goes on as a `Listing` does."""

    def __init__(
        self,
        sources: list[Source],
        unpack: Callable[[Square, NDArray[np.uint8]], list[Item]],
        deadline: Deadline,
        heartbeat: Heartbeat,
    ) -> None:
        super().__init__(sources[0].search)
        self._sources = sources
        self._unpack = unpack
        self._deadline = deadline
        self._heartbeat = heartbeat
        self._round = 0
        self._ready: Iterator[Item] = iter(())

    def __next__(self) -> Item:
        while True:
            for item in self._ready:
                return item
            if not self._refill():
                raise StopIteration

    @exclusive
    def _refill(self) -> bool:
        self._deadline.restart()
        while not operator.length_hint(self._ready):
            search, (source, *later) = self._search, self._sources
            if len(rows := search.seek_batch(_MOST_SIFTED)):
                batches, is_last = source.sift(rows, self._round)
                ready = iter([item for batch in batches for item in self._unpack(*batch)])
                onward = (0, search.found) if is_last else (self._round + 1, search.handed_out)
                self._ready, (self._round, search.handed_out) = ready, onward
                if not batches:
                    self._heartbeat()
            elif later:
                self._search, self._sources = later[0].search, later
            else:
                return False
        return True


class _Representatives:
    """Keeps the diagram of each class that has the least hash, so it need remember none.

    The search's tours share their first steps for a long time. The least in any plain order would
    depend on those steps, and so might not come for years.
    """

    def __init__(self, problem: Problem) -> None:
        board, self._closed = problem.board, problem.closed
        self._group = np.array([on_vertices(board, cells) for cells in symmetry_group(board)])
        self._keys = np.frombuffer(random.Random(0).randbytes(8 * problem.size), "<u8")[self._group]

    def __call__(self, tours: Vertices, round_: int) -> tuple[Vertices, bool]:
        if self._closed:
            routes = np.concatenate([tours, tours[:, :1]], axis=1)
        else:
            routes = tours = tours[tours[:, 0] <= tours[:, -1]]
        keys = self._keys[:, routes]
        hashes = (keys[..., :-1] * keys[..., 1:]).sum(axis=2)  # by symmetry and tour
        is_least = hashes == hashes.min(axis=0)
        for row in np.flatnonzero(is_least[0] & is_least[1:].any(axis=0)):
            rivals = self._group[is_least[:, row]][:, tours[row]]
            forms = [standard_form(rival, self._closed).tolist() for rival in rivals]
            is_least[0, row] = forms[0] == min(forms)
        return tours[is_least[0]], True
