"""Symmetric tours as tours of a smaller graph, for listing, finding and counting alike.

*Folding* a board lays each square on its images, so that each *orbit* of squares is one vertex.
The orbit's first square is on *sheet* 0, its image on sheet 1, and so on. An edge's *twist* is how
many sheets further on its move lands. Parallel edges differ in their twists. A tour of the fold,
with a twist for each step, *lifts* to the board.

A symmetry acts on a tour in one of two ways, and each has its fold.

- It *rotates* a closed tour, along itself. That is a cycle of the fold whose twists add up to an
  odd number, so that it passes through every sheet before it closes.
- It *reverses* a tour. That is a path of the fold, and then its image backwards. The two halves
  meet at a *pivot*: a square that is its own image, or the middle of a move that is. An open tour
  has one pivot, and a closed tour two. One more vertex stands for all the middles of moves.

The half-turn folds the wazir's 2x3 board, abc over def, into af, be and cd. The move from b to e is
its own image, so the path middle-be-af-cd can lift to c f e b a d, which is one of its open tours.
"""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._errors import LimitError, NoTourError
from knights._model.board_graph import BoardGraph, as_board_graph
from knights._model.graph import NO_VERTEX, Graph, Vertices
from knights._model.symmetry import Symmetry, moves_a_square, symmetries_of
from knights._model.task import Task

_MOST_ENTRIES = 1 << 26  # in a fold's table of neighbours
_ODD = 0b1010
# A set of twists is a bit for each. These give its size, and its members in order.
_SIZES = np.array([twists.bit_count() for twists in range(16)])
_MEMBERS = np.array([sorted(range(4), key=lambda at: ~twists >> at & 1) for twists in range(16)])


