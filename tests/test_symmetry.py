"""The named symmetries of a board."""

import numpy as np
import pytest

import oracle
from knights import Board
from knights._api.arguments import make_problem
from knights._model.symmetry import SYMMETRIES, image, permutation, symmetries_of

PINWHEEL = Board(4, holes=[(0, 1), (1, 3), (3, 2), (2, 0)])
IMAGES_OF_0_1 = {
    "half-turn": (3, 2),
    "quarter-turn": (1, 3),
    "left-right": (0, 2),
    "top-bottom": (3, 1),
    "diagonal": (1, 0),
    "antidiagonal": (2, 3),
}


@pytest.mark.parametrize("symmetry", SYMMETRIES)
def test_each_name_means_what_it_says(symmetry):
    assert image(Board(4), symmetry, (0, 1)) == IMAGES_OF_0_1[symmetry]


@pytest.mark.parametrize("board", [Board(4), Board(5), Board(3, 6)], ids=repr)
def test_a_permutation_moves_cells_as_squares_move(board):
    for symmetry in symmetries_of(board):
        images = np.array([image(board, symmetry, square) for square in oracle.squares(board)])
        assert permutation(board, symmetry).tolist() == (images @ [board.cols, 1]).tolist()


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        (Board(4), list(SYMMETRIES)),
        (Board(3, 4), ["half-turn", "left-right", "top-bottom"]),
        (Board(4, holes=[(0, 0)]), ["diagonal"]),
        (Board(4, holes=[(0, 1)]), []),
        (PINWHEEL, ["half-turn", "quarter-turn"]),
    ],
    ids=repr,
)
def test_a_board_has_the_symmetries_that_keep_its_holes(board, expected):
    assert symmetries_of(board) == expected


def test_starts_are_alike_under_the_quarter_turn_both_ways_round():
    assert [len(images) for images in make_problem(PINWHEEL).task().alike_starts()] == [4, 4, 4]
