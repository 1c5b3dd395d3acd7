"""Counts slice after slice, here or on an executor, and keeps each result in any work folder."""

import threading
from collections.abc import Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from knights._errors import LimitError
from knights._run.allowance import ALLOW_MORE, Allowance, OutgrownError
from knights._run.deadline import Deadline
from knights._run.progress import Meter, Report
from knights._run.settings import Settings
from knights._sweep.dispatch import Dispatcher
from knights._sweep.executors import is_cancelled
from knights._sweep.halves import Slice, SlicePlan
from knights._sweep.in_memory import count_slice
from knights._sweep.slicing import Bounds, Share, Slicing, total_seconds

if TYPE_CHECKING:
    from knights._sweep.folder import WorkFolder

# Of the estimate that a slice outgrew, for its parts and the slices after it. Another miss wastes
# one slice, but on a long board a quarter less memory can mean thirty times the work.
SHRINKING = 0.9


class Withdrawal(threading.Event):
    """Tells the slices on this process's threads that the count is over."""

    def __reduce__(self) -> tuple[type["Withdrawal"], tuple[()]]:
        return Withdrawal, ()


class InSlices(NamedTuple):
    slicing: Slicing
    bounds: Bounds
    survey: list[Share]
    at_once: int = 1  # slices, on an executor

    @property
    def seconds(self) -> float:
        return total_seconds(self.survey)

    @property
    def memory(self) -> float:
        each = max((share.plan.memory(self.bounds.threads) for share in self.survey), default=0)
        return self.at_once * each

    @property
    def slice_count(self) -> int:
        return round(sum(share.times for share in self.survey))

    @property
    def is_whole(self) -> bool:
        """Whether the count fits as it is."""
        return all(
            share.piece == self.slicing.halves.whole and self.bounds.excess(share.plan) <= 1
            for share in self.survey
        )

    def run(
        self, settings: Settings, allowance: Allowance, folder: "WorkFolder | None", report: Report
    ) -> int:
        halves = self.slicing.halves
        done = {} if folder is None else folder.open_slices(halves.split, self.slicing.settle())
        if settings.executor is None:
            results = self._here(done, settings.deadline, allowance, self._meter(done, report))
        else:
            results = self._on_executor(done, settings, self._meter(done, report))
        with closing(results):
            for piece, count in results:
                done[piece.degrees] = piece.weight * count
                if folder is not None:
                    folder.save_slice(piece.degrees, done[piece.degrees])
        cycles, rest = divmod(sum(done.values()), halves.divisor)
        assert not rest, "each cycle is counted equally often"
        return cycles

    def _meter(self, done: dict[str, int], report: Report) -> Meter:
        """It starts after the slices that are done. A survey may have only sampled them."""
        before = [
            self.slicing.plan(Slice(degrees)) for degrees in done if len(done) <= len(self.survey)
        ]
        spent = sum(plan.seconds for plan in before if plan is not None)
        spent = spent or self.seconds * len(done) / max(1, self.slice_count)
        return Meter(report, spent, self.seconds)

    def _here(
        self, done: dict[str, int], deadline: Deadline, allowance: Allowance, meter: Meter
    ) -> Generator[tuple[Slice, int], None, None]:
        bounds, threads = self.bounds, self.bounds.threads
        advice = f"{ALLOW_MORE}, or keep the layers on disk with workdir= (--workdir)"
        slices = self.slicing.slices(bounds, done)
        with closing(Dispatcher(threads, None, deadline)) as dispatcher:
            while due := next(slices, None):
                piece, plan = due
                on_overflow = partial(allowance.enforce, advice, more=threads * plan.stored.chunk)
                room = allowance.room - plan.overhead(threads)
                report = meter.next_part(plan.seconds)
                try:
                    yield piece, count_slice(plan, dispatcher, report, room, on_overflow)
                except OutgrownError:
                    bounds = bounds._replace(memory=SHRINKING * plan.memory(threads))
                    dispatcher.tools.close()  # Its arena still holds all that memory.
                    survey = self.slicing.can_cut(piece, bounds) and self.slicing.survey(bounds)
                    if not survey:
                        raise
                    meter.start_again(plan.seconds, total_seconds(survey))
                    slices = self.slicing.slices(bounds, done)

    def _on_executor(
        self, done: dict[str, int], settings: Settings, meter: Meter
    ) -> Generator[tuple[Slice, int], None, None]:
        withdrawal, deadline = Withdrawal(), settings.deadline
        calls = (
            ((piece, plan), partial(_count_alone, plan, deadline.remaining(), withdrawal))
            for piece, plan in self.slicing.slices(self.bounds, set(done))
        )
        with (
            closing(Dispatcher(self.at_once, settings.executor, deadline)) as dispatcher,
            closing(dispatcher.each(calls)) as results,
        ):
            try:
                for (piece, plan), count in results:
                    yield piece, count
                    meter.next_part(plan.seconds)(1)
            finally:
                withdrawal.set()


def _count_alone(plan: SlicePlan, timeout: float, withdrawal: Withdrawal) -> int:
    """A worker's task, which needs nothing but its arguments."""

    def stop_if_unwanted(fraction: float) -> None:
        if withdrawal.is_set() or is_cancelled():
            raise LimitError("the count has been stopped")

    with closing(Dispatcher(1, None, Deadline(max(0, timeout)))) as dispatcher:
        return count_slice(plan, dispatcher, stop_if_unwanted)
