"""Joined edges, other pieces, and graphs that come with no geometry."""

import random
from itertools import product

import pytest

from knights import Board, count_tours, find_tour, graphs

KING_8X8 = 961742089476282321684  # OEIS A140519
GRID_14X14 = 56126499620491437281263608  # OEIS A003763


def shuffled(board):
    chance, graph = random.Random(0), board.graph()
    return {square: graph[square] for square in chance.sample(list(graph), len(graph))}


@pytest.mark.benchmark(group="closed tours of boards and graphs, one thread", min_rounds=2)
@pytest.mark.parametrize("form", ["as a board", "as a shuffled graph"])
@pytest.mark.parametrize(
    ("board", "expected"),
    [
        pytest.param(Board(6, 8), 55488142, id="6x8"),
        pytest.param(Board(8, leaper="king"), KING_8X8, id="8x8 king"),
        pytest.param(Board(14, leaper="wazir"), GRID_14X14, id="14x14 wazir"),
    ],
)
def test_counting(benchmark, board, expected, form):
    count, on = (count_tours, board) if "board" in form else (graphs.count_tours, shuffled(board))
    assert benchmark(count, on, closed=True, threads=1) == expected


@pytest.mark.benchmark(group="finding a closed tour of other boards")
@pytest.mark.parametrize(
    "board",
    [Board(101, wrap="torus"), Board(60, leaper="gnu"), Board(8, leaper="fiveleaper")],
    ids=["101x101 torus", "60x60 gnu", "8x8 fiveleaper"],
)
def test_finding(benchmark, board):
    assert benchmark(find_tour, board, closed=True).is_closed


@pytest.mark.benchmark(group="finding a closed tour of other boards")
def test_the_knight_in_an_8x8x8_box(benchmark):
    def is_move(one, other):
        return sorted(abs(a - b) for a, b in zip(one, other, strict=True)) == [0, 1, 2]

    cells = list(product(range(8), repeat=3))
    box = {cell: [other for other in cells if is_move(cell, other)] for cell in cells}
    tour = benchmark(graphs.find_tour, box, closed=True)
    assert sorted(tour) == cells
    assert all(map(is_move, tour, tour[1:] + tour[:1]))
