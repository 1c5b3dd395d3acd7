"""The memory that a count may use, and the refusal of work that needs more."""

from typing import NamedTuple

from knights._errors import LimitError
from knights._run.machine import show_bytes

# Python and NumPy take 35 to 42 MiB: more of their libraries is resident just after an install.
PROCESS_BYTES = 52 << 20
SPARE_BYTES = 10 << 20  # of those, for a graph and its plans
NEGLIGIBLE_BYTES = 1 << 20
ALLOW_MORE = "Allow more with memory= (--memory)"

_LEAST_ROOM = 8 << 20  # a limit too low for Python itself can still bind the count


class Allowance(NamedTuple):
    total: int  # bytes, for the whole process
    is_given: bool  # by the caller, rather than by what is free
    taken: float = 0  # by other parts of the same count

    @property
    def room(self) -> int:
        """What is left for the count itself."""
        whole = max(self.total - PROCESS_BYTES, min(self.total, _LEAST_ROOM))
        return max(1, int(whole - self.taken))

    def less(self, taken: float) -> "Allowance":
        return self._replace(taken=self.taken + taken)

    def total_for(self, need: float) -> float:
        """The allowance that would have this much room."""
        return need + self.taken + PROCESS_BYTES

    def require(self, work: str, need: float, advice: str) -> None:
        if need > max(self.room, NEGLIGIBLE_BYTES):
            total = show_bytes(self.total_for(need))
            raise LimitError(f"{work} would need about {total} of memory, but {self}. {advice}")

    def __str__(self) -> str:
        return f"{show_bytes(self.total)} is {'allowed' if self.is_given else 'free'}"
