"""Passes: several layers made together, of which only the last goes to the disk.

A chunk draws on a few runs of the layer before, and they on a few runs of the layer before that.
So if chunks are made only as they are needed, the layers between are never in memory whole.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from knights._sweep.plan import Chunk, Plan, Task, Users

MAX_DEPTH = 4  # each layer triples the runs, and the disk has little left to save
SAFETY = 1.35  # chunks differ from the mean, and keep some spare room


class Pass(NamedTuple):
    base: int  # the whole layer that it starts from
    last: int
    tasks: list[Task]  # each after its sources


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
        layers = [plan.tasks(base + 1)]
        tasks = _in_order_of_need(layers, made)
        last, room = base + 1, room_after(base)
        while room and last not in begun and last < min(base + MAX_DEPTH, len(plan.transitions)):
            layers.append(plan.tasks(last + 1))
            deeper = _in_order_of_need(layers, made)
            if SAFETY * _peak_bytes(deeper, size_of) > room:
                break
            tasks, last = deeper, last + 1
        yield Pass(base, last, tasks)
        base = last


def _in_order_of_need(layers: list[list[Task]], made: Collection[Chunk]) -> list[Task]:
    unmade = {task.target: task for tasks in layers[:-1] for task in tasks}
    order: list[Task] = []

    def visit(task: Task) -> None:
        for source in task.sources:
            if source in unmade:
                visit(unmade.pop(source))
        order.append(task)

    for task in layers[-1]:
        if task.target not in made:
            visit(task)
    return order


def _peak_bytes(tasks: list[Task], size_of: Callable[[Chunk], float]) -> float:
    """The most that is held at once, if each chunk is held from its first use to its last."""
    users = Users(tasks)
    seen: set[Chunk] = set()
    held = peak = 0.0
    for task in tasks:
        held += sum(size_of(source) for source in task.sources if source not in seen)
        seen.update(task.sources)
        peak = max(peak, held)
        held -= sum(map(size_of, users.finish(task)))
    return peak
