"""The engine of approximate counts and samples, on graphs that could also be counted exactly."""

import math
import random
import statistics
import threading
from collections import Counter
from dataclasses import replace
from itertools import combinations, islice, pairwise

import numpy as np
import pytest
from hypothesis import given, settings

import oracle
from knights import Board, LimitError, SearchTimeout, _crowd, count_tours
from knights._api.arguments import make_problem
from knights._model.cycles import CycleGraph, cycle_graph
from knights._run.lottery import Lottery
from knights._run.settings import make_settings
from problems import variants

CLOSED_8X8 = 13_267_364_410_532


def graph_of(board, start=None, end=None, closed=False):
    return cycle_graph(make_problem(board, start, end, closed).task(), make_settings().allowance())


def estimate(graph, error=1, seed=0, report=lambda fraction: None, **options):
    options = make_settings(**{"threads": 1} | options)
    return _crowd.estimate(graph, error, random.Random(seed), options, report)


def sample(graph, count, backend):
    options = make_settings(backend=backend, threads=1)
    lottery = Lottery(count, 0, random.Random(0), options.deadline)
    batches = _crowd.sample_cycles(graph, lottery, options, lambda fraction: None)
    return [frozenset(map(frozenset, cycle.tolist())) for batch in batches for cycle in batch]


def counts_of_runs(graph, size, runs, backend="compiled"):
    options, order = make_settings(backend=backend, threads=1), _crowd.order_of(graph)
    runner = _crowd._Runner(graph, order, random.Random(0), options, lambda fraction: None)
    return [math.exp(run.log_count) * graph.tours_each for run in islice(runner.runs(size), runs)]


@pytest.mark.parametrize("backend", [pytest.param("compiled", marks=pytest.mark.kernel), "python"])
@settings(max_examples=30)
@given(variants().filter(lambda problem: len(oracle.squares(problem["board"])) in range(3, 8)))
def test_a_crowd_with_room_for_every_state_is_exact(backend, problem):
    del problem["clues"]
    if problem["start"] == problem["end"]:
        problem["end"] = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_crowd, "SIZES", [20_000])
        found = estimate(graph_of(**problem), backend=backend)
    assert found == (len(oracle.all_tours(**problem)), 0)


@pytest.mark.parametrize("closed", [False, True])
def test_required_edges(backend, closed):
    board = Board(3, 4, leaper=(0, 1))
    tours = [
        [4 * row + col for row, col in tour] for tour in oracle.all_tours(board, closed=closed)
    ]
    used = [{*map(frozenset, pairwise(tour + tour[:closed]))} for tour in tours]
    for required in [(0, 1)], [(1, 5), (6, 7)], [(1, 5), (4, 5), (5, 6)]:
        graph = replace(graph_of(board, closed=closed), required=frozenset(required))
        expected = sum({*map(frozenset, required)} <= edges for edges in used)
        assert estimate(graph, backend=backend) == (expected, 0)


def test_a_run_is_unbiased_even_in_a_crowd_that_often_dies(backend):
    counts = counts_of_runs(graph_of((4, 5)), 3, 2000 if backend == "compiled" else 150, backend)
    error = statistics.stdev(counts) / math.sqrt(len(counts))
    assert 0 in counts
    assert abs(statistics.mean(counts) - 164) < 3 * error < 50


def test_both_back_ends_estimate_a_count(backend):
    tours, error = estimate(graph_of(6, closed=True), backend=backend)
    assert 0 < error < 0.03
    assert tours == pytest.approx(9862, rel=3 * error)


@pytest.mark.kernel
def test_the_error_is_true():
    """A share of bench/calibrate.py, with as few runs as there ever are."""
    problems = [
        {"board": (6, 7), "closed": True},
        {"board": (5, 6)},
        {"board": (5, 7), "start": "a1"},
        {"board": (3, 14)},
        {"board": Board(6, holes=["a1", "c4"])},
        {"board": Board(4, leaper="king"), "start": "a1", "end": "c2"},
        {"board": Board(4, 5, wrap="left-right"), "closed": True},
        {"board": Board(6, leaper=(0, 1))},
    ]
    misses = []
    for number, problem in enumerate(problems):
        graph, exact = graph_of(**problem), count_tours(**problem)
        for seed in range(8):
            tours, error = estimate(graph, seed=8 * number + seed)
            misses.append((tours - exact) / (error * tours))
    assert sum(abs(miss) < 2 for miss in misses) >= 0.9 * len(misses)
    assert max(map(abs, misses)) < 4
    assert 0.75 < math.sqrt(statistics.mean(miss**2 for miss in misses)) < 1.25


