"""Symmetric and distinct tours."""

from itertools import islice

import pytest

from knights import count_tours, find_tour, iter_tours

GROUP = "symmetric closed tours"


@pytest.mark.benchmark(group=GROUP, min_rounds=2)
@pytest.mark.parametrize(
    ("board", "symmetry", "count"),
    [
        pytest.param(8, "half-turn", 2432932, id="counting 8x8, half turn"),
        pytest.param(10, "quarter-turn", 831804, id="counting 10x10, quarter turn"),
        pytest.param((8, 11), "half-turn", 8868635684, id="counting 8x11, half turn"),
    ],
)
def test_counting(benchmark, board, symmetry, count):
    assert benchmark(count_tours, board, closed=True, symmetry=symmetry) == count


@pytest.mark.benchmark(group=GROUP)
def test_listing_10000_of_8x8(benchmark):
    def list_some():
        return set(islice(iter_tours(8, closed=True, symmetry="half-turn"), 10_000))

    assert len(benchmark(list_some)) == 10_000


@pytest.mark.benchmark(group=GROUP)
@pytest.mark.parametrize("side", [30, 502], ids="finding {0}x{0}, quarter turn".format)
def test_finding(benchmark, side):
    tour = benchmark(find_tour, side, closed=True, symmetry="quarter-turn")
    assert "quarter-turn" in tour.symmetries(closed=True)
