"""The memory that a count may use, and the refusal of work that needs more."""

from typing import NamedTuple

from knights._errors import LimitError
from knights._run.machine import memory_in_use, show_bytes

# Python and NumPy take 35 to 42 MiB: more of their libraries is resident just after an install.
PROCESS_BYTES = 52 << 20
NEGLIGIBLE_BYTES = 1 << 20
ALLOW_MORE = "Allow more with memory= (--memory)"

_LEAST_ROOM = 8 << 20  # a limit too low for Python itself can still bind the count


class OutgrownError(LimitError):
    """Work that was let in has turned out too large, and might be tried in smaller parts."""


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
            raise self.refusal(work, need, advice)

    def refusal(self, work: str, need: float, advice: str) -> LimitError:
        """The error for `work` that needs more than the room."""
        return LimitError(
            f"{work} would need about {show_bytes(self.total_for(need))} of memory, "
            f"but {show_bytes(self.total)} is {'allowed' if self.is_given else 'free'}. {advice}"
        )

    def enforce(self, advice: str, more: float = 0) -> None:
        """Stop a count that has outgrown its estimate, unless the process has room for `more`."""
        if memory_in_use() + more > self.total:
            raise self.outgrown(advice)

    def outgrown(self, advice: str) -> OutgrownError:
        return OutgrownError(
            f"the count outgrew its estimate, and the {show_bytes(self.total)} of memory that "
            f"it may use. {advice}"
        )
