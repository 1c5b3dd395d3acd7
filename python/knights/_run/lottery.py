"""The chance in a sample. Tours are numbered, and those whose *tickets* are drawn are found."""

import random
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from knights._run.checks import check_integer
from knights._run.deadline import Deadline

_DRAWS_AT_ONCE = 1 << 14


def chance_from(seed: object) -> random.Random:
    """The source of chance for a caller's `seed`, which may be None."""
    return random.Random(None if seed is None else check_integer("seed", seed, least=0))


@dataclass(frozen=True)
class Lottery:
    count: int
    bytes: float  # that the tickets and the tours will take
    chance: random.Random
    deadline: Deadline

    def draw(self, total: int) -> list[int]:
        """Independent and exactly uniform numbers below `total`, sorted; none if it is 0."""
        tickets: list[int] = []
        while total and (left := self.count - len(tickets)):
            self.deadline.check()
            tickets += [self.chance.randrange(total) for _ in range(min(left, _DRAWS_AT_ONCE))]
        return sorted(tickets)


def deal(tickets: list[int], shares: Iterable[int]) -> Iterator[tuple[int, list[int]]]:
    """The index of each share that holds any of these sorted tickets, and their numbers in it."""
    first = before = 0
    for index, share in enumerate(shares):
        stop = bisect_left(tickets, before + share, first)
        if stop > first:
            yield index, [ticket - before for ticket in tickets[first:stop]]
        first, before = stop, before + share
