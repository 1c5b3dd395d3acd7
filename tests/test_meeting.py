"""The meeting of two blocks, in each form of the kernel, against its definition."""

import math
import random

import pytest

from knightcore.sweep import lanes, patterns
from knightcore.sweep.blocks import Adder
from knightcore.sweep.layers import Layer
from knightcore.sweep.meeting import Meeter
from knights import Board, count_tours
from knights._sweep.advance import integers
from ranks import pairing_at, pairing_count, sample_ranks
from test_gather import limbs_of, write_chunk

pytestmark = [pytest.mark.kernel, pytest.mark.parametrize("form", lanes.FORMS)]


def layer_of(block, ends):
    chunk = write_chunk({rank: limbs_of(count) for rank, count in block.items()}, ends)
    return Layer(patterns.box([[1]] * ends), ends, [(0, 1, chunk)])


def meet(f, g, ends, image, form):
    layers = layer_of(g, ends), layer_of(f, ends)
    return integers(Meeter(Adder(), form).meet(*layers, image, 0, 1))[0]


def is_one_cycle(one, other):
    end, steps = other[one[0]], 2
    while end:
        end, steps = other[one[end]], steps + 2
    return steps == len(one)


def images_of(ends, chance):
    reversal = list(range(ends))[::-1]
    return [None, reversal, chance.sample(reversal, ends)]


@pytest.mark.parametrize("bits", [1, 8, 17, 32, 33, 54, 200])
@pytest.mark.parametrize("ends", [2, 4, 6, 8, 10, 12, 14, 16])
def test_some_pairings_with_counts_of_any_size(ends, bits, form):
    chance = random.Random(ends * bits)
    for image in images_of(ends, chance):
        f, g = (
            {rank: chance.getrandbits(size) | 1 for rank in sample_ranks(ends, 30, chance)}
            for size in (bits, chance.choice([3, bits]))
        )
        place = image or range(ends)
        pairings = ((g[q], pairing_at(range(ends), q)) for q in g)
        seen_from_f = [(n, {place[a]: place[b] for a, b in q.items()}) for n, q in pairings]
        expected = sum(
            f[p] * count
            for p, pairing in ((p, pairing_at(range(ends), p)) for p in f)
            for count, other in seen_from_f
            if is_one_cycle(pairing, other)
        )
        assert meet(f, g, ends, image, form) == expected


@pytest.mark.parametrize("bits", [8, 18, 32, 54, 108])
@pytest.mark.parametrize("ends", [4, 10, 12])
def test_full_blocks_of_the_largest_counts_do_not_overflow(ends, bits, form):
    block = dict.fromkeys(range(pairing_count(ends)), 2**bits - 1)
    cycles = pairing_count(ends) * math.prod(range(2, ends, 2))
    assert meet(block, block, ends, None, form) == cycles * (2**bits - 1) ** 2


@pytest.mark.parametrize(
    ("board", "options", "expected"),
    [
        (Board(7), {}, 165575218320),  # OEIS A165134
        (Board(6, 19), {"closed": True}, 4314151246752166099728445868),  # A175881
    ],
    ids=str,
)
def test_whole_counts(board, options, expected, form, monkeypatch):
    monkeypatch.setattr("knights._sweep.crew.vector_unit", lambda: form)
    monkeypatch.setattr("knights._sweep.choice.SPLIT_SECONDS", 0)
    assert count_tours(board, **options, method="sweep") == expected
