"""Slices whose forks wait on the disk, and so leave them all the memory.

A slice goes on for as long as its layers fit, and is cut only then, so that its parts repeat
little. A layer that is larger than its estimate *spills* the rest of its chunks to the disk too.
The files have no names, and so last no longer than the count's process.
"""

import io
import os
import shutil
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash

from knightcore.sweep.layers import first_chunk
from knights._errors import InputError
from knights._run.progress import Spend
from knights._run.settings import Settings
from knights._sweep.advance import FIRST_STORE, Store, advance, laid_out
from knights._sweep.arena import Bytes
from knights._sweep.crew import Crew, Kernels, Tools
from knights._sweep.estimate import DISK_BYTE_SECONDS, Course
from knights._sweep.files import FileStore, disk_room, writing_to
from knights._sweep.halves import Halves
from knights._sweep.slices import COUNTING, MARGIN, Bounds, Forecast, Node, Slicer, Stage, by_side

KEPT_SHARE = 0.8  # of the room. The rest is for reading what has spilled.
PLANNED_SHARE = 0.6  # of the free disk, which the forks may take by the estimate
SPARED_SHARE = 0.05  # of it, which is never taken
BYTE_SECONDS = 2 * DISK_BYTE_SECONDS  # Forks are too large for the system's cache.


def can_spill(settings: Settings) -> bool:
    """An executor's tasks share no forks."""
    return settings.workdir is not None and settings.executor is None


class SpillingSlicer(Slicer):
    def __init__(self, halves: Halves, settings: Settings, most_seconds: float) -> None:
        super().__init__(halves, COUNTING, settings.deadline, most_seconds)
        assert settings.workdir is not None, "it can spill"
        self._disk = Disk(settings.workdir)

    def root(self) -> Node:
        first = SpillingStore(FIRST_STORE.patterns, FIRST_STORE.width, FIRST_STORE.cuts, self._disk)
        first.chunks[0] = first_chunk()
        return super().root()._replace(bases=(first,))

    def plan(self, root: Node, room: float) -> Forecast | None:
        """It fills the room, since no work is lost if it overflows."""
        bounds = Bounds(MARGIN * room)
        if self.least_memory(root) > bounds.memory:
            return None
        forecast = self.forecast([root], bounds, self.most_seconds)
        return forecast if forecast.memory <= bounds.memory else None

    def _uncut(self, node: Node, memory: float) -> Stage:
        stage = super()._uncut(node, memory)
        read = sum(by_side(node.base_bytes)[: len(self.halves.sides(node.piece))])
        return stage._replace(seconds=stage.seconds + BYTE_SECONDS * read)

    def _forking(self, node: Node, parts: list[Node], bounds: Bounds) -> Stage:
        """Each side has a fork of its own, or keeps the one that it has."""
        outlines, onward = self._outlines(node), list(map(self._outlines, parts))
        sides = len(outlines)
        bounds = bounds._replace(seconds=(bounds.seconds / 2 - node.spent) / sides)
        left, sizes = [len(it.bytes) for it in outlines], list(by_side(node.base_bytes)[:sides])
        seconds, memory, disk = 0.0, 0.0, node.disk
        for side, outline in enumerate(outlines):
            tails = [it for part in onward for it in part[side::sides]]  # One may become two.
            claims = sides - side + 1  # The parts' own forks need a share too.
            free = (PLANNED_SHARE * self._disk.free - disk) / claims
            if turns := _turns_to_fork(outline, tails, sizes[side], bounds, free):
                head, size = outline.part(0, turns), float(outline.bytes[turns - 1])
                seconds += float(head.seconds.sum()) + BYTE_SECONDS * (sizes[side] + size)
                memory, disk = max(memory, head.peak(streams=True)), disk + size
                left[side], sizes[side] = left[side] - turns, size
        if not seconds:
            return Stage(node, 0, 0, parts)
        fork = node._replace(left=tuple(left), bases=(), base_bytes=tuple(sizes))
        fork = fork._replace(disk=disk, spent=node.spent + seconds)
        parts = [fork._replace(piece=part.piece, done=part.done) for part in parts]
        return Stage(node, seconds, memory, parts)

    def _fork(self, crew: Crew, base: Store, head: Course, spend: Spend) -> Store:
        if not head.transitions:
            return base
        layout = laid_out(crew, next(head.part(-1).legs()), base)
        return advance(crew, base, head, spend, last=SpillingStore(*layout, self._disk, share=0))


def _turns_to_fork(
    outline: Course, tails: list[Course], read: float, bounds: Bounds, disk: float
) -> int:
    """After how many turns a fork is quickest, for parts that have these `tails`; 0 for none.

    The `outline` starts from a layer of `read` bytes on the disk.
    """
    head = outline.seconds.cumsum()[:-1]
    onward = np.sum([tail.seconds for tail in tails], axis=0)[::-1].cumsum()[::-1]
    sizes, needs = outline.bytes[:-1], np.append(0, outline.peaks())[:-2]
    seconds = head + onward[1:] + BYTE_SECONDS * (read + (1 + len(tails)) * sizes)
    seconds[(needs > bounds.memory) | (head > bounds.seconds) | (sizes > disk)] = np.inf
    return int(np.append(onward[0] + BYTE_SECONDS * len(tails) * read, seconds).argmin())


class Disk:
    """That of a work folder, with the bytes that were `free` at first."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.free = folder, disk_room(folder)

    def require(self, size: int) -> None:
        """To run out of it is to outgrow the memory, after which slices and forks are smaller."""
        if shutil.disk_usage(self.folder).free - size < SPARED_SHARE * self.free:
            raise MemoryError("the count has outgrown its disk")


class SpillingStore(Store):
    """Its chunks stay in memory for as long as no more than this `share` of the room is in use."""

    def __init__(
        self, patterns: bytes, width: int, cuts: list[int], disk: Disk, share: float = KEPT_SHARE
    ) -> None:
        super().__init__(patterns, width, cuts)
        self._disk, self._share = disk, share
        self._file: io.BufferedRandom | None = None
        self._spilled: dict[int, tuple[int, int, int]] = {}  # offset, size and checksum
        self._lock = threading.Lock()

    def following(self, patterns: bytes, width: int, cuts: list[int]) -> Store:
        return SpillingStore(patterns, width, cuts, self._disk)

    def save(self, chunk: int, data: Bytes, tools: Tools, kernels: Kernels) -> None:
        if tools.arena.used + len(data) <= self._share * tools.arena.room:
            with suppress(MemoryError):  # There may be no gap that is large enough.
                super().save(chunk, data, tools, kernels)
                return
        checksum = xxhash.xxh3_64_intdigest(data)
        with self._lock, writing_to(self._disk.folder):
            self._disk.require(len(data))
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self._disk.folder)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
                self.batch, self.fewest_parts = FileStore.batch, len(self.cuts) - 1
            self._spilled[chunk] = self._file.seek(0, os.SEEK_END), len(data), checksum
            self._file.write(data)
            self._file.flush()

    def load(self, chunk: int, tools: Tools) -> Bytes:
        if self._file is None or chunk not in self._spilled:
            return super().load(chunk, tools)
        offset, size, checksum = self._spilled[chunk]
        data = tools.arena.blank(size)
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(data)
        if xxhash.xxh3_64_intdigest(data) != checksum:
            raise InputError(
                f"the disk of the work folder {self._disk.folder} gave back other data than it "
                "was given. Move the folder to a sound disk, and run the same count to go on"
            )
        return data
