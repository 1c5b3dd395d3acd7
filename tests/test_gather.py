"""One step of the compiled sweep, on blocks that no count of a modest board would come to.

The sources are written, and the target is read, in the format of docs/large-counts.md. Vertex 0
takes its turn, and the others are the frontier that it leaves behind.
"""

import random
import struct
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from knightcore.sweep import patterns
from knightcore.sweep.blocks import Adder
from knightcore.sweep.gather import Gatherer
from knightcore.sweep.linker import Linker
from ranks import pairing_at, pairing_count, rank_of, sample_ranks, with_edge

pytestmark = pytest.mark.kernel

LIMB_BITS = 54
FULL_LIMB = 2**LIMB_BITS - 1
LARGEST_LIMB = 2**LIMB_BITS + 2**10 - 1  # A stored limb may still hold the carries of its sum.
ENTRY = struct.Struct("<III")  # offset, listed, bits


# Here a block maps ranks to counts, and a count is a tuple of limbs, the lowest first.


def value_of(limbs):
    return sum(limb << (LIMB_BITS * place) for place, limb in enumerate(limbs))


def limbs_of(value):
    return tuple((value >> shift) & FULL_LIMB for shift in range(0, value.bit_length(), LIMB_BITS))


def layout(bits):
    """The type of a count's words, and their number."""
    word = "<u1" if bits <= 8 else "<u2" if bits <= 16 else "<u4" if bits <= 32 else "<u8"
    return word, -(-bits // LIMB_BITS)


def padded(data):
    return data + bytes(-len(data) % 8)


def write_chunk(block, ends):
    """A chunk of one block, which is listed unless it has every rank."""
    bits = max(map(value_of, block.values())).bit_length()
    word, length = layout(bits)
    ranks = sorted(block)
    listed = ranks if len(ranks) < pairing_count(ends) else []
    counts = [(*block[rank], *[0] * length)[:length] for rank in ranks]
    parts = [
        ENTRY.pack(2, len(listed), bits),
        np.array(counts, word).tobytes(),
        np.array(listed, "<u4").tobytes(),
    ]
    return b"".join(map(padded, parts))


def read_chunk(chunk, ends):
    """The only block of a chunk, and the number of bits that its counts are said to have."""
    offset, listed, bits = ENTRY.unpack_from(chunk)
    word, length = layout(bits)
    ranks = range(listed or pairing_count(ends))
    counts = np.frombuffer(chunk, word, len(ranks) * length, 8 * offset)
    if listed:
        ranks = np.frombuffer(chunk, "<u4", listed, 8 * offset + len(padded(counts.tobytes())))
    rows = counts.reshape(-1, length).tolist()
    return {int(rank): row for rank, row in zip(ranks, rows, strict=True) if any(row)}, bits


def source_of(target, edges):
    """The degrees, from vertex 0 on, that become the `target`'s when vertex 0 takes `edges`."""
    return (
        2 - len(edges),
        *(degree - (vertex in edges) for vertex, degree in enumerate(target, 1)),
    )


def loose_ends(degrees):
    return [vertex for vertex, degree in enumerate(degrees) if degree == 1]


def gather(target, blocks):
    """The kernel's chunk for the pattern `target`, given a source block for each set of edges."""
    sources = {source_of(target, edges): block for edges, block in blocks.items()}
    adds = np.array([np.subtract((0, *target), source) for source in sources], np.int8)
    fresh = np.zeros(len(target) + 1, np.uint8)
    after = patterns.box([range(degree, degree + 1) for degree in target])
    before = patterns.image(after, patterns.box([range(3)] * len(fresh)), adds, fresh, True)
    chunks = [
        (index, index + 1, write_chunk(sources[source], source.count(1)))
        for index, source in enumerate(sorted(sources))
    ]
    return Gatherer(Adder()).gather(Linker(before, after, adds, fresh, False), 0, 1, chunks)


def sums_by_definition(target, blocks):
    sums = Counter()
    for edges, block in blocks.items():
        ends = loose_ends(source_of(target, edges))
        for rank, limbs in block.items():
            pairing = pairing_at(ends, rank)
            for vertex in edges:
                pairing = with_edge(pairing, 0, vertex)
            if pairing is not None:
                sums[rank_of(pairing)] += value_of(limbs)
    return sums


def check(target, blocks):
    """Check the sums, and the two bounds on which the next step relies. Returns the block."""
    block, bits = read_chunk(gather(target, blocks), target.count(1))
    sums = {rank: value_of(limbs) for rank, limbs in block.items()}
    assert sums == sums_by_definition(target, blocks)
    assert max(sums.values()) < 2**bits
    assert max(map(max, block.values())) <= LARGEST_LIMB
    return block


def every_choice(vertices):
    return [edges for number in range(3) for edges in combinations(vertices, number)]


@pytest.mark.parametrize("ranks", [[7], range(15)], ids=["listed", "full"])
@pytest.mark.parametrize("top", [1, 2**20 - 1, FULL_LIMB >> 1, FULL_LIMB], ids=hex)
def test_a_carry_that_stops_below_the_top_limb_still_counts_as_a_bit(top, ranks):
    """The sum is a power of two, but its top limb is all ones: the last bit is in a lower limb."""
    target = (1, 1, 1, 1, 1, 1)
    almost = dict.fromkeys(ranks, (FULL_LIMB, FULL_LIMB, top))
    block = check(target, {(): almost, (1,): dict.fromkeys(ranks, (1,))})
    assert block[7][:3] == [0, FULL_LIMB + 1, top]


@pytest.mark.parametrize("top", [1, FULL_LIMB >> 10, FULL_LIMB >> 9, FULL_LIMB >> 1], ids=hex)
def test_limbs_at_their_bound_survive_the_most_terms(top):
    """All 46 choices reach one rank, and all but one by sixteen ways: the limbs fill 64 bits."""
    target, count = (2,) * 9 + (1,) * 16, (LARGEST_LIMB, LARGEST_LIMB, top)
    rank = 1_234_567
    pairing = pairing_at(range(2, 18), rank)
    origins = [
        rank_of(pairing | {0: one, one: 0, 1: other, other: 1}) for one, other in pairing.items()
    ]
    blocks = dict.fromkeys(every_choice(range(1, 10)), dict.fromkeys(origins, count))
    block = check(target, blocks | {(): {rank: count}})
    assert value_of(block[rank]) == (45 * 16 + 1) * value_of(count)


@pytest.mark.parametrize("bits", [8, 16, 32, 54, 108])
def test_two_counts_that_fill_a_width_need_one_more_bit(bits):
    full = dict.fromkeys(range(3), limbs_of(2**bits - 1))
    check((1, 1, 1, 1), {(): full, (3,): full})


@pytest.mark.parametrize("number", [3, 10_000], ids=["listed", "full"])
@pytest.mark.parametrize("bits", [5, 8, 16, 29, 32, 51, 54, 105, 108, 162, 216, 270])
def test_sums_outgrow_each_width(bits, number):
    chance, target = random.Random(bits), (1, 2, 1, 1, 2, 1, 1, 1)
    blocks = {}
    for edges in every_choice([2, 3, 5, 7]):
        ranks = range(pairing_count(source_of(target, edges).count(1)))
        largest = 2 ** (bits if len(edges) == 2 else chance.randint(4, bits)) - 1
        chosen = chance.sample(ranks, min(number, len(ranks)))
        blocks[edges] = {rank: limbs_of(largest - chance.randrange(8)) for rank in chosen}
    check(target, blocks)


@pytest.mark.parametrize("bits", [4, 13, 27])
def test_full_blocks_of_several_pieces(bits):
    """Where the processor can, these are added by shuffling bytes."""
    chance, target, blocks = random.Random(bits), (1, 1, 2, 1, 1, 1, 1, 2, 1, 1, 1, 1), {}
    for edges in [(), (1,), (3,), (12,), (3, 8), (2, 8), (5, 11)]:
        ranks = range(pairing_count(source_of(target, edges).count(1)))
        blocks[edges] = {rank: (chance.randrange(1, 2**bits),) for rank in ranks}
    check(target, blocks)


@pytest.mark.parametrize(
    ("target", "choices"),
    [
        pytest.param(
            (2, *[1] * 9, 2, *[1] * 9),
            [(), (1,), (20,), (1, 15), (4, 11), (6, 17)],
            id="eighteen, by every kind of change",
        ),
        pytest.param(
            (*[1] * 18, 2), [(19,)], id="eighteen, by a join that moves ends to the front"
        ),
        pytest.param((2, *[1] * 8, 2, *[1] * 8), [(10,), (1, 10)], id="sixteen, from eighteen"),
        pytest.param((1,) * 20, [(), (1,), (13,)], id="twenty, by a copy and by moves"),
    ],
)
def test_the_largest_blocks(target, choices):
    """Only the pages of a sum that are not all 0 take any memory."""
    chance, blocks = random.Random(len(target)), {}
    for edges in choices:
        ranks = sample_ranks(source_of(target, edges).count(1), 500, chance)
        blocks[edges] = {rank: (chance.randrange(1, 2**20),) for rank in ranks}
    check(target, blocks)


@pytest.mark.parametrize("bits", [7, 30, 100])
def test_a_full_block_whose_end_moves_to_the_front(bits):
    """Vertex 0 passes from the last end to vertex 1, among twelve ends."""
    chance, target = random.Random(bits), (*[1] * 12, 2)
    block = {rank: limbs_of(chance.getrandbits(bits) | 1) for rank in range(pairing_count(12))}
    check(target, {(1, 13): block})
