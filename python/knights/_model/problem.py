"""Turns the arguments of a call into one validated `Problem`."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from knights._errors import InputError
from knights._model.board import Board, arguments_of, as_board, as_square, square_count
from knights._model.squares import Square, describe
from knights._run.checks import check_flag, is_integer, shown

if TYPE_CHECKING:
    from knights._model.symmetry import Symmetry

Place = TypeVar("Place", Square, int)  # a square, or a vertex


class Problem(NamedTuple):
    """Which tours are wanted.

    A clue for the first or last step is held as `start` or `end`, so `clues` has only the steps
    between, in order. On a board of one square, that square is only ever the `start`.
    """

    board: Board
    start: Square | None = None
    end: Square | None = None
    closed: bool = False
    clues: tuple[tuple[int, Square], ...] = ()
    symmetry: "Symmetry | None" = None  # `with_symmetry` checks and sets these two
    distinct: bool = False

    @property
    def size(self) -> int:
        """The number of squares that a tour visits."""
        return square_count(self.board)

    @property
    def cycles_once(self) -> bool:
        """Whether a cycle counts once, rather than from each square and both ways round."""
        return self.closed and self.start is None and self.end is None and not self.clues

    def as_json(self) -> dict[str, object]:
        """The board, the ends and any clues, under the names of their arguments."""
        clues = {str(step): list(square) for step, square in self.clues}
        return {
            **json.loads(json.dumps(arguments_of(self.board))),  # with lists in place of tuples
            "start": self.start and list(self.start),
            "end": self.end and list(self.end),
            "closed": self.closed,
            **({"clues": clues} if clues else {}),
            **({"symmetry": self.symmetry} if self.symmetry else {}),
            **({"distinct": True} if self.distinct else {}),
        }

    def __str__(self) -> str:
        board = self.board
        words = [f"{'closed ' if self.closed else ''}tours of {board.rows}x{board.cols}"]
        if board.wrap:
            words.append(f"({board.wrap})")
        if self.start is not None:
            words.append(f"from {describe(self.start, board.rows)}")
        if self.end is not None:
            words.append(f"to {describe(self.end, board.rows)}")
        if self.symmetry:
            words.append(f"with {self.symmetry} symmetry")
        return "distinct " * self.distinct + " ".join(words)


def make_problem(
    board: object,
    start: object = None,
    end: object = None,
    closed: object = False,
    clues: object = None,
) -> Problem:
    """Check a caller's arguments, and raise `InputError` at the first bad one."""
    if is_integer(board) and is_integer(start):
        raise InputError(
            f"start must be a square, such as 'a1' or (0, 0), not {shown(start)}; for a board of "
            f"that many columns, write ({shown(board)}, {shown(start)}) as one argument"
        )
    board = as_board(board)
    last = square_count(board)
    read, name = partial(as_square, board), partial(describe, rows=board.rows)
    steps = given_places(last, start, end, clues, read, name, "square")
    first, final = steps.pop(1, None), steps.pop(last, None)
    return Problem(board, first, final, check_flag("closed", closed), tuple(steps.items()))


def given_places(
    last: int,
    start: object,
    end: object,
    clues: object,
    read: Callable[[object, str], Place],
    name: Callable[[Place], str],
    noun: str,
) -> dict[int, Place]:
    """The square or vertex of each step that a caller gave, in order.

    `read` checks one, given its role. Messages call it by its `name`, and any of them a `noun`.
    """
    steps = {step: read(value, f"clue {step}") for step, value in _read_clues(clues, last, noun)}
    for role, step, value in (("start", 1, start), ("end", last, end)):
        if value is not None and steps.setdefault(step, place := read(value, role)) != place:
            raise InputError(
                f"{role} is {name(place)}, but the clues put step {step} on "
                f"{name(steps[step])}; a step has only one {noun}"
            )
    step_at: dict[Place, int] = {}
    for step, place in sorted(steps.items()):
        if (earlier := step_at.setdefault(place, step)) == step:
            continue
        if (earlier, step) == (1, last):
            raise InputError(
                f"start and end are both {name(place)}, but a tour visits each {noun} once; "
                "for a tour that ends one move from its start, use closed=True (--closed)"
            )
        raise InputError(
            f"the clues clash: steps {earlier} and {step} are both on {name(place)}, "
            f"but a tour visits each {noun} once"
        )
    return dict(sorted(steps.items()))


def _read_clues(clues: object, last: int, noun: str) -> list[tuple[int, object]]:
    if clues is None:
        return []
    if not isinstance(clues, Mapping):
        example = "squares, such as {5: 'c3'}" if noun == "square" else "vertices"
        raise InputError(f"clues must map step numbers to {example}, not {shown(clues)}")
    for step in clues:
        if not is_integer(step) or not 1 <= step <= last:
            raise InputError(
                f"a clue's step must be a whole number from 1 to {last}, not {shown(step)}"
            )
    return [(int(step), value) for step, value in clues.items()]
