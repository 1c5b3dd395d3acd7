"""What every rung of the ladder is given, besides the problem."""

from typing import NamedTuple

from knights._run.backend import Backend
from knights._run.checks import check_integer
from knights._run.deadline import Deadline

_PRIME = 2**64 - 59


class Context(NamedTuple):
    seed: int  # 64 bits
    deadline: Deadline
    backend: Backend


def make_context(seed: object, deadline: Deadline, backend: Backend) -> Context:
    number = 0 if seed is None else check_integer("seed", seed, least=0) + 1
    return Context(scramble(number), deadline, backend)


def scramble(number: int) -> int:
    """64 bits that look unrelated for neighbouring numbers, of any size."""
    return pow(number + 2, 65537, _PRIME)
