"""What is known about the knight on whole rectangles of at least 3x4, beyond the colours."""

from itertools import permutations, product

from knights._model.board import attacks
from knights._model.problem import Problem
from knights._model.squares import describe
from knights._obstacles.steps import given_steps, name_step

_WITHOUT_TOURS = ((3, 5), (3, 6), (4, 4))
_WITHOUT_CLOSED_TOURS = ((3, 4), (3, 6), (3, 8))


def theorem_obstacle(problem: Problem) -> str | None:
    board = problem.board
    shape = min(board.rows, board.cols), max(board.rows, board.cols)
    if shape in _WITHOUT_TOURS:
        return (
            "3x3, 3x5, 3x6 and 4x4 are the rectangles at least three squares wide that have no "
            "knight's tour at all, a classical result that trying every path confirms"
        )
    if problem.closed and (shape in _WITHOUT_CLOSED_TOURS or shape[0] == 4):
        return (
            "by Schwenk's theorem, a rectangle has no closed knight's tour if its shorter side is "
            "1, 2 or 4, or if it is 3x4, 3x6 or 3x8"
        )
    if 4 in shape:
        return _inner_end(problem)
    if shape[0] <= 5 and problem.start is not None and problem.end is not None:
        return _stranded_corner(problem)
    return None


def _inner_end(problem: Problem) -> str | None:
    axis, lines = (0, "rows") if problem.board.rows == 4 else (1, "columns")
    for step in given_steps(problem):
        if step.number in (1, problem.size) and step.square[axis] in (1, 2):
            return (
                f"on a board of four {lines}, a tour starts and ends in the outer two, unlike "
                f"{name_step(problem, step)}. Half the squares are outer, and no move joins two of "
                "them, so a tour with an inner end would be on an outer square at every second "
                "step, and would visit outer squares of one colour only"
            )
    return None


def _stranded_corner(problem: Problem) -> str | None:
    board = problem.board
    steps = given_steps(problem)
    for one_end, other_end in permutations((steps[0], steps[-1])):
        corners = product((0, board.rows - 1), (0, board.cols - 1))
        attacked = [corner for corner in corners if attacks(board, one_end.square, corner)]
        if len(attacked) >= 2 and other_end.square not in attacked:
            first, second = (describe(corner, board.rows) for corner in attacked[:2])
            return (
                f"the corners {first} and {second} have only two moves each, and are not ends of "
                f"the tour, so both must be joined to {name_step(problem, one_end)}, but an end is "
                "joined to only one square"
            )
    return None
