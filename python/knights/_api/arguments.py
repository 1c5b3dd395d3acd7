"""Checks what a caller asks of the tours, and raises `InputError` at the first bad argument."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from knights._api.board import as_board
from knights._errors import InputError
from knights._model.board_graph import SquarePair
from knights._model.layout import Layout, as_square, attacks, piece_name, square_count
from knights._model.problem import Problem
from knights._model.squares import SquareLike, describe
from knights._model.symmetry import check_symmetry, moves_a_square, refuse_wrap
from knights._model.task import Place, split_steps
from knights._run.checks import check_flag, is_integer, shown

Moves: TypeAlias = Iterable[str | Sequence[SquareLike]]


class Workers(Protocol):
    """An `Executor` or a Dask `Client`. To import either would slow every start."""

    @property
    def submit(self) -> Callable[..., object]: ...


def make_problem(
    board: object,
    start: object = None,
    end: object = None,
    closed: object = False,
    clues: object = None,
    using: object = (),
    avoiding: object = (),
) -> Problem:
    if is_integer(board) and is_integer(start):
        raise InputError(
            f"start must be a square, such as 'a1' or (0, 0), not {shown(start)}; for a board of "
            f"that many columns, write ({shown(board)}, {shown(start)}) as one argument"
        )
    board = as_board(board)
    last = square_count(board)
    read, name = partial(as_square, board), partial(describe, rows=board.rows)
    steps = given_places(last, start, end, clues, read, name, "square")
    first, final, between = split_steps(steps, last)
    moves = given_moves(using, avoiding, partial(_read_move, board), name)
    return Problem(board, first, final, check_flag("closed", closed), between, *moves)


def with_symmetry(problem: Problem, symmetry: object, distinct: object = False) -> Problem:
    """Check a caller's `symmetry` and `distinct`. A symmetry that moves no square asks nothing."""
    distinct = check_flag("distinct", distinct)
    if symmetry is None and not distinct:
        return problem
    if symmetry is not None and distinct:
        raise InputError("symmetry and distinct cannot be combined; give one or the other")
    if problem.start is not None or problem.end is not None or problem.clues:
        raise InputError(
            f"{'distinct' if distinct else 'symmetry'} cannot be combined with a start, an end or "
            "clues, because it speaks of a tour's moves without their order"
        )
    if problem.using or problem.avoiding:
        raise InputError(
            f"{'distinct' if distinct else 'symmetry'} cannot be combined with moves to use or to "
            "avoid, which a turn or a reflection would change"
        )
    refuse_wrap(problem.board)
    if distinct:
        return problem._replace(distinct=True)
    named = check_symmetry(problem.board, symmetry)
    return problem._replace(symmetry=named) if moves_a_square(problem.board, named) else problem


def given_places(
    last: int,
    start: object,
    end: object,
    clues: object,
    read: Callable[[object, str], Place],
    name: Callable[[Place], str],
    noun: str,
) -> dict[int, Place]:
    """The square or vertex of each step that a caller gave.

    `read` checks one, given its role. Messages call it by its `name`, and any of them a `noun`.
    """
    steps = {step: read(value, f"clue {step}") for step, value in _clue_steps(clues, last, noun)}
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
    return steps


def _clue_steps(clues: object, last: int, noun: str) -> list[tuple[int, object]]:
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


def given_moves(
    using: object,
    avoiding: object,
    read: Callable[[object, str], tuple[Place, Place]],
    name: Callable[[Place], str],
) -> tuple[frozenset[tuple[Place, Place]], frozenset[tuple[Place, Place]]]:
    """The moves that a caller requires, and those forbidden. `read` checks one, given its role."""

    def read_all(moves: object, role: str) -> frozenset[tuple[Place, Place]]:
        if isinstance(moves, str) or not np.iterable(moves):
            raise InputError(f"{role} must be a list of moves, not {shown(moves)}")
        return frozenset(read(move, role) for move in moves)

    required, forbidden = read_all(using, "using"), read_all(avoiding, "avoiding")
    if both := required & forbidden:
        one, other = map(name, min(both))
        raise InputError(f"the move from {one} to {other} is in both using and avoiding")
    return required, forbidden


def as_pair(move: Any, role: str, example: str) -> tuple[object, object]:
    if not isinstance(move, tuple | list | np.ndarray) or not np.iterable(move) or len(move) != 2:
        raise InputError(f"each move in {role} must be a pair of {example}, not {shown(move)}")
    return move[0], move[1]


def _read_move(board: Layout, move: object, role: str) -> SquarePair:
    if isinstance(move, str) and len(names := re.split("[-\N{EN DASH}]", move)) == 2:
        move = names
    pair = as_pair(move, role, "squares, such as 'a1-b3' or ((7, 0), (5, 1))")
    one, other = (as_square(board, square, f"in {role}, the square") for square in pair)
    if not attacks(board, one, other):
        raise InputError(
            f"{role} has a move from {describe(one, board.rows)} to {describe(other, board.rows)}, "
            f"but that is not a {piece_name(board)}'s move"
        )
    return (one, other) if one < other else (other, one)
