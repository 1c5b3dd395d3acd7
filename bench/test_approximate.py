"""Approximate counts and samples. calibrate.py holds their errors against exact figures."""

import pytest

from command import run_command
from knights import approximate_count, sample_tours

pytestmark = pytest.mark.benchmark(group="approximations")

OPTIONS = {"closed": True, "seed": 1, "threads": 2, "progress": False}


@pytest.mark.parametrize(
    ("board", "error", "count"),
    [
        pytest.param(10, 0.01, 108 * 10**24, id="closed 10x10 to 1%"),
        pytest.param(20, 0.05, 217 * 10**144, id="closed 20x20 to 5%"),
        pytest.param(50, 0.05, 44 * 10**1070, id="closed 50x50 to 5%", marks=pytest.mark.long),
    ],
)
def test_counting(benchmark, board, error, count):
    found = benchmark.pedantic(lambda: approximate_count(board, error=error, **OPTIONS))
    assert 0 < found.error <= error
    assert found.value / count == pytest.approx(1, abs=4 * found.error)


def test_100_closed_tours_of_20x20(benchmark):
    tours = benchmark.pedantic(lambda: sample_tours(20, count=100, exact=False, **OPTIONS))
    assert len(set(tours)) == 100
    assert all(tour.is_closed for tour in tours)


@pytest.mark.parametrize(
    ("command", "expected", "times"),
    [
        ("count 10", "e26 ± ", 1),
        ("count 20 --error 5%", "e146 ± ", 1),
        ("sample 20 --count 100 --format algebraic", "\n", 100),
    ],
)
def test_the_command(benchmark, command, expected, times):
    run = benchmark.pedantic(
        run_command, [f"{command} --closed --approximate --seed 1 --threads 2"]
    )
    assert run.output.count(expected) == times
