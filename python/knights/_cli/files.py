"""The `-o` file, which gives up what it holds only for the results of a finished run."""

import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from knights import _io
from knights._errors import InputError
from knights._model.layout import read_sides

_DRAWING_BYTES = 1 << 16  # A larger file would be slow to try as one.


def check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise InputError(f"cannot write to {path}: it is a folder")
        if not path.parent.is_dir():
            raise InputError(f"cannot write to {path}: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"cannot write to {path}: permission denied")
    except OSError as error:
        raise InputError(f"cannot write to {path}: {error.strerror}") from None


def spare_inputs(path: Path | None, board: str | None, file: str | None = None) -> None:
    """Refuse to write over what the command reads, or over another board than the one it reads.

    Of `-o boards/*.txt`, the shell makes the first board the output and the second the input.
    """
    if path is None:
        return
    drawing = board if board and not read_sides(board) else None
    check_unread([path], filter(None, ("-", drawing, file)))
    if drawing and path.is_file() and path.stat().st_size < _DRAWING_BYTES:
        held = path.read_bytes()
        other = None if _io.sheets.is_sheet(held) else _io.drawings.puzzle_in(held)
        if other and other.board.rows > 1:
            raise InputError(f"cannot write to {path}: it draws a board; delete it first")


def check_unread(paths: Iterable[Path], inputs: Iterable[str]) -> None:
    names = {identity(name): name for name in inputs}
    for path in paths:
        if (own := identity(path)) and (name := names.get(own)):
            what = "standard input" if name == "-" else f"the input {name}"
            raise InputError(f"cannot write to {path}: it is {what}; give -o another name")


def identity(name: str | Path) -> object:
    """The same for every spelling of a file and every link to it, with `-` for standard input.

    None for a device, which loses nothing to a write.
    """
    try:
        status = os.fstat(0) if name == "-" else Path(name).stat()
    except OSError:
        return None if name == "-" else os.path.realpath(name)
    is_kept = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return (status.st_dev, status.st_ino) if is_kept else None


def is_same_file(path: Path, name: str) -> bool:
    return identity(path) is not None and identity(path) == identity(name)


def is_folder(name: str) -> bool:
    return name != "-" and os.path.isdir(name)  # noqa: PTH112  # `pathlib` raises for a long name


def holds_something(path: Path | None) -> bool:
    return path is not None and path.is_file() and path.stat().st_size > 0


class ResultFile:
    """A `stream` for results that are to end up at `path`.

    A file that holds something is left alone until `finish`, while the results go to a draft.
    Anything else, such as a new file, a device or a FIFO, takes them as they come.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._is_new = not os.path.lexists(path)
        self.place = _new_draft(path) if holds_something(path) else path
        self.stream: BinaryIO = self.place.open("wb", buffering=0)

    def cut_to(self, size: int) -> None:
        if self.stream.seekable() and self.stream.tell() > size:
            self.stream.truncate(self.stream.seek(size))

    def finish(self) -> None:
        if self.place != self._path:
            _replace(self._path, self.place)
            self.place.unlink(missing_ok=True)

    def discard(self) -> None:
        if self._is_new or self.place != self._path:
            self.place.unlink(missing_ok=True)


def _new_draft(path: Path) -> Path:
    """An empty file beside `path` or, if its folder takes none, in the temporary folder."""
    import tempfile

    target = path.resolve()
    try:
        descriptor, name = tempfile.mkstemp(path.suffix, f"{target.stem}.partial-", target.parent)
    except OSError:
        descriptor, name = tempfile.mkstemp(path.suffix, "knights.partial-")
    os.close(descriptor)
    return Path(name)


def _replace(path: Path, draft: Path) -> None:
    """Rename the draft, which cannot stop half-way, unless that would lose a link or an owner."""
    if not path.exists():  # it was deleted while the command ran
        path.touch()
    old, new = path.lstat(), draft.stat()
    is_linked = path.is_symlink() or old.st_nlink > 1  # /dev/stdout is a link too
    if not is_linked and (old.st_uid, old.st_gid) == (new.st_uid, new.st_gid):
        with suppress(OSError):  # as in a read-only folder
            shutil.copystat(path, draft)
            os.utime(draft)
            draft.replace(path)
            return
    _overwrite(path, draft)


def _overwrite(path: Path, draft: Path) -> None:
    """Copy the draft into the file, growing it first, so that a full disk costs no old contents."""
    old_size = path.stat().st_size
    try:
        _copy_from(old_size, draft, path)
    except OSError:
        os.truncate(path, old_size)
        raise
    _copy_from(0, draft, path)
    os.truncate(path, draft.stat().st_size)


def _copy_from(offset: int, source: Path, target: Path) -> None:
    with source.open("rb") as reader, open(target, "wb", opener=_without_truncating) as writer:
        writer.seek(reader.seek(offset))
        shutil.copyfileobj(reader, writer)


def _without_truncating(name: str, flags: int) -> int:
    return os.open(name, flags & ~os.O_TRUNC)
