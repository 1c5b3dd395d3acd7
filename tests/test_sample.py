"""`sample_tours`: which tours it can give, how evenly, and within what limits."""

import functools
import math
import random
import threading
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings

import knights
import oracle
import splitting
from knights import (
    Board,
    InputError,
    LimitError,
    NoTourError,
    SearchTimeout,
    Tour,
    count_table,
    count_tours,
    graphs,
    iter_tours,
    sample_tours,
)
from knights._api.arguments import make_problem
from knights._model.task import without_clues
from knights._run.lottery import Lottery
from knights._sweep import choice, rewind, sampling
from knights._sweep.estimate import Course
from problems import problems, variants

WAZIR = {"leaper": (0, 1)}
HOLED = Board(5, 6, holes=[(0, 0), (2, 3)])
CASES = {
    "from anywhere": {"board": (3, 7)},
    "from a square": {"board": 5, "start": "a1"},
    "to a square": {"board": (4, 5), "end": "a1"},
    "between two": {"board": (3, 9), "start": "a1", "end": "i1"},
    "closed": {"board": (3, 12), "closed": True},
    "closed from a square": {"board": (5, 6), "closed": True, "start": "c3"},
    "closed to a square": {"board": (3, 10), "closed": True, "end": "b2"},
    "closed between two": {"board": (3, 12), "closed": True, "start": "f1", "end": "g3"},
    "holes": {"board": HOLED, "start": "b5"},
    "wazir": {"board": Board(4, 6, **WAZIR), "closed": True},
    "open wazir": {"board": Board(3, 4, **WAZIR)},
    "king": {"board": Board(3, 3, leaper="king")},
    "closed king": {"board": Board(3, 4, leaper="king"), "closed": True},
    "cylinder": {"board": Board(3, 5, wrap="left-right"), "start": "a1", "end": "c2"},
    "torus": {"board": Board(3, 4, wrap="torus", **WAZIR), "closed": True},
    "first steps": {"board": 5, "clues": {1: "a1", 2: "b3", 3: "a5"}},
    "last steps": {"board": 5, "clues": {24: "b3", 25: "a1"}},
    "a step of a cycle": {"board": (3, 10), "closed": True, "clues": {7: "c2"}},
    "steps of a cycle": {"board": (3, 12), "closed": True, "clues": {5: "a1", 6: "b3", 7: "d2"}},
}
FEW = ["from anywhere", "between two", "closed", "holes"]


@pytest.fixture
def in_halves(monkeypatch):
    monkeypatch.setattr(choice, "SPLIT_SECONDS", 0)


@pytest.fixture(
    params=[
        *(pytest.param(way, marks=pytest.mark.kernel) for way in ("whole", "halves", "slices")),
        "python",
        "backtrack",
    ]
)
def way(request, monkeypatch):
    """The keywords for each way to draw. Slices also have small chunks, and few layers kept."""
    if request.param in ("halves", "slices"):
        monkeypatch.setattr(choice, "SPLIT_SECONDS", 0)
    if request.param == "slices":
        splitting.in_slices(monkeypatch, 2)
        monkeypatch.setattr(rewind, "MOST_KEPT", 0)
        splitting.in_small_chunks(monkeypatch, 4096)
    if request.param == "backtrack":
        return {"method": "backtrack"}
    return {"method": "sweep", "backend": "python" if request.param == "python" else "compiled"}


@pytest.fixture
def every_ticket(monkeypatch):
    monkeypatch.setattr(Lottery, "draw", lambda self, total: list(range(total)))


def surprise(observed, weights):
    """Pearson's chi-squared, in standard deviations above its mean (Wilson and Hilferty)."""
    assert set(observed) <= set(weights)
    draws, total, freedom = sum(observed.values()), sum(weights.values()), len(weights) - 1
    expected = {key: draws * weight / total for key, weight in weights.items()}
    statistic = sum((observed[key] - mean) ** 2 / mean for key, mean in expected.items())
    return ((statistic / freedom) ** (1 / 3) - 1 + 2 / (9 * freedom)) / math.sqrt(2 / (9 * freedom))


def moves(tour, closed):
    squares = list(tour)
    return frozenset(map(frozenset, pairwise(squares + squares[:closed])))


