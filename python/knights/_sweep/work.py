"""The one task of a sweep, the same on a thread, in another process or on another machine."""

import functools
import math
from collections import deque
from collections.abc import Callable, Sequence

from knightcore.sweep import gather
from knightcore.sweep.slabs import Pool
from knights._sweep.plan import FIRST_CHUNK, Chunk, Job, Transition
from knights._sweep.store import Bytes, Store


class Workshop:
    """Idle gatherers and spare memory, which serve the next task in this process."""

    def __init__(self, spare: float = math.inf) -> None:
        self.pool = Pool(spare)
        self._idle: deque[gather.Gatherer] = deque()

    def borrow(self) -> gather.Gatherer:
        try:
            return self._idle.pop()
        except IndexError:
            return gather.Gatherer(self.pool)

    def give_back(self, gatherer: gather.Gatherer) -> None:
        self._idle.append(gatherer)

    def close(self) -> None:
        self._idle.clear()
        self.pool = Pool()

    def __reduce__(self) -> tuple[Callable[[], "Workshop"], tuple[()]]:
        return _workshop_of_this_process, ()


@functools.cache
def _workshop_of_this_process() -> Workshop:
    return Workshop()


def make_chunks(
    transition: Transition, jobs: Sequence[Job], store: Store, workshop: Workshop
) -> None:
    """Load each job's sources, gather its target, and store that."""
    last_user = {source: job for job in jobs for source in job.sources}
    loaded: dict[Chunk, Bytes] = {}
    gatherer = workshop.borrow()
    for job in jobs:
        for source in job.sources:
            if source not in loaded:
                loaded[source] = (
                    gather.first_chunk()
                    if source == FIRST_CHUNK
                    else store.load(source, workshop.pool)
                )
        sources = [(source.first, source.stop, loaded[source]) for source in job.sources]
        target = job.target
        store.save(target, gatherer.gather(transition.linker, target.first, target.stop, sources))
        for source in job.sources:
            if last_user[source] is job:
                del loaded[source]
    workshop.give_back(gatherer)
