"""Moves that are required or forbidden, the use of each move, and directed graphs."""

import pytest

from command import run_command
from knights import Board, count_moves, count_tours, find_tour, graphs

CYCLES_8X8 = 13267364410532  # OEIS A001230
WITH_D5_F4 = 3829168650830


@pytest.mark.benchmark(group="closed tours of 8x8, by their moves", min_rounds=2)
@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        pytest.param({}, CYCLES_8X8, id="all"),
        pytest.param({"using": ["d5-f4"]}, WITH_D5_F4, id="using d5-f4"),
        pytest.param({"avoiding": ["d5-f4"]}, CYCLES_8X8 - WITH_D5_F4, id="avoiding d5-f4"),
    ],
)
def test_counting(benchmark, moves, expected):
    assert benchmark(count_tours, 8, closed=True, **moves) == expected


@pytest.mark.long
@pytest.mark.benchmark(group="closed tours of 8x8, by their moves")
def test_the_use_of_each_move_of_the_chessboard(benchmark):
    uses = benchmark.pedantic(count_moves, [8], {"closed": True})
    assert uses[(3, 3), (4, 5)] == WITH_D5_F4
    assert sum(uses.values()) == 64 * CYCLES_8X8


@pytest.mark.benchmark(group="moves, as whole commands")
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("count 8 --closed --using d5-f4", f"{WITH_D5_F4}\n"),
        ("count 8 --closed --avoiding d5-f4", f"{CYCLES_8X8 - WITH_D5_F4}\n"),
        ("count 6 --closed --moves", "c4-d2 620\n"),
        pytest.param("count 8 --closed --moves", f"d5-f4 {WITH_D5_F4}\n", marks=pytest.mark.long),
        ("find 100 --using a1-b3 t50-v51 --avoiding e4-f6 --format algebraic", "t50"),
    ],
)
def test_the_command(benchmark, command, expected):
    assert expected in benchmark.pedantic(run_command, [command]).output


@pytest.mark.benchmark(group="the use of each move in the closed tours of 6x6", min_rounds=2)
@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_the_use_of_each_move(benchmark, method):
    assert sum(benchmark(count_moves, 6, closed=True, method=method).values()) == 36 * 9862


@pytest.mark.benchmark(group="a closed tour of 100x100 that cannot be tiled")
@pytest.mark.parametrize(
    ("board", "moves"),
    [
        pytest.param(Board(100, holes=["d4", "e4", "t50", "u50"]), {}, id="four holes"),
        pytest.param(
            Board(100),
            {"using": ["d4-e6", "t50-v51"], "avoiding": ["e4-f6", "u50-w51"]},
            id="four moves",
        ),
    ],
)
def test_finding(benchmark, board, moves):
    assert benchmark(find_tour, board, closed=True, **moves).is_closed


@pytest.mark.benchmark(group="whirling tours of 8x8, as a directed graph", min_rounds=2)
@pytest.mark.parametrize("method", ["sweep", "backtrack"])
def test_whirling_tours(benchmark, method):
    arcs = {
        (row, col): [(r, c) for r, c in moves if (row - 3.5) * (c - 3.5) > (col - 3.5) * (r - 3.5)]
        for (row, col), moves in Board(8).graph().items()
    }
    assert benchmark(graphs.count_tours, arcs, closed=True, directed=True, method=method) == 1120
