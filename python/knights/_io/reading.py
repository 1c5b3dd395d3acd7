"""What the readers are told, by their caller or by a puzzle's rules, and what they give back."""

import functools
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from knights._errors import InputError, InvalidTourError
from knights._io.tokens import FEW, InputTooLarge, Numbers, Passage
from knights._model.layout import (
    KNIGHT,
    MAX_ARRAY_CELLS,
    WRAPS,
    Layout,
    Piece,
    Wrap,
    name_of,
    read_piece,
    shifts_of,
    square_count,
)
from knights._model.squares import Square
from knights._model.walk import PIECE, Attempt, Fault, Walk
from knights._run.checks import check_integer, shown

Part = TypeVar("Part")

KEY = "# is a hole"  # a line that settles what a drawing in . and # means
SOLUTIONS = "Solutions, with the clues in brackets"  # the line that ends the puzzles on a sheet

_JOINED = {"left-right": "left or right edge", "top-bottom": "top or bottom edge", "torus": "edges"}


class Given(NamedTuple):
    """What is known of the board and the rules: all of the board, or its holes, piece or wrap."""

    board: Layout | None = None
    holes: Sequence[str] = ()
    leaper: Piece | None = None
    wrap: Wrap | None = None
    closed: bool = False
    size: int | None = None  # how many squares a puzzle's rules say that there are
    hole_marks: str = ""  # that are holes in a grid with no other mark, as `#` always is
    puzzles: Sequence[Mapping[int, Square]] = ()  # the clues of each, if the board is a sheet's

    def board_for(self, rows: int, cols: int, holes: Sequence[Square] = ()) -> Layout:
        """The board to hold a tour to, when the text itself suggests these."""
        if self.board is not None:
            return self.board
        if rows * cols > MAX_ARRAY_CELLS:
            raise InputTooLarge(
                f"the squares span a {rows}x{cols} board, "
                f"but the limit is {MAX_ARRAY_CELLS:,} squares"
            )
        every_hole = *holes, *self.holes
        return _layout(rows, cols, holes=every_hole, leaper=self.leaper or KNIGHT, wrap=self.wrap)


_layout = functools.lru_cache(1)(Layout)  # The tours of a text are mostly on one board.

NOTHING = Given()


class Reading(NamedTuple):
    line: int
    form: str  # how the text was understood, such as "a grid of 5x5, numbered from 0"
    result: Walk | InputError  # an `InvalidTourError`, unless the text cannot be read at all
    board: Layout | None = None
    kind: Literal["grid", "list"] | None = None  # None for JSON, and a grid of the wrong size
    is_sure: bool = False  # Text that resembles a tour by chance counts only if none is sure.
    passages: Sequence[Passage] = ()  # those that it was read from
    attempt: Attempt | None = None  # what the text shows, if it is readable but not a tour
    is_unfinished: bool = False  # Its only fault is that squares are left.
    must_close: bool = False  # by the rules of a puzzle

    @property
    def tour(self) -> Walk | None:
        return self.result if isinstance(self.result, Walk) else None


def faulty_reading(line: int, form: str, fault: Fault, attempt: Attempt) -> Reading:
    error, board = InvalidTourError(fault.words), attempt.board
    return Reading(line, form, error, board, attempt=attempt, is_unfinished=fault.is_unfinished)


def are_mostly_moves(origins: Numbers, landings: Numbers, board: Layout) -> bool:
    """Whether the piece can make so many of the jumps that they are surely meant as a tour."""
    lengths, moves = {(abs(down), abs(across)) for down, across in shifts_of(board)}, 0
    for at in range(0, len(origins), PIECE):
        downs, acrosses = abs(landings[at : at + PIECE] - origins[at : at + PIECE]).T.copy()
        moves += sum(int(np.count_nonzero((downs == y) & (acrosses == x))) for y, x in lengths)
    return moves >= max(FEW, len(origins) / 2)


def until_repeated(
    parts: list[Part], contents: Callable[[Part], set[int]], least: int = 1
) -> Iterator[list[Part]]:
    """Group parts by tour. The next begins at a part of `least` items or more, mostly old ones."""
    start, seen = 0, set[int]()
    for at, new in enumerate(map(contents, parts) if len(parts) > 1 else ()):
        if len(new) >= least and len(seen & new) > 0.7 * min(len(seen), len(new)):
            yield parts[start:at]
            start, seen = at, set()
        seen |= new
    yield parts[start:]


# The rules of a puzzle


def rules_of(board: Layout, closed: bool) -> str:
    """One line, with everything that the solver needs to be told."""
    last = square_count(board)
    leaps = " or ".join(f"{short} by {long}" for short, long in board.leapers)
    move = "a knight's move" if board.leapers == KNIGHT else f"a leap of {leaps}"
    rules = f"Fill in the numbers 1 to {last}, each {move} from the one before."
    if board.wrap:
        rules += f" Moves may cross the {_JOINED[board.wrap]}, and come back on the opposite side."
    if closed:
        rules += f" The tour is closed: {last} is a move from 1."
    return rules


def with_rules(given: Given, text: str) -> Given:
    """Add what `rules_of` wrote in the text, however its lines were wrapped since."""

    def said(words: str) -> re.Match[str] | None:
        return re.search(words.replace(" ", r"\W+"), text)

    closed = given.closed or bool(said(r"tour is closed(?:\.|: [0-9]+ is a move from 1)"))
    wrap = next((wrap for wrap in WRAPS if said(f"may cross the {_JOINED[wrap]}")), None)
    rules = said(r"numbers 1 to ([0-9]{1,9}) each a (?s:(.{1,999}?)) from the one before")
    if rules is None:
        return given._replace(wrap=given.wrap or wrap, closed=closed)
    leaps = [",".join(leap) for leap in re.findall(r"([0-9]+)\s+by\s+([0-9]+)", rules[2])]
    leaper = read_piece(leaps or re.findall(r"^\w*", rules[2]))
    told = (given.board.leapers, given.board.wrap) if given.board else (given.leaper, given.wrap)
    if told[0] not in (None, leaper) or (told[1] != wrap and (told[1] or given.board)):
        raise InputError(
            f"the puzzle's rules are for the {name_of(leaper)} on a {wrap or 'plain'} board; "
            "leave out the --leaper, --wrap or --board that contradicts them"
        )
    return given._replace(leaper=leaper, wrap=wrap, closed=closed, size=int(rules[1]))


# Our own JSON forms


def _whole_if_possible(digits: str) -> int | float:
    number = float(digits)
    return int(number) if number.is_integer() else number


JSON = json.JSONDecoder(parse_float=_whole_if_possible, strict=False)


def stated_board(record: dict[str, Any], latest: int, *keys: str) -> Layout:
    """The board of an object that must have these `keys` too, and no version past the `latest`."""
    for key in ("version", "rows", "cols", *keys):
        if record.get(key) is None:
            raise InputError(f'the JSON object has no "{key}"')
        if key == "version" and check_integer("version", record[key]) > latest:
            raise InputError(
                f"the JSON has version {shown(record[key])}, but this release of knights "
                f"reads only up to version {latest}"
            )
    options = {key: record[key] for key in ("holes", "leaper", "wrap") if key in record}
    return Layout(record["rows"], record["cols"], **options)
