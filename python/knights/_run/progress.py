"""Progress of long work: a bar in a terminal or notebook, or the caller's own function."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias

from knights._errors import InputError
from knights._run.checks import shown

Report: TypeAlias = Callable[[float], object]
Progress: TypeAlias = bool | Report | None

QUIET_SECONDS = 1.0  # by default, shorter work shows nothing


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


class Meter:
    """Gives each step of some work its part of the progress, by its estimated time."""

    def __init__(self, report: Report, spent: float, total: float) -> None:
        self._report, self._total = report, total
        self._left = total - spent  # seconds, for the steps not yet begun
        self._shown = self._given = min(1, spent / total) if spent else 0.0

    def next_part(self, seconds: float) -> Report:
        first = self._given
        self._given = first + (1 - first) * seconds / self._left if seconds < self._left else 1
        self._left -= seconds
        return part_of(self._show, first, self._given)

    def start_again(self, seconds: float, total: float) -> None:
        """The last step, of these seconds, was given up, and the whole has a new estimate."""
        self._left = max(seconds, self._left + seconds) * total / self._total
        self._given, self._total = self._shown, total

    def _show(self, fraction: float) -> None:
        self._shown = fraction
        self._report(fraction)


def error_terminal_size() -> tuple[int, int]:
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


class _Bar:
    """A tqdm bar that is imported and drawn only once the work has proved long."""

    def __init__(self, verb: str, title: object, delay: float) -> None:
        self._verb, self._title = verb, title
        self._due = time.monotonic() + delay
        self._bar: Any = None

    def show(self, fraction: float) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            columns, lines = error_terminal_size()
            self._bar = _bar_class()(
                desc=f"{self._verb} {self._title}",
                total=1.0,
                initial=fraction,
                smoothing=0,
                miniters=0,
                leave=False,
                ncols=columns - 1,
                nrows=lines,
                bar_format="{desc} {percentage:3.0f}%|{bar}| {remaining} left",
                delay=1,  # Ctrl-C at a half-made bar's first drawing would leave it on the screen
            )
            self._bar.delay = 0
            self._bar.refresh()
        if self._bar is not None:
            self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
