"""Judges a list of squares: puts it in order, and lays it on a board."""

import re

import numpy as np

from knights._errors import InputError, InvalidTourError
from knights._model.attempt import attempt_along
from knights._model.board import Board, attacks, describe_board, piece_name, square_count
from knights._model.squares import describe
from knights._model.tour import Tour, checked_tour
from knights._text.passages import Passage
from knights._text.reading import Given, Numbers, Reading, are_mostly_moves, tour_or_fault

_SHORTEST_TOUR = 12  # of a knight on a whole rectangle, other than 1x1
_ONLY_DIGITS = bytes(code if code in b"0123456789\0" else ord(" ") for code in range(256))


def read_path(passages: list[Passage], axes: str, given: Given) -> Reading:
    """`axes` is "row,column" or "column,row" for pairs, and "" for algebraic squares."""
    pairs, slip = _in_order(pairs_of(passages), "\n".join(it.rest for it in passages))
    # In `a1-b3 b3-c5`, each move begins by naming the square where the last one ended.
    echoes = (pairs[2::2] == pairs[1:-1:2]).all(axis=1)
    if 4 * echoes.sum() > len(pairs):
        if not (joins := echoes[: len(pairs) // 2 - 1]).all():
            slip = f"move {joins.argmin() + 2} does not begin where the one before it ends"
        pairs = np.delete(pairs, 2 + 2 * np.flatnonzero(echoes), axis=0)
    base = _base_of(pairs, given.board) if axes else (1, 0)
    path = (pairs if axes == "row,column" else pairs[:, ::-1]) - base
    try:
        board = given.board_for(*_extent(path))
    except InputError as error:
        return Reading(passages[0].line, "", error, passages=passages)
    if not axes:
        path[:, 0] = board.rows - 1 - path[:, 0]
    result = tour_or_fault(tour_of_list, board, path)
    if slip and isinstance(result, Tour):
        result = InvalidTourError(slip)
    form = f"{axes} pairs counted from {base}" if axes else "algebraic squares"
    form = f"a list of {form}, on {describe_board(board)}"
    is_sure = are_mostly_moves(np.diff(path, axis=0), board)
    attempt = None if isinstance(result, Tour) else attempt_along(board, path)
    return Reading(passages[0].line, form, result, board, is_sure, passages, attempt=attempt)


def tour_of_list(board: Board, path: Numbers) -> Tour:
    """Check a list of squares, which may end by returning to its first."""
    if len(path) != square_count(board) + 1 or len(path) < 4 or (path[0] != path[-1]).any():
        return checked_tour(board, path, 1)
    tour = checked_tour(board, path[:-1], 1)
    if not attacks(board, tour.end, tour.start):
        raise InvalidTourError(
            f"the closing jump from {describe(tour.end, board.rows)} back to "
            f"{describe(tour.start, board.rows)} is not a {piece_name(board)}'s move"
        )
    return tour


def _in_order(pairs: Numbers, rest: str) -> tuple[Numbers, str]:
    """The squares in turn, and the first slip in their numbering. `rest` is the text round them."""
    if not re.search("[0-9]", rest):
        return pairs, ""
    spaced = ("\0" + rest).encode(errors="replace").translate(_ONLY_DIGITS)
    steps = np.fromstring(spaced.replace(b"\0", b" -1 "), np.int64, sep=" ")  # -1 for a square
    is_table = len(steps) == 2 * len(pairs) + 1 and rest.count("\n") + 1 >= len(pairs)
    steps = steps[steps >= 0] if is_table else steps[:-1][steps[1:] < 0]
    if is_table and not (in_turn := np.diff(steps) == 1).all():
        order = steps.argsort(kind="stable")  # The table may be sorted by square, or reversed.
        if (np.diff(steps[order]) == 1).sum() > in_turn.sum():
            pairs, steps = pairs[order], steps[order]
    returns = (pairs[0] == pairs[-1]).all()  # A closed list may number its last square 1 again.
    at = np.flatnonzero(steps[: len(steps) - returns] >= 0)
    rises = np.diff(steps[at])
    follows = (rises == 1) | (rises == np.diff(at))
    if follows.all() or follows.mean() < 0.6:  # they count rightly, or are not steps at all
        return pairs, ""
    return pairs, "step {1} follows step {0}".format(*steps[at[follows.argmin() :][:2]])


def pairs_of(passages: list[Passage]) -> Numbers:
    return np.frombuffer(b"".join(it.numbers for it in passages), np.int64).reshape(-1, 2)


def keys_of(pairs: Numbers) -> Numbers:
    return (pairs[:, 0] << 32) + pairs[:, 1]


def _base_of(pairs: Numbers, board: Board | None) -> int:
    """Whether the pairs count from 0 or from 1. In a long list, a lone 0 is a slip."""
    if board is None or not board.holes:
        zeros = np.count_nonzero(pairs == 0)
        return 1 if zeros == 0 or (zeros == 1 and len(pairs) >= _SHORTEST_TOUR) else 0
    holes = keys_of(np.array(list(board.holes), np.int64))

    def misses(base: int) -> int:
        path = pairs - base
        outside = ((path < 0) | (path >= (board.rows, board.cols))).any(axis=1)
        return int(np.count_nonzero(outside | np.isin(keys_of(path), holes)))

    return min((1, 0), key=misses)


def _extent(path: Numbers) -> tuple[int, int]:
    """The rectangle that the path spans, or that all but one stray square of it fill."""
    rows, cols = (max(1, int(side) + 1) for side in path.max(axis=0))
    if rows * cols > len(path) > 2:
        second_largest = np.partition(path, -2, axis=0)[-2]
        inner_rows, inner_cols = (max(1, int(side) + 1) for side in second_largest)
        if abs(inner_rows * inner_cols - len(path)) <= 1:
            return inner_rows, inner_cols
    return rows, cols
