import itertools
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from knights import Board, find_tour, graphs, iter_tours
from knights._api.arguments import make_problem
from knights._proofs import find_obstacle, rectangle_obstacle
from problems import WRAPS

LEAPERS = [(1, 2), (1, 2), (0, 1), (0, 1), (1, 1), (0, 2), (1, 3), (2, 3), (0, 3)]


def obstacle(board, **wishes):
    return find_obstacle(make_problem(board, **wishes).task())


@st.composite
def walks(draw):
    """A board made of the squares of a random walk, and so with that walk as a tour."""
    whole = Board(
        draw(st.integers(1, 8)), draw(st.integers(1, 8)), leaper=draw(st.sampled_from(LEAPERS))
    )
    free = oracle.squares(whole)
    path = []
    for _ in range(draw(st.integers(1, 40))):
        moves = [square for square in free if not path or oracle.is_move(whole, path[-1], square)]
        if moves:
            path.append(draw(st.sampled_from(moves)))
            free.remove(path[-1])
    return Board(whole.rows, whole.cols, holes=free, leaper=whole.leaper), path


@settings(max_examples=300)
@given(walks(), st.data())
def test_nothing_stands_in_the_way_of_a_known_tour(walk, data):
    board, path = walk
    steps = data.draw(st.sets(st.sampled_from([1, len(path)]) | st.integers(1, len(path))))
    clues = {step: path[step - 1] for step in steps}
    for closed in {False, oracle.is_tour(board, path, closed=True)}:
        assert obstacle(board, closed=closed, clues=clues) is None


@pytest.mark.parametrize("leaper", [(1, 2), (0, 1), (1, 1)])
def test_no_tour_of_a_tiny_rectangle_is_denied(leaper):
    for rows, cols in itertools.product(range(1, 13), repeat=2):
        if rows * cols <= 12:
            board = Board(rows, cols, leaper=leaper)
            for path in oracle.all_tours(board):
                closed = oracle.is_tour(board, path, closed=True)
                assert obstacle(board, closed=closed, clues=dict(enumerate(path, 1))) is None


@pytest.mark.usefixtures("no_quick_proofs")
@pytest.mark.parametrize(
    "shape", [(3, 7), (8, 3), (3, 9), (3, 10), (10, 3), (4, 5), (6, 4), (5, 5), (5, 6)], ids=str
)
def test_no_theorem_denies_the_ends_of_a_tour_of_a_narrow_rectangle(shape, monkeypatch):
    ends = {(tour.start, tour.end) for tour in iter_tours(shape)}
    monkeypatch.undo()  # The tours are listed without the proofs, which are now put to the test.
    assert ends
    for pair in ends:
        closings = {False, oracle.is_move(Board(*shape), *pair)}
        for start, end, closed in itertools.product((None, pair[0]), (None, pair[1]), closings):
            assert obstacle(shape, start=start, end=end, closed=closed) is None


@pytest.mark.parametrize("leaper", sorted(set(LEAPERS)), ids=str)
def test_a_straight_run_of_jumps_is_not_too_far(leaper):
    for moves in range(1, 20):
        path = [(step * leaper[0], step * leaper[1]) for step in range(moves + 1)]
        whole = Board(path[-1][0] + 1, path[-1][1] + 1)
        holes = {*oracle.squares(whole)} - {*path}
        board = Board(whole.rows, whole.cols, holes=holes, leaper=leaper)
        assert obstacle(board, start=path[0], end=path[-1]) is None


@pytest.mark.parametrize("shape", [(3, 3), (3, 5), (6, 3), (4, 4)])
def test_the_rectangles_without_tours_have_none(shape):
    assert obstacle(shape)
    assert not oracle.all_tours(Board(*shape))


@pytest.mark.parametrize("wrap", [None, *WRAPS])
def test_four_lines_deny_no_tour_whatever_the_holes_piece_and_joined_edges(wrap):
    chance, denied = random.Random(0), 0
    for _ in range(500):
        sides = chance.sample([4, chance.randint(2, 6)], 2)
        start, end, *holes = chance.sample(oracle.squares(Board(*sides)), chance.randint(2, 6))
        leaper = chance.choice(["knight", "knight", "1,2+1,4", "1,2+2,3", "1,2+1,1", "1,2+0,3"])
        board = Board(*sides, holes=holes, leaper=leaper, wrap=wrap)
        wishes = {
            "start": start,
            "end": chance.choice([None, end]),
            "closed": chance.random() < 0.4,
        }
        if "on a board of four" in (rectangle_obstacle(make_problem(board, **wishes).task()) or ""):
            denied += 1
            assert next(graphs.iter_tours(board.graph(), **wishes), None) is None, (board, wishes)
    assert (denied > 10) == (wrap != "torus")


