"""Layers as files in a work folder. docs/large-counts.md gives the format."""

import contextlib
import errno
import math
import os
import re
import shutil
import struct
import time
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from knights._errors import InputError, LimitError
from knights._run.progress import Spend
from knights._sweep.advance import FIRST_STORE, PATTERN_SIZE, Store, advance
from knights._sweep.arena import Bytes
from knights._sweep.crew import Crew, Kernels, Tools, chunk_bytes
from knights._sweep.estimate import DISK_BYTE_SECONDS, OVERLAP, Course, Estimate, Figures
from knights._sweep.halves import Halves
from knights._sweep.plan import cuts
from knights._sweep.slices import RUNG

MANIFEST = "knights-count.json"
START_AGAIN = "To count again from the beginning, delete the folder or give another"
# NFS remembers for up to a minute that a file was missing, unless it is mounted otherwise.
STALE_SECONDS = 65.0
READ_AGAIN = 0.25  # of the time that it takes to write and read a whole layer

_POLL_SECONDS = 0.1
_FIRST_STORED = 4  # at the latest. Versions 1 and 2 made up to four layers in a pass.
_MAGIC = b"KNIGHTS\0"
_CHUNK_VERSION = 1
_HEADER = struct.Struct("<8sIIIIQ")  # magic, version, layer, first, stop, checksum
_CHUNK_NAME = re.compile(r"knights-([0-9]+)-([0-9]+)-([0-9]+)\.chunk")
_PARTIAL_NAME = re.compile(r"knights-[0-9a-f]{16}\.(partial|lease)")


