"""Making chunks, which is the same on a thread, in another process or on another machine."""

import functools
from collections import deque
from collections.abc import Callable, Sequence

from knightcore.sweep.gather import Gatherer
from knightcore.sweep.layers import first_chunk
from knights._sweep.arena import Arena, Bytes
from knights._sweep.plan import FIRST_CHUNK, Chunk, Task, Transition, Users
from knights._sweep.store import Store


class Tools:
    """Idle gatherers and spare memory, which serve the next task in this process."""

    def __init__(self) -> None:
        self.arena = Arena()
        self._idle: deque[Gatherer] = deque()

    def make_chunks(self, transition: Transition, tasks: Sequence[Task], store: Store) -> None:
        """Load each task's sources, gather its target, and store that."""
        users = Users(tasks)
        loaded: dict[Chunk, Bytes] = {FIRST_CHUNK: first_chunk()}
        try:
            gatherer = self._idle.pop()
        except IndexError:
            gatherer = Gatherer()
        for task in tasks:
            for source in task.sources:
                if source not in loaded:
                    loaded[source] = store.load(source, self.arena)
            sources = [(source.first, source.stop, loaded[source]) for source in task.sources]
            data = gatherer.gather(transition.linker, task.target.first, task.target.stop, sources)
            store.save(task.target, data, self.arena)
            for source in users.finish(task):
                del loaded[source]
        self._idle.append(gatherer)

    def close(self) -> None:
        self._idle.clear()
        self.arena = Arena()

    def __reduce__(self) -> tuple[Callable[[], "Tools"], tuple[()]]:
        return _tools_of_this_process, ()


@functools.cache
def _tools_of_this_process() -> Tools:
    return Tools()
