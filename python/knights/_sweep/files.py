"""The chunks of a sweep as files in a work folder. docs/large-counts.md gives the format."""

import contextlib
import errno
import os
import re
import secrets
import struct
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import xxhash

from knights._errors import InputError, LimitError
from knights._run.deadline import Deadline
from knights._sweep.arena import Arena, Bytes
from knights._sweep.lock import is_there
from knights._sweep.passes import MAX_DEPTH
from knights._sweep.plan import Chunk, Plan, Task

MANIFEST = "knights-count.json"
START_AGAIN = "To count again from the beginning, delete the folder or give another"

_MAGIC = b"KNIGHTS\0"
_CHUNK_VERSION = 1
_HEADER = struct.Struct("<8sIIIIQ")  # magic, version, layer, first, stop, checksum
_CHUNK_NAME = re.compile(r"knights-([0-9]+)-([0-9]+)-([0-9]+)\.chunk")
_PARTIAL_NAME = re.compile(r"knights-[0-9a-f]{16}\.(partial|lease)")


@dataclass(frozen=True)
class FileStore:
    """Holds two layers at most. It has no state of its own, so any process can use a copy."""

    folder: Path
    seed: int  # of every checksum, so that a chunk of another count never passes
    lease: Path  # exists while the run lasts, so that a task that outlives it writes no more

    batch = 48  # neighbours share their sources, which a task then reads only once

    def load(self, chunk: Chunk, arena: Arena) -> Bytes:
        data = self._read(chunk, arena) if is_there(self._path(chunk)) else None
        if data is None:
            self._require_lease()
            raise self._lost(chunk)
        return data

    def save(self, chunk: Chunk, data: Bytes, arena: Arena) -> None:
        self._require_lease()
        write_atomically(self._path(chunk), self._header(chunk, data), data)

    @contextlib.contextmanager
    def during_pass(self, base: int, last: int, tasks: Sequence[Task]) -> Iterator[None]:
        """Delete the layers before `base` meanwhile, since that can wait for the disk."""
        self._require_lease()
        old = [path for path, chunk in chunk_files(self.folder) if chunk.layer < base]
        cleaner = threading.Thread(target=_delete, args=[old])
        cleaner.start()
        try:
            yield
        finally:
            cleaner.join()

    def finish(self, task: Task) -> None:
        """Sources stay until the whole layer is made, so that a damaged chunk can be made again."""

    def resume(self, plan: Plan, deadline: Deadline) -> tuple[int, set[Chunk]]:
        """The layer to go on from, and the sound chunks of later layers."""
        stored = {chunk.layer for _, chunk in chunk_files(self.folder)}
        layers = sorted(layer for layer in stored if 0 < layer <= len(plan.transitions))
        if not layers or layers[0] <= MAX_DEPTH:  # the first pass needs no files
            layers.insert(0, 0)
        made: set[Chunk] = set()
        arena = Arena()
        for layer in reversed(layers[1:]):
            for chunk in plan.chunks(layer):
                deadline.check()
                if self._read(chunk, arena) is not None:
                    made.add(chunk)
            if made.issuperset(plan.chunks(layer)):
                return layer, made
        return layers[0], made  # which is checked as it is read

    def _path(self, chunk: Chunk) -> Path:
        return self.folder / f"knights-{chunk.layer}-{chunk.first}-{chunk.stop}.chunk"

    def _header(self, chunk: Chunk, data: Bytes) -> bytes:
        checksum = xxhash.xxh3_64(data, seed=self.seed).intdigest()
        return _HEADER.pack(_MAGIC, _CHUNK_VERSION, *chunk, checksum)

    def _read(self, chunk: Chunk, arena: Arena) -> Bytes | None:
        """The chunk, or None if it is missing or damaged. A copy cannot change after its check."""
        try:
            with self._path(chunk).open("rb") as file:
                content = arena.blank(os.fstat(file.fileno()).st_size)
                content = content[: file.readinto(content)]
        except FileNotFoundError:
            return None
        header, data = content[: _HEADER.size], content[_HEADER.size :]
        return data if header == self._header(chunk, data) else None

    def _require_lease(self) -> None:
        if not is_there(self.lease):
            require_folder(self.folder)
            raise LimitError("the count that asked for this chunk has been stopped")

    def _lost(self, chunk: Chunk) -> InputError:
        return InputError(
            f"{self._path(chunk)} is missing or damaged, and the layer that it was made from is "
            f"no longer there. Restore that file from a copy to go on. {START_AGAIN}"
        )


def require_folder(folder: Path) -> None:
    if not is_there(folder / MANIFEST):
        raise InputError(
            f"the work folder {folder} has gone, or a worker cannot see it; "
            "every worker must have the same folder at that path"
        )


def chunk_files(folder: Path) -> Iterator[tuple[Path, Chunk]]:
    for path in folder.glob("knights-*.chunk"):
        if match := _CHUNK_NAME.fullmatch(path.name):
            yield path, Chunk(*map(int, match.groups()))


def _delete(paths: list[Path]) -> None:
    for path in paths:
        with contextlib.suppress(OSError):  # the next pass tries again
            path.unlink()


def remove_partial_files(folder: Path) -> None:
    """Also the leases of runs that were killed."""
    for path in folder.glob("knights-*"):
        if _PARTIAL_NAME.fullmatch(path.name):
            path.unlink(missing_ok=True)


def write_atomically(path: Path, *parts: Bytes, durable: bool = False) -> None:
    """Only a `durable` file is flushed to the disk: what a power cut spoils, a checksum finds."""
    partial = path.with_name(f"knights-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            file.writelines(parts)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise LimitError(
                f"the disk of the work folder {path.parent} is full ({error.strerror}). Free some "
                "space, or move the folder to a larger disk, and run the same count to go on"
            ) from None
        raise InputError(
            f"cannot write to the work folder {path.parent}: {error.strerror}"
        ) from None
