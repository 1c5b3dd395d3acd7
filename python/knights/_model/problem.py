"""A task on a board, in squares, as a caller writes and reads it."""

from typing import NamedTuple

from knights._model.board_graph import SquarePair, graph_of
from knights._model.layout import Layout, attacks, piece_name, square_count
from knights._model.squares import Square, describe
from knights._model.symmetry import Symmetry
from knights._model.task import Task


class Problem(NamedTuple):
    """The checked arguments of a call. `Task` explains them."""

    board: Layout
    start: Square | None = None
    end: Square | None = None
    closed: bool = False
    clues: tuple[tuple[int, Square], ...] = ()
    using: frozenset[SquarePair] = frozenset()
    avoiding: frozenset[SquarePair] = frozenset()
    symmetry: Symmetry | None = None
    distinct: bool = False

    @property
    def size(self) -> int:
        return square_count(self.board)

    def task(self) -> Task:
        """This takes no time or memory to speak of, on a board of any size."""
        graph = graph_of(self.board, self.avoiding)
        start, end = (square and graph.vertex(square) for square in (self.start, self.end))
        clues = tuple((step, graph.vertex(square)) for step, square in self.clues)
        required = frozenset(map(graph.edge, self.using))
        return Task(graph, start, end, self.closed, clues, required, self.symmetry, self.distinct)

    def __str__(self) -> str:
        return str(self.task())


def why_illegal(problem: Problem, path: list[Square], square: Square) -> str | None:
    """Why `square` may not follow `path`, or None if it may."""
    board = problem.board
    if square in path:
        return f"that square was visited at step {path.index(square) + 1}"
    if path and not attacks(board, path[-1], square):
        return f"it is not a {piece_name(board)}'s move from {describe(path[-1], board.rows)}"
    return _clue_clash(problem, len(path) + 1, square)


def _clue_clash(problem: Problem, step: int, square: Square) -> str | None:
    """Why the start or a clue keeps `square` from being this step, or None if neither does."""
    rows = problem.board.rows
    given = problem.clues if problem.start is None else ((1, problem.start), *problem.clues)
    for clue_step, clue_square in given:
        if clue_step == step and clue_square != square:
            return f"step {step} must be on {describe(clue_square, rows)}"
        if clue_step != step and clue_square == square:
            return f"that square is kept for step {clue_step}"
    return None