@pytest.mark.parametrize(
    ("name", "way"),
    [
        # What a case asks of a tour's start and direction is met by code that all sweeps share.
        *(pytest.param(name, "whole", marks=pytest.mark.kernel) for name in CASES),
        *product(CASES, ["backtrack"]),
        *(pytest.param(*it, marks=pytest.mark.kernel) for it in product(FEW, ["halves", "slices"])),
        *product(FEW, ["python"]),
    ],
    indirect=["way"],
)
def test_tours_pass_a_chi_squared_test(name, way):
    case = CASES[name]
    tours = dict.fromkeys(iter_tours(**case), 1)
    drawn = sample_tours(**case, **way, count=10 * len(tours), seed=1)
    assert len(drawn) == 10 * len(tours) > 50
    assert abs(surprise(Counter(drawn), tours)) < 4


@pytest.mark.parametrize("name", ["from a square", "closed", "holes"])
def test_a_sampler_that_ignores_the_weights_fails_it(name):
    """It takes any move that can still be finished, however many tours each leads to."""
    tours, chance = list(iter_tours(**CASES[name])), random.Random(1)
    onward = {}
    for squares in map(tuple, tours):
        for step, square in enumerate(squares):
            onward.setdefault(squares[:step], {})[square] = None

    def draw():
        path = ()
        while path in onward:
            path += (chance.choice(list(onward[path])),)
        return path

    drawn = Counter(draw() for _ in range(10 * len(tours)))
    assert surprise(drawn, dict.fromkeys(map(tuple, tours), 1)) > 10


@functools.cache
def diagrams_of(name):
    return {moves(tour, CASES[name].get("closed", False)) for tour in iter_tours(**CASES[name])}


@pytest.mark.parametrize("name", CASES)
def test_every_tour_has_equally_many_tickets(name, way, every_ticket):
    """So the sample is exactly uniform. A direction that is free is left to a coin."""
    closed = CASES[name].get("closed", False)
    drawn = Counter(moves(tour, closed) for tour in sample_tours(**CASES[name], **way))
    assert set(drawn) == diagrams_of(name)
    assert len(set(drawn.values())) == 1


@pytest.mark.kernel
@pytest.mark.parametrize(
    "case",
    [
        {"board": 6, "closed": True},
        {"board": (5, 6), "start": "a1"},
        {"board": Board(4, leaper="king"), "closed": True},
        {"board": Board(4, wrap="torus"), "closed": True},
    ],
)
def test_every_ticket_where_blocks_are_larger(case, in_halves, every_ticket):
    drawn = Counter(sample_tours(**case, method="sweep"))
    assert set(drawn) == set(iter_tours(**case))
    assert len(set(drawn.values())) == 1


@settings(max_examples=120)
@given(problems() | variants())
def test_small_problems_give_their_own_tours_or_none(problem):
    tours = set(iter_tours(**problem))
    is_scattered = not without_clues(make_problem(**problem).task())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(choice, "SPLIT_SECONDS", 0)
        for keywords in ({}, {"method": "sweep"}, {"method": "sweep", "backend": "python"}):
            if keywords and is_scattered:
                continue
            if tours:
                assert set(sample_tours(**problem, **keywords, count=30, seed=0)) <= tours
            else:
                with pytest.raises(NoTourError):
                    sample_tours(**problem, **keywords)


def test_the_engines_find_for_themselves_that_there_is_none(way, no_quick_proofs):
    for case in (
        {"board": (4, 6), "closed": True},
        {"board": 5, "start": "a2"},
        {"board": (3, 10), "closed": True, "start": "a1", "end": "a2"},
    ):
        with pytest.raises(NoTourError):
            sample_tours(**case, **way)


def test_neighbours_in_a_sample_are_independent():
    tours = list(iter_tours((3, 10), closed=True))
    drawn = sample_tours((3, 10), closed=True, count=6000, seed=2)
    pairs = {(one, other): 1 for one in tours for other in tours}
    assert abs(surprise(Counter(zip(drawn[::2], drawn[1::2], strict=True)), pairs)) < 4


