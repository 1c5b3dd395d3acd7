"""How many tours are wanted and by what means, and the memory that they will take."""

import random
from typing import NamedTuple

from knights._run.allowance import ALLOW_MORE
from knights._run.checks import check_integer, shown
from knights._run.lottery import Lottery
from knights._run.settings import Settings, make_settings

TOUR_BYTES = 500  # for the objects of a tour, and of its tickets while it is found
TICKET_BYTES = 3  # for each vertex: its choice of edges, and the digits of a few tickets
MOST_TOURS = 10**18  # which no memory holds; more would not even make a float


class Request(NamedTuple):
    tours: int
    chance: random.Random
    settings: Settings

    def lottery(self, title: object, size: int, step_bytes: int) -> Lottery:
        """Refuses a sample that cannot be returned, if a tour takes `step_bytes` for each step."""
        need = min(self.tours, MOST_TOURS) * (TOUR_BYTES + (TICKET_BYTES + step_bytes) * size)
        many = f"{self.tours:,}" if self.tours < MOST_TOURS else shown(self.tours)
        self.settings.allowance().require(
            f"a sample of {many} {title}",
            need,
            f"Draw fewer at a time, with a new seed for each sample. Or: {ALLOW_MORE.lower()}",
        )
        return Lottery(self.tours, need, self.chance, self.settings.deadline)


def make_request(
    count: object,
    seed: object,
    method: object,
    backend: object,
    threads: object,
    timeout: object,
    memory: object,
) -> Request:
    return Request(
        check_integer("count", count, least=0),
        random.Random(None if seed is None else check_integer("seed", seed, least=0)),
        make_settings(method, backend, threads, timeout, memory),
    )
