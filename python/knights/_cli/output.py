"""Where results and remarks go, and the exit statuses."""

import errno
import sys
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO, Self, TypeAlias

from knights._cli.files import ResultFile, check_writable
from knights._cli.streams import Lossy, abandon, standard_output
from knights._errors import LimitError

Data: TypeAlias = bytes | bytearray | memoryview


class Status(IntEnum):
    DONE = 0
    NO_TOUR = 1
    BAD_INPUT = 2
    LIMIT = 3
    INTERRUPTED = 130


class WriteError(LimitError):
    """A result could not be written."""


def remark(message: str) -> None:
    Lossy(sys.stderr).write(f"knights: {message}\n")


class Output:
    """Standard output, or the `-o` file.

    The file is checked at once, so that long work is not lost to a mistyped path, but opened only
    at the first write, so that a run without a result leaves it as it was. However the run ends,
    the file holds only whole results.

    A pipe whose reader has gone is no error: what follows is dropped, and the command goes on to
    its verdict. One that may write for ever should look at `has_reader`.
    """

    def __init__(self, name: str | None) -> None:
        self.path = None if name in (None, "-") else Path(name or "")
        self.has_reader = True
        self.is_whole = True  # no result has been cut short
        self._whole_bytes = 0
        self._has_failed = False
        self._file: ResultFile | None = None
        if self.path is not None:
            check_writable(self.path)

    def write(self, result: Data) -> None:
        self.write_pieces([result])

    def write_pieces(self, result: Iterable[Data]) -> None:
        """Write something that is of use only if every piece of it arrives."""
        if not self.has_reader:
            return
        self.is_whole = False
        try:
            self._whole_bytes += sum(map(self._send, result))
            self.is_whole = True
        except OSError as error:
            if not self._is_closed_pipe(error):
                self._has_failed = True
                raise self._failure(error) from None
            self.has_reader = False
        finally:
            if not self.is_whole and self.path is None:
                abandon(sys.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._file is not None:
            try:
                self._file.close(self._whole_bytes, has_failed=self._has_failed)
            except OSError as error:
                raise self._failure(error) from None

    def _send(self, piece: Data) -> int:
        stream, rest = self._stream(), memoryview(piece)
        while rest:  # an unbuffered stream takes only part if a signal arrives
            rest = rest[stream.write(rest) :]
        stream.flush()
        return len(piece)

    def _stream(self) -> BinaryIO:
        if self.path is None:
            return standard_output()
        if self._file is None:
            self._file = ResultFile(self.path)
        return self._file.stream

    def _is_closed_pipe(self, error: OSError) -> bool:
        if sys.platform == "win32" and self.path is None and error.errno == errno.EINVAL:
            return True
        return isinstance(error, BrokenPipeError)

    def _failure(self, error: OSError) -> WriteError:
        return WriteError(f"cannot write to {self.path or 'standard output'}: {error.strerror}")
