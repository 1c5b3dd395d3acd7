import functools
import random
from itertools import combinations, permutations

import pytest

from knightcore.sweep.pairings import Maps
from ranks import pairing_at, pairing_count, rank_of, sample_ranks, with_edge

pytestmark = pytest.mark.kernel


def all_pairings(ends):
    """In order of rank. Each is a sorted tuple of its pairs, and each pair a mask of its ends."""

    @functools.cache
    def of(ends):
        return [
            tuple(sorted((1 << ends[0] | 1 << partner, *others)))
            for partner in ends[1:]
            for others in of(tuple(end for end in ends[1:] if end != partner))
        ] or [()]

    return of(tuple(ends))


def ranks_of(ends):
    return {pairing: rank for rank, pairing in enumerate(all_pairings(ends))}


def table(maps, change, ends, i, j):
    return [maps.target(change, ends, i, j, rank) for rank in range(pairing_count(ends))]


def places(ends, choose):
    """Every place on few ends, and a spread on twelve, whose maps are made of pieces."""
    every = list(choose(range(ends), 2))
    return every if ends <= 8 else every[::23]


@pytest.mark.parametrize("ends", [2, 4, 6, 8, 12])
def test_moving_an_end(ends):
    maps, sources = Maps(), all_pairings(list(range(ends)))
    for i, j in [(1, 0), (ends - 1, 0), *places(ends, permutations)]:
        order = list(range(ends))
        order.insert(j, order.pop(i))
        ranks = ranks_of(order)
        assert table(maps, "move", ends, i, j) == [ranks[pairing] for pairing in sources]


@pytest.mark.parametrize("ends", [4, 6, 8, 12])
def test_joining_two_ends(ends):
    def joined(pairing, tied):
        far = sum(pair for pair in pairing if pair & tied) & ~tied
        return tuple(sorted([far, *(pair for pair in pairing if not pair & tied)]))

    maps, sources = Maps(), all_pairings(list(range(ends)))
    for i, j in places(ends, combinations):
        ranks = ranks_of([end for end in range(ends) if end not in (i, j)])
        expected = [ranks.get(joined(pairing, 1 << i | 1 << j)) for pairing in sources]
        assert table(maps, "join", ends, i, j) == expected


@pytest.mark.parametrize("ends", [0, 2, 4, 6, 10])
def test_opening_a_pair(ends):
    maps, ranks = Maps(), ranks_of(list(range(ends + 2)))
    for i, j in places(ends + 2, combinations):
        sources = all_pairings([end for end in range(ends + 2) if end not in (i, j)])
        expected = [ranks[tuple(sorted((*pairing, 1 << i | 1 << j)))] for pairing in sources]
        assert table(maps, "open", ends, i, j) == expected


def target_by_definition(change, ends, i, j, rank):
    if change == "open":
        others = [end for end in range(ends + 2) if end not in (i, j)]
        return rank_of(with_edge(pairing_at(others, rank), i, j))
    source = pairing_at(range(ends), rank)
    # A move is an edge to a new vertex, which lies just beyond end j as seen from end i.
    target = with_edge(source, i, j if change == "join" else j + (0.5 if j > i else -0.5))
    return None if target is None else rank_of(target)


@pytest.mark.parametrize(
    ("change", "ends", "spots"),
    [
        ("move", 18, [(0, 1), (0, 17), (1, 17), (5, 12), (17, 9)]),
        ("move", 20, [(0, 1), (0, 19), (1, 19), (6, 13), (19, 18)]),
        ("join", 18, [(0, 1), (0, 17), (3, 11)]),
        ("join", 20, [(0, 1), (0, 19), (1, 2), (7, 16), (18, 19)]),
        ("open", 16, [(0, 1), (0, 17), (4, 11), (16, 17)]),
        ("open", 18, [(0, 1), (0, 19), (4, 11), (18, 19)]),
    ],
)
def test_the_largest_maps_on_a_sample_of_ranks(change, ends, spots):
    chance = random.Random(ends)
    for i, j in spots:
        maps = Maps()
        for rank in sample_ranks(ends, 200, chance):
            expected = target_by_definition(change, ends, i, j, rank)
            assert maps.target(change, ends, i, j, rank) == expected


@pytest.mark.parametrize("ends", [12, 14, 16, 18, 20])
def test_moving_an_end_to_the_front(ends):
    """Its pieces scatter over the whole block, unlike those of any other change."""
    chance, maps = random.Random(ends), Maps()
    for i in range(1, ends) if ends < 18 else (1, 2, 9, ends - 1):
        for rank in sample_ranks(ends, 100, chance):
            expected = target_by_definition("move", ends, i, 0, rank)
            assert maps.target("move", ends, i, 0, rank) == expected
