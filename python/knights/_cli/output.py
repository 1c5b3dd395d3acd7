"""Where results and remarks go, and the exit statuses."""

import errno
import io
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO, Self, TypeAlias

from knights._cli.files import ResultFile, check_writable
from knights._cli.formats import ending_of
from knights._cli.streams import Lossy, abandon, standard_output
from knights._errors import LimitError, NoTourError
from knights._run.interrupts import uninterrupted

Data: TypeAlias = bytes | bytearray
Rows: TypeAlias = Iterable[Sequence[object]]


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
    """Standard output or the `-o` file, and the format in which results go there.

    The file is checked at once, so that long work is not lost to a mistyped path, but opened only
    at the first write, so that a run without a result leaves it as it was. However the run ends,
    a file holds only whole results, and only a run that ends with its answer replaces an old one.

    A pipe whose reader has gone is no error: what follows is dropped, and the command goes on to
    its verdict. One that may write for ever should look at `has_reader`.
    """

    def __init__(self, name: str | None, format: str = "text") -> None:
        self.path = None if name in (None, "-", "/dev/stdout") else Path(name or "")
        self.format = format
        self.has_reader = True
        self.size = 0  # bytes of whole results
        self._is_whole = True  # no result has been cut short
        self._is_array = False
        self._file: ResultFile | None = None
        if self.path is not None:
            check_writable(self.path)

    def expect_many(self) -> None:
        """JSON results are a line each. To be one document, a .json file puts them in an array."""
        self._is_array = ending_of(self.path) == ".json"

    def report(
        self, text: str, record: Mapping[str, object], rows: Rows, heading: Sequence[str] = ()
    ) -> None:
        """Write whichever form of a result the format asks for."""
        if self.format == "json":
            self.write_json(record)
        elif self.format == "csv":
            self.write_csv(rows, heading)
        else:
            self.write(text.encode())

    def write_json(self, record: Mapping[str, object]) -> None:
        self.write(f"{json.dumps(record)}\n".encode())

    def write_csv(self, rows: Rows, heading: Sequence[str] = ()) -> None:
        import csv

        text = io.StringIO()
        first = [heading] if heading and not self.size else []
        csv.writer(text, lineterminator="\n").writerows([*first, *rows])
        self.write(text.getvalue().encode())

    def write(self, result: Data) -> None:
        self.write_pieces([result] if result else [])

    def write_pieces(self, result: Iterable[Data]) -> None:
        """Write something that is of use only if every piece of it arrives."""
        self._write_whole(self._as_items(result) if self._is_array else result)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if self._is_array and not self.size and error is None:
            self._write_whole([b"["])
        if self._file is not None:
            with uninterrupted():
                self._close(self._file, error is None or isinstance(error, NoTourError))

    def _close(self, file: ResultFile, has_answer: bool) -> None:
        is_finished = False
        try:
            with file.stream:
                file.cut_to(self.size)
                if self._is_array and self.size and (self._is_whole or file.stream.seekable()):
                    self._write_whole([b"\n]\n"])
            if not self.size:
                file.discard()
            elif has_answer:
                file.finish()
                is_finished = True
        except OSError as error:
            raise self._failure(error) from None
        finally:
            if self.size and not is_finished and file.place.is_file():
                spared = "" if file.place == self.path else f"{self.path} was not replaced; "
                remark(f"{spared}the results so far are in {file.place}")

    def _as_items(self, lines: Iterable[Data]) -> Iterator[Data]:
        """A piece may hold many lines, or a part of one."""
        before = b",\n" if self.size else b"[\n"
        for piece in lines:
            yield before + piece.removesuffix(b"\n").replace(b"\n", b",\n")
            before = b",\n" if piece.endswith(b"\n") else b""

    def _write_whole(self, pieces: Iterable[Data]) -> None:
        if not self.has_reader:
            return
        self._is_whole = False
        try:
            self.size += sum(map(self._send, pieces))
            self._is_whole = True
        except OSError as error:
            if not self._is_closed_pipe(error):
                raise self._failure(error) from None
            self.has_reader = False
        finally:
            if not self._is_whole and self.path is None:
                abandon(sys.stdout)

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
