"""Judges a table of step numbers."""

import re

import numpy as np

from knights._errors import InputError, InvalidTourError
from knights._model.attempt import Attempt
from knights._model.board import Board, attacks, presence, square_count
from knights._model.squares import Square, describe
from knights._model.tour import Tour, checked_tour
from knights._run.checks import counted, shown
from knights._text.cells import LARGEST, number_in
from knights._text.reading import Given, Numbers, Reading, are_mostly_moves, tour_or_fault
from knights._text.table import Table

_EMPTY = -1  # which is also how many programs mark a hole
_HOLE_MARK = r"(?i)[^\w\s]*|_+|x+|h|null|none|nan|n/?a"
_SURE_HOLE_MARK = r"[.#x■█]+"  # We write holes as dots ourselves.


def read_grid(table: Table, given: Given) -> Reading:
    steps = np.array(list(map(_steps_of_row, table.cells, table.lines)))
    if (steps == _EMPTY).all():
        raise InputError("the grid has no step numbers")
    line, size = table.lines[0], "{}x{}".format(*table.shape)
    form = f"a grid of {size}"
    if given.board is None and not given.holes and _zeros_are_unused(steps, given):
        steps[steps == 0] = _EMPTY
        form += ", with 0 for a hole"
    holes = _squares_with(steps, _EMPTY)
    board = given.board_for(*table.shape, holes)
    is_sure = are_mostly_moves(_jumps_in(steps), board)
    if (placed := _placed_on(board, steps)) is None:
        fault = InvalidTourError(f"the grid is {size}, not {board.rows}x{board.cols}")
        own = Board(*table.shape, leaper=board.leapers, wrap=board.wrap)
        return Reading(line, form, fault, board, is_sure, attempt=_attempt_on(own, steps))
    if _zeros_are_unused(placed, given):
        placed[placed == 0] = _EMPTY  # squares of the given board that the path never reached
    zeros = _squares_with(placed, 0)
    first = 0 if zeros else 1
    result = tour_or_fault(_tour_of, board, placed, first)
    form += f", numbered from {first}"
    if isinstance(result, Tour):
        proviso = _proviso(table, holes, given) if given.board is None else None
        return Reading(line, form, result, board, is_sure, proviso=proviso)
    if table.doubt:
        raise InputError(table.doubt)
    if given.board is None and not board.holes and len(zeros) == 1:
        holed = given.board_for(*table.shape, zeros), np.where(placed, placed, _EMPTY)
        if isinstance(tour_or_fault(_tour_of, *holed, 1), Tour):
            result.args = (f"{result}; if the 0 is a hole, write it as # or give the board",)
    return Reading(line, form, result, board, is_sure, attempt=_attempt_on(board, placed))


def _attempt_on(board: Board, steps: Numbers) -> Attempt:
    return Attempt(board, steps[steps != _EMPTY], np.argwhere(steps != _EMPTY))


def _jumps_in(steps: Numbers) -> Numbers:
    """The jump from each step to the next, where the grid has both."""
    order = steps.argsort(axis=None)
    squares: Numbers = np.stack(np.unravel_index(order, steps.shape), axis=1)
    return np.diff(squares, axis=0).compress(np.diff(steps.ravel()[order]) == 1, axis=0)


def _proviso(table: Table, holes: list[Square], given: Given) -> str | None:
    """Programs leave 0, -1 or nothing where they never came, so such holes may not be holes."""
    stated = given.board_for(*table.shape).holes
    marks = [table.cells[row][col].lower() for row, col in holes if (row, col) not in stated]
    unsure = [mark for mark in marks if not re.fullmatch(_SURE_HOLE_MARK, mark)]
    if not unsure:
        return None
    names = " or ".join(shown(mark) if mark else "a blank" for mark in sorted(set(unsure)))
    rows, cols = table.shape
    return (
        f"{names} marks a hole. If it marks an unvisited square, the path is unfinished, with "
        f"{counted(len(unsure), 'square')} left; to settle it, give --board {rows}x{cols} "
        "or write each hole as #"
    )


