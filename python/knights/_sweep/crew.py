"""Who does a sweep's work: threads of our own or the caller's executor, and their tools."""

import copy
import math
import sys
import textwrap
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from queue import Empty, SimpleQueue
from typing import Self, TypeVar

from knightcore.sweep import lanes
from knightcore.sweep.blocks import Adder
from knightcore.sweep.gather import Gatherer
from knightcore.sweep.linker import Linker
from knightcore.sweep.meeting import Meeter
from knights._errors import KnightsError, LimitError
from knights._run.deadline import Deadline
from knights._run.settings import is_remote
from knights._sweep.arena import Arena
from knights._sweep.plan import Transition

POLL_SECONDS = 0.1
GRACE_SECONDS = 0.3  # how long an interrupted count waits for the calls that are running
CHUNKS_PER_ROOM = 64
CHUNK_BYTES = (1 << 17, 1 << 22)  # the least and the most, since each costs some Python
LINKERS_BYTES = 4 << 20  # A long board's rows use the same few again and again.

Result = TypeVar("Result")


def vector_unit() -> str:
    """The fastest form of the meeting's kernel that this processor can run."""
    return lanes.FORMS[0]


def chunk_bytes(room: float) -> float:
    return min(max(room / CHUNKS_PER_ROOM, CHUNK_BYTES[0]), CHUNK_BYTES[1])


def thread_bytes(scratch: float, room: float) -> float:
    """With the chunk that it is making, which may be well above the mean."""
    return scratch + 3 * chunk_bytes(room)


class Kernels:
    """Those of one thread."""

    def __init__(self) -> None:
        self._adder = Adder()
        self.gatherer = Gatherer(self._adder)

    @cached_property
    def meeter(self) -> Meeter:
        return Meeter(self._adder, vector_unit())


class Tools:
    """What the calls of a sweep share. In another process, they get new ones."""

    def __init__(self, room: float = math.inf) -> None:
        self.arena = Arena(room)
        self._idle: deque[Kernels] = deque()
        self._linkers: dict[tuple[Transition, bool], Linker] = {}

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()

    @contextmanager
    def kernels(self) -> Iterator[Kernels]:
        """An error may leave sums in their scratch, so then they are not used again."""
        try:
            kernels = self._idle.pop()
        except IndexError:
            kernels = Kernels()
        yield kernels
        self._idle.append(kernels)

    def linker(self, transition: Transition, backward: bool = False) -> Linker:
        if (linker := self._linkers.get((transition, backward))) is None:
            if sum(it.bytes for it in [*self._linkers.values()]) > LINKERS_BYTES:
                self._linkers.clear()
            linker = self._linkers[transition, backward] = transition.linker(backward)
        return linker


class Crew:
    """No more than `threads` calls run at once, unless the executor's workers are elsewhere."""

    def __init__(
        self,
        threads: int,
        deadline: Deadline,
        room: float = math.inf,
        executor: Executor | None = None,
    ) -> None:
        self.threads, self.deadline, self.tools = threads, deadline, Tools(room)
        self._is_own = executor is None
        self._executor = executor or ThreadPoolExecutor(threads, thread_name_prefix="knights")
        # A worker with a call to spare need never wait for us, but a local executor may have more
        # workers than the memory allows.
        self._calls_each = 2 if self._is_own or is_remote(executor) else 1

    def release(self) -> None:
        """Give its memory back to the system, once no chunk is held."""
        self.tools = Tools(self.tools.arena.room)

    def close(self) -> None:
        if self._is_own:
            self._executor.shutdown()
        self.release()  # A traceback would keep it.

    def each(
        self, calls: Iterable[Callable[[], Result]], is_small: bool = False
    ) -> Generator[tuple[int, Result], None, None]:
        """The number and the result of each call, as they come. Closing withdraws the rest.

        Work that `is_small` is done sooner than other threads could be woken.
        """
        if self._is_own and (is_small or self.threads == 1):
            for number, call in enumerate(calls):
                self.deadline.check()
                yield number, call()
            return
        running: dict[Future[Result | Exception], int] = {}
        finished: SimpleQueue[Future[Result | Exception]] = SimpleQueue()
        try:
            for number, call in enumerate(calls):
                if len(running) == self._calls_each * self.threads:
                    yield self._next_result(running, finished)
                with _explaining_failure():
                    # Were `call` an argument, Dask would search all through it for its own objects.
                    future = self._executor.submit(partial(_outcome, call))
                running[future] = number
                future.add_done_callback(finished.put)
            while running:
                yield self._next_result(running, finished)
        finally:
            begun = [future for future in running if not future.cancel()]
            wait(begun, None if self._is_own else GRACE_SECONDS)

    def _next_result(
        self,
        running: dict[Future[Result | Exception], int],
        finished: SimpleQueue[Future[Result | Exception]],
    ) -> tuple[int, Result]:
        """Wait for any call to end, and raise what it raised."""
        future = None
        while future is None:
            self.deadline.check()
            with suppress(Empty):
                future = finished.get(timeout=POLL_SECONDS)
        number = running.pop(future)
        with _explaining_failure():
            outcome = future.result()
        if isinstance(outcome, Exception):
            raise copy.copy(outcome)  # Its future would keep its traceback, and so whole layers.
        return number, outcome


class Withdrawal(threading.Event):
    """Tells the calls on this process's threads that the count is over. Dask tells its own."""

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        return type(self), ()

    def check(self) -> None:
        if self.is_set() or _is_cancelled():
            raise LimitError("the count has been stopped")


def _is_cancelled() -> bool:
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
        if not isinstance(error, KnightsError | MemoryError):
            error.add_note("".join(traceback.format_tb(error.__traceback__)))
        return error.with_traceback(None)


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
