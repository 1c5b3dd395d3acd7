"""A count's work folder: which problem it belongs to, who is using it, and its answer."""

import json
import re
import secrets
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import xxhash

from knights._errors import InputError, LimitError
from knights._model.cycles import Vertices
from knights._run.machine import show_bytes
from knights._sweep.files import (
    MANIFEST,
    START_AGAIN,
    FileStore,
    chunk_files,
    remove_partial_files,
    require_folder,
    write_atomically,
)
from knights._sweep.lock import is_there, locked
from knights._sweep.plan import Cutting
from knights._sweep.splits import Split

FORMAT_VERSION = 2
LOCK = "knights-count.lock"

_SLICE_NAME = re.compile(r"knights-[012x]*\.slice")
_VERSION_1_CUTTING = Cutting(1 << 20, 64, 128)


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
                stack.enter_context(locked(self._path / LOCK))
                self._manifest = self._read_manifest()
            except OSError as error:
                raise InputError(
                    f"cannot use {self._path} as a work folder: {error.strerror}"
                ) from None
            self._release = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._release.close()

    @property
    def order(self) -> Vertices | None:
        """The order in which the count began, which it must keep."""
        if "order" not in self._manifest:
            return None
        # Version 1 numbered the holes too.
        return np.argsort(np.argsort(self._manifest["order"])).astype(np.int32)

    @property
    def cutting(self) -> Cutting:
        return Cutting(*self._manifest.get("cutting", _VERSION_1_CUTTING))

    @property
    def answer(self) -> int | None:
        answer = self._manifest.get("answer")
        return None if answer is None else int(answer, 16)

    @property
    def split(self) -> Split | None:
        """Where a count in slices divided the graph."""
        return Split.from_json(self._manifest["split"]) if "split" in self._manifest else None

    @property
    def levels(self) -> list[int]:
        return list(self._manifest["levels"])

    def open_slices(self, split: Split, levels: list[int]) -> dict[str, int]:
        """The counts of the slices that are done. One whose file is damaged is not."""
        self.claim(split=split, levels=levels)
        remove_partial_files(self._path)
        done = {}
        for path in self._slice_files():
            with suppress(ValueError):
                degrees, count, _ = (text := path.read_text("ascii")).split()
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

    def stored_bytes(self, layer: int | None = None) -> int:
        files = chunk_files(self._path)
        return sum(path.stat().st_size for path, chunk in files if layer in (None, chunk.layer))

    def require_disk(self, need: float) -> None:
        room = shutil.disk_usage(self._path).free + self.stored_bytes()
        if need > room:
            raise LimitError(
                f"counting the {self._title} would need about {show_bytes(need)} of disk, "
                f"but {self._path} has room for {show_bytes(room)}. "
                "Free some space, or move the folder to a larger disk"
            )

    def claim(self, **details: object) -> None:
        """Mark a new folder as this problem's."""
        if not self._manifest:
            self._write_manifest(
                version=FORMAT_VERSION, title=self._title, problem=self._problem, **details
            )

    def open_store(self, order: Vertices, cutting: Cutting) -> FileStore:
        self.claim(order=order.tolist(), cutting=list(cutting))
        remove_partial_files(self._path)
        lease = self._path / f"knights-{secrets.token_hex(8)}.lease"
        write_atomically(lease)
        self._release.callback(lease.unlink, missing_ok=True)
        return FileStore(self._path, _checksum(self._manifest), lease)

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
