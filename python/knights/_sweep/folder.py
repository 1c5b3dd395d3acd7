"""A count's work folder: which problem it belongs to, who is using it, and its answer."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
import xxhash

from knights._errors import InputError
from knights._model.problem import Problem
from knights._sweep.files import (
    FORMAT_VERSION,
    MANIFEST,
    START_AGAIN,
    FileStore,
    chunk_files,
    remove_partial_files,
    write_atomically,
)
from knights._sweep.graph import Order
from knights._sweep.lock import is_there, locked

LOCK = "knights-count.lock"


class WorkFolder:
    """While entered, this run alone uses the folder. Files with other names are never touched."""

    def __init__(self, path: Path, problem: Problem, *, table: bool = False) -> None:
        self._path = path
        self._title = f"{problem}, square by square" if table else str(problem)
        self._problem = problem.as_json() | {"table": table}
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
    def order(self) -> Order | None:
        """The order in which the count began, which it must keep."""
        return np.array(self._manifest["order"], np.int32) if self._manifest else None

    @property
    def answer(self) -> int | None:
        answer = self._manifest.get("answer")
        return None if answer is None else int(answer, 16)

    def stored_bytes(self, layer: int | None = None) -> int:
        files = chunk_files(self._path)
        return sum(path.stat().st_size for path, chunk in files if layer in (None, chunk.layer))

    def claim(self, **details: object) -> None:
        """Mark a new folder as this problem's."""
        if not self._manifest:
            self._write_manifest(
                version=FORMAT_VERSION, title=self._title, problem=self._problem, **details
            )

    def open_store(self, order: Order) -> FileStore:
        self.claim(order=order.tolist())
        remove_partial_files(self._path)
        return FileStore(self._path, _checksum(self._manifest))

    def finish(self, answer: int) -> int:
        """Keep the answer in place of the chunks."""
        if self.answer is None:
            self._write_manifest(**self._manifest, answer=hex(answer))
        for path, _ in chunk_files(self._path):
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
