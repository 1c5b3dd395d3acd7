"""Shows on a terminal that a search is still going."""

import itertools
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from knights._run.progress import error_terminal_size

QUIET_SECONDS = 1.0
_FRAME_SECONDS = 0.2


class Working:
    """While entered, and after a moment, keeps a spinner with `message` on standard error.

    It draws from a thread of its own, so the work need not call it. The line is erased on leaving.
    """

    def __init__(self, message: str = "searching") -> None:
        self.message = message
        self._began = self._quiet_since = time.monotonic()
        self._shown = 0  # characters on the line
        self._line = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._spin, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        with self._line:
            self._show("")

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Leave the terminal to other output, and keep quiet for a moment after it."""
        with self._line:
            self._show("")
            yield
            self._quiet_since = time.monotonic()

    def _spin(self) -> None:
        for spoke in itertools.cycle("|/-\\"):
            self._done.wait(_FRAME_SECONDS)
            with self._line:
                if self._done.is_set():
                    return
                now = time.monotonic()
                if now - self._quiet_since >= QUIET_SECONDS:
                    self._show(f"{spoke} {now - self._began:.0f} s: {self.message}")

    def _show(self, text: str) -> None:
        if text or self._shown:
            text = text[: error_terminal_size()[0] - 3]
            blank = " " * (self._shown + len("^C"))
            print(f"\r{blank}\r{text}", end="", file=sys.stderr, flush=True)
            self._shown = len(text)
