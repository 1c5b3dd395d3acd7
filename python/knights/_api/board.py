"""`Board`, and `parse_board` to read one from a drawing."""

from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from knights import _io
from knights._errors import InputError
from knights._model.board_graph import BoardGraph
from knights._model.layout import (
    MAX_ARRAY_CELLS,
    Layout,
    Sides,
    arguments_of,
    as_sides,
    describe_board,
    overlap,
    presence,
    require_at_most,
    shifts_of,
    squares_of,
    stored_version,
)
from knights._model.squares import Square, SquareLike, algebraic, read_square
from knights._run.checks import shown

_MAX_LISTED_CELLS = 1 << 22  # at about a kilobyte each


@final
class Board(Layout):
    """A rectangle of squares, less its holes, on which a leaper moves.

    The size is `8`, `6, 8`, `(6, 8)` or `"6x8"`. `leaper=(a, b)` is the piece that jumps a squares
    one way and b the other; the knight is (1, 2). It may also be a name, such as "king", or a list,
    for a piece with all their moves. `wrap` joins the edges: "left-right", "top-bottom" or "torus".
    """

    __module__ = "knights"  # the name that pickles store

    @property
    def accessibility(self) -> NDArray[np.int8]:
        """How many moves each square has on the empty board; 0 at holes."""
        require_at_most(self, MAX_ARRAY_CELLS, "an array of move counts")
        present = presence(self)
        counts = np.zeros(present.shape, np.int8)
        for shift in shifts_of(self):
            origins, landings = overlap(self, shift)
            counts[origins] += present[landings]
        counts *= present
        return counts

    def name(self, square: SquareLike) -> str:
        """A square's name, such as "b6". As in chess, a1 is at the bottom left."""
        return algebraic(self.square(square), self.rows)

    def square(self, name: SquareLike) -> Square:
        """The 0-based (row, col), from the top left, that a name such as "b6" stands for."""
        return read_square(name, self.rows, self.cols, "square")

    def graph(self) -> dict[Square, list[Square]]:
        """Each square and those that it attacks, as `knights.graphs` and networkx take them."""
        require_at_most(self, _MAX_LISTED_CELLS, "a graph")
        # The lists share one tuple for each square, as making tuples is most of the work.
        graph, squares = BoardGraph(self), list(squares_of(self))
        lists = np.fromiter([*squares, None], object)[graph.neighbours].tolist()
        for vertex in np.flatnonzero(graph.degrees < graph.width).tolist():
            lists[vertex] = [*filter(None, lists[vertex])]  # where `NO_VERTEX` took the last
        return dict(zip(squares, lists, strict=True))

    def _repr_svg_(self) -> str:
        summary = _io.canvas.too_large(self, describe_board(self).capitalize())
        return summary or _io.pictures.board_picture(self)

    def __getstate__(self) -> dict[str, Any]:
        state = arguments_of(self)
        sides = state.pop("rows"), state.pop("cols")
        return {"version": stored_version(self), "sides": sides, **state}

    def __setstate__(self, state: Any) -> None:
        match state:
            case {"version": 1 | 2, "sides": (rows, cols), "holes": holes, "leaper": leaper}:
                Board.__init__(self, rows, cols, holes=holes, leaper=leaper, wrap=state.get("wrap"))
            case _:
                raise InputError(
                    "this pickled Board is damaged, or comes from a later release of knights"
                )


BoardLike: TypeAlias = Board | Sides


def as_board(value: object) -> Board:
    """The board that `8`, `(6, 8)`, `"6x8"` or a `Board` stands for."""
    if isinstance(value, Board):
        return value
    if isinstance(value, Layout):
        board = object.__new__(Board)
        vars(board).update(vars(value))
        return board
    if sides := as_sides(value):
        return Board(sides)
    raise InputError(
        f"board must be a side such as 8, a pair such as (6, 8), text such as '6x8' or a Board, "
        f"not {shown(value)}"
    )


def parse_board(text: str | bytes) -> tuple[Board, dict[int, Square]]:
    """The board that a drawing shows, and its clues. A marked start is clue 1.

    Draw a line for each row: `.` for a square, `#` for a hole, `S` for the start, and numbers for
    clues. Other common symbols are understood; a drawing with two meanings raises `InputError`.
    A puzzle's rules set the piece and `wrap`. If they close the tour, count with `closed=True`.
    """
    drawing = _io.sheets.read_sheet(text)[1]
    return as_board(drawing.board), drawing.clues
