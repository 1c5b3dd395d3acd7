"""Counting without visiting: a sweep over the board's frontier. See docs/sweep.md."""

from knights._model.problem import Problem
from knights._run.backend import Backend
from knights._run.deadline import Deadline
from knights._run.machine import thread_count
from knights._run.settings import Settings
from knights._sweep.base import Sweep


def prepare_sweep(problem: Problem, settings: Settings) -> Sweep:
    """A sweep for a problem of two or more squares with no clues. No work is done yet."""
    if settings.backend == "compiled":
        from knights._sweep.compiled import CompiledSweep

        return CompiledSweep(problem, settings)
    from knights._sweep.plain import PlainSweep

    return PlainSweep(problem, settings)


def has_tour(problem: Problem, *, backend: Backend, deadline: Deadline) -> bool:
    """Decide a narrow board exactly, or raise `LimitError` if it is too wide."""
    settings = Settings("sweep", backend, thread_count(None), deadline, None, None, None)
    return prepare_sweep(problem, settings).count(lambda fraction: None) > 0
