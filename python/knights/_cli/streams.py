"""Standard output and error, either of which may be closed, full, or a pipe that nobody reads."""

import errno
import io
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, TextIO


def standard_output() -> BinaryIO:
    if sys.stdout is None:
        raise OSError(errno.EBADF, "it is closed")
    return sys.stdout.buffer


def abandon(stream: TextIO | None) -> None:
    """Send what a stream still holds after a failed write to the null device.

    Python would otherwise try it again at exit, complain, and change the exit status to 120.
    """
    if stream is not None:
        with suppress(OSError), Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), stream.fileno())


class Lossy(io.TextIOBase):
    """Standard error, which drops what cannot be written, as no remark is worth a result."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return getattr(self._stream, "encoding", "ascii")

    def isatty(self) -> bool:
        return self._stream is not None and self._stream.isatty()

    def write(self, text: str) -> int:
        if self._stream is not None:
            try:
                self._stream.write(text)
                self._stream.flush()
            except OSError:
                abandon(self._stream)
        return len(text)
