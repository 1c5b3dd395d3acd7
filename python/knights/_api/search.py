"""`Search`: the backtracker's stack, in the user's hands; what is behind it; its stored form."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

from knights import _io
from knights._api.arguments import make_problem
from knights._api.board import Board, BoardLike, as_board
from knights._api.tour import Tour, trusted_tour
from knights._ask.hints import safe_vertices
from knights._backtrack.driver import (
    Backtracker,
    Heartbeat,
    Move,
    SharedSearch,
    Stats,
    Step,
    exclusive,
)
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder, Ties
from knights._errors import InputError
from knights._model.board_graph import as_board_graph
from knights._model.graph import NO_VERTEX
from knights._model.layout import (
    Jump,
    Layout,
    arguments_of,
    as_square,
    read_jumps,
    shifts_of,
    stored_version,
)
from knights._model.problem import Problem, why_illegal
from knights._model.squares import Square, SquareLike, describe
from knights._run.backend import Backend, BackendChoice, choose_backend
from knights._run.checks import check_choice, check_flag, check_integer, is_integer, shown
from knights._run.deadline import Deadline

VERSION = 2  # of the stored form


@final
class Search(SharedSearch["BoardSearch"]):
    """A backtracking search that can be watched, steered, copied and pickled.

    The arguments mean what they do for `iter_tours`. With `prune=False` it walks into every dead
    end, as the textbook program does; it finds the same tours in the same order either way.

    >>> search = Search(5, start="a1")
    >>> search.step()
    Step(kind='push', square=(2, 1))
    >>> search.next_tour()
    <Tour of 5x5, open, from (4, 0) to (2, 2)>
    """

    __module__ = "knights"  # the name that pickles hold

    def __init__(
        self,
        board: BoardLike = 8,
        start: SquareLike | None = None,
        *,
        end: SquareLike | None = None,
        closed: bool = False,
        clues: Mapping[int, SquareLike] | None = None,
        order: MoveOrder = "warnsdorff",
        jumps: Sequence[Sequence[int]] | None = None,
        prune: bool = True,
        backend: BackendChoice = "auto",
    ) -> None:
        search = BoardSearch(
            make_problem(board, start, end, closed, clues),
            check_choice("order", order, MOVE_ORDERS),
            choose_backend(backend),
            jumps=jumps,
            prune=check_flag("prune", prune),
        )
        super().__init__(search)

    @exclusive
    def push(self, square: SquareLike) -> None:
        """Make any legal move, tried or not. The search never undoes it by itself.

        A move is legal if it goes to an unvisited square and breaks no clue. Any other raises
        `InputError` and changes nothing.
        """
        search, problem = self._search, self._search.problem
        target = as_square(problem.board, square)
        is_listed = search.depth and target in dict(search.moves())
        if not is_listed and (reason := why_illegal(problem, search.path(), target)):
            raise InputError(f"cannot move to {describe(target, problem.board.rows)}: {reason}")
        search.push(target)

    @exclusive
    def pop(self) -> Square:
        """Undo the top move, which then counts as tried, and return its square."""
        if not self._search.depth:
            raise IndexError("pop from an empty search")
        return self._search.pop()

    @exclusive
    def step(self) -> Step | None:
        """Push the first move that is neither tried nor pruned, or else pop. None if exhausted."""
        return None if self._search.exhausted else self._search.step()

    def next_tour(self, max_steps: int | None = None) -> Tour | None:
        """Run to the next tour not yet returned. None if exhausted, or after `max_steps` steps."""
        steps = math.inf if max_steps is None else check_integer("max_steps", max_steps, least=0)
        while True:
            search, tour, number = self._seek_tour(steps)
            if tour is None:
                return None
            if search.handed_out < number:  # or else another thread has taken it
                search.handed_out = number
                return tour

    @exclusive
    def _seek_tour(self, max_steps: float) -> tuple["BoardSearch", Tour | None, int]:
        search = self._search
        return search, search.tour() if search.seek(max_steps) else None, search.found

    @exclusive
    def moves(self) -> list[Move]:
        """Every legal move from the top, pruned or not, in the order in which they are tried."""
        tried = set(self._search.tried_at(self._search.depth))
        return [Move(square, onward, square in tried) for square, onward in self._search.moves()]

    def safe_moves(self, timeout: float | None = None) -> list[Square]:
        """The squares of those `moves` after which a tour can still be finished.

        The search is left as it was. After `timeout` seconds, `SearchTimeout` is raised.
        """
        deadline = Deadline(timeout)
        with self._lock:
            search, squares = self._search, [move.square for move in self.moves()]
            path, moves = search.vertices(), [*map(search.graph.vertex, squares)]
        safe = safe_vertices(search.task, path, moves, search.backend, deadline)
        return [*map(search.graph.square, safe)]

    @exclusive
    def clear(self) -> None:
        """Go back to the state of a new `Search`."""
        old = self._search
        self._search = BoardSearch(
            old.problem, old.order, old.backend, jumps=old.jumps, prune=old.prune
        )

    @property
    def top(self) -> Square | None:
        """The last square of the path, or None if it is empty."""
        with self._lock:
            return self._search.top

    @property
    def path(self) -> list[Square]:
        """The squares on the stack, from the start."""
        with self._lock:
            return self._search.path()

    @property
    def grid(self) -> NDArray[np.int32]:
        """The step, from 1, on each visited square, and 0 elsewhere."""
        board = self._search.problem.board
        grid = np.zeros((board.rows, board.cols), np.int32)
        for step, square in enumerate(self.path, 1):
            grid[square] = step
        return grid

    @property
    def tour(self) -> Tour | None:
        """The tour on the stack, or None if the path is not one of the tours asked for."""
        with self._lock:
            return self._search.tour()

    @property
    @exclusive
    def exhausted(self) -> bool:
        """Whether nothing is left to try above the last move made by hand."""
        return self._search.exhausted

    @property
    def stats(self) -> Stats:
        """The `pushes`, `pops` and `tours` so far, by hand or not. A given start is not a push."""
        with self._lock:
            return self._search.stats

    def __len__(self) -> int:
        with self._lock:
            return self._search.depth

    def __repr__(self) -> str:
        return f"<Search for {self._search.problem}, at depth {len(self)}>"

    def __str__(self) -> str:
        return _io.positions.position_text(self._position())

    def svg(self) -> str:
        """A picture of the stack, the candidates with their onward counts, and the moves tried."""
        return _io.positions.position_picture(self._position())

    def _repr_svg_(self) -> str:
        summary = _io.canvas.too_large(self._search.problem.board, repr(self).strip("<>"))
        return summary or self.svg()

    @exclusive
    def _position(self) -> "_io.positions.Position":
        return self._search.position()

    @exclusive
    def __getstate__(self) -> dict[str, Any]:
        return save(self._search)

    def __setstate__(self, saved: object) -> None:
        super().__init__(load(saved, choose_backend("auto")))

    def __copy__(self) -> Self:
        copy = object.__new__(type(self))
        SharedSearch.__init__(copy, load(self.__getstate__(), self._search.backend))
        return copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()


class BoardSearch(Backtracker):
    """What is behind a `Search`: the backtracker of a problem, in squares and tours."""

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
        task = problem.task()
        self.problem, self.graph = problem, as_board_graph(task.graph)
        self._board = as_board(problem.board)
        self.jumps = None if jumps is None else read_jumps(problem.board.leapers, jumps)
        ties = ties_of(problem.board, order, self.jumps)
        super().__init__(task, order, backend, ties=ties, prune=prune, heartbeat=heartbeat)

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

    def tour(self) -> Tour | None:
        if not self.stack.holds_tour():
            return None
        return trusted_tour(self._board, self.square_at(1), self.stack.directions())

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

    def position(self, before: "_io.positions.Position | None" = None) -> "_io.positions.Position":
        """What its pictures and its text show. From the one a step `before`, it keeps the base."""
        kept = max(0, min(len(before.path), self.depth) - 1) if before else 0
        path, tried = (before.path[:kept], before.tried[:kept]) if before else ([], [])
        for depth in range(kept + 1, self.depth + 1):
            path.append(self.square_at(depth))
            tried.append(self.tried_at(depth))
        problem, is_tour = self.problem, self.stack.holds_tour()
        fields = problem.board, problem.clues, problem.end, path, tried, self.candidates()
        return _io.positions.Position(*fields, is_tour, self.tally())

    def candidates(self) -> list["_io.positions.Candidate"]:
        if not self.depth:
            return []
        tried, waiting = self.tried_at(self.depth), self._squares(self.stack.untried_at(self.depth))
        return [
            _io.positions.Candidate(
                at, onward, "waiting" if at in waiting else "tried" if at in tried else "pruned"
            )
            for at, onward in self.moves()
        ]

    def tally(self) -> str:
        pushes, pops, _ = self.stats
        return f"depth {self.depth} of {self.task.size}, pushes {pushes}, pops {pops}"

    def _squares(self, vertices: list[int]) -> list[Square]:
        return [self.graph.square(vertex) for vertex in vertices]


def ties_of(board: Layout, order: MoveOrder, jumps: tuple[Jump, ...] | None) -> Ties:
    """The directions in the order of the caller's jumps, or of the textbook program's."""
    if jumps is None and order == "accessibility":
        textbook = []
        for a, b in board.leapers:
            textbook += [(a, -b), (b, -a), (b, a), (a, b), (-a, b), (-b, a), (-b, -a), (-a, -b)]
        jumps = tuple(dict.fromkeys(textbook))
    return None if jumps is None else tuple(map(shifts_of(board).index, shifts_of(board, jumps)))


def save(search: BoardSearch) -> dict[str, Any]:
    """Plain data that names squares, and nothing of the kernel's layout.

    Version 1 is a dictionary with these keys, and must load in every later release:

        version                       1
        rows, cols, holes, leaper     the arguments of `Board`
        start, end, closed, clues     the arguments of `Search`
        order, prune
        path                          the squares on the stack
        tried                         for each depth from 0, the squares tried as the next
        pinned                        the depths, from 1, of the moves that the search may not undo
        returned                      whether `next_tour` has returned the tour on the stack
        stats                         pushes, pops and tours

    Version 2 may also have `wrap`, `jumps`, and several pairs as `leaper`. It is used only then.
    """
    problem, board = search.problem, search.problem.board
    return {
        "version": VERSION if search.jumps else stored_version(board),
        **arguments_of(board),
        "start": problem.start,
        "end": problem.end,
        "closed": problem.closed,
        "clues": dict(problem.clues),
        "order": search.order,
        **({"jumps": search.jumps} if search.jumps else {}),
        "prune": search.prune,
        "path": search.path(),
        "tried": [sorted(search.tried_at(depth)) for depth in range(search.depth + 1)],
        "pinned": list(search.pinned),
        "returned": search.handed_out == search.found,
        "stats": tuple(search.stats),
    }


def load(saved: object, backend: Backend) -> BoardSearch:
    """Replay a saved search, which checks every move. Raises `InputError` if it is damaged."""
    version = saved.get("version") if isinstance(saved, dict) else None
    if not isinstance(saved, dict) or not is_integer(version) or not 0 < version <= VERSION:
        raise InputError(
            f"this saved search has version {shown(version)}, but this release of knights reads "
            f"up to version {VERSION}; it is damaged, or needs a later release"
        )
    try:
        return _replay(saved, backend)
    except KeyError as key:
        raise InputError(f"this saved search is damaged: it lacks {key}") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"this saved search is damaged: {error}") from None


def _replay(saved: dict[str, Any], backend: Backend) -> BoardSearch:
    holes, leaper, wrap = saved["holes"], saved["leaper"], saved.get("wrap")
    board = Board(saved["rows"], saved["cols"], holes=holes, leaper=leaper, wrap=wrap)
    problem = make_problem(board, saved["start"], saved["end"], saved["closed"], saved["clues"])
    path = [as_square(board, square) for square in saved["path"]]
    tried = [[as_square(board, square) for square in squares] for squares in saved["tried"]]
    pinned = [check_integer("a pinned depth", depth) for depth in saved["pinned"]]
    if len(tried) != len(path) + 1:
        raise InputError("its tried moves do not match its path")
    if pinned != sorted(set(pinned)) or max(pinned, default=0) > len(path):
        raise InputError("its pinned moves do not match its path")
    for start in tried[0] + path[:1]:
        if reason := why_illegal(problem, [], start):
            raise InputError(f"it starts on {describe(start, board.rows)}, but {reason}")

    order = check_choice("order", saved["order"], MOVE_ORDERS)
    prune = check_flag("prune", saved["prune"])
    search = BoardSearch(problem, order, backend, jumps=saved.get("jumps"), prune=prune)
    vertices = [[*map(search.graph.vertex, squares)] for squares in (path, *tried)]
    search.replay(vertices[0], vertices[1:], pinned)
    search.stats = Stats(*(_read_tally(number) for number in saved["stats"]))
    search.handed_out = search.found - (not check_flag("returned", saved["returned"]))
    return search


def _read_tally(number: object) -> int:
    return check_integer("each of its stats", number, least=0)