@pytest.mark.parametrize(
    ("backend", "split_seconds"),
    [
        pytest.param("compiled", 0, marks=pytest.mark.kernel),
        pytest.param("compiled", math.inf, marks=pytest.mark.kernel),
        ("python", math.inf),  # which has no halves
    ],
)
def test_starts_agree_with_the_table_where_counts_have_several_limbs(
    backend, split_seconds, monkeypatch
):
    board = Board(3, 180, **WAZIR) if backend == "python" else Board(3, 70)
    monkeypatch.setattr(choice, "SPLIT_SECONDS", split_seconds)
    total = count_tours(board)
    assert total > 2**90
    drawn = sample_tours(board, count=1500, seed=3, backend=backend)
    assert len(set(drawn)) == 1500
    for tour in drawn[:50]:
        assert oracle.is_tour(board, list(tour))
    # A start on the middle row, or in one of the first columns, is a fair test of each half.
    corners = {(row, col): count_tours(board, (row, col)) for row in (0, 1) for col in (0, 1)}
    weights = {square: 4 * ways >> (square[0] == 1) for square, ways in corners.items() if ways}
    weights["elsewhere"] = total - sum(weights.values())
    folded = [(min(r, 2 - r), min(c, board.cols - 1 - c)) for r, c in (t.start for t in drawn)]
    assert abs(surprise(Counter(s if s in weights else "elsewhere" for s in folded), weights)) < 4


@pytest.mark.kernel
def test_neighbouring_tickets_of_many_limbs_give_different_tours(in_halves, monkeypatch):
    def runs(self, total):
        assert total > 2**162
        firsts = 0, 2**54 - 50, 2**108 - 50, 2**162 - 50, total // 3, total - 100
        return sorted(first + x for first in firsts for x in range(100))

    monkeypatch.setattr(Lottery, "draw", runs)
    drawn = sample_tours((5, 50), "a1")
    assert len({Tour((5, 50), list(tour)) for tour in drawn}) == 600


@pytest.mark.kernel
def test_starts_on_a_wide_board_agree_with_the_table():
    table = count_table((6, 7))
    weights = {square: table[square] for square in oracle.squares(Board(6, 7))}
    starts = Counter(tour.start for tour in sample_tours((6, 7), count=8000, seed=4, threads=2))
    assert abs(surprise(starts, weights)) < 4


def test_scattered_clues_are_drawn_from_a_search(backend):
    case = {"board": 5, "clues": {1: "a1", 11: "c5"}}
    tours = dict.fromkeys(iter_tours(**case), 1)
    drawn = sample_tours(**case, count=30 * len(tours), seed=5, backend=backend)
    assert len(tours) > 5
    assert abs(surprise(Counter(drawn), tours)) < 4
    with pytest.raises(InputError, match="step numbers"):
        sample_tours(**case, method="sweep", backend=backend)
    with pytest.raises(LimitError, match="scattered clues"):
        sample_tours(8, clues={20: "e4"}, backend=backend)


def test_a_single_square_and_a_tour_that_is_all_given(backend):
    assert sample_tours(1, count=2, backend=backend) == [Tour(1, [(0, 0)])] * 2
    tour = knights.find_tour(5)
    assert sample_tours(5, clues=dict(enumerate(tour, 1)), backend=backend) == [tour]


def test_a_seed_repeats_a_sample(backend):
    def draw(seed):
        return sample_tours((3, 14), count=20, seed=seed, backend=backend)

    assert draw(0) == draw(0) != draw(1)
    assert draw(None) != draw(None)


def test_graphs(way):
    chance = random.Random(6)
    graph = {f"v{v}": [f"v{u}" for u in chance.sample(range(7), 3)] for v in range(7)}
    graph["hub"] = list(graph)
    for case in {"closed": True}, {"start": "v0", "end": "v1"}, {"end": "hub", "closed": True}:
        tours = dict.fromkeys(graphs.iter_tours(graph, **case, directed=False), 1)
        count = 8 * len(tours)
        drawn = graphs.sample_tours(graph, **case, **way, directed=False, count=count, seed=7)
        assert abs(surprise(Counter(drawn), tours)) < 4


def test_a_hub_with_more_edges_than_a_turn_takes(way):
    wheel = {"hub": range(11)} | {v: [(v + 1) % 11, (v - 1) % 11, "hub"] for v in range(11)}
    tours = dict.fromkeys(graphs.iter_tours(wheel), 1)
    drawn = graphs.sample_tours(wheel, **way, count=8 * len(tours), seed=8)
    assert abs(surprise(Counter(drawn), tours)) < 4


