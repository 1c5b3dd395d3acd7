"""A count's work folder: which problem it belongs to, who is using it, and its answer."""

import errno
import json
import os
import re
import warnings
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import filelock
import numpy as np
import xxhash

from knights._errors import InputError
from knights._model.cycles import CycleGraph
from knights._run.progress import Report, spending
from knights._sweep.advance import Store
from knights._sweep.crew import Crew
from knights._sweep.files import (
    MANIFEST,
    START_AGAIN,
    Cutting,
    Shelf,
    Shelving,
    chunk_files,
    is_there,
    remove_partial_files,
    require_folder,
    write_atomically,
)
from knights._sweep.halves import Halves
from knights._sweep.splits import Split
from knights._sweep.turns import Half
from knights._sweep.zones import Bands

FORMAT_VERSION = 3
LOCK = "knights-count.lock"

_SLICE_NAME = re.compile(r"knights-[012x]*\.slice")
_UNSTATED_CUTTING = Cutting(1 << 20, 64, 128)
_NO_LOCKS = {errno.EINVAL, errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP}


class WorkFolder:
    """While entered, this run alone uses the folder. Files with other names are never touched."""

    def __init__(
        self, path: Path, title: str, problem: dict[str, object], *, table: bool = False
    ) -> None:
        self._path = path
        self._title = f"{title}, square by square" if table else title
        self._problem = problem | {"table": table}
        self._manifest: dict[str, Any] = {}

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                self._path.mkdir(parents=True, exist_ok=True)
                self._read_manifest()  # before the lock too, so that a refusal leaves no trace
                self._lock(stack)
                self._manifest = self._read_manifest()
            except OSError as error:
                raise InputError(
                    f"cannot use {self._path} as a work folder: {error.strerror}"
                ) from None
            self._release = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._release.close()

    def _lock(self, stack: ExitStack) -> None:
        """The system lifts the lock when its holder dies, however it dies."""
        lock = filelock.FileLock(self._path / LOCK, blocking=False, preserve_lock_file=True)
        try:
            stack.enter_context(lock)
        except filelock.Timeout:
            raise InputError(
                f"another count is using the work folder {self._path}; "
                "wait for it, or stop it first"
            ) from None
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            warnings.warn(
                f"the file system of the work folder {self._path} has no locks "
                f"({error.strerror}), so take care that no other count uses it meanwhile",
                RuntimeWarning,
                stacklevel=1,
            )

    @property
    def answer(self) -> int | None:
        answer = self._manifest.get("answer")
        return None if answer is None else int(answer, 16)

    def split(self, graph: CycleGraph) -> Split | None:
        """Where the count divided the graph when it began, which it must keep to."""
        if "order" in self._manifest:  # Up to version 2, layers on disk were of the whole.
            order = np.argsort(np.argsort(self._manifest["order"]))  # Version 1 numbered holes too.
            return Split(Half(graph.with_apex(order.astype(np.int32))), Half(()), None)
        return Split.from_json(self._manifest["split"]) if "split" in self._manifest else None

    @property
    def bands(self) -> Bands:
        """If the count began as a sum over zones, which it must keep to."""
        return list(self._manifest.get("bands", ()))

    @property
    def levels(self) -> list[int]:
        return list(self._manifest.get("levels", ()))

    @property
    def has_layers(self) -> bool:
        return any(chunk_files(self._path))

    @property
    def cutting(self) -> Cutting:
        return Cutting(*self._manifest.get("cutting", _UNSTATED_CUTTING))

    def begin(self, halves: Halves, cutting: Cutting) -> None:
        self.claim(split=halves.split, levels=halves.levels, cutting=cutting)
        remove_partial_files(self._path)

    def saved_slices(self) -> dict[str, int]:
        """The shares of those that are done. One whose file is damaged is not."""
        done = {}
        for path in self._slice_files():
            with suppress(ValueError):
                degrees, count, _ = (text := path.read_text("ascii")).split(" ")
                if text == self._slice_text(degrees, int(count, 16)):
                    done[degrees] = int(count, 16)
        return done

    def save_slice(self, degrees: str, count: int) -> None:
        require_folder(self._path)
        text = self._slice_text(degrees, count)
        write_atomically(self._path / f"knights-{degrees}.slice", text.encode(), durable=True)

    def _slice_text(self, degrees: str, count: int) -> str:
        line = f"{degrees} {count:#x}"
        return f"{line} {xxhash.xxh3_64_hexdigest(line.encode(), _checksum(self._manifest))}\n"

    def _slice_files(self) -> list[Path]:
        return [path for path in self._path.iterdir() if _SLICE_NAME.fullmatch(path.name)]

    def claim(self, **details: object) -> None:
        """Mark a new folder as this problem's."""
        if not self._manifest:
            self._write_manifest(
                version=FORMAT_VERSION, title=self._title, problem=self._problem, **details
            )

    def sweep(self, crew: Crew, shelving: Shelving, report: Report) -> tuple[Store, ...]:
        """The last layer of each of its courses."""
        lease = self._path / f"knights-{os.urandom(8).hex()}.lease"
        write_atomically(lease)
        self._release.callback(lease.unlink, missing_ok=True)
        spend = spending(report, shelving.sweep_seconds)
        shelf = partial(Shelf, self._path, _checksum(self._manifest), lease, shelving.cutting)
        halves = zip((0, len(shelving.courses[0].bytes) + 1), shelving.courses, strict=False)
        return tuple(shelf(before).sweep(crew, it, shelving, spend) for before, it in halves)

    def finish(self, answer: int) -> int:
        """Keep the answer in place of the slices or chunks."""
        if self.answer is None:
            self._write_manifest(**self._manifest, answer=hex(answer))
        for path in [*self._slice_files(), *(path for path, _ in chunk_files(self._path))]:
            path.unlink(missing_ok=True)
        remove_partial_files(self._path)
        return answer

    def _write_manifest(self, **manifest: Any) -> None:
        text = json.dumps(manifest | {"checksum": f"{_checksum(manifest):016x}"})
        write_atomically(self._path / MANIFEST, text.encode() + b"\n", durable=True)
        self._manifest = manifest

    def _read_manifest(self) -> dict[str, Any]:
        path = self._path / MANIFEST
        if not is_there(path):
            if any(chunk_files(self._path)):
                raise InputError(
                    f"{self._path} holds chunks, but {MANIFEST} is gone. {START_AGAIN}"
                )
            return {}
        try:
            manifest = dict(json.loads(path.read_bytes()))
            version, checksum = manifest["version"], manifest.pop("checksum")
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(f"{path} is damaged. {START_AGAIN}") from None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, but this release of knights reads up to "
                f"version {FORMAT_VERSION}; upgrade knights to go on"
            )
        if checksum != f"{_checksum(manifest):016x}":
            raise InputError(f"{path} is damaged. {START_AGAIN}")
        if manifest["problem"] != self._problem:
            raise InputError(
                f"{self._path} belongs to another count, of the {manifest['title']} "
                f"({path.name} has the details); give this count a folder of its own"
            )
        return manifest


def _checksum(manifest: dict[str, Any]) -> int:
    return xxhash.xxh3_64_intdigest(json.dumps(manifest, sort_keys=True).encode())
