"""Passes: several layers made together, of which only the last goes to the disk.

A chunk draws on a few runs of the layer before, and they on a few runs of the layer before that.
So if chunks are made only as they are needed, the layers between are never in memory whole.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from knights._sweep.plan import Chunk, Job, Plan

MAX_DEPTH = 4  # each layer triples the runs, and the disk has little left to save
SAFETY = 1.35  # chunks differ from the mean, and keep some spare room


class Pass(NamedTuple):
    base: int  # the whole layer that it starts from
    last: int
    jobs: list[Job]  # each after its sources


def passes(
    plan: Plan,
    base: int,
    made: Collection[Chunk],
    size_of: Callable[[Chunk], float],
    room_after: Callable[[int], float],
) -> Iterator[Pass]:
    """From layer `base` to the end, each as deep as its room allows, but for the chunks `made`."""
    begun = {chunk.layer for chunk in made}
    while base < len(plan.transitions):
        layers = [plan.jobs(base + 1)]
        jobs = _in_order_of_need(layers, made)
        last, room = base + 1, room_after(base)
        while room and last not in begun and last < min(base + MAX_DEPTH, len(plan.transitions)):
            layers.append(plan.jobs(last + 1))
            deeper = _in_order_of_need(layers, made)
            if SAFETY * _peak_bytes(deeper, size_of) > room:
                break
            jobs, last = deeper, last + 1
        yield Pass(base, last, jobs)
        base = last


def _in_order_of_need(layers: list[list[Job]], made: Collection[Chunk]) -> list[Job]:
    unmade = {job.target: job for jobs in layers[:-1] for job in jobs}
    order: list[Job] = []

    def visit(job: Job) -> None:
        for source in job.sources:
            if source in unmade:
                visit(unmade.pop(source))
        order.append(job)

    for job in layers[-1]:
        if job.target not in made:
            visit(job)
    return order


def _peak_bytes(jobs: list[Job], size_of: Callable[[Chunk], float]) -> float:
    """The most that is held at once, if each chunk is held from its first use to its last."""
    last_user = {source: job for job in jobs for source in job.sources}
    seen: set[Chunk] = set()
    held = peak = 0.0
    for job in jobs:
        held += sum(size_of(source) for source in job.sources if source not in seen)
        seen.update(job.sources)
        peak = max(peak, held)
        held -= sum(size_of(source) for source in job.sources if last_user[source] is job)
    return peak
