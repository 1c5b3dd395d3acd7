"""Joined edges and pieces with several leaps, whose graphs may have odd cycles and many moves."""

import json
import pickle
import random
import sys
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from knights import (
    Board,
    InputError,
    InvalidTourError,
    LimitError,
    NoTourError,
    Search,
    Tour,
    count_table,
    count_tours,
    find_tour,
    iter_tours,
)
from knights._backtrack.stack import MOVE_ORDERS
from knights._finders.merging import Merger
from knights._model.board_graph import graph_of
from knights._model.symmetry import symmetries_of
from problems import LEAPERS, SEVERAL_LEAPS, WRAPS, variants

pytestmark = pytest.mark.kernel

TORUS = Board(5, wrap="torus")
KING = Board(4, 5, holes=["a1"], leaper="king")


@pytest.mark.parametrize(
    "leaper",
    ["gnu", " GNU ", "1,2+1,3", "knight + 3,1", ["camel", (2, 1)], np.array([[1, 3], [1, 2]])],
    ids=repr,
)
def test_spellings_of_a_piece(leaper):
    board = Board(8, leaper=leaper)
    assert (board.leapers, board.leaper) == (((1, 2), (1, 3)), None)
    assert repr(board) == "Board(8, 8, leaper=[(1, 2), (1, 3)])"


def test_one_leap_is_the_same_piece_however_it_is_spelled():
    assert Board(8, leaper=["knight", (2, 1)]) == Board(8)
    assert (Board(8, leaper="zebra").leaper, Board(8).leapers) == ((2, 3), ((1, 2),))


@pytest.mark.parametrize("leaper", [[], "1,2+", "queen", [(1, 2), (0, 0)], [[(1, 2)]], [1, "king"]])
def test_bad_pieces(leaper):
    with pytest.raises(InputError, match=r"leaper must be.*a name \(knight, camel"):
        Board(8, leaper=leaper)


@pytest.mark.parametrize("wrap", ["cylinder", "", True, False])
def test_bad_wraps(wrap):
    with pytest.raises(InputError, match="wrap must be one of 'left-right', 'top-bottom', 'torus'"):
        Board(8, wrap=wrap)


def test_a_piece_may_have_only_so_many_moves():
    with pytest.raises(LimitError, match="has 128 jumps, but the limit is 127"):
        Board(40, leaper=[(0, length) for length in range(1, 33)])
    with pytest.raises(LimitError, match="across the joined edges, but the limit is 255"):
        Board(40, leaper=[(1, length) for length in range(2, 10)], wrap="torus")


@given(
    st.integers(1, 7),
    st.integers(1, 7),
    st.sampled_from([*LEAPERS, *SEVERAL_LEAPS, "fiveleaper"]),
    st.sampled_from([None, *WRAPS]),
)
def test_the_graph_has_each_move_once_and_colours_that_hold(rows, cols, leaper, wrap):
    board = Board(rows, cols, holes=[(0, 0)] * (rows > 4), leaper=leaper, wrap=wrap)
    squares, graph, colours = oracle.squares(board), board.graph(), graph_of(board).colours
    assert list(graph) == squares
    for square, moves in graph.items():
        assert sorted(moves) == [other for other in squares if oracle.is_move(board, square, other)]
        assert board.accessibility[square] == len(moves)
        if colours is not None:
            assert colours[squares.index(square)] not in colours[[*map(squares.index, moves)]]


def test_a_cylinder_cannot_be_turned_on_its_side():
    assert symmetries_of(Board(5, wrap="left-right")) == ["half-turn", "left-right", "top-bottom"]
    table = count_table(Board(3, leaper="wazir", wrap="left-right"))
    assert table[0, 1] != table[1, 0]


@settings(max_examples=150)
@given(variants(), st.sampled_from(MOVE_ORDERS))
def test_every_engine_agrees_with_the_oracle(wishes, order):
    expected = oracle.all_tours(**wishes)
    listed = list(iter_tours(**wishes, order=order))
    assert sorted(map(list, listed)) == sorted(expected)
    assert list(islice(iter_tours(**wishes, order=order, backend="python"), 50)) == listed[:50]
    for backend in "compiled", "python":
        assert count_tours(**wishes, method="backtrack", backend=backend) == len(expected)
    assert count_tours(**wishes) == len(expected)
    if expected:
        assert oracle.is_tour(path=find_tour(**wishes), **wishes)
    else:
        with pytest.raises(NoTourError):
            find_tour(**wishes)


