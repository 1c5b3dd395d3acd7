"""What the workers of a Dask cluster have to offer."""

import socket
import time
from collections import Counter
from concurrent.futures import Executor, wait
from typing import Any, NamedTuple

from knights._errors import InputError
from knights._run.backend import choose_backend
from knights._run.deadline import Deadline
from knights._run.machine import free_memory
from knights._version import __version__

WORKER_SHARE = 0.7  # of its memory limit; Dask pauses a worker at 0.8
POLL_SECONDS = 0.1
GATHER_SECONDS = 1.0  # Workers that are started together arrive one by one.


class Cluster(NamedTuple):
    threads: int
    memory: float  # for each thread


class Worker(NamedTuple):
    version: str
    host: str
    threads: int
    limit: int | None
    free: int  # on its machine


def size_up(client: Any, executor: Executor, deadline: Deadline) -> Cluster:
    """Waits for a worker if there is none, and refuses those that could not count."""
    while not (workers := _workers_of(client)):
        _wait_for_workers(client, executor, deadline)
    sharing = Counter[str]()
    for worker in workers:
        sharing[worker.host] += worker.threads
    memory = min(
        WORKER_SHARE * it.limit / it.threads if it.limit else it.free / sharing[it.host]
        for it in workers
    )
    return Cluster(sharing.total(), memory)


def _workers_of(client: Any) -> list[Worker]:
    """Each is asked, since `scheduler_info` lists only five in some releases of Dask."""
    workers = []
    for address, reply in client.run(_describe, on_error="return").items():
        if isinstance(reply, OSError):  # It has just gone.
            continue
        if isinstance(reply, Exception) or reply.version != __version__:
            fault = repr(reply) if isinstance(reply, Exception) else f"it has {reply.version}"
            raise InputError(
                f"the Dask worker at {address} cannot count ({fault}); "
                f"install knights {__version__}, with its compiled core, on every machine"
            )
        workers.append(reply)
    return workers


def _describe(dask_worker: Any) -> Worker:
    choose_backend("compiled")
    threads, limit = dask_worker.state.nthreads, dask_worker.memory_manager.memory_limit
    return Worker(__version__, socket.gethostname(), threads, limit, free_memory())


def _wait_for_workers(client: Any, executor: Executor, deadline: Deadline) -> None:
    task = executor.submit(time.time)  # An adaptive cluster starts no worker until it has a task.
    try:
        while wait([task], POLL_SECONDS).not_done:
            deadline.check()
    finally:
        task.cancel()
    seen = None
    while seen != (seen := client.nthreads()):
        deadline.check()
        time.sleep(GATHER_SECONDS)