class Fold(Graph):
    """`members[sheet, vertex]` is a vertex of the board, and `twists` is laid out as `neighbours`.

    An extra vertex, if there is one, comes first.
    """

    def __init__(
        self, whole: BoardGraph, members: Vertices, neighbours: Vertices, twists: NDArray[np.uint8]
    ) -> None:
        self.whole, self.neighbours = whole, neighbours
        self.size, self.width = neighbours.shape
        self.may_be_narrow = whole.may_be_narrow
        self.members = members
        self.twists = twists
        self.has_extra = self.size > 1 and members.item(0, 0) == members.item(0, 1)

    def remoteness(self) -> NDArray[np.int64]:
        remoteness: NDArray[np.int64] = self.whole.remoteness()[self.members[0]]
        return remoteness

    def orders(self) -> Iterator[Vertices]:
        """Each of the board's, with an orbit in the place of its first square."""
        for order in self.whole.orders():
            places = np.argsort(order)[self.members].min(axis=0)
            if self.has_extra:
                places[0] = places[self.neighbours[0, : self.degrees[0]]].max()
            yield np.argsort(places, kind="stable").astype(np.int32)

    def twisted_edges(self) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """The two ends of each edge, parallel ones included, and its twist."""
        is_onward = self.neighbours > np.arange(self.size)[:, np.newaxis]
        has_twist = (self.twists * is_onward)[..., np.newaxis] >> np.arange(4) & 1
        origins, directions, twists = np.nonzero(has_twist)
        ends = np.column_stack([origins, self.neighbours[origins, directions]])
        return ends.astype(np.int32), twists

    def sheets(self, paths: Vertices, choice: int) -> tuple[Vertices, NDArray[np.intp], bool]:
        """The paths that have a `choice`th way to take parallel edges, counting from 0.

        Also returns the sheet of each of their steps, and whether no path has a later way.
        """
        origins = paths[:, :-1]
        directions = (self.neighbours[origins] == paths[:, 1:, np.newaxis]).argmax(axis=2)
        twists = self.twists[origins, directions]
        sizes = _SIZES[twists]
        with np.errstate(over="ignore"):  # floats are exact for every choice that can be reached
            ways = np.cumprod(np.insert(sizes, 0, 1, axis=1), axis=1, dtype=np.float64)
        picks = (choice // ways[:, :-1] % sizes).astype(np.intp)
        sheets = np.insert(_MEMBERS[twists, picks], 0, 0, axis=1).cumsum(axis=1)
        has_choice = ways[:, -1] > choice
        is_last = not (ways[:, -1] > choice + 1).any()
        return paths[has_choice], sheets[has_choice] % len(self.members), is_last


class Rotated:
    """The closed tours that the symmetry rotates.

    A cycle needs three vertices. With fewer, it is a path from a copy of the first vertex round to
    that vertex, and so comes once in each direction.
    """

    def __init__(self, fold: Fold, has_copy: bool, is_always_odd: bool) -> None:
        self.fold = fold
        self.task = Task(fold, 0, 1) if has_copy else Task(fold, closed=True)
        self.is_always_odd = is_always_odd

    def lift(self, paths: Vertices, choice: int) -> tuple[Vertices, bool]:
        """The tours of the board for one `choice` of `Fold.sheets`, and whether it is the last."""
        members = self.fold.members
        if self.task.closed:
            paths = np.concatenate([paths, paths[:, :1]], axis=1)
        paths, sheets, is_last = self.fold.sheets(paths, choice)
        is_odd = sheets[:, -1] % 2 == 1
        paths, sheets, turn = paths[is_odd, :-1], sheets[is_odd, :-1], sheets[is_odd, -1:]
        laps = [members[(sheets + lap * turn) % len(members), paths] for lap in range(len(members))]
        tours = np.concatenate(laps, axis=1)
        if self.task.closed:
            return _as_listed(tours), is_last
        return tours[tours[:, 1] < tours[:, -1]], is_last

    def tours_from(self, lifts: int) -> int:
        """How many tours of the board that many tours of `task` with an odd twist come to."""
        return lifts if self.task.closed else lifts // 2

    def odd_edges(self) -> NDArray[np.bool_]:
        """Some of the fold's `twisted_edges`: a cycle lifts if it uses an odd number of them.

        That does not depend on which square of an orbit is called the first. On a wide board, far
        fewer edges are odd if it is the one on the left.
        """
        edges, twists = self.fold.twisted_edges()
        is_odd: NDArray[np.bool_] = twists % 2 == 1
        is_swapped = self.fold.whole.columns()[self.fold.members].argmin(axis=0) % 2 == 1
        return min(is_odd, is_odd ^ is_swapped[edges[:, 0]] ^ is_swapped[edges[:, 1]], key=np.sum)


class Reversed:
    """The tours that the symmetry reverses. The middle of a move, if it is a pivot, is vertex 0."""

    def __init__(self, task: Task, fold: Fold, has_middle: bool, closed: bool) -> None:
        self.task = task
        self.fold = fold
        self._has_middle = has_middle
        self._closed = closed

    def lift(self, paths: Vertices, choice: int) -> tuple[Vertices, bool]:
        """The tours of the board for one `choice` of `Fold.sheets`, and whether it is the last."""
        if self._has_middle:
            paths = paths[np.arange(len(paths))[:, np.newaxis], _from_least(paths)][:, 1:]
        paths, sheets, is_last = self.fold.sheets(paths, choice)
        half, mirrored = self.fold.members[sheets, paths], self.fold.members[1 - sheets, paths]
        mirrored = mirrored[:, (half != mirrored).any(axis=0)]  # a pivot's square comes only once
        tours = np.concatenate([mirrored[:, ::-1], half], axis=1)
        if self._closed:
            return _as_listed(tours), is_last
        return np.concatenate([tours, tours[:, ::-1]]), is_last

    def tours_from(self, lifts: int) -> int:
        """How many tours of the board that many tours of `task`, with their twists, come to."""
        return lifts if self._closed else 2 * lifts


Kind: TypeAlias = Rotated | Reversed


def fold_task(task: Task) -> list[Kind]:
    """Each tour of a task with a symmetry is one lift from exactly one of these.

    Raises `NoTourError` if there is none.
    """
    assert task.symmetry is not None
    orbits = _Orbits(as_board_graph(task.graph), task.symmetry)
    kinds = [orbits.rotated() if task.closed else None, orbits.reversed(task.closed)]
    if not any(kinds):
        raise NoTourError(_why_no_fold(task))
    return [kind for kind in kinds if kind is not None]


def symmetric_tasks(task: Task) -> Iterator[tuple[Task, int]]:
    """For each named symmetry, the task of the tours that have it, and how many it stands for."""
    board = as_board_graph(task.graph).board
    for symmetry in symmetries_of(board):
        asked = symmetry if moves_a_square(board, symmetry) else None
        times = 2 if symmetry == "quarter-turn" else 1  # its inverse has no name
        yield task._replace(symmetry=asked, distinct=False), times


def _why_no_fold(task: Task) -> str:
    if (symmetry := task.symmetry) == "quarter-turn":
        if not task.closed:
            return "no open tour has quarter-turn symmetry, since it would need four ends"
        return (
            "with quarter-turn symmetry, a quarter of the tour must lead from a square to its "
            "image, which the board's centre or its colours rule out"
        )
    pivots = "two squares or moves that are their own images"
    if not task.closed:
        pivots = "one square or move that is its own image"
    reason = f"with {symmetry} symmetry, a tour that is its own reverse passes exactly {pivots}"
    if task.closed:
        reason += ", and any other passes none, and reaches each square's image in half its length"
    return f"{reason}; this board does not allow that"


class _Orbits:
    """The board folded, with the moves within an orbit still there as loops."""

    def __init__(self, whole: BoardGraph, symmetry: Symmetry) -> None:
        self._whole = whole
        self._images = whole.image(symmetry)
        powers = [np.arange(whole.size, dtype=np.int32)]
        for _ in range(3 if symmetry == "quarter-turn" else 1):
            powers.append(self._images[powers[-1]])
        self._members = members = np.array(powers)[:, powers[0] == np.min(powers, axis=0)]
        self._order, self._size = members.shape
        self._own = np.arange(self._size, dtype=np.int32)
        is_fixed = members[0] == members[1]
        self._fixed: list[int] = self._own[is_fixed].tolist()

        # By the board's vertex, and the last is NO_VERTEX's.
        orbit_of = np.full(whole.size + 1, NO_VERTEX, np.int32)
        twist_to = np.zeros(whole.size + 1, np.uint8)
        for sheet in reversed(range(self._order)):
            orbit_of[members[sheet]], twist_to[members[sheet]] = self._own, 1 << sheet
        landings = whole.neighbours[members[0]]
        self._neighbours, self._twists = neighbours, twists = orbit_of[landings], twist_to[landings]
        twists[is_fixed] = 1  # a fixed square's two moves into an orbit are each other's images
        for one, other in combinations(range(neighbours.shape[1]), 2):
            is_parallel = neighbours[:, one] == neighbours[:, other]
            twists[is_parallel, one] |= twists[is_parallel, other]
            neighbours[is_parallel, other] = NO_VERTEX
        self._is_loop = neighbours == self._own[:, np.newaxis]

    def rotated(self) -> Rotated | None:
        if self._fixed or self._whole.size < 3:
            return None
        if self._size < 3:
            return Rotated(self._fold(self._neighbours[0], self._twists[0]), True, False)
        # If the symmetry changes every square's colour, then a lap of the fold must do so too.
        colours = self._whole.colours
        changes_colour = colours is not None and bool((colours[self._images] != colours).all())
        has_odd_edge = (self._twists & _ODD)[(self._neighbours != NO_VERTEX) & ~self._is_loop].any()
        if not has_odd_edge or (changes_colour and self._size % 2 == 0):
            return None
        return Rotated(self._fold(), False, changes_colour)

    def reversed(self, closed: bool) -> Reversed | None:
        middles = (2 if closed else 1) - len(self._fixed)
        if self._order > 2 or middles < 0 or (closed and self._whole.size < 3):
            return None
        pivots: list[int] = self._fixed
        if middles:
            beside = self._own[self._is_loop.any(axis=1)]
            if len(beside) < middles:
                return None
            fold = self._fold(beside, np.ones(len(beside), np.uint8))
            pivots = [0, *(vertex + 1 for vertex in pivots)]
        else:
            fold = self._fold()
        if middles == 2:
            return Reversed(Task(fold, closed=True), fold, True, closed)
        task = Task(fold, pivots[0], pivots[1] if closed else None)
        return Reversed(task, fold, middles > 0, closed)

    def _fold(
        self, targets: Vertices | None = None, twists: NDArray[np.uint8] | None = None
    ) -> Fold:
        """The graph without loops, and with an extra vertex if its `targets` are given."""
        neighbours = np.where(self._is_loop, NO_VERTEX, self._neighbours)
        if targets is None or twists is None:
            return Fold(self._whole, self._members, neighbours, self._twists)
        twists, targets = twists[targets != NO_VERTEX], targets[targets != NO_VERTEX]
        moves = neighbours.shape[1]
        shape = self._size + 1, max(moves + 1, len(targets))
        if math.prod(shape) > _MOST_ENTRIES:
            raise LimitError(f"the board is too large: {len(targets):,} moves cross its axis")
        table, all_twists = np.full(shape, NO_VERTEX, np.int32), np.ones(shape, np.uint8)
        table[1:, :moves] = np.where(neighbours == NO_VERTEX, NO_VERTEX, neighbours + 1)
        all_twists[1:, :moves] = self._twists
        table[0, : len(targets)], table[targets + 1, moves] = targets + 1, 0
        all_twists[0, : len(targets)] = all_twists[targets + 1, moves] = twists
        return Fold(self._whole, self._members[:, [0, *range(self._size)]], table, all_twists)


def _from_least(cycles: Vertices) -> NDArray[np.intp]:
    """For each row, the places of its vertices, beginning with the least."""
    length = cycles.shape[1]
    places: NDArray[np.intp] = (cycles.argmin(axis=1)[:, np.newaxis] + np.arange(length)) % length
    return places


def _as_listed(cycles: Vertices) -> Vertices:
    """Each from the first square, and in the direction that the plain listing takes."""
    cycles = np.take_along_axis(cycles, _from_least(cycles), axis=1)
    is_backwards = cycles[:, 1] > cycles[:, -1]
    cycles[is_backwards, 1:] = cycles[is_backwards, :0:-1]
    return cycles
