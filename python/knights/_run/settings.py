"""How a count is to be run: its validated keywords, and what a run would cost."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from knights._errors import InputError, LimitError
from knights._run.backend import Backend, choose_backend
from knights._run.checks import check_choice, shown
from knights._run.deadline import Deadline
from knights._run.machine import Allowance, free_memory, read_bytes, thread_count

if TYPE_CHECKING:
    from concurrent.futures import Executor

Method: TypeAlias = Literal["auto", "sweep", "backtrack"]
METHODS: tuple[Method, ...] = ("auto", "sweep", "backtrack")


class Cost(NamedTuple):
    """An estimate. The time is for one thread of the processor on which the model was fitted."""

    seconds: float
    memory: float = 0  # bytes
    disk: float = 0
    slices: int | None = None
    refusal: str | None = None  # Why it would not be started; the rest is what it would need.

    @staticmethod
    def in_turn(costs: list["Cost"]) -> "Cost":
        """The cost of running these one after another."""
        return Cost(
            sum(cost.seconds for cost in costs),
            max((cost.memory for cost in costs), default=0),
            max((cost.disk for cost in costs), default=0),
            sum(cost.slices or 0 for cost in costs) or None,
            next((cost.refusal for cost in costs if cost.refusal), None),
        )


class RefusalError(LimitError):
    """Work that is not started, although it is known what it would take."""

    def __init__(self, message: str, cost: Cost) -> None:
        super().__init__(message)
        self.cost = cost

    def __reduce__(self) -> tuple[type[LimitError], tuple[str]]:
        return LimitError, (str(self),)  # A pickle names only public errors.


class Settings(NamedTuple):
    method: Method
    backend: Backend
    threads: int
    deadline: Deadline
    memory: int | None
    workdir: Path | None
    executor: "Executor | None"
    worker_memory: float | None = None  # for each thread of a cluster
    announce: Callable[[float], None] | None = None  # is given the `Cost.seconds` as a count starts

    @property
    def parallelism(self) -> int:
        """How many of the threads can run at once."""
        if self.threads == 1 or self.is_remote:
            return self.threads
        return min(self.threads, thread_count(None))

    @property
    def is_remote(self) -> bool:
        return is_remote(self.executor)

    def within(self, name: str) -> "Settings":
        """For one part of a count, which has a work folder of its own inside this one's."""
        return self if self.workdir is None else self._replace(workdir=self.workdir / name)

    def allowance(self) -> Allowance:
        return Allowance(self.memory or free_memory(), is_given=self.memory is not None)


def is_remote(executor: "Executor | None") -> bool:
    """Whether the workers' memory may be on other machines, and so not ours to limit."""
    if executor is None:
        return False
    from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

    return not isinstance(executor, ThreadPoolExecutor | ProcessPoolExecutor)


def make_settings(
    method: object = "auto",
    backend: object = "auto",
    threads: object = None,
    timeout: object = None,
    memory: object = None,
    workdir: object = None,
    executor: object = None,
) -> Settings:
    chosen = choose_backend(backend)
    settings = Settings(
        check_choice("method", method, METHODS),
        chosen,
        thread_count(threads),
        Deadline(timeout),
        read_bytes(memory),
        _read_workdir(workdir),
        _read_executor(executor),
    )
    for name, value in (("a workdir", workdir), ("an executor", executor)):
        if value is not None and settings.method == "backtrack":
            raise InputError(f"{name} is for the sweep; backtracking cannot use one")
        if value is not None and settings.backend == "python":
            raise InputError(f"{name} needs the compiled back end; the fallback counts in memory")
    if settings.executor is not None and settings.is_remote:
        settings = _for_workers(settings, settings.executor, threads)
    return settings._replace(threads=1) if chosen == "python" else settings  # it holds the GIL


def _for_workers(settings: Settings, executor: "Executor", threads: object) -> Settings:
    # Dask's executor has no public way back to its client.
    if not hasattr(client := getattr(executor, "_client", None), "nthreads"):
        return settings._replace(worker_memory=settings.memory)
    from knights._run.cluster import size_up

    cluster = size_up(client, executor, settings.deadline)
    return settings._replace(
        threads=thread_count(threads or cluster.threads),
        worker_memory=settings.memory or cluster.memory,
    )


def _read_workdir(workdir: object) -> Path | None:
    if workdir is None:
        return None
    if not isinstance(workdir, str | os.PathLike) or not os.fspath(workdir) or "\0" in str(workdir):
        raise InputError(f"workdir must be the path of a folder, not {shown(workdir)}")
    return Path(workdir).absolute()  # workers have their own current folders


def _read_executor(executor: object) -> "Executor | None":
    if executor is None:
        return None
    from concurrent.futures import Executor

    if hasattr(executor, "get_executor"):  # a Dask client
        executor = executor.get_executor(pure=False, retries=2)
    if not isinstance(executor, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {shown(executor)}"
        )
    return executor
