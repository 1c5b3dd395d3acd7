"""Counts one slice: sweeps its halves in memory, and has them meet."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial

from knightcore.sweep.layers import Layer
from knights._run.progress import Report, part_of
from knights._sweep.arena import Arena, Bytes
from knights._sweep.dispatch import Dispatcher
from knights._sweep.estimate import Estimate
from knights._sweep.halves import SlicePlan
from knights._sweep.meeting import Meeting
from knights._sweep.passes import passes
from knights._sweep.plan import Chunk, Plan
from knights._sweep.run import run_passes, stored_layer
from knights._sweep.store import MemoryStore


class MeetingStore(MemoryStore):
    """Never holds the last layer: each of its chunks goes to the meeting while it is in cache."""

    def __init__(
        self, room: float, on_overflow: Callable[[], None], plan: Plan, meeting: Meeting
    ) -> None:
        super().__init__(room, on_overflow)
        self._transitions, self._meeting = plan.transitions, meeting

    def save(self, chunk: Chunk, data: Bytes, arena: Arena) -> None:
        if chunk.layer < len(self._transitions):
            super().save(chunk, data, arena)
        else:
            last = self._transitions[-1]
            layer = Layer(last.target, last.width, [(chunk.first, chunk.stop, data)])
            self._meeting.add(layer, chunk.first, chunk.stop)


def count_slice(
    plan: SlicePlan,
    dispatcher: Dispatcher,
    report: Report,
    room: float = math.inf,
    on_overflow: Callable[[], None] = lambda: None,
) -> int:
    """`on_overflow` is called while the chunks take more than `room`, and may raise."""
    share = plan.stored.seconds / plan.seconds
    with closing(MemoryStore(room, on_overflow)) as store:
        sweep(plan.stored, store, dispatcher, part_of(report, 0, share))
        stored = stored_layer(
            plan.stored.plan, len(plan.stored.plan.transitions), store, dispatcher
        )
    if not stored.width:  # There is no other half.
        return stored.count(0, 0)

    meeting, report = Meeting(stored, plan.image), part_of(report, share, 1)
    if plan.streamed is not None:
        room -= sum(len(data) for _, _, data in stored.chunks)
        with closing(MeetingStore(room, on_overflow, plan.streamed.plan, meeting)) as store:
            sweep(plan.streamed, store, dispatcher, report)
        return sum(meeting.parts)
    calls = [(None, partial(meeting.add, stored, first, stop)) for first, stop, _ in stored.chunks]
    with closing(dispatcher.each(calls)) as results:
        for done, _ in enumerate(results, 1):
            report((done / len(calls)) ** 2)  # Later patterns have more partners before them.
    return sum(meeting.parts)


def sweep(half: Estimate, store: MemoryStore, dispatcher: Dispatcher, report: Report) -> None:
    todo = passes(half.plan, 0, (), half.sizes.of_chunk, lambda layer: 0)
    try:
        run_passes(half.plan, todo, store, dispatcher, half.layer_seconds, report)
    finally:
        half.plan.unlink()
