"""Where the chunks of a sweep are kept: here in memory, or in a work folder."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

from knights._sweep.arena import ARENA_SLACK, Arena, Bytes
from knights._sweep.plan import Chunk, Task, Users


class Store(Protocol):
    """Tasks call `load` and `save`, from anywhere; the driver calls the rest."""

    batch: int  # the most tasks that a worker should be given at once

    def load(self, chunk: Chunk, arena: Arena) -> Bytes: ...

    def save(self, chunk: Chunk, data: Bytes, arena: Arena) -> None:
        """`data` is only lent."""

    def during_pass(
        self, base: int, last: int, tasks: Sequence[Task]
    ) -> AbstractContextManager[None]:
        """Layer `base` is whole, and these tasks will make layer `last` from it."""

    def finish(self, task: Task) -> None: ...


class MemoryStore:
    """Frees each chunk once its last user is done, so it holds little more than one layer.

    `on_overflow` is called while the chunks and their gaps may overfill `room`. It may raise.
    """

    batch = 1

    def __init__(self, room: float, on_overflow: Callable[[], None] = lambda: None) -> None:
        self._room = room
        self._on_overflow = on_overflow
        self._chunks: dict[Chunk, Bytes] = {}
        self._users = Users([])
        self._idle = 0
        self.held = 0

    def load(self, chunk: Chunk, arena: Arena) -> Bytes:
        return self._chunks[chunk]

    def save(self, chunk: Chunk, data: Bytes, arena: Arena) -> None:
        self._chunks[chunk] = arena.copy(data)
        self._idle = arena.idle

    @contextmanager
    def during_pass(self, base: int, last: int, tasks: Sequence[Task]) -> Iterator[None]:
        self._users = Users(tasks)
        yield

    def finish(self, task: Task) -> None:
        self.held += len(self._chunks.get(task.target, b""))
        for source in self._users.finish(task):
            self._free(source)
        if max(ARENA_SLACK * self.held, self.held + self._idle) > self._room:
            self._on_overflow()

    def borrow(self, lender: "MemoryStore", names: Iterable[tuple[Chunk, Chunk]]) -> None:
        """Hold some of its chunks too, under other names. They take no more room."""
        for theirs, ours in names:
            self._chunks[ours] = lender._chunks[theirs]

    def close(self) -> None:
        self._chunks.clear()

    def _free(self, chunk: Chunk) -> None:
        self.held -= len(self._chunks.pop(chunk, b""))


class SpillingStore(MemoryStore):
    """Holds the chunks within a pass in memory, and the layers between passes in `backing`.

    A chunk that is read from there is kept until its last use, unless that would overfill `room`.
    """

    def __init__(self, backing: Store, room: float) -> None:
        super().__init__(room)
        self._backing = backing
        self._last = 0
        self._read: OrderedDict[Chunk, Bytes] = OrderedDict()  # least recently used first
        self._read_bytes = 0
        self._lock = threading.Lock()

    def load(self, chunk: Chunk, arena: Arena) -> Bytes:
        if chunk in self._chunks:
            return super().load(chunk, arena)
        data = self._read.get(chunk) or self._backing.load(chunk, arena)
        with self._lock:
            self._read_bytes += len(data) - len(self._read.pop(chunk, b""))
            self._read[chunk] = data
            while self._read and self.held + self._read_bytes > self._room:
                self._read_bytes -= len(self._read.popitem(last=False)[1])
        return data

    def save(self, chunk: Chunk, data: Bytes, arena: Arena) -> None:
        if chunk.layer == self._last:
            self._backing.save(chunk, data, arena)
        else:
            super().save(chunk, data, arena)

    @contextmanager
    def during_pass(self, base: int, last: int, tasks: Sequence[Task]) -> Iterator[None]:
        self._last = last
        with super().during_pass(base, last, tasks), self._backing.during_pass(base, last, tasks):
            yield

    def close(self) -> None:
        super().close()
        self._read.clear()

    def _free(self, chunk: Chunk) -> None:
        super()._free(chunk)
        with self._lock:
            self._read_bytes -= len(self._read.pop(chunk, b""))
