"""The pass back: its kernels against Python's integers, and its driver against the fallback.

Blocks are written and read as in test_gather.py.
"""

import math
import random
from itertools import combinations, product

import numpy as np
import pytest

import splitting
from knightcore.sweep import lanes, patterns
from knightcore.sweep.blocks import Adder
from knightcore.sweep.gather import Gatherer
from knightcore.sweep.layers import Layer
from knightcore.sweep.linker import Linker
from knightcore.sweep.meeting import Meeter
from knights import Board, count_moves, count_table
from knights._sweep import rewind
from ranks import pairing_at, pairing_count, rank_of, sample_ranks, with_edge
from test_gather import LARGEST_LIMB, limbs_of, loose_ends, read_chunk, value_of, write_chunk
from test_meeting import images_of, is_one_cycle, layer_of

pytestmark = pytest.mark.kernel

WIDTHS = [1, 8, 9, 16, 17, 32, 33, 54, 55, 108, 200, 300]  # bits
LARGEST_COMPLETED_LIMB = 2**56  # `complete` adds its digits with no carries


def some_ranks(ends, is_full, chance):
    return range(pairing_count(ends)) if is_full else sample_ranks(ends, 25, chance)


def large_counts(ranks, bits, chance):
    return {rank: 2**bits - 1 - chance.getrandbits(min(3, bits - 1)) for rank in ranks}


def chunk_of(block, ends):
    return write_chunk({rank: limbs_of(count) for rank, count in block.items()}, ends)


def counts_in(chunk, ends, largest_limb):
    """It checks the bounds on which the next step relies."""
    block, bits = read_chunk(chunk, ends) if any(chunk) else ({}, 0)
    assert all(value_of(row) < 2**bits and max(row) <= largest_limb for row in block.values())
    return {rank: value_of(limbs) for rank, limbs in block.items()}


def check_step_back(source, others, bits, is_mask_full, are_finishes_full, chance):
    """Vertex 0 has the first degree of `source`, and may take its edges to the `others`."""
    ends, finishes, adds = loose_ends(source), {}, []
    mask = dict.fromkeys(some_ranks(len(ends), is_mask_full, chance), 1)
    expected = dict.fromkeys(mask, 0)
    for edges in combinations(others, 2 - source[0]):
        target = tuple(degree + (vertex in edges) for vertex, degree in enumerate(source))[1:]
        reached = {}
        for rank in mask:
            pairing = pairing_at(ends, rank)
            for vertex in edges:
                pairing = pairing and with_edge(pairing, 0, vertex)
            reached[rank] = pairing and rank_of(pairing)
        ranks = {*some_ranks(target.count(1), are_finishes_full, chance), *[*reached.values()][::2]}
        finishes[target] = large_counts(ranks - {None}, chance.choice([3, bits, bits]), chance)
        adds.append(np.subtract((0, *target), source))
        for rank in mask:
            expected[rank] += finishes[target].get(reached[rank], 0)

    turn = np.array(adds, np.int8), np.zeros(len(source), np.uint8)
    before = patterns.box([[degree] for degree in source])
    after = patterns.image(before, patterns.box([range(3)] * (len(source) - 1)), *turn, False)
    chunks = [
        (x, x + 1, chunk_of(finishes[it], it.count(1))) for x, it in enumerate(sorted(finishes))
    ]
    layer = Layer(before, len(source), [(0, 1, chunk_of(mask, len(ends)))])
    gatherer, linker = Gatherer(Adder()), Linker(before, after, *turn, False, backward=True)
    for _ in range(2):  # The first must leave the scratch clear.
        sums = counts_in(gatherer.gather(linker, 0, 1, chunks, layer), len(ends), LARGEST_LIMB)
        assert sums == {rank: count for rank, count in expected.items() if count}


# With no edge yet, a vertex opens a path, moves an end or joins two. With one, it moves or joins.
@pytest.mark.parametrize("are_finishes_full", [False, True])
@pytest.mark.parametrize("is_mask_full", [False, True])
@pytest.mark.parametrize("bits", WIDTHS)
def test_a_step_back_at_every_width(bits, is_mask_full, are_finishes_full):
    chance = random.Random(bits)
    for source in (0, 1, 0, 1, 1, 0, 1, 1, 1), (1, 1, 0, 1, 1, 0, 1, 1, 1, 1), (2, 1, 1, 1, 0, 1):
        check_step_back(source, range(1, 6), bits, is_mask_full, are_finishes_full, chance)


@pytest.mark.parametrize("bits", [8, 54, 120])
@pytest.mark.parametrize("ends", [10, 12, 14, 16])
def test_a_step_back_with_many_ends(ends, bits):
    chance = random.Random(ends * bits)
    for degree in 0, 1:
        source = degree, 0, *[1] * (ends - degree), 0
        others = 1, 2, 7, len(source) - 2, len(source) - 1
        check_step_back(source, others, bits, False, False, chance)


@pytest.mark.parametrize("bits", [16, 120])
def test_a_step_back_into_a_full_block_of_several_pieces(bits):
    check_step_back((1, *[1] * 11, 0), (5, 12), bits, True, False, random.Random(bits))


def completed(f, g, ends, image, form):
    chunk = Meeter(Adder(), form).complete(layer_of(g, ends), layer_of(f, ends), image, 0, 1)
    return counts_in(chunk, ends, LARGEST_COMPLETED_LIMB)


