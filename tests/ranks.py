"""Pairings of loose ends and their ranks, by definition. A pairing maps each end to its partner."""

import math


def pairing_count(ends):
    return math.prod(range(1, ends, 2))


def pairing_at(ends, rank):
    """The top digit of a rank picks the first end's partner, and the rest ranks the others."""
    left, pairing = sorted(ends), {}
    while left:
        digit, rank = divmod(rank, pairing_count(len(left) - 2))
        first = left.pop(0)
        partner = left.pop(digit)
        pairing |= {first: partner, partner: first}
    return pairing


def rank_of(pairing):
    left, rank = sorted(pairing), 0
    while left:
        partner = pairing[left.pop(0)]
        rank = rank * len(left) + left.index(partner)
        left.remove(partner)
    return rank


def with_edge(pairing, one, other):
    """The pairing once two vertices are joined, or None if that closes a cycle."""
    pairing = dict(pairing)
    tip, other_tip = pairing.pop(one, one), pairing.pop(other, other)
    return None if tip == other else pairing | {tip: other_tip, other_tip: tip}


def sample_ranks(ends, number, chance):
    """The first rank, the last, and up to `number` others."""
    count = pairing_count(ends)
    return sorted({0, count - 1, *(chance.randrange(count) for _ in range(number))})