@pytest.mark.kernel
@pytest.mark.parametrize("closed", [False, True])
def test_the_look_ahead_keeps_the_variance_low(closed):
    """A fault in it biases nothing, so only this can show one. With no Gaussian part it is 0.6."""
    counts = counts_of_runs(graph_of(14, closed=closed), 128, 60)
    assert statistics.variance(counts) / statistics.mean(counts) ** 2 < 0.13


def test_runs_that_agree_exactly_are_not_taken_for_a_proof():
    tours, error = estimate(CycleGraph(7, np.array([*combinations(range(7), 2)] * 2, np.int32)))
    assert error > 0
    assert tours == pytest.approx(2**7 * math.factorial(6) // 2, rel=3 * error)


@pytest.mark.parametrize("count", [1, 9862, CLOSED_8X8, 7**100, 7**5000], ids=math.log)
def test_counts_may_pass_the_range_of_a_float(count):
    assert _crowd._whole_exp(math.log(count)) / count == pytest.approx(1, rel=1e-9)


def test_a_crowd_that_dies_out_proves_nothing(backend, monkeypatch):
    monkeypatch.setattr(_crowd, "SIZES", [16, 64])
    graph = graph_of((4, 12), closed=True)
    with pytest.raises(LimitError, match=r"64 states die out\. That does not prove"):
        estimate(graph, backend=backend)
    with pytest.raises(LimitError, match="die out"):
        sample(graph, 1, backend)


@pytest.mark.kernel
def test_a_crowd_grows_until_its_runs_agree(monkeypatch):
    monkeypatch.setattr(_crowd, "SIZES", [16])
    with pytest.raises(LimitError, match="16 states disagree"):
        estimate(graph_of(8, closed=True))
    monkeypatch.setattr(_crowd, "SIZES", [16, 256])
    tours, error = estimate(graph_of(8, closed=True))
    assert tours == pytest.approx(CLOSED_8X8, rel=3 * error)


def test_graphs_with_no_cycle(backend):
    for graph in graph_of(3), graph_of((3, 4), closed=True), graph_of(5, "a1", "a3", closed=True):
        assert estimate(graph, backend=backend) == (0, 0)
        assert sample(graph, 3, backend) == []


@pytest.mark.parametrize(
    ("board", "options", "words"),
    [
        (170, {}, "113,568 moves where the limit is 100,000"),
        (130, {}, r"a frontier of \d+ vertices where the limit is 400"),
        (60, {"memory": "4MiB"}, "approximating the .* would need about"),
    ],
)
def test_limits(board, options, words):
    with pytest.raises(LimitError, match=words):
        estimate(graph_of(board, closed=True), **options)


@pytest.mark.kernel
def test_the_error_is_reached_with_progress_and_a_seed_repeats_on_any_threads():
    graph, fractions = graph_of(8, closed=True), []
    found = estimate(graph, 0.015, report=fractions.append)
    assert 0.014 < found.error <= 0.015
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.1 < 0.9 < fractions[-1] <= 1
    assert estimate(graph, 0.015, threads=2) == found != estimate(graph, 0.015, seed=1)


@pytest.mark.kernel
def test_at_the_time_out_there_is_a_figure_only_if_its_error_can_be_told():
    def until(done, error):
        def report(fraction):
            if fraction >= done:
                options.deadline.seconds = 0
                options.deadline.restart()

        options = make_settings(threads=1)
        return _crowd.estimate(graph_of(6), error, random.Random(0), options, report)

    with pytest.raises(SearchTimeout):
        until(0.9, error=1)
    tours, error = until(0.1, error=0.003)
    assert error > 0.006
    assert tours == pytest.approx(6_637_920, rel=3 * error)


def test_ctrl_c_stops_a_long_run(backend, monkeypatch):
    def interrupt(fraction):
        raise KeyboardInterrupt

    monkeypatch.setattr(_crowd, "SIZES", [65_536])
    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        estimate(graph_of(20), report=interrupt, backend=backend, threads=2)
    assert threading.active_count() == before


@pytest.mark.parametrize("start", [None, (0, 0)])
def test_samples_are_tours(backend, start):
    board = Board(4, 5, leaper=(0, 1))
    walks = ([20, *(5 * row + col for row, col in it), 20] for it in oracle.all_tours(board, start))
    cycles = sample(graph_of(board, start), 20, backend)
    assert len(cycles) == 20
    assert set(cycles) <= {frozenset(map(frozenset, pairwise(walk))) for walk in walks}


@pytest.mark.kernel
def test_samples_are_nearly_uniform_though_states_are_dropped(monkeypatch):
    monkeypatch.setattr(_crowd, "SIZES", [32])
    graph = graph_of((4, 5))
    assert estimate(graph).error > 0
    times = Counter(sample(graph, 82 * 25, "compiled"))
    assert len(times) == 82
    # With 81 degrees of freedom, chi-squared passes 126 once in a thousand times.
    assert sum((each - 25) ** 2 / 25 for each in times.values()) < 126
