"""`Search`: the backtracker's stack, in the user's hands."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, final

import numpy as np
from numpy.typing import NDArray

from knights._backtrack.driver import Stats, Step
from knights._backtrack.stack import MOVE_ORDERS, MoveOrder
from knights._errors import InputError
from knights._model.board import BoardLike, as_square
from knights._model.position import Position
from knights._model.problem import make_problem
from knights._model.squares import Square, SquareLike, describe
from knights._model.tour import Tour
from knights._run.backend import BackendChoice, choose_backend
from knights._run.checks import check_choice, check_flag, check_integer
from knights._run.deadline import Deadline
from knights._search.board_search import BoardSearch
from knights._search.positions import position_of
from knights._search.rules import why_illegal
from knights._search.saving import load, save
from knights._search.sharing import SharedSearch, exclusive


class Move(NamedTuple):
    """A legal move from the top of the stack."""

    square: Square
    onward: int  # the unvisited squares that it attacks
    tried: bool


@final
class Search(SharedSearch[BoardSearch]):
    """A backtracking search that can be watched, steered, copied and pickled.

    The arguments are those of `iter_tours`. With `prune=False` it walks into every dead end, as
    the textbook program does; it finds the same tours in the same order either way.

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
    def _seek_tour(self, max_steps: float) -> tuple[BoardSearch, Tour | None, int]:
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
        from knights._search.hints import safe_moves

        deadline = Deadline(timeout)
        with self._lock:
            search, path, moves = self._search, self.path, [move.square for move in self.moves()]
        return safe_moves(search.problem, path, moves, search.backend, deadline)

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
        from knights._text.positions import position_text

        return position_text(self._position())

    def svg(self) -> str:
        """A picture of the stack, the candidates with their onward counts, and the moves tried."""
        from knights._svg.positions import position_picture

        return position_picture(self._position())

    def _repr_svg_(self) -> str:
        from knights._svg import too_large

        return too_large(self._search.problem.board, repr(self).strip("<>")) or self.svg()

    @exclusive
    def _position(self) -> Position:
        return position_of(self._search)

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