def _steps_of_row(cells: list[str], line: int) -> Numbers:
    try:
        return np.fromiter(map(int, cells), np.int64).clip(max=LARGEST)
    except (ValueError, OverflowError):
        return np.array([_step_in(cell, line) for cell in cells], np.int64)


def _step_in(cell: str, line: int) -> int:
    if (step := number_in(cell)) is not None:
        return step
    if re.fullmatch(_HOLE_MARK, cell):
        return _EMPTY
    raise InputError(
        f"line {line}: {shown(cell)} is neither a step number nor a hole (a blank, ., # or x)"
    )


def _zeros_are_unused(steps: Numbers, given: Given) -> bool:
    """Whether 0 means no step: there are several, no step is missing, and no slip explains it."""
    if len(zeros := _squares_with(steps, 0)) < 2:
        return False
    numbered = np.sort(steps[steps > 0])
    if not len(numbered) or (numbered != np.arange(1, len(numbered) + 1)).any():
        return False
    # A tour from 0 whose last step was written as 0 looks the same.
    board = given.board_for(*steps.shape)
    [second], [last] = _squares_with(steps, 1), _squares_with(steps, len(numbered))
    return len(zeros) > 2 or not any(
        attacks(board, before, second) and attacks(board, after, last)
        for before, after in (zeros, zeros[::-1])
    )


def _placed_on(board: Board, steps: Numbers) -> Numbers | None:
    """The steps on the whole board, whose edges a grid leaves out if they are all blank holes."""
    if not board.holes or steps.size < square_count(board):
        return steps if steps.shape == (board.rows, board.cols) else None
    present = presence(board)
    if steps.shape != present.shape:
        sides = [np.any(present, axis=axis) for axis in (1, 0)]
        margins = [(side.argmax(), np.flip(side).argmax()) for side in sides]
        steps = np.pad(steps, margins, constant_values=_EMPTY)
    return np.where(present | steps, steps, _EMPTY) if steps.shape == present.shape else None


def _tour_of(board: Board, steps: Numbers, first: int) -> Tour:
    cells = np.flatnonzero(steps != _EMPTY)
    indexes = steps.ravel()[cells] - first
    times = np.bincount(indexes[(indexes >= 0) & (indexes < len(cells))], minlength=len(cells))
    if not times.all():
        raise InvalidTourError(_numbering_fault(board, steps, first, times))
    ordered = np.empty_like(cells)
    ordered[indexes] = cells
    return checked_tour(board, np.stack(np.divmod(ordered, board.cols), axis=1), first)


def _numbering_fault(board: Board, steps: Numbers, first: int, times: Numbers) -> str:
    """`times` counts the cells that hold each of the steps that there should be."""

    def places(step: int) -> list[str]:
        return [describe(square, board.rows) for square in _squares_with(steps, step)[:3]]

    missing = first + int(times.argmin())
    fault = f"step {missing} is missing"
    if times.max() > 1:
        step = first + int((times > 1).argmax())
        one, *others = places(step)
        return f"step {step} is on {one} and again on {' and '.join(others)}, and {fault}"
    if missing > first:
        fault += f" after step {missing - 1} on {places(missing - 1)[0]}"
    beside = [step for step in (missing - 1, missing + 1) if step >= first]
    neighbours = [square for step in beside for square in _squares_with(steps, step)]
    for empty in _squares_with(steps, _EMPTY):
        if neighbours and all(attacks(board, empty, square) for square in neighbours):
            return f"{fault}; it would fit on {describe(empty, board.rows)}, which is empty"
    stray = steps.min() if steps.min() < _EMPTY else steps.max()
    fault += f"; {places(stray)[0]} holds {stray}"
    if first == 0 and stray == len(times):
        fault += f" and {places(0)[0]} holds 0"
    return f"{fault}, but there are {len(times):,} numbered squares"


def _squares_with(steps: Numbers, step: int) -> list[Square]:
    return [divmod(cell, steps.shape[1]) for cell in np.flatnonzero(steps == step).tolist()]
