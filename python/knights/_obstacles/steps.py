"""The steps whose squares are given, and what reasons call them."""

from typing import NamedTuple

from knights._model.problem import Problem
from knights._model.squares import Square, describe


class Clue(NamedTuple):
    """A step and its square. The start and the end count as clues here."""

    number: int
    square: Square


def given_steps(problem: Problem) -> list[Clue]:
    """The start, the clues and the end, in order."""
    steps = [(1, problem.start), *problem.clues, (problem.size, problem.end)]
    return [Clue(number, square) for number, square in steps if square is not None]


def name_step(problem: Problem, step: Clue) -> str:
    role = {1: "the start", problem.size: "the end"}.get(step.number, f"step {step.number}")
    return f"{role} on {describe(step.square, problem.board.rows)}"
