"""Decides which symbol of a drawing is a square and which is a hole, since habits differ."""

from collections.abc import Mapping, Sequence

from knights._errors import InputError
from knights._model.piece import Piece, jumps_of
from knights._model.squares import Square

BLANK = ""
STARTS = frozenset("sSkKnN@♞♘")
ENDS = frozenset("eE")

# From the most like a square to the most like a hole.
SURE_SQUARES = frozenset("0oO□+?")
PLAIN = frozenset([*"._-", BLANK])
CROSSES = frozenset("xX*")
SURE_HOLES = frozenset([*"#■█", "-1"])

SYMBOLS = SURE_SQUARES | PLAIN | CROSSES | SURE_HOLES

_SETTLE = "draw each square as . and each hole as #"
_FEWEST = 6  # squares; a handful of marks may be linked by chance


def name_of(symbol: str) -> str:
    return repr(symbol) if symbol else "a blank"


def square_symbol(
    places: Mapping[str, list[Square]],
    marked: Sequence[Square],
    *,
    delimited: bool,
    small_s: bool,
    leaper: Piece,
) -> str | None:
    """The symbol that means a square, if any does. The `marked` squares hold a start or a clue.

    `small_s` says that the start is an `s`, which goes with the habit of drawing squares as `x`.
    """
    if len(places) > 2:
        names = ", ".join(map(name_of, sorted(places)))
        raise InputError(f"the drawing has too many symbols ({names}); {_SETTLE}")
    _refuse_look_alikes(places, marked, delimited, leaper)
    # A blank can be a square only as an empty cell, and only where nothing else looks like one.
    blank_may_be_square = delimited and places.keys() <= {BLANK} | CROSSES | SURE_HOLES
    candidates = [symbol for symbol in places if symbol or blank_may_be_square]
    # `#` alone draws a shape, but among clues or beside another symbol it is a hole.
    if len(candidates) == 2 or len(marked) > 2:
        candidates = [symbol for symbol in candidates if symbol not in SURE_HOLES]
    if len(candidates) < 2:
        return candidates[0] if candidates else None

    linked = [symbol for symbol in candidates if _is_a_board({*places[symbol], *marked}, leaper)]
    rarer, commoner = sorted(candidates, key=lambda symbol: len(places[symbol]))
    pairs = (rarer, commoner), (commoner, rarer)
    usual = next((one for one, other in pairs if _is_usual_square(one, other, small_s)), None)
    if usual is not None and (usual in linked or not (linked or usual == "x")):
        return usual
    # A few small crosses are holes, whatever marks the start.
    few_crosses = usual == rarer == "x" and 4 * len(places[rarer]) < len(places[commoner])
    if linked == [commoner] and (usual is None or few_crosses):
        return commoner
    one, other = map(name_of, candidates)
    raise InputError(f"either {one} or {other} could be the squares of this drawing; {_SETTLE}")


def _refuse_look_alikes(
    places: Mapping[str, list[Square]],
    marked: Sequence[Square],
    delimited: bool,
    leaper: Piece,
) -> None:
    """Some pictures use the symbols of a drawing to mean something else."""
    if places.keys() == {"-1"} and len(marked) > 2:
        raise InputError(f"'-1' could be an unknown step or a hole; {_SETTLE}")
    if len(places) < 2:
        return
    colours = [{(row + col) % 2 for row, col in squares} for squares in places.values()]
    is_chequered = colours in ([{0}, {1}], [{1}, {0}]) and min(map(len, places.values())) >= _FEWEST
    if is_chequered and all(sum(leap) % 2 for leap in leaper):  # one colour alone has no move
        one, other = map(name_of, places)
        raise InputError(
            f"{one} and {other} alternate like the colours of a chessboard, so both could be "
            "squares; draw the squares of both colours as . and only the holes as #"
        )
    if BLANK in places and not delimited:
        (wall,) = places.keys() - {BLANK}
        inside = {*places[BLANK], *marked}
        is_maze = wall in SURE_HOLES | CROSSES and _encloses(places[wall], inside)
        if is_maze and _is_a_board(inside, leaper):
            raise InputError(
                f"{name_of(wall)} could be the squares, or a wall round blank ones; {_SETTLE}"
            )


def _encloses(wall: list[Square], inside: set[Square]) -> bool:
    bottom, right = map(max, zip(*wall, strict=True))
    return all(0 < row < bottom and 0 < col < right for row, col in inside)


def _is_usual_square(symbol: str, other: str, small_s: bool) -> bool:
    """Whether by custom `symbol` is the square when it appears with `other`."""
    return (
        (symbol in SURE_SQUARES and other in PLAIN | CROSSES)
        or (symbol in PLAIN and other == "X" and not small_s)
        or (symbol == "x" and other in PLAIN and small_s)
    )


def _is_a_board(squares: set[Square], leaper: Piece) -> bool:
    """Whether there are several squares, and the piece can reach them all from any one."""
    if len(squares) < _FEWEST:
        return False
    reached = [squares.pop()]
    for row, col in reached:
        neighbours = squares & {(row + down, col + across) for down, across in jumps_of(leaper)}
        squares -= neighbours
        reached += neighbours
    return not squares
