"""Squares that are mirror images, and so begin equally many tours."""

from collections.abc import Callable, Iterator
from itertools import product

from knights._model.board import squares_of
from knights._model.problem import Problem
from knights._model.squares import Square


def mirrored_starts(problem: Problem) -> Iterator[list[Square]]:
    """The squares that are neither a clue nor the end, in sets of mirror images."""
    pinned = {square for _, square in problem.clues} | ({problem.end} if problem.end else set())
    holes = problem.board.holes
    symmetries = [
        mirror
        for mirror in _mirrors(problem.board.rows, problem.board.cols)
        if all(mirror(square) == square for square in pinned)
        and all(mirror(hole) in holes for hole in holes)
    ]
    placed = set(pinned)
    for square in squares_of(problem.board):
        if square not in placed:
            images = sorted({mirror(square) for mirror in symmetries})
            placed.update(images)
            yield images


def _mirrors(rows: int, cols: int) -> Iterator[Callable[[Square], Square]]:
    """The symmetries of the rectangle."""

    def mirror(upside_down: bool, backwards: bool, turned: bool) -> Callable[[Square], Square]:
        def image(square: Square) -> Square:
            row, col = square[::-1] if turned else square
            return rows - 1 - row if upside_down else row, cols - 1 - col if backwards else col

        return image

    for flags in product((False, True), (False, True), {False, rows == cols}):
        yield mirror(*flags)
