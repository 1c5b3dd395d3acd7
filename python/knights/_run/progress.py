"""Progress of long work: a bar in a terminal or notebook, or the caller's own function."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from typing import Any, Self, TypeAlias

from knights._errors import InputError
from knights._run.checks import shown

Report: TypeAlias = Callable[[float], object]
Spend: TypeAlias = Callable[[float], None]  # is told the estimated seconds of each piece of work
Progress: TypeAlias = bool | Report | None

QUIET_SECONDS = 1.0  # by default, shorter work shows nothing
_FRAME_SECONDS = 0.2  # of a spinner


@contextmanager
def reporting(progress: object, title: object, verb: str = "Counting") -> Iterator[Report]:
    """Yield a function that takes the fraction done, for a call's `progress` argument."""
    if callable(progress):
        yield progress
    elif progress is True or (progress is None and _someone_is_watching()):
        bar = _Bar(verb, title, delay=0 if progress else QUIET_SECONDS)
        try:
            yield bar.show
        finally:
            bar.close()
    elif progress is None or progress is False:
        yield lambda fraction: None
    else:
        raise InputError(
            f"progress must be None, True, False or a function of the fraction done, "
            f"not {shown(progress)}"
        )


def part_of(report: Report, first: float, last: float) -> Report:
    """The report for a part of some work, which takes it from one fraction to another."""
    return lambda fraction: report(min(last, first + (last - first) * fraction))


def spending(report: Report, total: float) -> Spend:
    """For work that is estimated at `total` seconds, and comes in pieces."""
    spent = 0.0

    def spend(seconds: float) -> None:
        nonlocal spent
        spent += seconds
        report(min(1.0, spent / total) if total else 1.0)

    return spend


class Meter:
    """Gives each step of some work its part of the progress, by its estimated time."""

    def __init__(self, report: Report, spent: float, left: float) -> None:
        self._report = report
        self._left = left  # seconds, for the steps not yet begun
        self._shown = self._given = spent / (spent + left) if spent else 0.0

    def next_part(self, seconds: float) -> Report:
        first = self._given
        self._given = first + (1 - first) * seconds / self._left if seconds < self._left else 1
        self._left -= seconds
        return part_of(self._show, first, self._given)

    def start_again(self, left: float) -> None:
        """The last step was given up, and the rest has a new estimate."""
        self._left, self._given = left, self._shown

    def _show(self, fraction: float) -> None:
        self._shown = max(self._shown, fraction)  # Work that is done again is no news.
        self._report(self._shown)


def _error_terminal_size() -> tuple[int, int]:
    """The columns and lines of standard error, which may be a terminal when the output is not."""
    try:
        columns, lines = os.get_terminal_size(sys.stderr.fileno())
    except (AttributeError, OSError, ValueError):
        columns = lines = 0
    chosen = os.environ.get("COLUMNS", "")
    return (int(chosen) if chosen.isdecimal() else 0) or columns or 80, lines or 24


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@cache
def _bar_class() -> Any:
    """tqdm, less its lock between processes: making that would fix their start method."""
    from tqdm import std

    bar_class: Any = type("Bar", (std.tqdm,), {"monitor_interval": 0})
    bar_class.set_lock(std.TqdmDefaultWriteLock.th_lock)  # type: ignore[attr-defined]
    return bar_class


def _new_line(form: str, **settings: object) -> Any:
    """A line of tqdm's that is not drawn yet, and is erased when it is closed."""
    columns, lines = _error_terminal_size()
    return _bar_class()(
        bar_format=form,
        total=1.0,
        smoothing=0,
        miniters=0,
        leave=False,
        ncols=columns - 1,
        nrows=lines,
        delay=1,  # Ctrl-C at a half-made bar's first drawing would leave it on the screen
        **settings,
    )


class _Bar:
    """A tqdm bar that is imported and drawn only once the work has proved long."""

    def __init__(self, verb: str, title: object, delay: float) -> None:
        self._verb, self._title = verb, title
        self._due = time.monotonic() + delay
        self._bar: Any = None

    def show(self, fraction: float) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            form = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
            self._bar = _new_line(form, desc=f"{self._verb} {self._title}", initial=fraction)
            self._bar.delay = 0
            self._bar.refresh()
        if self._bar is not None:
            self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class Spinner:
    """For work that cannot tell its progress: shows `message` on a terminal, after a moment.

    A thread of its own has tqdm draw it, so the work need not call it.
    """

    def __init__(self, message: str) -> None:
        self.message = message
        self._began = self._quiet_since = time.monotonic()
        self._line: Any = None
        self._drawing, self._done = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            threading.Thread(target=self._spin, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        with self.hidden():
            self._done.set()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Leave the terminal to other output, and keep quiet for a moment after it."""
        with self._drawing:
            if self._line is not None:
                self._line.set_description_str(self._line.desc + " " * len("^C"))
                self._line.close()
                self._line = None
            yield
            self._quiet_since = time.monotonic()

    def _spin(self) -> None:
        for spoke in cycle("|/-\\"):
            self._done.wait(_FRAME_SECONDS)
            with self._drawing:
                if self._done.is_set():
                    return
                if (now := time.monotonic()) - self._quiet_since >= QUIET_SECONDS:
                    if self._line is None:
                        self._line = _new_line("{desc}")
                        self._line.delay = 0
                    seconds = now - self._began
                    self._line.set_description_str(f"{spoke} {seconds:.0f} s: {self.message}")
