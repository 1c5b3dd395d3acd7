"""Random tours."""

import multiprocessing
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pytest

from knights import count_table, sample_tours
from memory import peak_memory

GROUP = "random tours"
MIB = 1 << 20


@pytest.fixture
def sample_alone(benchmark):
    """Times one sample in a fresh process, and gives it with that process's peak memory."""

    def sample(board, **options):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(sample_tours, 5, method="sweep").result()  # start-up is not timed
            options |= {"seed": 1, "threads": 2, "progress": False}
            tours = benchmark.pedantic(
                lambda: process.submit(sample_tours, board, **options).result()
            )
            peak = benchmark.extra_info["peak_bytes"] = process.submit(peak_memory).result()
        return tours, peak

    return sample


def case(name, board, count, most_mib, *, long=False, **options):
    return pytest.param(board, options, count, most_mib, id=name, marks=[pytest.mark.long] * long)


@pytest.mark.benchmark(group=GROUP)
@pytest.mark.parametrize(
    ("board", "options", "count", "most_mib"),
    [
        case("one closed tour of 8x8", 8, 1, 1536, closed=True),
        case("10,000 closed tours of 8x8", 8, 10_000, 1536, closed=True),
        case("one tour of 6x40", (6, 40), 1, 3072),
        case("100 closed of 8x8 in 200 MiB", 8, 100, 200, closed=True, memory="200MiB", long=True),
        case("100 of 6x40 in 600 MiB", (6, 40), 100, 600, memory="600MiB", long=True),
        case("10,000 of 8x8 from a1", 8, 10_000, 5120, start="a1", long=True),
    ],
)
def test_sampling(sample_alone, board, options, count, most_mib):
    tours, peak = sample_alone(board, count=count, **options)
    assert len(set(tours)) == count
    assert peak <= most_mib * MIB


@pytest.mark.long
@pytest.mark.benchmark(group=GROUP)
def test_100000_of_8x8_from_anywhere(sample_alone):
    """They start on each square as often as the table of counts says."""
    starts = Counter(tour.start for tour in sample_alone(8, count=100_000)[0])
    table = count_table(8, progress=False)
    expected = {square: 100_000 * table[square] / table.sum() for square in starts}
    assert len(starts) == 64
    # With 63 degrees of freedom, chi-squared passes 104 once in a thousand times.
    assert sum((starts[square] - mean) ** 2 / mean for square, mean in expected.items()) < 104
