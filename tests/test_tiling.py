"""Whole rectangles, which `find_tour` builds from blocks."""

import random
from itertools import product

import numpy as np
import pytest

from knights import Board, NoTourError, find_tour
from knights._ask import find as ladder
from knights._finders.tiling import MAX_TILE

pytestmark = pytest.mark.kernel


@pytest.fixture(autouse=True)
def _only_tiling(monkeypatch):
    """Fail if tiling gives up, which the slower methods would otherwise hide."""
    monkeypatch.setattr(ladder, "MAX_MERGED", MAX_TILE)


def assert_tour(tour, shape, start=None, end=None, closed=False):
    squares = tour.squares.astype(np.int64)
    visits = np.bincount(np.ravel_multi_index(squares.T, shape), minlength=shape[0] * shape[1])
    assert (visits == 1).all()
    moves = np.diff(squares, axis=0, append=squares[:1] if closed else squares[:0])
    assert (abs(moves.prod(axis=1)) == 2).all()
    assert start in (None, tuple(squares[0]))
    assert end in (None, tuple(squares[-1]))


def may_be_an_end(shape, square):
    if 4 in shape:
        return square[shape.index(4)] in (0, 3)
    return shape[0] * shape[1] % 2 == 0 or sum(square) % 2 == 0


@pytest.mark.parametrize("shape", [(21, 21), (14, 30), (30, 17), (3, 140), (101, 4), (5, 82)])
def test_every_start_near_an_edge(shape):
    closable = shape[0] * shape[1] % 2 == 0 and 4 not in shape
    lines = [{0, 1, 2, side // 2, side - 3, side - 2, side - 1} for side in shape]
    for square in product(*lines):
        for wishes in {"start": square}, {"end": square}:
            if may_be_an_end(shape, square):
                assert_tour(find_tour(shape, **wishes), shape, **wishes)
            else:
                with pytest.raises(NoTourError):
                    find_tour(shape, **wishes)
        if closable:
            assert_tour(find_tour(shape, square, closed=True), shape, square, closed=True)


@pytest.mark.parametrize("width", [3, 4, 5, 6, 7, 9, 16, 17, 75])
def test_random_ends(width):
    chance = random.Random(width)
    tours = 0
    while tours < 15:
        shape = tuple(chance.sample([width, chance.randint(140, 2000)], 2))
        start, end = (tuple(chance.randrange(side) for side in shape) for _ in range(2))
        colours_fit = (sum(start) + sum(end) + shape[0] * shape[1]) % 2 == 1
        if colours_fit and may_be_an_end(shape, start) and may_be_an_end(shape, end):
            assert_tour(find_tour(shape, start, end=end, seed=tours), shape, start, end)
            tours += 1


@pytest.mark.parametrize(
    ("shape", "start", "end"),
    [
        ((3, 136), (0, 132), (2, 133)),
        ((137, 3), (130, 2), (134, 2)),
        ((3, 869), (0, 510), (1, 509)),
    ],
)
def test_ends_beside_a_cut(shape, start, end):
    assert_tour(find_tour(shape, start, end=end), shape, start, end)


@pytest.mark.parametrize(
    ("shape", "wishes"),
    [
        ((1000, 1000), {"closed": True}),
        ((999, 1001), {"start": (500, 500), "end": (501, 501)}),
        ((3, 300_000), {"closed": True}),
        ((250_000, 4), {}),
    ],
)
def test_a_million_squares_on_both_back_ends(shape, wishes):
    tour = find_tour(Board(*shape), **wishes, backend="compiled")
    assert_tour(tour, shape, **wishes)
    assert tour == find_tour(Board(*shape), **wishes, backend="python")
