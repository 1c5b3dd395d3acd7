"""Turns a `Problem` and a move order into a stack of either back end."""

import functools
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knights._model.board import Board, jumps_of, require_at_most, square_count
from knights._model.graph import NO_CELL, colours, neighbour_table
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._run.backend import Backend

Order: TypeAlias = Literal["warnsdorff", "accessibility", "fixed"]

ORDERS: tuple[Order, ...] = ("warnsdorff", "accessibility", "fixed")
MAX_CELLS = 1024 * 1024

_MAX_CACHED_CELLS = 1024
# The work between two looks at the clock and at Ctrl-C: some milliseconds of it.
_SLICE_WORK: dict[Backend, int] = {"compiled": 1 << 18, "python": 1 << 11}
_SLICE_SQUARES = 256


class Stack(Protocol):
    """What `knightcore.backtrack.stack.Stack` and its twin have in common; they document it.

    A call that is interrupted leaves the path, the tried moves, the tallies and the rows of the
    batch as they were after some whole step. The stack is then fit only to be read and replaced.
    """

    @property
    def depth(self) -> int: ...
    @property
    def pushes(self) -> int: ...
    @property
    def pops(self) -> int: ...
    @property
    def tours(self) -> int: ...
    @property
    def work(self) -> int: ...
    def run(
        self, floor: int, max_steps: int, max_work: int, batch: NDArray[np.uint8] | None = None
    ) -> int: ...
    def count(self, floor: int, max_work: int) -> int: ...
    def push(self, cell: int) -> None: ...
    def pop(self) -> int: ...
    def cell_at(self, depth: int) -> int: ...
    def tried_at(self, depth: int) -> list[int]: ...
    def untried_at(self, depth: int) -> list[int]: ...
    def moves(self) -> list[tuple[int, int]]: ...
    def holds_tour(self) -> bool: ...
    def directions(self) -> bytes: ...


def make_stack(
    problem: Problem, order: Order, backend: Backend, *, prune: bool, one_way: bool
) -> Stack:
    """An empty stack for `problem`, on which the caller pushes the start.

    `one_way` gives each cycle in one of its two directions.
    """
    board = problem.board
    check_size(board)
    is_small = board.rows * board.cols <= _MAX_CACHED_CELLS
    moves = (_cached_moves if is_small else _sorted_moves)(board, order, backend)
    stack: Stack = _classes(backend)[1](
        moves,
        end=NO_CELL if problem.end is None else cell_of(board, problem.end),
        clues={step: cell_of(board, square) for step, square in problem.clues},
        closed=problem.closed,
        one_way=one_way,
        warnsdorff=order == "warnsdorff",
        prune=prune,
    )
    return stack


def counting_stack(problem: Problem, backend: Backend) -> Stack:
    """The stack of a count or its estimate, for which the order of the tours does not matter."""
    return make_stack(problem, "fixed", backend, prune=True, one_way=problem.cycles_once)


def check_size(board: Board) -> None:
    require_at_most(board, MAX_CELLS, "backtracking")


def slice_work(board: Board, backend: Backend) -> int:
    """How much work to do at a time: less on a large board, where one push can change much."""
    return max(1, _SLICE_WORK[backend] * _SLICE_SQUARES // max(_SLICE_SQUARES, square_count(board)))


def is_spent(stack: Stack, floor: int) -> bool:
    """Whether the search above the first `floor` squares is over."""
    return stack.depth == floor and not stack.untried_at(floor)


def pop_to(stack: Stack, depth: int) -> None:
    while stack.depth > depth:
        stack.pop()


def cell_of(board: Board, square: Square) -> int:
    return square[0] * board.cols + square[1]


def _classes(backend: Backend) -> tuple[Any, Any]:
    """The back end's `Moves` and `Stack`."""
    if backend == "compiled":
        import knightcore

        return knightcore.backtrack.moves.Moves, knightcore.backtrack.stack.Stack
    from knights._fallback.backtrack import moves, stack

    return moves.Moves, stack.Stack


def _sorted_moves(board: Board, order: Order, backend: Backend) -> object:
    tables = neighbour_table(board), colours(board), _ranks(board, order), _ties(board, order)
    return _classes(backend)[0](*tables)


_cached_moves = functools.lru_cache(maxsize=64)(_sorted_moves)


def _ranks(board: Board, order: Order) -> NDArray[np.int64]:
    """The part of an order that never changes: moves to cells of lower rank come first."""
    if order == "accessibility":
        return board.accessibility.astype(np.int64).ravel()
    if order == "fixed":
        return np.zeros(board.rows * board.cols, np.int64)
    rows, cols = np.indices((board.rows, board.cols), np.int64)
    from_centre = (2 * rows - (board.rows - 1)) ** 2 + (2 * cols - (board.cols - 1)) ** 2
    ranks: NDArray[np.int64] = -from_centre.ravel()
    return ranks


def _ties(board: Board, order: Order) -> NDArray[np.int8]:
    """The directions, in the order that settles ties."""
    jumps = preferred = jumps_of(board.leaper)
    if order == "accessibility":
        a, b = board.leaper
        preferred = (a, -b), (b, -a), (b, a), (a, b), (-a, b), (-b, a), (-b, -a), (-a, -b)
    return np.array([jumps.index(jump) for jump in dict.fromkeys(preferred)], np.int8)
