"""Clues for consecutive steps, which leave a problem that the sweep can count."""

from knights._model.board import with_holes
from knights._model.problem import Problem
from knights._model.squares import Square
from knights._obstacles.steps import given_steps


def without_clues(problem: Problem) -> Problem | None:
    """A problem with as many tours and no clues, or None if the clues are scattered.

    Picture the steps in a ring, with the last beside the first. If the given steps are one run of
    that ring, the tour is a path from the run's last square round to its first, and the squares
    inside the run are holes. That the moves of the run are legal is left to the quick proofs.
    """
    if not problem.clues:
        return problem
    size, squares = problem.size, dict(given_steps(problem))
    ring = size + (not problem.closed)  # an open tour has a step 0, off the board, between its ends
    given = {step % ring for step in squares} | (set() if problem.closed else {0})
    firsts = [step for step in given if (step - 1) % ring not in given]
    if len(firsts) > 1:
        return None
    first = firsts[0] if firsts else 1
    run = [squares.get((first + index) % ring or ring) for index in range(len(given))]
    if not firsts:  # every step is given, so one square is left, with its one tour
        return _on_the_rest(problem, run[0], None)
    if len(run) == 1:
        return Problem(problem.board, start=run[0], closed=True)
    return _on_the_rest(problem, run[-1], run[0])


def _on_the_rest(problem: Problem, start: Square | None, end: Square | None) -> Problem:
    """The open tours between two of the given squares, with the others as holes."""
    played = {square for _, square in given_steps(problem)} - {start, end}
    return Problem(with_holes(problem.board, problem.board.holes | played), start, end)