def test_the_smallest_graphs_and_clues_on_a_graph():
    assert graphs.sample_tours({"a": []}, count=2) == [("a",), ("a",)]
    pair = {1: [2], 2: [1]}
    assert set(graphs.sample_tours(pair, count=40, method="sweep", seed=0)) == {(1, 2), (2, 1)}
    with pytest.raises(NoTourError, match="three"):
        graphs.sample_tours(pair, closed=True)
    square = {1: [2, 4], 2: [3, 1], 3: [4, 2], 4: [1, 3]}
    drawn = graphs.sample_tours(square, clues={2: 1}, count=40, seed=0)
    assert set(drawn) == {(2, 1, 4, 3), (4, 1, 2, 3)}


@pytest.mark.parametrize(
    "keywords",
    [
        {"count": -1},
        {"count": 1.5},
        {"count": True},
        {"seed": "one"},
        {"seed": -1},
        {"progress": 3},
    ],
    ids=lambda keywords: next(iter(keywords)),
)
def test_bad_keywords(keywords):
    for call, subject in (sample_tours, 5), (graphs.sample_tours, {1: [2], 2: [1]}):
        with pytest.raises(InputError, match=next(iter(keywords))):
            call(subject, **keywords)


def test_none_may_be_asked_for():
    assert sample_tours(8, count=0) == []


def never(fraction):
    raise AssertionError("the sweep has begun")


def test_a_sample_too_large_to_return_is_refused_before_the_sweep():
    for keywords in {"count": 10**6, "memory": "200MiB"}, {"count": 10**12}, {"count": 10**5000}:
        with pytest.raises(LimitError, match=r"a sample of .* Draw fewer"):
            sample_tours(6, progress=never, **keywords)


def test_a_sweep_that_does_not_fit_is_refused(backend):
    for board, memory in (16, None), ((6, 300), "64MiB"):
        with pytest.raises(LimitError, match="memory"):
            sample_tours(board, closed=True, memory=memory, backend=backend, progress=never)


@pytest.mark.kernel
def test_little_memory_brings_slices(monkeypatch):
    swept, draw = [], sampling.draw_from_slice
    monkeypatch.setattr(sampling, "draw_from_slice", lambda *it: swept.append(1) or draw(*it))
    drawn = sample_tours(7, "a1", count=200, memory="70MiB", threads=1, method="sweep", seed=9)
    assert len(swept) > 1
    assert len({Tour(7, list(tour)) for tour in drawn}) == 200


@pytest.mark.kernel
def test_layers_that_outgrow_their_estimate_stop_it(monkeypatch):
    monkeypatch.setattr(Course, "peak", lambda *_, **__: 1)
    monkeypatch.setattr(rewind, "least_kept", lambda courses: 0)
    with pytest.raises(LimitError, match="outgrew"):
        sample_tours((6, 14), closed=True, memory="3MiB", method="sweep")


def test_progress_rises_to_one(way):
    fractions = []
    sample_tours((3, 12), count=50, progress=fractions.append, **way)
    assert fractions == sorted(fractions)
    assert fractions[0] >= 0
    assert fractions[-1] == 1
    assert any(0.5 < fraction < 1 for fraction in fractions)


@pytest.mark.parametrize("fraction", [0, 0.5, 0.9])
def test_an_interruption_leaves_no_thread(way, fraction):
    def interrupt(done):
        if done > fraction:
            raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        sample_tours((3, 12), count=3000, threads=2, progress=interrupt, **way)
    assert threading.active_count() == before


def test_a_time_out(way):
    with pytest.raises(SearchTimeout):
        sample_tours((3, 12), timeout=0, **way)


@pytest.mark.parametrize("seed", range(20))
def test_checkpoints_visit_every_layer_within_their_room(seed):
    chance = random.Random(seed)
    growth = chance.choice([1, 1.01, 1.3])
    sizes = [0, *(chance.uniform(1, 2) * growth**x for x in range(chance.randint(1, 150)))]
    room = chance.choice([1, 1, 3, 1000]) * rewind.least_kept(
        [Course([], np.array([*sizes[1:], 0]), None)]
    )
    kept, made = {0}, 0
    visits = rewind.visits(sizes, room)
    for wanted, stops in zip(reversed(range(len(sizes))), visits, strict=True):
        assert stops[0] in kept
        assert stops == sorted({*stops, wanted})
        assert stops[-1] == wanted
        kept = {*kept, *stops} - {wanted}
        assert sum(sizes[layer] for layer in kept) <= room * 1.000001
        made += sum(sizes[stops[0] + 1 : wanted + 1])
    assert made <= sum(sizes) * (1.000001 if room >= sum(sizes) else 12)
