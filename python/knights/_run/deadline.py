"""Time-outs. Kernels run in short slices, and the Python between slices checks the clock."""

import math
import sys
import time
from numbers import Real

from knights._errors import InputError, SearchTimeout
from knights._run.checks import is_integer, shown


class Deadline:
    """The moment at which a call gives up: `timeout` seconds from now, or never."""

    def __init__(self, timeout: object = None) -> None:
        if timeout is None:
            timeout = math.inf
        if is_integer(timeout) and abs(timeout) > sys.float_info.max:
            timeout = math.inf if timeout > 0 else -math.inf
        if isinstance(timeout, bool) or not isinstance(timeout, Real) or not float(timeout) >= 0:
            raise InputError(
                f"timeout must be a number of seconds, 0 or more, or None, not {shown(timeout)}"
            )
        self.seconds = float(timeout)
        self.restart()

    def restart(self) -> None:
        self._end = time.monotonic() + self.seconds

    def remaining(self) -> float:
        return self._end - time.monotonic()

    def check(self, advice: str = "") -> None:
        """Raise `SearchTimeout`, ending with `advice`, if the time is up."""
        if self.remaining() <= 0:
            raise SearchTimeout(f"gave up after {self.seconds:g} s without an answer{advice}")
