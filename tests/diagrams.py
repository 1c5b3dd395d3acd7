"""The definitions of symmetry, turns and crossings, as plainly as in `oracle`; and test boards."""

from fractions import Fraction
from itertools import combinations, pairwise

import oracle
from knights import Board

# The image of (row, col), given the last row and the last column.
IMAGES = {
    "half-turn": lambda row, col, bottom, right: (bottom - row, right - col),
    "quarter-turn": lambda row, col, bottom, right: (col, bottom - row),
    "left-right": lambda row, col, bottom, right: (row, right - col),
    "top-bottom": lambda row, col, bottom, right: (bottom - row, col),
    "diagonal": lambda row, col, bottom, right: (col, row),
    "antidiagonal": lambda row, col, bottom, right: (right - col, bottom - row),
}


def image(board, symmetry, path):
    return [IMAGES[symmetry](*square, board.rows - 1, board.cols - 1) for square in path]


def board_symmetries(board):
    squares = oracle.squares(board)
    names = IMAGES if board.rows == board.cols else ["half-turn", "left-right", "top-bottom"]
    return [name for name in names if sorted(image(board, name, squares)) == squares]


def moves(path, closed):
    return list(pairwise([*path, path[0]] if closed else path))


def diagram(path, closed):
    return frozenset(map(frozenset, moves(path, closed)))


def symmetries(board, path, closed):
    own = diagram(path, closed)
    names = board_symmetries(board)
    return {name for name in names if diagram(image(board, name, path), closed) == own}


def diagram_class(board, path, closed):
    names = board_symmetries(board)
    once = [path, *(image(board, name, path) for name in names)]
    twice = [image(board, name, other) for name in names for other in once]
    return frozenset(diagram(other, closed) for other in once + twice)


def cross(one, other):
    return one[0] * other[1] - one[1] * other[0]


def jump(origin, landing):
    return landing[0] - origin[0], landing[1] - origin[1]


def turns(path, closed):
    jumps = [jump(*move) for move in moves(path, closed)]
    return sum(cross(*pair) != 0 for pair in moves(jumps, closed))


def crossings(path, closed):
    def do_cross(one, other):
        area, offset = cross(jump(*one), jump(*other)), jump(one[0], other[0])
        return area != 0 and all(
            0 < Fraction(cross(offset, jump(*move)), area) < 1 for move in (one, other)
        )

    return sum(do_cross(*pair) for pair in combinations(moves(path, closed), 2))


def small_boards(rows, cols, leaper, most_orbits, backend="compiled"):
    """The rectangle, and every way to take a few orbits of one of its symmetries out of it.

    Both back ends fold a board by the same code, so the fallback gets only a quarter of them.
    """
    whole = Board(rows, cols)
    sets = {frozenset()}
    for symmetry in board_symmetries(whole):
        orbits = set()
        for square in oracle.squares(whole):
            orbit = [square]
            for _ in range(3):
                orbit += image(whole, symmetry, orbit[-1:])
            orbits.add(frozenset(orbit))
        for size in range(1, most_orbits + 1):
            sets |= {frozenset().union(*chosen) for chosen in combinations(orbits, size)}
    holes = sorted(sorted(holes) for holes in sets if len(holes) < rows * cols)
    stride = 1 if backend == "compiled" else 4
    return [Board(rows, cols, holes=some, leaper=leaper) for some in holes[::stride]]


WAZIR, KNIGHT = (0, 1), (1, 2)
FAMILIES = [
    (1, 1, KNIGHT, 0),
    (1, 4, WAZIR, 2),
    (2, 2, WAZIR, 2),
    (2, 3, WAZIR, 2),
    (3, 3, WAZIR, 3),
    (3, 4, WAZIR, 2),
    (4, 4, WAZIR, 1),
    (3, 3, (1, 1), 3),
    (3, 3, KNIGHT, 3),
    (3, 4, KNIGHT, 2),
    (4, 4, KNIGHT, 2),
    (2, 3, "king", 2),
    (3, 3, "king", 0),
    (1, 6, [(0, 1), (0, 2)], 1),
    (2, 4, [WAZIR, KNIGHT], 1),
]