@pytest.mark.parametrize("form", lanes.FORMS)
@pytest.mark.parametrize("ends", [2, 4, 6, 8, 10, 12, 14, 16])
def test_completing_some_pairings(ends, form):
    chance = random.Random(ends)
    for bits, image in zip(WIDTHS, images_of(ends, chance) * 4, strict=True):
        f = large_counts(sample_ranks(ends, 20, chance), bits, chance)
        g = dict.fromkeys(some_ranks(ends, ends <= 6 and bits % 2, chance), 1)
        place, pairings = image or range(ends), {p: pairing_at(range(ends), p) for p in f}
        expected = {}
        for q in g:
            seen_from_f = {place[a]: place[b] for a, b in pairing_at(range(ends), q).items()}
            expected[q] = sum(f[p] for p in f if is_one_cycle(pairings[p], seen_from_f))
        assert completed(f, g, ends, image, form) == {q: it for q, it in expected.items() if it}


@pytest.mark.parametrize("form", lanes.FORMS)
@pytest.mark.parametrize(
    ("ends", "bits"),
    [*product([4, 10], [5, 8, 18, 23, 32, 45, 54, 108]), (12, 20), (12, 162), (14, 54)],
)
def test_completing_full_blocks_of_the_largest_counts(ends, bits, form):
    block = dict.fromkeys(range(pairing_count(ends)), 2**bits - 1)
    wanted = block if ends < 14 else dict.fromkeys(range(0, len(block), 97), 1)
    each = math.prod(range(2, ends, 2)) * (2**bits - 1)
    assert completed(block, wanted, ends, None, form) == dict.fromkeys(wanted, each)


def check_weighing(ranges, ends, counts_for):
    """`counts_for` gives the ways to reach and to finish the states of a pattern, as limbs."""
    every = list(product(*ranges))
    blocks = [counts_for() for _ in every]
    ways, finishes = (
        Layer(
            patterns.box(ranges),
            len(ranges),
            [(x, x + 1, write_chunk(pair[side], ends)) for x, pair in enumerate(blocks)],
        )
        for side in (0, 1)
    )
    cycles = [sum(value_of(f[rank]) * value_of(g[rank]) for rank in f) for f, g in blocks]
    degrees = np.array([(*pattern, 1) for pattern in every], object)
    sums = [value_of(row) for row in ways.weigh(finishes, 0, len(every)).tolist()]
    assert sums == list(np.array(cycles, object) @ degrees)


@pytest.mark.parametrize(
    ("ends", "is_full"), [(2, True), (8, True), (8, False), (14, False), (16, False)]
)
def test_weighing_counts_of_every_two_widths(ends, is_full):
    chance = random.Random(ends)
    for widths in product(WIDTHS, repeat=2):

        def counts_for(widths=widths):
            ranks = some_ranks(ends, is_full, chance)
            blocks = (large_counts(ranks, chance.choice([2, it, it]), chance) for it in widths)
            return [{rank: limbs_of(count) for rank, count in it.items()} for it in blocks]

        check_weighing([[0, 2], *[[1]] * ends], ends, counts_for)


@pytest.mark.parametrize(("ends", "free_levels"), [(10, 1), (2, 10)])
def test_weighing_many_limbs_at_their_bounds(ends, free_levels):
    ranks = range(pairing_count(ends))
    limbs = (LARGEST_LIMB,) * 5 + (2**53,), (LARGEST_COMPLETED_LIMB,) * 5 + (2**53,)
    ranges = [[0, 2]] * free_levels + [[1]] * ends
    check_weighing(ranges, ends, lambda: [dict.fromkeys(ranks, each) for each in limbs])


@pytest.mark.parametrize(
    ("board", "wishes"),
    [
        (Board(5), {}),
        (Board(5), {"start": "c3"}),
        (Board(5, 6), {"closed": True}),
        (Board(4, 6), {"start": "a1", "using": ["c2-e3"]}),
        (Board(3, 4, leaper="king"), {}),
        (Board(4, leaper="king"), {"closed": True}),
        (Board(4, wrap="torus"), {"closed": True}),
        (Board(4, 5, leaper="wazir"), {"start": "a1", "end": "e4"}),
    ],
    ids=str,
)
def test_the_uses_by_every_split_mirror_and_slicing(board, wishes, monkeypatch):
    expected = count_moves(board, **wishes, method="sweep", backend="python")
    assert any(expected.values())
    splits = splitting.some_splits(splitting.graph_for(board, **wishes), 2)
    for split, levels in product(splits, [0, 1, 3]):
        with monkeypatch.context() as patch:
            splitting.across(patch, split)
            splitting.in_slices(patch, levels)
            patch.setattr(rewind, "MOST_KEPT", 0 if levels == 1 else math.inf)
            assert count_moves(board, **wishes, method="sweep") == expected
    assert splits


@pytest.mark.parametrize("form", lanes.FORMS)
def test_uses_of_several_limbs_in_many_chunks(form, monkeypatch):
    monkeypatch.setattr("knights._sweep.crew.vector_unit", lambda: form)
    splitting.in_halves(monkeypatch)
    splitting.in_small_chunks(monkeypatch, 1000)
    board = Board(4, 90, leaper="wazir")
    expected = count_table(board, backend="python")
    assert expected.max() > 2**108
    assert count_table(board, threads=2).tolist() == expected.tolist()


def test_uses_as_the_ways_to_finish_pass_from_one_limb_to_two():
    for board in (3, 44), (3, 46), (3, 50):
        assert count_moves(board, closed=True) == count_moves(board, closed=True, backend="python")
