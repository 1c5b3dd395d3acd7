"""Counts, with their peak memory.

Totals are from OEIS A165134, A193055 and A306283, and for 8x32 from Knuth's pre-fascicle 8A. The
other values are from an independent counter, which works modulo 2**64.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest

from knights import Board, count_tours

CLOSED_8X8 = 13_267_364_410_532
FROM_A1_8X8 = 1_222_177_251_161_336
CLOSED_8X32 = 2989043104279785843506369864414419975166020125721505674144076449194991145270100
CLOSED_5XN_LOW_BITS = {
    20: 16141365514593119566,
    50: 6521964260304833514,
    100: 9408467573966399008,
    200: 17518563588252034490,
    1000: 888856573828964732,
}
STRIP_LOW_BITS = {
    "3x2000": 10217788333802773888,
    "3x20000": 2854163707500388032,
    "5x200": 11160574009064801976,
    "6x40": 9364790416295221008,
}


def case(name, board, expected, *, long=False, **options):
    return pytest.param(board, options, expected, id=name, marks=[pytest.mark.long] * long)


@pytest.mark.benchmark(group="counts, two threads")
@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        case("7x7 from every square", 7, 165_575_218_320),
        case("7x8 with two holes", Board(7, 8, holes=["b2", "f1"]), 7_383_398_887, start="e6"),
        case("8x8 from a1", 8, FROM_A1_8X8, start="a1", long=True),
        case("8x8 from d4", 8, 257_116_424_337_910, start="d4", long=True),
        case("8x8 from every square", 8, 19_591_828_170_979_904, long=True),
        case("8x32 closed", "8x32", CLOSED_8X32, closed=True, long=True),
    ],
)
def test_count(count_alone, board, options, expected):
    assert count_alone(board, threads=2, **options) == expected


@pytest.mark.benchmark(group="threads")
@pytest.mark.parametrize("threads", [1, 2], ids=["one thread", "two threads"])
@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        case("6x6 from b5 by backtracking", 6, 173_402, start="b5", method="backtrack"),
        case("6x6 from every square by backtracking", 6, 6_637_920, method="backtrack"),
        case("7x8 closed", "7x8", 34_524_432_316, closed=True),
        case("8x8 closed", 8, CLOSED_8X8, closed=True, long=True),
    ],
)
def test_threads(count_alone, board, options, expected, threads):
    assert count_alone(board, threads=threads, **options) == expected


@pytest.mark.benchmark(group="growth with length, two threads")
@pytest.mark.parametrize(
    "length",
    [20, 50, 100, 200, pytest.param(1000, marks=pytest.mark.long)],
    ids="5x{} closed".format,
)
def test_growth(count_alone, length):
    assert count_alone((5, length), closed=True, threads=2) % 2**64 == CLOSED_5XN_LOW_BITS[length]


@pytest.mark.long
@pytest.mark.benchmark(group="strips from every square, two threads")
@pytest.mark.parametrize("board", ["3x2000", "3x20000", "5x200", "6x40"])
def test_strip(count_alone, board):
    assert count_alone(board, threads=2) % 2**64 == STRIP_LOW_BITS[board]


@pytest.mark.benchmark(group="small counts")
def test_5x5_from_a_corner(benchmark):
    assert benchmark(count_tours, 5, start=(0, 0)) == 304


@pytest.mark.benchmark(group="work folder, two threads, 1 GiB allowed")
@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        case("7x8 closed", "7x8", 34_524_432_316, closed=True),
        case("5x100 closed", "5x100", CLOSED_5XN_LOW_BITS[100], closed=True, long=True),
        case("8x8 from a1", 8, FROM_A1_8X8, start="a1", long=True),
    ],
)
def test_work_folder(count_alone, tmp_path, board, options, expected):
    count = count_alone(board, threads=2, memory="1GiB", workdir=tmp_path, **options)
    assert count % 2**64 == expected


@pytest.fixture
def cluster():
    from distributed import Client, LocalCluster

    workers = {"n_workers": 2, "threads_per_worker": 1}
    with (
        LocalCluster(**workers, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        client.run(count_tours, 5, method="sweep")  # start-up is not timed
        yield client


@pytest.fixture
def pool():
    with ThreadPoolExecutor(2) as threads:
        yield threads


@pytest.mark.benchmark(group="slices on two workers of one thread, with 1.5 GiB each")
@pytest.mark.parametrize(("workers", "memory"), [("cluster", "1.5GiB"), ("pool", "3GiB")])
@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        case("6x8 closed", "6x8", 55_488_142, closed=True),
        case("8x8 from every square", 8, 19_591_828_170_979_904, long=True),
    ],
)
def test_executor(benchmark, request, board, options, expected, workers, memory):
    executor = request.getfixturevalue(workers)
    options = {**options, "executor": executor, "memory": memory, "threads": 2, "progress": False}
    assert benchmark.pedantic(count_tours, (board,), options) == expected
