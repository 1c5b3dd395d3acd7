"""Lets threads share a search, and lets it go on after Ctrl-C.

CPython raises `KeyboardInterrupt`, as it changes threads, only where a function starts, a call
returns or a loop jumps back. So statements with none of those between them happen together or not
at all. Two rules rest on that:

- The position of a search, which is its path, tried moves and `stats`, changes a whole step at a
  time. All else that an interruption may spoil is worked out afresh from the position.
- A tour that was found is offered again until `Backtracker.handed_out` counts it. A public method
  gives up a tour as its last act, after the lock is released, with no call before its `return`.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from knights._backtrack.driver import Backtracker
from knights._errors import KnightsError

Engine = TypeVar("Engine", bound=Backtracker)
Owner = TypeVar("Owner", bound="SharedSearch[Any]")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class SharedSearch(Generic[Engine]):
    """The owner of a search that only its `exclusive` methods change."""

    def __init__(self, search: Engine) -> None:
        self._search = search
        self._lock = threading.RLock()
        self._was_interrupted = False


def exclusive(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Give a method sole use of the search, repaired if an earlier call was cut short."""

    @functools.wraps(method)
    def guarded(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self._lock:
            if self._was_interrupted:
                self._search.repair()
                self._was_interrupted = False
            try:
                return method(self, *args, **kwargs)
            except (KnightsError, IndexError):  # these are raised only between steps
                raise
            except BaseException:
                # The repair is slow on a large board, so it waits until it is needed.
                self._was_interrupted = True
                raise

    return guarded
