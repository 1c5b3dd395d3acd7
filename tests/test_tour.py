"""The `Tour` object and its checker."""

import itertools
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracle
from knights import Board, InputError, InvalidTourError, LimitError, Tour
from knights._model.squares import algebraic, describe
from knights._model.walk import PIECE
from samples import CLOSED, FIVE, GRID, HOLED, RING, SMALL, snake

pytestmark = pytest.mark.kernel

PATH = list(SMALL)


def test_what_a_tour_shows(backend, monkeypatch):
    monkeypatch.setenv("KNIGHTS_BACKEND", backend)
    assert (SMALL.start, SMALL.end, SMALL.is_closed, len(SMALL)) == ((0, 0), (1, 0), False, 12)
    assert SMALL.grid.tolist() == GRID
    assert SMALL.squares.tolist() == [list(square) for square in SMALL]
    assert SMALL.grid.dtype == SMALL.squares.dtype == np.int32
    assert repr(SMALL) == "<Tour of 3x4, open, from (0, 0) to (1, 0)>"
    assert RING.is_closed
    assert RING.grid.tolist() == [[1, 4, 7], [6, 0, 2], [3, 8, 5]]


def test_a_closed_tour_needs_three_squares():
    assert not Tour(1, [(0, 0)]).is_closed
    assert not snake(1, 2).is_closed
    assert snake(2, 2).is_closed


@pytest.mark.parametrize("name", ["squares", "grid"])
def test_arrays_are_read_only(name):
    array = getattr(SMALL, name)
    with pytest.raises(ValueError, match="read-only"):
        array[0, 0] = 9
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.flags.writeable = True


@pytest.mark.parametrize(
    "squares",
    [
        iter(PATH),
        SMALL,
        [list(square) for square in PATH],
        [algebraic(square, 3) for square in PATH],
        list(np.array(PATH)),
        np.array(PATH, np.uint8),
        np.array(PATH, ">i2"),
        np.asfortranarray(PATH),
    ],
)
def test_any_spelling_gives_an_equal_tour(squares):
    tour = Tour("3x4", squares)
    assert (tour, hash(tour)) == (SMALL, hash(SMALL))
    assert [type(index) for index in tour.start + tour.end] == [int] * 4


def test_direction_matters():
    assert Tour(SMALL.board, PATH[::-1]) != SMALL


@pytest.mark.parametrize(
    "squares",
    ["a1 b3", 5, None, [(0.0, 0.0)], np.zeros((12, 2)), [(False, False)], [(0, 0, 0)], [0, 0]],
)
def test_what_is_not_a_list_of_squares(squares):
    with pytest.raises(InputError, match="must be"):
        Tour((3, 4), squares)


@pytest.mark.parametrize(
    ("squares", "message"),
    [
        ([], "a3 (row 1, column 1) is never visited: the path has 0 of 12 squares"),
        (PATH[:-1], "a2 (row 2, column 1) is never visited: the path has 11 of 12 squares"),
        (
            [(0, 0), (0, 3)],
            "from step 1 on a3 (row 1, column 1) to step 2 on d3 (row 1, column 4) is 0 by 3",
        ),
        (PATH[:4] + PATH[5:], "not a knight's move; and d2 (row 2, column 4) is never visited"),
        ([*PATH, PATH[-2]], "step 13 returns to c1 (row 3, column 3), which step 11 visited"),
        (itertools.cycle(PATH[:2]), "step 3 returns to a3"),
        ([(0, 0), (-1, 2)], "step 2 is off the 3x4 board, at row 0, column 3"),
        (["a3", "b5"], "step 2 is off the 3x4 board"),
        ([(0, 0), (2**32 + 1, 2)], "step 2 is off the 3x4 board"),
        ([(0, 0), (1, 10**30)], "step 2 is far off the board"),
    ],
)
def test_the_first_fault_is_named(squares, message):
    with pytest.raises(InvalidTourError, match=re.escape(message)):
        Tour((3, 4), squares)


def test_a_hole_cannot_be_visited():
    with pytest.raises(InvalidTourError, match=r"step 2 is on c2 \(.*\), which is a hole"):
        Tour(Board(3, 4, holes=["c2"]), PATH[:-1])


def test_a_vast_board_is_refused():
    with pytest.raises(LimitError):
        Tour(10**6, [(0, 0)])


@given(st.sampled_from([SMALL, RING, FIVE, CLOSED, HOLED]), st.data())
def test_damage_is_named_by_its_place(tour, data):
    board, path = tour.board, list(tour)
    index = data.draw(st.integers(0, len(path) - 1))
    square = data.draw(st.sampled_from(oracle.squares(board)))
    lost = path[index]
    path[index] = square
    if oracle.is_tour(board, path):
        assert list(Tour(board, path)) == path
        return
    with pytest.raises(InvalidTourError) as fault:
        Tour(board, path)
    assert re.search(rf"step {index + 1}\b", str(fault.value))
    assert describe(square, board.rows) in str(fault.value)
    assert describe(lost, board.rows) in str(fault.value)


@pytest.mark.parametrize("length", [PIECE - 1, PIECE, PIECE + 1, PIECE + 2])
def test_tours_about_as_long_as_a_piece(length):
    path = np.stack([np.zeros(length, int), np.arange(length)[::-1]], axis=1)
    tour = Tour(Board(1, length, leaper=(0, 1)), path)
    assert np.array_equal(tour.squares, path)
    assert np.array_equal(tour.grid[0], np.arange(length, 0, -1))
    assert tour.end == (0, 0)
    path[-1] = path[-3]
    with pytest.raises(InvalidTourError, match=f"step {length} returns .* step {length - 2} "):
        Tour(tour.board, path)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickled_tour_names_nothing_private(protocol):
    data = pickle.dumps(HOLED, protocol)
    assert pickle.loads(data) == HOLED
    assert b"knights._" not in data
    assert b"numpy" not in data


def test_a_pickle_of_version_1_still_opens():
    data = (
        b"\x80\x04\x95\x82\x00\x00\x00\x00\x00\x00\x00\x8c\x07knights\x94\x8c\x04Tour\x93)\x81}(\x8c\x07ve"
        b"rsion\x94K\x01\x8c\x05boardh\x00\x8c\x05Board\x93)\x81}(h\x01K\x01\x8c\x05s"
        b"idesK\x03K\x03\x86\x8c\x05holes]K\x01K\x01\x86a\x8c\x06leaperK\x01K\x02\x86"
        b"ub\x8c\x05startK\x00K\x00\x86\x8c\x05movesC\x07\x02\x05\x00\x03\x06\x01\x04ub."
    )
    assert pickle.loads(data) == RING


@pytest.mark.parametrize(
    "change",
    [{"version": 2}, {"moves": b"\x09" * 7}, {"moves": bytes(7)}, {"start": (9, 9)}, {"board": 3}],
)
def test_a_damaged_pickle_is_refused(change):
    with pytest.raises(InputError):
        object.__new__(Tour).__setstate__(RING.__getstate__() | change)
