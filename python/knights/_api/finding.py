"""The public functions that give tours of a board: one, all, or some at random."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from knights._api.arguments import Moves, make_problem, with_symmetry
from knights._api.board import BoardLike, as_board
from knights._api.search import ties_of
from knights._api.tour import Tour, trusted_tour
from knights._ask.find import find_directions
from knights._ask.listing import Listing, list_tours, sources_of
from knights._ask.sample import sample_task
from knights._backtrack.driver import Heartbeat
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder, Ties
from knights._errors import InputError
from knights._finders.race import make_context
from knights._model.board_graph import as_board_graph
from knights._model.graph import Directions, Vertices
from knights._model.layout import read_jumps
from knights._model.problem import Problem
from knights._model.squares import Square, SquareLike
from knights._model.symmetry import Symmetry
from knights._run.backend import Backend, BackendChoice, choose_backend
from knights._run.checks import check_choice
from knights._run.deadline import Deadline
from knights._run.progress import Progress
from knights._run.settings import Method, make_settings

Batch: TypeAlias = tuple[Square, Directions]  # a start, and each tour's directions in a row


def find_tour(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    symmetry: Symmetry | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Tour:
    """One tour, or `NoTourError` with the reason why there is none.

    `using` and `avoiding` list moves, such as "a1-b3", that it must make or must not.
    `symmetry`, such as "half-turn", asks for a tour that has it: see `Tour.symmetries`.
    A `seed`, 0 or more, picks another tour; the same arguments always give the same one.
    Seeded tours are not a fair sample: for that, use `sample_tours`.
    `SearchTimeout` after `timeout` seconds says nothing about whether a tour exists, and nor does
    `LimitError`, for a board that is too large.

    >>> find_tour(100, start="a1", end="b1")
    <Tour of 100x100, open, from (99, 0) to (99, 1)>
    """
    problem = make_problem(board, start, end, closed, clues, using, avoiding)
    problem = with_symmetry(problem, symmetry)
    return solve(problem, seed=seed, deadline=Deadline(timeout), backend=choose_backend(backend))


def iter_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    symmetry: Symmetry | None = None,
    distinct: bool = False,
    order: MoveOrder = "warnsdorff",
    jumps: Sequence[Sequence[int]] | None = None,
    timeout: float | None = None,
    backend: BackendChoice = "auto",
) -> Iterator[Tour]:
    """Every tour that `count_tours` counts, found by backtracking as it is asked for.

    `order` says which move is tried first: "warnsdorff", "accessibility" or "fixed". `jumps` lists
    the piece's (row, col) jumps in your own order, for "fixed" and for the others' last tie-break.
    With no `start`, tours come start by start in reading order. `timeout` is the seconds allowed
    for each tour, after which `SearchTimeout` is raised; asking again goes on from there, as it
    does after Ctrl-C. The board may have up to 1,048,576 squares.

    `using` and `avoiding` list moves, such as "a1-b3", that each tour must make or must not.
    `symmetry`, such as "half-turn", keeps the tours that have it: see `Tour.symmetries`.
    `distinct` keeps one of each set of tours that are turns, reflections or reverses of each other.

    >>> sum(1 for tour in iter_tours(5, start="a1"))
    304
    """
    problem = make_problem(board, start, end, closed, clues, using, avoiding)
    problem = with_symmetry(problem, symmetry, distinct)
    task, order = problem.task(), check_choice("order", order, MOVE_ORDERS)
    deadline, chosen = Deadline(timeout), choose_backend(backend)
    ties = _ties(problem, order, jumps)
    whole, graph = as_board(problem.board), as_board_graph(task.graph)

    def unpack(start: int, rows: Directions) -> list[Tour]:
        square, moves, length = graph.square(start), rows.tobytes(), rows.shape[1]
        return [
            trusted_tour(whole, square, moves[row * length : (row + 1) * length])
            for row in range(len(rows))
        ]

    return list_tours(task, order, chosen, deadline, unpack, ties)


def sample_tours(
    board: BoardLike = 8,
    start: SquareLike | None = None,
    *,
    count: int = 1,
    end: SquareLike | None = None,
    closed: bool = False,
    clues: Mapping[int, SquareLike] | None = None,
    using: Moves = (),
    avoiding: Moves = (),
    exact: bool = True,
    seed: int | None = None,
    method: Method = "auto",
    backend: BackendChoice = "auto",
    threads: int | None = None,
    progress: Progress = None,
    timeout: float | None = None,
    memory: int | str | None = None,
) -> list[Tour]:
    """`count` tours, drawn independently and exactly uniformly from those of `iter_tours`.

    It takes a little longer than `count_tours`, whose keywords it shares but for `workdir` and
    `executor`, and thousands of tours cost hardly more than one. The same `seed` gives the same
    sample for the same version, back end, `threads` and `memory`; with none, each call differs.

    With `exact=False` they are independent and nearly uniform, on boards far too large to count.

    >>> tours = sample_tours(6, closed=True, count=100)
    >>> len(tours), all(tour.is_closed for tour in tours)
    (100, True)

    Raises:
        NoTourError: there is no such tour.
        InputError: an argument is bad.
        LimitError: the count, or the sample itself, would not fit.
    """
    problem = make_problem(board, start, end, closed, clues, using, avoiding)
    settings = make_settings(method, backend, threads, timeout, memory)
    task = problem.task()
    whole, graph = as_board(problem.board), as_board_graph(task.graph)

    def unpack(paths: Vertices) -> list[Tour]:
        starts = map(graph.square, paths[:, 0].tolist())
        rows = zip(starts, graph.directions(paths), strict=True)
        return [trusted_tour(whole, square, row.tobytes()) for square, row in rows]

    return sample_task(task, count, seed, settings, progress, unpack, step_bytes=1, exact=exact)


def solve(problem: Problem, *, seed: int | None, deadline: Deadline, backend: Backend) -> Tour:
    """`find_tour`, for a problem that is already checked."""
    task, board = problem.task(), as_board(problem.board)
    start, directions = find_directions(task, make_context(seed, deadline, backend))
    return trusted_tour(board, as_board_graph(task.graph).square(start), directions)


def list_batches(
    problem: Problem,
    order: MoveOrder,
    backend: Backend,
    heartbeat: Heartbeat,
    jumps: object = None,
    prune: bool = True,
    limit: int = sys.maxsize,
) -> Listing[Batch]:
    """The tours of `iter_tours` in bulk, which is far quicker than one `Tour` at a time."""
    task, ties = problem.task(), _ties(problem, order, jumps)
    graph = as_board_graph(task.graph)
    return Listing(
        sources_of(task, order, backend, heartbeat, ties=ties, prune=prune),
        lambda start, rows: [(graph.square(start), rows)],
        Deadline(),
        limit=limit,
        at_once=limit,
    )


def _ties(problem: Problem, order: MoveOrder, jumps: object) -> Ties:
    board = problem.board
    if problem.symmetry and jumps is not None:
        raise InputError("jumps cannot be combined with symmetry, which searches a folded board")
    return ties_of(board, order, None if jumps is None else read_jumps(board.leapers, jumps))
