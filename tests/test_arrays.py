"""Tours as data: `to_array`, and the names of squares."""

import numpy as np
import pytest

import oracle
from knights import Board, InputError, find_tour, iter_tours, to_array


@pytest.mark.parametrize("dtype", [np.int32, np.int8, "uint8", int, float])
def test_the_array_holds_each_tours_squares(dtype):
    tours = list(iter_tours(5))
    array = to_array(iter(tours), dtype)
    assert array.dtype == dtype
    assert array.tolist() == [tour.squares.tolist() for tour in tours]


@pytest.mark.parametrize(
    "boards",
    [
        [(3, 4), (4, 3), (4, 3), Board(2, 6, leaper="king"), Board(3, 4, wrap="torus")],
        [1, 1],
        [300, (200, 450)],
    ],
    ids=["mixed", "one square", "longer than a piece"],
)
def test_tours_of_any_boards_with_as_many_squares(boards):
    tours = [find_tour(board) for board in boards]
    assert np.array_equal(to_array(tours), [tour.squares for tour in tours])


def test_no_tours_make_an_empty_array():
    assert to_array(iter_tours(4)).shape == (0, 0, 2)


@pytest.mark.parametrize(
    ("tours", "dtype", "words"),
    [
        (find_tour(5), np.int32, "one tour's array is its .squares"),
        (5, np.int32, "must be a list or an iterator"),
        ([find_tour(5), [(0, 0)]], np.int32, "must be a Tour, not"),
        ([find_tour(5), find_tour(6)], np.int32, "one has 25 squares and another 36"),
        ([find_tour((5, 129))], np.int8, "int8 is exact only up to 127"),
        ([find_tour((5, 2050))], np.float16, "float16 is exact only up to 2,048"),
        ([], str, "dtype must be"),
        ([], "small", "dtype must be"),
    ],
)
def test_bad_arguments(tours, dtype, words):
    with pytest.raises(InputError, match=words):
        to_array(tours, dtype)


def test_numpy_picks_whole_tours():
    tours = list(iter_tours((3, 4)))
    assert np.random.default_rng(0).choice(tours) in tours


def test_names_and_squares():
    board = Board(8, 30, holes=["b6"])
    assert (board.name((2, 1)), board.square("B6"), board.name((0, 26))) == ("b6", (2, 1), "aa8")
    assert all(board.square(board.name(square)) == square for square in oracle.squares(board))
    for convert, value in (board.name, (8, 0)), (board.square, "a9"):
        with pytest.raises(InputError, match="off the 8x30 board"):
            convert(value)


@pytest.mark.parametrize("size", ["6x8", " 6 × 8", (6, 8), [6, 8], np.array([6, 8])], ids=repr)
def test_a_board_takes_its_size_as_one_argument(size):
    assert Board(size, holes=["a1"]) == Board(6, 8, holes=["a1"])
    with pytest.raises(InputError, match="rows must be a whole number"):
        Board(size, 8)
