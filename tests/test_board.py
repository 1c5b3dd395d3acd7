"""Boards, and the spellings of boards, squares and problems."""

import copy
import pickle
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracle
from knights import Board, InputError, LimitError
from knights._api.arguments import make_problem
from knights._api.board import as_board
from knights._model.layout import as_square, jumps_of
from knights._model.squares import algebraic, column_index, column_name, describe


@pytest.mark.parametrize(
    "spelling",
    [(6, 8), [6, 8], np.array([6, 8]), (np.int8(6), 8), "6x8", " 6 X 8 ", "6×8", "\uff16x\uff18"],
)
def test_spellings_of_a_board(spelling):
    board = as_board(spelling)
    assert board == Board(6, 8)
    assert type(board.rows) is type(board.cols) is int


@pytest.mark.parametrize(
    "value",
    [
        0,
        -3,
        True,
        8.0,
        None,
        "",
        "8x",
        "0x5",
        "-1",
        "eight",
        (8,),
        (8, None),
        (8, 0),
        (2, 3, 4),
        (True, 2),
        b"8",
        np.array(8.0),
        np.ones((2, 2), int),
        -(10**5000),
    ],
    ids=lambda value: type(value).__name__,
)
def test_bad_boards(value):
    with pytest.raises(InputError):
        as_board(value)


def test_a_message_gives_the_value_and_what_is_allowed():
    with pytest.raises(InputError, match="cols must be a whole number of at least 1, not -2"):
        Board(3, -2)


def test_a_vast_board_costs_nothing_until_it_is_used():
    board = Board(2**31 - 1, holes=["a1"])
    assert board.holes == {(2**31 - 2, 0)}
    with pytest.raises(LimitError, match="2,147,483,647 squares"):
        _ = board.accessibility
    with pytest.raises(LimitError):
        Board(2**31)


def test_boards_are_values():
    board = Board(4, 5, holes=["a1", (3, 0), "1,2"], leaper=(3, 1))
    same = Board(4, 5, holes=np.array([[0, 1], [3, 0]]), leaper="1,3")
    assert (board, hash(board)) == (same, hash(same))
    assert repr(board) == "Board(4, 5, holes=[(0, 1), (3, 0)], leaper=(1, 3))"
    assert board not in (Board(4, 5, leaper=(1, 3)), Board(4, 5, holes=board.holes))
    with pytest.raises(AttributeError):
        board.rows = 5


@pytest.mark.parametrize(
    "holes",
    ["a1", 5, None, (0, 0), [(2, 0)], ["c1"], ["a1", "a2", "b1", "b2"], np.zeros((2, 2), bool)],
)
def test_bad_holes(holes):
    with pytest.raises(InputError, match="hole"):
        Board(2, holes=holes)


@pytest.mark.parametrize(
    "leaper",
    [(0, 0), (-1, 2), (1,), (1, 2, 3), (1.0, 2), (True, 2), "", "dragon", None, (1, 2**31)],
)
def test_bad_leapers(leaper):
    with pytest.raises(InputError, match="leaper must be"):
        Board(8, leaper=leaper)


@pytest.mark.parametrize(("leaper", "jumps"), [((1, 2), 8), ((0, 3), 4), ((2, 2), 4)])
def test_jumps_have_no_repeats(leaper, jumps):
    assert len(set(jumps_of((leaper,)))) == len(jumps_of((leaper,))) == jumps


@given(
    st.integers(2, 6),
    st.integers(2, 6),
    st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=3),
    st.tuples(st.integers(0, 3), st.integers(1, 7)),
)
def test_accessibility_counts_the_moves(rows, cols, holes, leaper):
    holes = [(row, col) for row, col in holes if row < rows and col < cols]
    board = Board(rows, cols, holes=holes, leaper=leaper)
    squares = oracle.squares(board)
    expected = np.zeros((rows, cols), int)
    for square in squares:
        expected[square] = sum(oracle.is_move(board, square, other) for other in squares)
    assert board.accessibility.dtype == np.int8
    assert board.accessibility.tolist() == expected.tolist()


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickled_board_names_nothing_private(protocol):
    board = Board(3, 5, holes=["a1"], leaper=(1, 4))
    data = pickle.dumps(board, protocol)
    assert pickle.loads(data) == copy.deepcopy(board) == board
    assert b"knights._" not in data


@pytest.mark.parametrize(
    "spelling",
    [
        (2, 1),
        [2, 1],
        np.array([2, 1]),
        (np.uint8(2), 1),
        "b6",
        " B6 ",
        "3,2",
        "3 2",
        "3, 2",
        "\uff13\uff0c\uff12",
    ],
)
def test_spellings_of_a_square(spelling):
    square = as_square(Board(8), spelling)
    assert square == (2, 1)
    assert [type(index) for index in square] == [int, int]
    assert describe(square, 8) == "b6 (row 3, column 2)"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ((8, 0), "is off the 8x8 board, whose squares run from (0, 0) to (7, 7)"),
        ((-1, 0), "is off the 8x8 board"),
        ("i1", "a1 to h8, or 1,1 to 8,8"),
        ("a0", "is off"),
        ("9,1", "is off"),
        ("0,0", "for Python's (0, 0) write 1,1 or a8"),
        ("(2, 3)", "write 3,4 or d6; for row 2, column 3 write 2,3 or c7"),
        ("h8", "h8 (row 1, column 8) is a hole"),
        ("knight", "is not a square"),
        ((1.0, 2), "must be a (row, col) pair"),
        ((True, False), "must be a (row, col) pair"),
        (5, "must be a (row, col) pair"),
    ],
)
def test_bad_squares(value, message):
    with pytest.raises(InputError, match=re.escape(message)):
        as_square(Board(8, holes=["h8"]), value)


@pytest.mark.parametrize(
    ("col", "name"), [(0, "a"), (25, "z"), (26, "aa"), (701, "zz"), (702, "aaa")]
)
def test_column_names(col, name):
    assert (column_name(col), column_index(name)) == (name, col)
    assert as_square(Board(1000), algebraic((7, col), 1000)) == (7, col)


def test_clues_at_the_ends_become_the_start_and_the_end():
    problem = make_problem(5, clues={25: "c3", np.int64(7): "b1", 1: "a5", 3: (0, 4)})
    assert (problem.start, problem.end) == ((0, 0), (2, 2))
    assert problem.clues == ((3, (0, 4)), (7, (4, 1)))


def test_one_square_may_be_both_start_and_end():
    assert make_problem(1, (0, 0), (0, 0)).start == (0, 0)


def test_a_cycle_counts_once_only_when_nothing_is_pinned():
    assert make_problem(6, closed=True).task().cycles_once
    for pinned in ({"start": "a1"}, {"end": "a1"}, {"clues": {5: "a1"}}):
        assert not make_problem(6, closed=True, **pinned).task().cycles_once


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": "a1", "end": (4, 0)}, "closed=True"),
        ({"start": "a1", "clues": {1: "b2"}}, "the clues put step 1 on b2"),
        ({"clues": {3: "a1", 5: "a1"}}, "steps 3 and 5 are both on a1"),
        ({"clues": {0: "a1"}}, "from 1 to 25, not 0"),
        ({"clues": {26: "a1"}}, "from 1 to 25, not 26"),
        ({"clues": {True: "a1"}}, "not True"),
        ({"clues": {2: "f1"}}, "clue 2 'f1' is off"),
        ({"clues": ["a1"]}, "clues must map"),
        ({"closed": "yes"}, "closed must be True or False"),
        ({"end": (5, 5)}, "end (5, 5) is off"),
    ],
)
def test_bad_problems(arguments, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_problem(5, **arguments)
