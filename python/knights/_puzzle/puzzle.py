"""A puzzle and its solution."""

from collections.abc import Iterable
from typing import Any, final

from knights._errors import InputError
from knights._model.board import Board
from knights._model.piece import KNIGHT
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._model.tour import Tour
from knights._run.checks import check_flag, counted
from knights._svg.puzzles import puzzle_picture
from knights._text.puzzles import puzzle_text, rules_of


@final
class Puzzle:
    """What `make_puzzle` returns. `str` gives a drawing that `parse_board` reads back."""

    __module__ = "knights"  # the name that pickles store
    __slots__ = ("_closed", "_solution", "_steps")

    def __init__(self, solution: Tour, steps: Iterable[int], closed: bool = False) -> None:
        self._closed = closed
        self._solution = solution
        self._steps = frozenset(steps)

    @property
    def board(self) -> Board:
        return self._solution.board

    @property
    def clues(self) -> dict[int, Square]:
        """The square of each step that is shown, in order from step 1."""
        return {step: at for step, at in enumerate(self._solution, 1) if step in self._steps}

    @property
    def closed(self) -> bool:
        """Whether the rules ask for a closed tour."""
        return self._closed

    @property
    def solution(self) -> Tour:
        return self._solution

    def svg(self, solved: bool = False) -> str:
        """A picture to print. If `solved`, it has every step, with the clues shaded."""
        solution = self._solution if check_flag("solved", solved) else None
        return puzzle_picture(self.board, self.clues, solution)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        board, drawing = self.board, puzzle_text(self.board, self.clues)
        if board.leapers == KNIGHT and not (board.wrap or self._closed):
            return drawing
        return f"{rules_of(Problem(board, closed=self._closed))}\n{drawing}"

    def __repr__(self) -> str:
        board = self.board
        return f"<Puzzle on {board.rows}x{board.cols}, with {counted(len(self._steps), 'clue')}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Puzzle):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __getstate__(self) -> dict[str, Any]:
        """Version 2 adds `closed`, and is used only where it is needed."""
        state = {"version": 1, "solution": self._solution, "steps": sorted(self._steps)}
        return state | {"version": 2, "closed": True} if self._closed else state

    def __setstate__(self, state: object) -> None:
        match state:
            case {"version": 1 | 2, "solution": Tour() as tour, "steps": list(steps), **rest}:
                Puzzle.__init__(self, tour, steps, bool(rest.get("closed")))
            case _:
                raise InputError(
                    "this pickled Puzzle is damaged, or comes from a later release of knights"
                )

    def _identity(self) -> tuple[Tour, frozenset[int], bool]:
        return self._solution, self._steps, self._closed
