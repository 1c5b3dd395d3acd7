"""Hands the tasks of a pass to threads of our own, or to the caller's executor."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue

from knights._errors import KnightsError, LimitError
from knights._run.deadline import Deadline
from knights._run.settings import is_remote
from knights._sweep.plan import Plan, Task, Transition
from knights._sweep.store import Store
from knights._sweep.tools import Tools

POLL_SECONDS = 0.1
LOOK_AHEAD = 3  # windows searched for tasks whose sources are made; more would hold more memory
GRACE_SECONDS = 0.3  # how long an interrupted count waits for the tasks that are running


class Dispatcher:
    def __init__(self, threads: int, executor: Executor | None, deadline: Deadline) -> None:
        self._threads = threads
        self._deadline = deadline
        self._own = executor is None
        self._executor = executor or ThreadPoolExecutor(threads, thread_name_prefix="knights")
        self.tools = Tools()
        # Tasks in flight. Our threads get a spare each; a local executor may have more workers
        # than the memory allows; a cluster is left to schedule a whole layer.
        self._window = 2 * threads if self._own else None if is_remote(executor) else threads

    def close(self) -> None:
        if self._own:
            self._executor.shutdown()
        self.tools.close()

    def run(self, plan: Plan, tasks: list[Task], store: Store) -> Generator[Task, None, None]:
        """Yield the tasks as they finish. Closing it withdraws those that have not begun."""
        if not self._own or len({task.target.layer for task in tasks}) < len(tasks):
            yield from self._run_together(plan, tasks, store)
            return
        for task in tasks:  # with one chunk a layer, other threads cannot help
            self._deadline.check()
            self.tools.make_chunks(plan.transitions[task.target.layer - 1], [task], store)
            yield task

    def _run_together(self, plan: Plan, tasks: list[Task], store: Store) -> Iterator[Task]:
        waiting = deque(self._batches(tasks, store.batch))
        window = self._window or len(waiting)
        unmade = {task.target for task in tasks}
        running: dict[Future[None], list[Task]] = {}
        finished: SimpleQueue[Future[None]] = SimpleQueue()
        try:
            while waiting or running:
                ready = (
                    batch
                    for batch in islice(waiting, LOOK_AHEAD * window)
                    if unmade.isdisjoint(batch[0].sources)
                )
                for batch in list(islice(ready, window - len(running))):
                    waiting.remove(batch)
                    future = self._submit(plan.transitions[batch[0].target.layer - 1], batch, store)
                    running[future] = batch
                    future.add_done_callback(finished.put)
                future = self._next_of(finished)
                with self._explaining_failure():
                    future.result()
                unmade.difference_update(task.target for task in running[future])
                yield from running.pop(future)
        finally:
            wait([future for future in running if not future.cancel()], GRACE_SECONDS)

    def _submit(self, transition: Transition, batch: list[Task], store: Store) -> Future[None]:
        # As arguments, the tasks would be searched one by one for Dask's own objects.
        future = partial(self.tools.make_chunks, transition, batch, store)
        with self._explaining_failure():
            return self._executor.submit(future)

    def _batches(self, tasks: list[Task], largest: int) -> Iterator[list[Task]]:
        """Runs of neighbours, which share sources: as few as give each worker an equal number."""
        rounds = math.ceil(len(tasks) / (largest * self._threads))
        count = min(len(tasks), rounds * self._threads)
        for index in range(count):
            yield tasks[len(tasks) * index // count : len(tasks) * (index + 1) // count]

    def _next_of(self, finished: SimpleQueue[Future[None]]) -> Future[None]:
        while True:
            self._deadline.check()
            with suppress(Empty):
                return finished.get(timeout=POLL_SECONDS)

    @contextmanager
    def _explaining_failure(self) -> Iterator[None]:
        """Each kind of executor has its own errors for workers that have died or gone."""
        try:
            yield
        except Exception as error:
            if self._own or isinstance(error, KnightsError):
                raise
            raise LimitError(
                f"the executor failed ({error!r}); run the same count to go on from where it was"
            ) from error
