"""Turns a task and a move order into a stack of either back end."""

import functools
from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np

from knights._errors import LimitError
from knights._model.graph import MOST_CACHED, NO_VERTEX, Graph
from knights._model.task import Task
from knights._run.backend import Backend, kernel

if TYPE_CHECKING:
    import knightcore.backtrack

MoveOrder: TypeAlias = Literal["warnsdorff", "accessibility", "fixed"]
Ties: TypeAlias = tuple[int, ...] | None  # directions, in the order that settles ties

MOVE_ORDERS: tuple[MoveOrder, ...] = ("warnsdorff", "accessibility", "fixed")
MAX_VERTICES = 1024 * 1024
MAX_NEIGHBOURS = 64

# The work between two looks at the clock and at Ctrl-C: some milliseconds of it.
_SLICE_WORK: dict[Backend, int] = {"compiled": 1 << 18, "python": 1 << 11}
_SLICE_VERTICES = 256


# The type of either back end's stack. A call that is interrupted leaves the path, the tried moves,
# the tallies and the rows of the batch as they were after some whole step. The stack is then fit
# only to be read and replaced.
Stack: TypeAlias = "knightcore.backtrack.Stack"


def make_stack(
    task: Task,
    order: MoveOrder,
    backend: Backend,
    *,
    ties: Ties = None,
    prune: bool,
    one_way: bool,
) -> Stack:
    """An empty stack for `task`, on which the caller pushes the start.

    `one_way` gives each cycle in one of its two directions.
    """
    sort_moves = _cached_moves if task.size <= MOST_CACHED else _sorted_moves
    stack: Stack = kernel("backtrack", backend).Stack(
        sort_moves(task.graph, order, ties, backend),
        end=NO_VERTEX if task.end is None else task.end,
        clues=dict(task.clues),
        required=task.required,
        closed=task.closed,
        one_way=one_way,
        warnsdorff=order == "warnsdorff",
        prune=prune,
    )
    return stack


def counting_stack(task: Task, backend: Backend) -> Stack:
    """The stack of a count or its estimate, for which the order of the tours does not matter."""
    return make_stack(task, "fixed", backend, prune=True, one_way=task.cycles_once)


def refusal(graph: Graph) -> LimitError | None:
    """Why no stack can hold the graph, if none can."""
    if graph.size > MAX_VERTICES:
        limit = f"{MAX_VERTICES:,} {graph.nouns}, not {graph.size:,}"
    elif graph.width > MAX_NEIGHBOURS and graph.degrees.max() > MAX_NEIGHBOURS:
        hub = int(graph.degrees.argmax())
        limit = f"{MAX_NEIGHBOURS} neighbours, but {graph.name(hub)} has {graph.degrees[hub]:,}"
    else:
        return None
    return LimitError(f"this needs backtracking, and the limit for that is {limit}")


def slice_work(graph: Graph, backend: Backend) -> int:
    """How much work to do at a time: less on a large graph, where one push can change much."""
    return max(1, _SLICE_WORK[backend] * _SLICE_VERTICES // max(_SLICE_VERTICES, graph.size))


def is_spent(stack: Stack, floor: int) -> bool:
    """Whether the search above the first `floor` vertices is over."""
    return stack.depth == floor and not stack.untried_at(floor)


def pop_to(stack: Stack, depth: int) -> None:
    while stack.depth > depth:
        stack.pop()


def _sorted_moves(graph: Graph, order: MoveOrder, ties: Ties, backend: Backend) -> object:
    if error := refusal(graph):
        raise error
    # The part of an order that never changes: moves to vertices of lower rank come first.
    if order == "warnsdorff":
        ranks = -graph.remoteness()
    else:
        ranks = graph.degrees if order == "accessibility" else np.zeros(graph.size, np.int64)
    directions = np.array(ties or range(graph.width), np.int32)
    moves = kernel("backtrack", backend).Moves
    return moves(graph.neighbours, int(graph.degrees.max()), graph.colours, ranks, directions)


_cached_moves = functools.lru_cache(maxsize=64)(_sorted_moves)
