"""Hands the tasks of a pass to threads of our own, or to the caller's executor."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice

from knights._run.deadline import Deadline
from knights._run.settings import is_remote
from knights._sweep.executors import Calls, Label, Result
from knights._sweep.plan import Plan, Task
from knights._sweep.store import Store
from knights._sweep.tools import Tools

LOOK_AHEAD = 3  # windows searched for tasks whose sources are made; more would hold more memory
SHARED_CHUNKS = 4  # A layer of fewer is made sooner than other threads could be woken.


class Dispatcher:
    def __init__(self, threads: int, executor: Executor | None, deadline: Deadline) -> None:
        self.threads = threads
        self.tools = Tools()
        self._deadline = deadline
        self._own = executor is None
        self._executor = executor or ThreadPoolExecutor(threads, thread_name_prefix="knights")
        # Calls in flight. A worker with one to spare need never wait for us, but a local executor
        # may have more workers than the memory allows.
        self._window = 2 * threads if self._own or is_remote(executor) else threads

    def close(self) -> None:
        if self._own:
            self._executor.shutdown()
        self.tools.close()

    def each(
        self, calls: Iterable[tuple[Label, Callable[[], Result]]]
    ) -> Generator[tuple[Label, Result], None, None]:
        """Yield the results of independent calls as they come."""
        with closing(Calls[Label, Result](self._executor, self._deadline)) as running:
            for label, call in calls:
                if len(running) == self._window:
                    yield running.next_result()
                running.submit(label, call)
            while running:
                yield running.next_result()

    def run(self, plan: Plan, tasks: list[Task], store: Store) -> Generator[Task, None, None]:
        """Yield the tasks as they finish. Closing it withdraws those that have not begun."""
        layers = len({task.target.layer for task in tasks})
        is_serial = self.threads == 1 or len(tasks) < SHARED_CHUNKS * layers
        if not (self._own and is_serial):
            yield from self._run_together(plan, tasks, store)
            return
        for task in tasks:
            self._deadline.check()
            self.tools.make_chunks(plan.transitions[task.target.layer - 1], [task], store)
            yield task

    def _run_together(self, plan: Plan, tasks: list[Task], store: Store) -> Iterator[Task]:
        waiting = deque(self._batches(tasks, store.batch))
        window = len(waiting) if is_remote(self._executor) else self._window
        unmade = {task.target for task in tasks}
        with closing(Calls[list[Task], None](self._executor, self._deadline)) as running:
            while waiting or running:
                ready = (
                    batch
                    for batch in islice(waiting, LOOK_AHEAD * window)
                    if unmade.isdisjoint(batch[0].sources)
                )
                for batch in list(islice(ready, window - len(running))):
                    waiting.remove(batch)
                    transition = plan.transitions[batch[0].target.layer - 1]
                    running.submit(batch, partial(self.tools.make_chunks, transition, batch, store))
                batch, _ = running.next_result()
                unmade.difference_update(task.target for task in batch)
                yield from batch

    def _batches(self, tasks: list[Task], largest: int) -> Iterator[list[Task]]:
        """Runs of neighbours, which share sources: as few as give each worker an equal number."""
        rounds = math.ceil(len(tasks) / (largest * self.threads))
        count = min(len(tasks), rounds * self.threads)
        for index in range(count):
            yield tasks[len(tasks) * index // count : len(tasks) * (index + 1) // count]
