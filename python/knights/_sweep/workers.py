"""Hands the jobs of a pass to threads of our own, or to the caller's executor."""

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
from knights._sweep.plan import Job, Plan, Transition
from knights._sweep.store import Store
from knights._sweep.work import Workshop, make_chunks

POLL_SECONDS = 0.1
LOOK_AHEAD = 3  # windows searched for tasks whose sources are made; more would hold more memory
GRACE_SECONDS = 0.3  # for running tasks to end, so that none writes after the call has


class Workers:
    def __init__(
        self,
        threads: int,
        executor: Executor | None,
        remote: bool,
        deadline: Deadline,
        spare: float,
    ) -> None:
        self._threads = threads
        self._deadline = deadline
        self._own = executor is None
        self._executor = executor or ThreadPoolExecutor(threads, thread_name_prefix="knights")
        self._workshop = Workshop(spare)
        # Tasks in flight. Our threads get a spare each; a local executor may have more workers
        # than the memory allows; a cluster is left to schedule a whole layer.
        self._window = 2 * threads if self._own else None if remote else threads

    def close(self) -> None:
        if self._own:
            self._executor.shutdown()
        self._workshop.close()

    def run(self, plan: Plan, jobs: list[Job], store: Store) -> Generator[Job, None, None]:
        """Yield the jobs as they finish. Closing it withdraws those that have not begun."""
        if not self._own or len({job.target.layer for job in jobs}) < len(jobs):
            yield from self._run_together(plan, jobs, store)
            return
        for job in jobs:  # with one chunk a layer, other threads cannot help
            self._deadline.check()
            make_chunks(plan.transitions[job.target.layer - 1], [job], store, self._workshop)
            yield job

    def _run_together(self, plan: Plan, jobs: list[Job], store: Store) -> Iterator[Job]:
        waiting = deque(self._batches(jobs, store.batch))
        window = self._window or len(waiting)
        unmade = {job.target for job in jobs}
        running: dict[Future[None], list[Job]] = {}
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
                    task = self._submit(plan.transitions[batch[0].target.layer - 1], batch, store)
                    running[task] = batch
                    task.add_done_callback(finished.put)
                task = self._next_of(finished)
                with self._explaining_failure():
                    task.result()
                unmade.difference_update(job.target for job in running[task])
                yield from running.pop(task)
        finally:
            wait([task for task in running if not task.cancel()], GRACE_SECONDS)

    def _submit(self, transition: Transition, batch: list[Job], store: Store) -> Future[None]:
        # As arguments, the jobs would be searched one by one for Dask's own objects.
        task = partial(make_chunks, transition, batch, store, self._workshop)
        with self._explaining_failure():
            return self._executor.submit(task)

    def _batches(self, jobs: list[Job], largest: int) -> Iterator[list[Job]]:
        """Runs of neighbours, which share sources: as few as give each worker an equal number."""
        rounds = math.ceil(len(jobs) / (largest * self._threads))
        count = min(len(jobs), rounds * self._threads)
        for index in range(count):
            yield jobs[len(jobs) * index // count : len(jobs) * (index + 1) // count]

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
