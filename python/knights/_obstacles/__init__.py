"""Quick proofs that there is no tour, each with a reason that a person can follow.

Every count, list and find starts here, so a proof must be sound and cheap on any board, however
large. It need not be complete: where it would cost too much, it says nothing.
"""

from knights._errors import NoTourError
from knights._model.board import is_knights_rectangle
from knights._model.problem import Problem
from knights._obstacles.colours import colour_obstacle
from knights._obstacles.distances import distance_obstacle
from knights._obstacles.neighbours import neighbour_obstacle
from knights._obstacles.pieces import piece_obstacle
from knights._obstacles.theorems import theorem_obstacle


def refuse_if_impossible(problem: Problem) -> None:
    if reason := find_obstacle(problem):
        raise NoTourError(reason)


def find_obstacle(problem: Problem) -> str | None:
    """Why `problem` has no tour, or None if no quick proof applies."""
    if problem.closed and problem.size < 3:
        return "a closed tour needs at least three squares"
    if problem.size == 1:
        return None
    board = problem.board
    short, long = sorted((board.rows, board.cols))
    if is_knights_rectangle(board) and short >= 3 and long >= 4:
        # Such a board is in one piece, and each of its squares has two moves or more.
        return colour_obstacle(problem) or theorem_obstacle(problem) or distance_obstacle(problem)
    return (
        neighbour_obstacle(problem)
        or piece_obstacle(board)
        or colour_obstacle(problem)
        or distance_obstacle(problem)
    )
