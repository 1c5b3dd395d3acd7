"""Where the chunks of a sweep are kept: here in memory, or in a work folder."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol, TypeAlias

from knightcore.sweep.slabs import Pool
from knights._sweep.plan import Chunk, Job

Bytes: TypeAlias = bytes | memoryview


class Store(Protocol):
    """Tasks call `load` and `save`, from anywhere; the driver calls the rest."""

    batch: int  # the most chunks that one task should make

    def load(self, chunk: Chunk, pool: Pool) -> Bytes: ...

    def save(self, chunk: Chunk, data: Bytes) -> None: ...

    def during_pass(
        self, base: int, last: int, jobs: Sequence[Job]
    ) -> AbstractContextManager[None]:
        """Layer `base` is whole, and these jobs will make layer `last` from it."""

    def finish(self, job: Job) -> None: ...


class MemoryStore:
    """Frees each chunk once its last user is done, so it holds little more than one layer.

    `on_overflow` is called while it holds more than `room` bytes, and may raise.
    """

    batch = 1

    def __init__(self, room: float, on_overflow: Callable[[], None] = lambda: None) -> None:
        self._room = room
        self._on_overflow = on_overflow
        self._chunks: dict[Chunk, Bytes] = {}
        self._users: Counter[Chunk] = Counter()
        self._held = 0

    def load(self, chunk: Chunk, pool: Pool) -> Bytes:
        return self._chunks[chunk]

    def save(self, chunk: Chunk, data: Bytes) -> None:
        self._chunks[chunk] = data

    @contextmanager
    def during_pass(self, base: int, last: int, jobs: Sequence[Job]) -> Iterator[None]:
        self._users = Counter(source for job in jobs for source in job.sources)
        yield

    def finish(self, job: Job) -> None:
        self._held += len(self._chunks.get(job.target, b""))
        for source in job.sources:
            self._users[source] -= 1
            if not self._users[source]:
                self._held -= len(self._chunks.pop(source, b""))
        if self._held > self._room:
            self._on_overflow()

    def close(self) -> None:
        self._chunks.clear()


class SpillingStore(MemoryStore):
    """Holds the chunks within a pass in memory, and the layers between passes in `backing`.

    A chunk that is read from there is kept until its last use, unless that would overfill `room`.
    """

    def __init__(self, backing: Store, room: float) -> None:
        super().__init__(room)
        self._backing = backing
        self._last = 0
        self._read: OrderedDict[Chunk, Bytes] = OrderedDict()  # least recently used first
        self._lock = threading.Lock()

    def load(self, chunk: Chunk, pool: Pool) -> Bytes:
        if chunk in self._chunks:
            return super().load(chunk, pool)
        data = self._read.get(chunk) or self._backing.load(chunk, pool)
        with self._lock:
            self._read[chunk] = data
            self._read.move_to_end(chunk)
            excess = self._held + sum(map(len, self._read.values())) - self._room
            while excess > 0 and self._read:
                excess -= len(self._read.popitem(last=False)[1])
        return data

    def save(self, chunk: Chunk, data: Bytes) -> None:
        if chunk.layer == self._last:
            self._backing.save(chunk, data)
        else:
            super().save(chunk, data)

    @contextmanager
    def during_pass(self, base: int, last: int, jobs: Sequence[Job]) -> Iterator[None]:
        self._last = last
        with super().during_pass(base, last, jobs), self._backing.during_pass(base, last, jobs):
            yield

    def finish(self, job: Job) -> None:
        super().finish(job)
        with self._lock:
            for source in job.sources:
                if not self._users[source]:
                    self._read.pop(source, None)

    def close(self) -> None:
        super().close()
        self._read.clear()