@pytest.mark.parametrize(
    "board",
    [
        Board(5, leaper="wazir", wrap="torus"),
        Board(3, 9, wrap="left-right", holes=["a1", "e2"]),
        Board(2, 12, leaper="king"),
        Board(8, 3, leaper="1,2+2,2"),
    ],
    ids=repr,
)
def test_surveys_and_the_endgame_need_no_colours(board):
    chance, start = random.Random(0), oracle.squares(board)[0]
    assert graph_of(board).colours is None
    swept = count_tours(board, start, method="sweep")
    assert count_tours(board, start, method="backtrack") == swept
    path = list(find_tour(board, start))
    clues = dict(chance.sample(list(enumerate(path, 1)), 6))
    unpruned = Search(board, start, clues=clues, prune=False)
    tours = list(iter(unpruned.next_tour, None))
    assert path in map(list, tours)
    assert list(iter_tours(board, start, clues=clues)) == tours
    assert count_tours(board, start, clues=clues) == len(tours)
    assert find_tour(board, start, clues=clues) in tours


# OEIS A140519 and A222199.
@pytest.mark.parametrize("method", ["sweep", "backtrack"])
@pytest.mark.parametrize(
    ("board", "published"),
    [(Board(4, leaper="king"), 2830), (Board(5, leaper="wazir", wrap="torus"), 23_580)],
    ids=repr,
)
def test_published_counts(board, published, method):
    assert count_tours(board, closed=True, method=method) == published


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    "board",
    [
        Board(31, wrap="torus"),
        Board(21, leaper="wazir", wrap="left-right"),
        Board(20, leaper="gnu"),
        Board(8, leaper="fiveleaper"),
        Board(4, 151, wrap="left-right"),
    ],
    ids=repr,
)
def test_merging_alone_finds_the_same_tour_on_both_back_ends(board, closed, monkeypatch):
    monkeypatch.delattr("knights._ask.find.race")
    tour = find_tour(board, closed=closed, backend="compiled")
    assert oracle.is_tour(board, tour, closed=closed)
    assert tour == find_tour(board, closed=closed, backend="python")


def test_a_king_cannot_come_back_through_a_gap_in_a_wall():
    board = Board(21, leaper="king", holes=[(10, col) for col in range(21) if col != 5])
    assert oracle.is_tour(board, find_tour(board))
    with pytest.raises(NoTourError, match=r"f11 .* is the only way to some of the squares"):
        find_tour(board, closed=True, timeout=60)


def test_no_cover_found_is_no_proof_where_there_are_odd_cycles(monkeypatch):
    cover = Merger.cover
    monkeypatch.setattr(Merger, "cover", lambda it: cover(it) if it.circuit.is_bipartite else 0)
    monkeypatch.setitem(sys.modules, "pysat", None)
    assert oracle.is_tour(TORUS, find_tour(TORUS, closed=True), closed=True)


@pytest.mark.parametrize("board", [TORUS, KING], ids=repr)
def test_a_tour_is_written_read_and_pickled_with_its_board(board):
    tour = find_tour(board, closed=True)
    assert tour.is_closed
    assert tour.squares.tolist() == [*map(list, tour)]
    assert tour.grid[tour.end] == len(tour)
    assert json.loads(tour.format("json"))["version"] == board.__getstate__()["version"] == 2
    assert Tour.parse(tour.format("json")) == pickle.loads(pickle.dumps(tour)) == tour
    for form in "grid", "algebraic", "pairs", "csv":
        assert Tour.parse(tour.format(form), board) == tour
    with pytest.raises(InvalidTourError, match="not a knight's move"):
        Tour(Board(board.rows, board.cols, holes=board.holes), tour.squares)


@pytest.mark.parametrize("board", [TORUS, KING], ids=repr)
def test_a_search_is_pickled_with_its_board(board):
    search = Search(board, "b2")
    search.next_tour()
    assert search.__getstate__()["version"] == 2
    assert pickle.loads(pickle.dumps(search)).next_tour() == search.next_tour()


def test_a_plain_board_is_still_stored_as_version_1():
    board = Board(4, leaper="wazir")
    assert board.__getstate__() == {"version": 1, "sides": (4, 4), "holes": [], "leaper": (0, 1)}
    assert Search(board).__getstate__()["version"] == 1
    assert find_tour(board).format("json").startswith('{"version":1,')


def test_a_wrapped_tour_has_no_shape_to_speak_of():
    tour = find_tour(TORUS)
    for method in tour.symmetries, tour.canonical, tour.turns, tour.crossings:
        with pytest.raises(InputError, match="without wrap, not on the 5x5 torus"):
            method()
    for wishes in {"symmetry": "half-turn"}, {"distinct": True}:
        with pytest.raises(InputError, match="without wrap"):
            iter_tours(TORUS, **wishes)


def test_a_square_may_have_64_moves_and_no_more():
    rook = Board(33, 35, leaper=[(0, length) for length in range(1, 32)])
    queen = Board(21, leaper=[(a * n, n) for a in (0, 1) for n in range(1, 9)])
    assert queen.accessibility.max() == 64
    assert oracle.is_tour(queen, next(iter_tours(queen)))
    with pytest.raises(LimitError, match=r"limit for that is 64 neighbours, but .* has 66"):
        iter_tours(rook)
    assert oracle.is_tour(rook, find_tour(rook))
