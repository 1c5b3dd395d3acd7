"""Listing, finding, writing and checking tours."""

import random
from itertools import islice
from operator import methodcaller

import pytest

from knights import Board, InvalidTourError, Search, Tour, find_tour, iter_tours, to_array
from knights._cli import main

FORMATS = ["grid", "algebraic", "pairs", "json", "csv"]


@pytest.fixture(scope="module")
def large_tour():
    return find_tour(1000, closed=True)


@pytest.mark.benchmark(group="listing the closed tours from a corner of 6x6")
@pytest.mark.parametrize("order", ["warnsdorff", "accessibility", "fixed"])
def test_order(benchmark, order):
    def list_all():
        return sum(1 for _ in iter_tours(6, "a1", closed=True, order=order))

    assert benchmark(list_all) == 19_724  # OEIS A001230, both ways round


@pytest.mark.benchmark(group="listing a million tours from a corner of 8x8", min_rounds=2)
@pytest.mark.parametrize("order", ["warnsdorff", "accessibility"])
def test_million(benchmark, order):
    def millionth():
        return next(islice(iter_tours(8, (0, 0), order=order), 999_999, None))

    tour = benchmark(millionth)
    assert Tour(tour.board, tour.squares).start == (0, 0)


@pytest.mark.benchmark(group="listing a million tours from a corner of 8x8", min_rounds=2)
def test_to_array(benchmark):
    tours = list(islice(iter_tours(8, (0, 0)), 1_000_000))
    assert (benchmark(to_array, tours)[-1] == tours[-1].squares).all()


@pytest.mark.benchmark(group="finding")
def test_safe_moves_of_a_whole_game(benchmark):
    def play():
        search, chance = Search(8, "d4"), random.Random(0)
        while moves := search.safe_moves():
            search.push(chance.choice(moves))
        return search

    assert benchmark(play).tour is not None


@pytest.mark.benchmark(group="finding")
@pytest.mark.parametrize(
    ("board", "closed"),
    [
        pytest.param(Board(8), True, id="8x8 closed"),
        pytest.param(Board(1000), True, id="1000x1000 closed"),
        pytest.param(Board(999), False, id="999x999 open"),
        pytest.param(Board(300, holes=["d4", "e4"]), True, id="300x300 with two holes, closed"),
    ],
)
def test_find(benchmark, board, closed):
    squares = benchmark(lambda: find_tour(board, closed=closed).squares)
    assert Tour(board, squares).is_closed == closed


@pytest.mark.benchmark(group="writing a tour of 1000x1000")
@pytest.mark.parametrize("form", FORMATS)
def test_write(benchmark, large_tour, form):
    text = benchmark(large_tour.format, form)
    benchmark.extra_info["bytes_moved"] = len(text)
    assert Tour.parse(text) == large_tour


@pytest.mark.benchmark(group="writing a tour of 1000x1000")
def test_svg(benchmark, large_tour):
    text = benchmark(large_tour.svg)
    benchmark.extra_info["bytes_moved"] = len(text)
    assert "closed knight's tour of the 1000x1000 board" in text


@pytest.mark.benchmark(group="reading and checking a tour of 1000x1000", min_rounds=2)
@pytest.mark.parametrize("form", FORMATS)
def test_read(benchmark, large_tour, form):
    text = large_tour.format(form)
    benchmark.extra_info["bytes_moved"] = len(text)
    assert benchmark(Tour.parse, text) == large_tour


@pytest.mark.benchmark(group="reading and checking a tour of 1000x1000", min_rounds=2)
def test_numbered_lines(benchmark, large_tour):
    squares = enumerate(large_tour.format("algebraic").split(), 1)
    text = "".join(f"Move {step}: {square}\n" for step, square in squares)
    benchmark.extra_info["bytes_moved"] = len(text)
    assert benchmark(Tour.parse, text) == large_tour


@pytest.mark.benchmark(group="reading and checking a tour of 1000x1000", min_rounds=2)
def test_array(benchmark, large_tour):
    assert benchmark(Tour, large_tour.board, large_tour.squares) == large_tour


@pytest.mark.benchmark(group="reading and checking a tour of 1000x1000", min_rounds=2)
def test_faulty_pairs(benchmark, large_tour):
    pairs = large_tour.format("pairs").split()
    pairs[500_000], pairs[500_001] = pairs[500_001], pairs[500_000]
    fault = benchmark(pytest.raises, InvalidTourError, Tour.parse, " ".join(pairs), 1000)
    assert "from step 500000" in str(fault.value)


@pytest.mark.benchmark(group="files of grids", min_rounds=2)
@pytest.mark.parametrize(
    ("command", "side", "count", "status"),
    [("check", 7, 10_000, 0), ("draw", 7, 10_000, 2), ("draw", 200, 1, 0)],
)
def test_grids(benchmark, tmp_path, capfd, command, side, count, status):
    tours = islice(iter_tours(side), count) if count > 1 else [find_tour(side)]
    (file := tmp_path / "tours.txt").write_text("\n\n".join(map(str, tours)))
    assert benchmark(main, [command, str(file)]) == status


@pytest.mark.benchmark(group="the shape of 50,000 tours of 8x8", min_rounds=2)
@pytest.mark.parametrize("method", ["turns", "crossings", "symmetries", "canonical"])
def test_shape(benchmark, method):
    tours = list(islice(iter_tours(8, "a1"), 50_000))
    assert len(benchmark(lambda: list(map(methodcaller(method), tours)))) == len(tours)


@pytest.mark.benchmark(group="the graph of 950x950", min_rounds=2)
def test_graph(benchmark):
    assert len(benchmark(Board(950).graph)) == 950 * 950