def test_closed_tours_of_a_cylinder_are_found_unless_a_quick_proof_denies_them():
    for rows, cols in itertools.product(range(2, 8), range(3, 12)):
        board = Board(rows, cols, wrap="left-right")
        assert bool(obstacle(board, closed=True)) == (rows in (2, 4) and cols % 2 == 0)
        assert obstacle(board, closed=True) or find_tour(board, closed=True)


def test_closed_tours_are_denied_exactly_where_schwenk_says():
    for rows, cols in itertools.product(range(1, 14), repeat=2):
        m, n = sorted((rows, cols))
        impossible = m * n % 2 == 1 or m in (1, 2, 4) or (m == 3 and n in (4, 6, 8))
        assert bool(obstacle((rows, cols), closed=True)) == impossible


@pytest.mark.parametrize(
    ("board", "wishes", "words"),
    [
        (1, {"closed": True}, "at least three squares"),
        (101, {"closed": True}, "5101 of one and 5100 of the other"),
        (Board(8, holes=["a1", "h8"]), {}, "32 of one and 30 of the other"),
        (5, {"start": "a2"}, "the start on a2 (row 4, column 1) is on the rarer"),
        (5, {"clues": {2: "a1"}}, "step 2 on a1 (row 5, column 1) is on the commoner"),
        (8, {"start": "a1", "end": "h8"}, "have the same colour"),
        (8, {"clues": {3: "a1", 5: "a2"}}, "have different colours"),
        (8, {"clues": {3: "a1", 5: "h8"}}, "in 2 moves"),
        (8, {"start": "a1", "end": "a2", "closed": True}, "in 1 move to close the tour"),
        (3, {}, "no move leads to or from b2"),
        ((2, 9), {}, "a tour has only two ends"),
        (Board(6, holes=["b3", "f5"]), {"closed": True}, "a1 (row 6, column 1) has only one"),
        (Board(6, holes=["b3"]), {"start": "c3", "end": "d4"}, "must already have one on c3"),
        (Board(6, holes=["b3"]), {"clues": {5: "a1"}}, "cannot be step 5"),
        (Board(8, leaper=(1, 3)), {}, "in pieces"),
        (Board(6, 14, holes=itertools.product(range(6), (6, 7))), {}, "in pieces"),
        ((4, 9), {"end": (1, 0)}, "four rows"),
        ((9, 4), {"start": (0, 2)}, "four columns"),
        ((5, 10**9), {"start": (2, 1), "end": (0, 2)}, "both must be joined to the start on b3"),
        ((20, 3), {"start": (0, 1), "end": (17, 1)}, "both must be joined to the end on b3"),
        ((4, 9), {"closed": True}, "Schwenk"),
        (Board(4, 10**9, wrap="left-right"), {"closed": True}, "a closed tour has no"),
        (Board(10**9, 4, wrap="top-bottom"), {"start": (9, 1)}, "four columns"),
        (Board(4, 10**9, holes=["g1", "m2"]), {"closed": True}, "four rows"),
        (Board(2, 10**9, wrap="left-right"), {}, "in pieces"),
    ],
)
def test_reasons(board, wishes, words):
    assert words in obstacle(board, **wishes)


@pytest.mark.parametrize(
    ("board", "possible"),
    [
        (Board(10**9), True),
        (Board(10**9, holes=[(5, 5)]), True),
        (Board(10**9, leaper=(2, 3)), True),
        (Board(10**9, leaper=(3, 6)), False),
        (Board(10**9, holes=[(1, 2), (2, 1)]), False),
        (Board(2, 10**9), False),
        (Board(9, leaper=(1, 10**9)), False),
    ],
)
def test_huge_boards_take_no_memory(board, possible):
    tracemalloc.start()
    reason = obstacle(board)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (reason is None) == possible
    assert peak < 1_000_000
