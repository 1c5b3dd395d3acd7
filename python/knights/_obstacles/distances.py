"""Proofs that two given squares are too far apart for the moves between them."""

from itertools import pairwise

from knights._model.board import Board, attacks, shifts_of
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._obstacles.steps import given_steps, name_step


def distance_obstacle(problem: Problem) -> str | None:
    steps = given_steps(problem)
    legs = list(pairwise(steps))
    if problem.closed and legs:
        legs.append((steps[-1], steps[0]))
    for earlier, later in legs:
        moves = (later.number - earlier.number) % problem.size
        if not _may_reach(problem.board, earlier.square, later.square, moves):
            closing = " to close the tour" if later.number < earlier.number else ""
            return (
                f"the piece cannot get from {name_step(problem, earlier)} to "
                f"{name_step(problem, later)} in {moves} move{'s' if moves > 1 else ''}{closing}"
            )
    return None


def _may_reach(board: Board, one: Square, other: Square, moves: int) -> bool:
    if moves == 1:
        return attacks(board, one, other)
    down, across = abs(one[0] - other[0]), abs(one[1] - other[1])
    shifts = shifts_of(board)  # which hold the reflections of each, so some have no minus sign
    longest, farthest = max(map(max, shifts), default=0), max(map(sum, shifts), default=0)
    return max(down, across) <= moves * longest and down + across <= moves * farthest
