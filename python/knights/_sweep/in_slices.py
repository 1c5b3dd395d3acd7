"""Counts slice after slice, here or on an executor, and keeps each result in any work folder."""

import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from knights._errors import LimitError
from knights._run.allowance import ALLOW_MORE, PROCESS_BYTES, Allowance, OutgrownError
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
ADVICE = f"{ALLOW_MORE}, or keep the layers on disk with workdir= (--workdir)"

Results: TypeAlias = Generator[tuple[Share, int | None], None, None]  # None: it outgrew its memory
CountAll: TypeAlias = Callable[[Iterable[Share]], Results]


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
        return self.at_once * max((share.memory for share in self.survey), default=0)

    @property
    def slice_count(self) -> int:
        return round(sum(share.times for share in self.survey))

    @property
    def is_whole(self) -> bool:
        """Whether the count fits as it is."""
        return all(
            share.piece == self.slicing.halves.whole and self.bounds.excess(share) <= 1
            for share in self.survey
        )

    def run(
        self, settings: Settings, allowance: Allowance, folder: "WorkFolder | None", report: Report
    ) -> int:
        halves = self.slicing.halves
        done = {} if folder is None else folder.open_slices(halves.split, self.slicing.settle())
        meter = self._meter(done, report)
        if settings.executor is None:
            count_all = partial(self._here, settings.deadline, allowance, meter)
        else:
            count_all = partial(self._on_executor, settings, meter)
        with closing(self._fitted(count_all, done, meter, allowance)) as results:
            for piece, count in results:
                done[piece.degrees] = piece.weight * count
                if folder is not None:
                    folder.save_slice(piece.degrees, done[piece.degrees])
        cycles, rest = divmod(sum(done.values()), halves.divisor)
        assert not rest, "each cycle is counted equally often"
        return cycles

    def _meter(self, done: dict[str, int], report: Report) -> Meter:
        """It starts after the slices that are done. A survey may have only sampled them."""
        pieces = map(Slice, done if len(done) <= len(self.survey) else ())
        before = (self.slicing.share(piece, self.bounds) for piece in pieces)
        spent = sum(share.seconds for share in before if share is not None)
        spent = spent or self.seconds * len(done) / max(1, self.slice_count)
        return Meter(report, spent, self.seconds)

    def _fitted(
        self, count_all: CountAll, done: dict[str, int], meter: Meter, allowance: Allowance
    ) -> Generator[tuple[Slice, int], None, None]:
        """Once a slice outgrows its memory, those begun finish, and the rest are cut finer."""
        bounds, outgrown = self.bounds, list[Share]()
        while True:
            due = takewhile(lambda _: not outgrown, self.slicing.slices(bounds, set(done)))
            with closing(count_all(due)) as results:
                for share, count in results:
                    if count is None:
                        outgrown.append(share)
                    else:
                        yield share.piece, count
            if not outgrown:
                return
            least = min(outgrown, key=lambda share: share.memory)
            bounds = bounds._replace(memory=SHRINKING * least.memory)
            survey = self.slicing.can_cut(least.piece, bounds) and self.slicing.survey(bounds)
            if not survey:
                raise allowance.outgrown(ADVICE)
            meter.start_again(sum(share.seconds for share in outgrown), total_seconds(survey))
            outgrown.clear()

    def _here(
        self, deadline: Deadline, allowance: Allowance, meter: Meter, due: Iterable[Share]
    ) -> Results:
        with closing(Dispatcher(self.bounds.threads, None, deadline)) as dispatcher:
            for share in due:
                plan, report = self.slicing.plan_of(share), meter.next_part(share.seconds)
                yield share, _count_within(allowance, plan, dispatcher, report)

    def _on_executor(self, settings: Settings, meter: Meter, due: Iterable[Share]) -> Results:
        withdrawal, deadline = Withdrawal(), settings.deadline

        def call(share: Share) -> Callable[[], int | None]:
            plan = self.slicing.plan_of(share)
            return partial(_count_alone, plan, self.bounds.memory, deadline.remaining(), withdrawal)

        with (
            closing(Dispatcher(self.at_once, settings.executor, deadline)) as dispatcher,
            closing(dispatcher.each((share, call(share)) for share in due)) as results,
        ):
            try:
                for share, count in results:
                    yield share, count
                    meter.next_part(share.seconds)(count is not None)
            finally:
                withdrawal.set()


def _count_alone(
    plan: SlicePlan, memory: float, timeout: float, withdrawal: Withdrawal
) -> int | None:
    """A worker's task, which needs nothing but its arguments."""

    def stop_if_unwanted(fraction: float) -> None:
        if withdrawal.is_set() or is_cancelled():
            raise LimitError("the count has been stopped")

    allowance = Allowance(int(memory) + PROCESS_BYTES, is_given=True)
    with closing(Dispatcher(1, None, Deadline(max(0, timeout)))) as dispatcher:
        return _count_within(allowance, plan, dispatcher, stop_if_unwanted)


def _count_within(
    allowance: Allowance, plan: SlicePlan, dispatcher: Dispatcher, report: Report
) -> int | None:
    room = allowance.room - plan.overhead(dispatcher.threads)
    on_overflow = partial(allowance.enforce, ADVICE, dispatcher.threads * plan.stored.chunk)
    try:
        return count_slice(plan, dispatcher, report, room, on_overflow)
    except (OutgrownError, MemoryError):
        dispatcher.tools.close()  # Its arena still holds all that memory.
        return None
