"""Calls on any executor, with the same waiting, time-out and errors for all."""

import sys
import textwrap
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from knights._errors import LimitError
from knights._run.deadline import Deadline

POLL_SECONDS = 0.1
GRACE_SECONDS = 0.3  # how long an interrupted count waits for the calls that are running

Label = TypeVar("Label")
Result = TypeVar("Result")


class Calls(Generic[Label, Result]):
    """The calls that are in flight. Closing withdraws those that have not begun."""

    def __init__(self, executor: Executor, deadline: Deadline) -> None:
        self._executor, self._deadline = executor, deadline
        self._labels: dict[Future[Result | Exception], Label] = {}
        self._finished: SimpleQueue[Future[Result | Exception]] = SimpleQueue()

    def __len__(self) -> int:
        return len(self._labels)

    def submit(self, label: Label, call: Callable[[], Result]) -> None:
        with _explaining_failure():
            # Were `call` an argument, Dask would search all through it for objects of its own.
            future = self._executor.submit(partial(_outcome, call))
        self._labels[future] = label
        future.add_done_callback(self._finished.put)

    def next_result(self) -> tuple[Label, Result]:
        """Wait for any call to end, and raise what it raised."""
        future = None
        while future is None:
            self._deadline.check()
            with suppress(Empty):
                future = self._finished.get(timeout=POLL_SECONDS)
        label = self._labels.pop(future)
        with _explaining_failure():
            outcome = future.result()
        if isinstance(outcome, Exception):
            raise outcome
        return label, outcome

    def close(self) -> None:
        wait([future for future in self._labels if not future.cancel()], GRACE_SECONDS)


def is_cancelled() -> bool:
    """Whether this is a Dask task whose result is no longer wanted. Dask would let it run on."""
    if "distributed" not in sys.modules:
        return False
    from distributed import get_worker

    try:
        worker = get_worker()
        return bool(worker.state.tasks[worker.get_current_task()].state == "cancelled")
    except (ValueError, LookupError, AttributeError):  # It is not a worker's task.
        return False


def _outcome(call: Callable[[], Result]) -> Result | Exception:
    """A call's own error comes back as a result, and so is never taken for the executor's."""
    try:
        return call()
    except Exception as error:
        if not error.__class__.__module__.startswith("knights"):  # Pickling loses the traceback.
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return error


@contextmanager
def _explaining_failure() -> Iterator[None]:
    """Each kind of executor has its own errors for workers that have died or gone."""
    try:
        yield
    except Exception as error:
        cause = textwrap.shorten(f"{type(error).__name__}: {error}", 300).rstrip(":")
        raise LimitError(
            f"the executor failed or was lost ({cause}); "
            "with a work folder, run the same count to go on from where it was"
        ) from error