class Cutting(NamedTuple):
    """How layers on disk are cut into chunks. A work folder records the one that it began with."""

    chunk_cost: int  # in counts
    pattern_cost: int
    layers_per_doubling: int  # counts grow longer, so later layers are cut finer

    def parts(self, cost: int, depth: int) -> int:
        return -(-(cost << (depth // self.layers_per_doubling).bit_length()) // self.chunk_cost)


def cutting_for(halves: Halves, room: float) -> Cutting:
    """Into chunks of about equal bytes, of which the largest are as large as in memory."""
    unit, estimates = Cutting(1, PATTERN_SIZE, 128), halves.estimates if halves.depth else []
    each_byte = min(
        ((_chunk_counts(it, unit) / it.course.bytes).min() for it in estimates), default=1
    )
    return unit._replace(chunk_cost=math.ceil(each_byte * chunk_bytes(room)))


def _chunk_counts(estimate: Estimate, cutting: Cutting) -> Figures:
    costs = (estimate.entries + cutting.pattern_cost * estimate.patterns).tolist()
    return np.array([cutting.parts(int(cost), depth) for depth, cost in enumerate(costs, 1)], float)


class Shelving(NamedTuple):
    """Which layers go to the disk: those too large for memory, and enough to resume from."""

    courses: list[Course]  # of each half, but for the last turn, which is left to slices
    cutting: Cutting
    largest: float  # the bytes of a layer that may stay in memory
    patience: float  # the seconds that may pass with none stored
    reading: float  # the bytes that all the threads have open

    def stored(self, course: Course) -> list[int]:
        """Their depths. With the first among them, none is begun before an earlier is whole."""
        is_due = np.diff(course.seconds.cumsum() // self.patience, prepend=-1) > 0
        is_stored = is_due | (course.bytes > self.largest)
        is_stored[-1:] = True
        return list((np.flatnonzero(is_stored) + 1).tolist())

    def _stored_bytes(self) -> list[Figures]:
        return [it.bytes[np.array(self.stored(it), int) - 1] for it in self.courses]

    @property
    def memory(self) -> float:
        held = min(self.largest, max(it.bytes.max(initial=0) for it in self.courses))
        return float(held + max(self.reading, OVERLAP * held))

    @property
    def disk(self) -> float:
        """Two layers of the last half, and one of any other."""
        largest = [sizes.max(initial=0) for sizes in self._stored_bytes()]
        return float(sum(largest) + max(largest))

    def file_seconds(self, slices: int) -> float:
        """Each slice reads a part of the last layers."""
        each = (
            sizes.sum() + READ_AGAIN * slices * sizes[-1:].sum() for sizes in self._stored_bytes()
        )
        return DISK_BYTE_SECONDS * float(sum(each))

    @property
    def sweep_seconds(self) -> float:
        return float(sum(course.seconds.sum() for course in self.courses))


def plan_shelving(
    halves: Halves, cutting: Cutting, room: float, readers: int, patience: float
) -> Shelving:
    """With no `room` for layers in memory, every one is stored."""
    reading = 0.0
    for estimate in halves.estimates:  # A thread has about the root of a layer's chunks open.
        parts = _chunk_counts(estimate, cutting)
        shares = np.minimum(1, (np.sqrt(parts) + 8) / parts)
        reading = max(reading, readers * float((shares * estimate.course.bytes).max()))
    courses = [it.course.part(0, -1 if halves.width else None) for it in halves.estimates]
    largest = max(0, min(room / (1 + OVERLAP), room - reading))
    return Shelving(courses, cutting, largest, patience, reading)


class Shelf(NamedTuple):
    """The layers of one half, of which two at most are kept. Any process can use a copy."""

    folder: Path
    seed: int  # of every checksum, so that a chunk of another count never passes
    lease: Path  # exists while the run lasts, so that a task that outlives it writes no more
    cutting: Cutting
    before: int  # The bottom's layers are numbered on from the top's.

    def sweep(self, crew: Crew, course: Course, shelving: Shelving, spend: Spend) -> Store:
        """The course's last layer, made from the last whole one in the folder."""
        found = sorted({layer - self.before for _, layer in chunk_files(self.folder)})
        begun = {it: FileStore(self, course, it) for it in found if 0 < it <= len(course.bytes)}
        source = begun.get(depth := _last_whole(crew, begun), FIRST_STORE)
        spend(float(course.seconds[:depth].sum()))
        stops = sorted({*shelving.stored(course), *begun})
        while depth < len(course.bytes):
            stretch = course.part(depth, stop := stops[bisect_right(stops, depth)])
            target = begun.get(stop) or FileStore(self, course, stop)
            try:
                advance(crew, source, stretch, spend, last=target)
            except MemoryError:
                if stop == depth + 1:
                    raise
                shelving = shelving._replace(largest=RUNG * stretch.bytes[:-1].max())
                stops = sorted({*shelving.stored(course), *begun})
            else:
                source.discard()
                source, depth = target, stop
        return source


def _last_whole(crew: Crew, begun: dict[int, "FileStore"]) -> int:
    """The depth to go on from. Any layer before it is deleted."""
    # The earliest layer's sources have gone. It is checked as it is read.
    earliest = min(begun) if min(begun, default=0) > _FIRST_STORED else 0
    later = (depth for depth in reversed(begun) if depth > earliest)
    base = next((depth for depth in later if begun[depth].is_whole(crew)), earliest)
    for depth, store in begun.items():
        if depth < base:
            store.discard()
    return base


class FileStore(Store):
    batch = 48  # Neighbours share their sources, which a task then reads only once.

    def __init__(self, shelf: Shelf, course: Course, depth: int) -> None:
        transition, cutting = course.transitions[depth - 1], shelf.cutting
        spans = cuts(transition.census(), partial(cutting.parts, depth=depth), cutting.pattern_cost)
        super().__init__(transition.target, transition.width, spans)
        self._shelf, self._layer = shelf, shelf.before + depth
        self.fewest_parts = len(spans) - 1  # so that each part has only a few of these to read
        self._sound: set[int] = set()

    def is_whole(self, crew: Crew) -> bool:
        """Check every chunk. Those that are sound will not be made again."""
        for chunk in self.unmade():
            crew.deadline.check()
            if self._read(chunk, crew.tools) is not None:
                self._sound.add(chunk)
        return not self.unmade()

    def unmade(self) -> list[int]:
        return [chunk for chunk in super().unmade() if chunk not in self._sound]

    def load(self, chunk: int, tools: Tools) -> Bytes:
        data = self._read(chunk, tools) if is_there(self._path(chunk)) else None
        if data is None:
            self._require_lease()
            raise InputError(
                f"{self._path(chunk)} is missing or damaged, and the layer that it was made from "
                f"is no longer there. Restore that file from a copy to go on. {START_AGAIN}"
            )
        return data

    def save(self, chunk: int, data: Bytes, tools: Tools, kernels: Kernels) -> None:
        self._require_lease()
        write_atomically(self._path(chunk), self._header(chunk, data), data)

    def discard(self) -> None:
        """It has stayed whole until now, so that a damaged chunk of the next can be remade."""
        for chunk in super().unmade():
            with contextlib.suppress(OSError):  # The end of the count tries again.
                self._path(chunk).unlink()

    def _path(self, chunk: int) -> Path:
        first, stop = self.cuts[chunk : chunk + 2]
        return self._shelf.folder / f"knights-{self._layer}-{first}-{stop}.chunk"

    def _header(self, chunk: int, data: Bytes) -> bytes:
        checksum = xxhash.xxh3_64(data, seed=self._shelf.seed).intdigest()
        place = self._layer, *self.cuts[chunk : chunk + 2]
        return _HEADER.pack(_MAGIC, _CHUNK_VERSION, *place, checksum)

    def _read(self, chunk: int, tools: Tools) -> Bytes | None:
        """The chunk, or None if it is missing or damaged. A copy cannot change after its check."""
        try:
            with self._path(chunk).open("rb") as file:
                content = tools.arena.blank(os.fstat(file.fileno()).st_size)
                content = content[: file.readinto(content)]
        except FileNotFoundError:
            return None
        header, data = content[: _HEADER.size], content[_HEADER.size :]
        return data if header == self._header(chunk, data) else None

    def _require_lease(self) -> None:
        if not is_there(self._shelf.lease):
            require_folder(self._shelf.folder)
            raise LimitError("the count that asked for this chunk has been stopped")


def is_there(path: Path) -> bool:
    """Whether a file exists, even if this machine remembers that it did not.

    Listing the folder asks the server afresh, and on NFS also ends that memory. Where it does
    not, this waits for a file that is listed to show itself.
    """
    give_up = time.monotonic() + STALE_SECONDS
    while not path.exists():
        try:
            if path not in path.parent.iterdir() or time.monotonic() > give_up:
                return False
        except (FileNotFoundError, NotADirectoryError):
            return False
        if path.is_symlink():  # whose target is missing
            return False
        time.sleep(_POLL_SECONDS)
    return True


def require_folder(folder: Path) -> None:
    if not is_there(folder / MANIFEST):
        raise InputError(
            f"the work folder {folder} has gone, or a worker cannot see it; "
            "every worker must have the same folder at that path"
        )


def chunk_files(folder: Path) -> Iterator[tuple[Path, int]]:
    """Each with the number of its layer."""
    for path in folder.glob("knights-*.chunk"):
        if match := _CHUNK_NAME.fullmatch(path.name):
            yield path, int(match[1])


def disk_room(folder: Path) -> int:
    """With what its chunks take. It need not exist yet."""
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    stored = sum(path.stat().st_size for path, _ in chunk_files(folder))
    return shutil.disk_usage(existing).free + stored


def remove_partial_files(folder: Path) -> None:
    """Also the leases of runs that were killed."""
    for path in folder.glob("knights-*"):
        if _PARTIAL_NAME.fullmatch(path.name):
            path.unlink(missing_ok=True)


def write_atomically(path: Path, *parts: Bytes, durable: bool = False) -> None:
    """Only a `durable` file is flushed to the disk: what a power cut spoils, a checksum finds."""
    unfinished = path.with_name(f"knights-{os.urandom(8).hex()}.partial")
    with writing_to(path.parent):
        try:
            with unfinished.open("xb") as file:
                file.writelines(parts)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            unfinished.replace(path)
        except OSError:
            with contextlib.suppress(OSError):
                unfinished.unlink()
            raise


@contextlib.contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise LimitError(
                f"the disk of the work folder {folder} is full ({error.strerror}). Free some "
                "space, or move the folder to a larger disk, and run the same count to go on"
            ) from None
        raise InputError(f"cannot write to the work folder {folder}: {error.strerror}") from None
