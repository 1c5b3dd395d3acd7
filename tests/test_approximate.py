"""`approximate_count` and `sample_tours(exact=False)`. test_crowd.py has their engine."""

import math
from itertools import pairwise

import pytest

import oracle
from knights import (
    Approximation,
    Board,
    InputError,
    LimitError,
    NoTourError,
    SearchTimeout,
    approximate_count,
    count_tours,
    graphs,
    sample_tours,
)

PROBLEMS = [
    {"board": (5, 6)},
    {"board": (6, 7), "closed": True},
    {"board": (6, 7), "closed": True, "start": (2, 2)},
    {"board": (6, 7), "closed": True, "start": (2, 2), "end": (3, 4), "using": ["c4-e3"]},
    {"board": (5, 7), "end": (0, 0)},
    {"board": 6, "start": (0, 0), "end": (2, 3)},
    {"board": 6, "clues": {1: (0, 0), 2: (1, 2), 3: (3, 3)}},
    {"board": 6, "using": [((2, 2), (3, 4))], "avoiding": [((0, 1), (2, 2))]},
    {"board": Board(6, holes=[(0, 0), (2, 3)])},
    {"board": Board(4, leaper="king", wrap="left-right"), "closed": True},
]


@pytest.fixture
def never_exact(monkeypatch):
    monkeypatch.setattr("knights._crowd.seconds_for", lambda *arguments: 0)


def complete(size):
    return {vertex: range(size) for vertex in range(size)}


@pytest.mark.kernel
@pytest.mark.usefixtures("never_exact")
@pytest.mark.parametrize("problem", PROBLEMS)
def test_it_counts_and_draws_what_count_tours_counts(problem):
    found = approximate_count(**problem, error=0.05, seed=1)
    assert 0 < found.error <= 0.05
    assert found.value == pytest.approx(count_tours(**problem), rel=3 * found.error)

    steps = {name: problem[name] for name in problem.keys() & {"start", "end", "closed", "clues"}}
    tours = sample_tours(**problem, count=6, exact=False, seed=1)
    assert len(set(tours)) == 6
    assert all(oracle.is_tour(tour.board, tour, **steps) for tour in tours)
    if "avoiding" in problem:
        for moves in ({*map(frozenset, pairwise(tour))} for tour in tours):
            assert frozenset(*problem["using"]) in moves
            assert frozenset(*problem["avoiding"]) not in moves


@pytest.mark.kernel
def test_a_board_past_exact_counting():
    fractions = []
    found = approximate_count(10, closed=True, error=0.03, seed=1, progress=fractions.append)
    assert found.value == pytest.approx(1.08e26, rel=0.09)
    assert found == approximate_count(10, closed=True, error=0.03, seed=1, threads=1)
    assert found != approximate_count(10, closed=True, error=0.03)
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    tours = sample_tours(10, closed=True, count=3, exact=False, seed=1)
    assert all(oracle.select(Board(10), [list(tour)], closed=True) for tour in tours)
    assert tours == sample_tours(10, closed=True, count=3, exact=False, seed=1)


@pytest.mark.kernel
@pytest.mark.parametrize("directed", [False, True])
def test_graphs(directed):
    found = graphs.approximate_count(complete(18), directed=directed, error=0.05, seed=1)
    assert found.error > 0
    assert found.value == pytest.approx(math.factorial(18), rel=3 * found.error)
    [tour] = graphs.sample_tours(complete(18), 5, directed=directed, using=[(5, 3)], exact=False)
    assert (tour[:2], sorted(tour)) == ((5, 3), list(range(18)))


@pytest.mark.kernel
@pytest.mark.usefixtures("never_exact")
def test_a_small_crowd_survives_a_sparse_directed_graph(monkeypatch):
    monkeypatch.setattr("knights._crowd.SIZES", (4096,))
    arcs = Board(8).graph()
    found = graphs.approximate_count(arcs, closed=True, directed=True, error=0.05, seed=1)
    assert found.value == pytest.approx(2 * 13_267_364_410_532, rel=3 * found.error)


@pytest.mark.parametrize(
    ("board", "closed", "count"),
    [(1, False, 1), (2, False, 0), ((3, 4), False, 16), (5, False, 1728), (99, True, 0)],
)
def test_a_quicker_count_is_exact(backend, board, closed, count):
    assert approximate_count(board, closed=closed, backend=backend) == Approximation(count, 0)


@pytest.mark.kernel
def test_a_small_error_makes_an_exact_count_the_quicker():
    assert approximate_count(7, error=0.5).error > 0
    assert approximate_count(7, error=0.001) == Approximation(165_575_218_320, 0)


def test_no_tour_to_draw():
    with pytest.raises(NoTourError):
        sample_tours(99, closed=True, exact=False)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (106 * 10**24 + 12345, 0.01, "1.06e26 ± 1.0%"),
        (106 * 10**24, 0.009999, "1.06e26 ± 1.0%"),
        (10_612 * 10**22, 0.003, "1.061e26 ± 0.30%"),
        (6_543, 0.05, "6.5e3 ± 5.0%"),
        (9_996, 0.1, "1.0e4 ± 10%"),
        (7, 0.4, "7e0 ± 40%"),
        pytest.param(44 * 10**5000, 0.047, "4.4e5001 ± 4.7%", id="long"),
        pytest.param(10**5000, 0, "1" + "0" * 5000, id="long and exact"),
    ],
)
def test_only_an_exact_count_shows_every_digit(value, error, text):
    assert str(Approximation(value, error)) == text
    assert repr(Approximation(value, error)) == f"<Approximation: {'exactly ' * (not error)}{text}>"


@pytest.mark.parametrize("error", [0, 1, 5, -0.1, math.nan, "1%", None, True])
def test_a_bad_error(error):
    with pytest.raises(InputError, match="error must be a number between 0 and 1"):
        approximate_count(5, error=error)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exact": "no"}, "exact must be True or False"),
        ({"exact": False, "method": "sweep"}, "takes no method"),
        ({"exact": False, "clues": {5: "c3", 21: "d4"}}, "knows no step numbers"),
    ],
)
def test_what_an_approximation_cannot_take(options, words):
    with pytest.raises(InputError, match=words):
        sample_tours(10, **options)


def test_limits_and_time_outs():
    with pytest.raises(LimitError, match="200x200 are past the reach of approximation"):
        approximate_count(200)
    with pytest.raises(SearchTimeout):
        approximate_count(40, timeout=0.01)
    with pytest.raises(SearchTimeout):
        sample_tours(40, exact=False, timeout=0.01)
