"""Where results and remarks go, in which format, and the exit statuses."""

import csv
import errno
import io
import json
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self, TypeAlias

from knights import _io
from knights._cli.files import ResultFile, check_writable
from knights._cli.terminal import (
    TERMINATING,
    Lossy,
    abandon,
    for_standard_output,
    handled,
    standard_output,
)
from knights._errors import InputError, LimitError, NoTourError
from knights._run.checks import listed
from knights._run.interrupts import uninterrupted

Data: TypeAlias = bytes | bytearray

PICTURES = ("svg", "png")

_BY_ENDING = {
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".svg": "svg",
    ".png": "png",
    ".pdf": "pdf",
}
# Endings that promise a format which no command writes. All others, such as .out, promise none.
_FOREIGN = re.compile(
    r"\.(docx?|odt|rtf|pages|pptx?|odp|tex|epub|html?|ipynb"
    r"|xls[xmb]?|ods|numbers|tsv|xml|ya?ml|toml|np[yz]|pkl|pickle|mat|h5|hdf5|parquet|db|sqlite3?"
    r"|e?ps|jpe?g|gif|webp|avif|heic|bmp|tiff?|svgz|apng|mp4|mov|webm|avi"
    r"|zip|t?gz|bz2|xz|zst|7z|rar|tar)"
)
# Module, package and oldest release, as in the extras. Older ones of fpdf2 leave out the numbers.
_LIBRARIES = {"png": ("resvg_py", "resvg-py", (0, 5)), "pdf": ("fpdf", "fpdf2", (2, 9))}
_ZOOM = 2  # of a PNG: sharp on a dense screen and in print
# Where a spreadsheet would see a formula begin. In some countries it also cuts cells at `;`.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[-+=@\uff0b\uff0d\uff1d\uff20])')


class Status(IntEnum):
    DONE = 0
    NO_TOUR = 1
    BAD_INPUT = 2
    LIMIT = 3
    INTERRUPTED = 130


class WriteError(LimitError):
    """A result could not be written."""


class Result(NamedTuple):
    """The forms that a result can take. One that is costly to make should be lazy."""

    lines: Iterable[str] = ()  # of text
    records: Iterable[Mapping[str, object]] = ()  # of JSON
    rows: Iterable[Sequence[object]] = ()  # of CSV
    heading: Sequence[str] = ()  # over the first row of the output
    picture: Callable[[], str] = str  # an SVG
    pages: Iterable[str] = ()  # of a PDF, each an SVG in the shape of A4
    title: str = ""  # of a PDF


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
        self._is_array = _ending_of(self.path) == ".json"

    def report(self, result: Result) -> None:
        """Write whichever form of it the format asks for."""
        match self.format:
            case "json":
                self.write("".join(f"{json.dumps(it)}\n" for it in result.records).encode())
            case "csv":
                heading = [result.heading] if result.heading and not self.size else []
                self.write(_as_csv([*heading, *result.rows]))
            case "svg":
                self.write(result.picture().encode())
            case "png":
                self.write(_as_png(result.picture()))
            case "pdf":
                self.write(_as_pdf(result.pages, result.title))
            case _:
                text = "".join(f"{line}\n" for line in result.lines)
                self.write(text.encode() if self.path else for_standard_output(text))

    def write(self, result: Data) -> None:
        if result:
            self.write_pieces([result])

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


def choose_format(name: str | None, asked: str | None, formats: Sequence[str]) -> str:
    """One of the `formats`, by the file's name or an option. Any other is refused before work."""
    if asked and asked not in formats:
        raise InputError("--format is for text, but --animate and --style are for pictures")
    ending, writes_text = _ending_of(name), formats != PICTURES
    named = _BY_ENDING.get(ending)
    if ending and named not in formats and (named or _FOREIGN.fullmatch(ending) or not writes_text):
        endings = [".txt"] * writes_text + [it for it in _BY_ENDING if _BY_ENDING[it] in formats]
        raise InputError(
            f"cannot write {ending} here: the name must end in {listed(endings, 'or')}"
        )
    if asked and named and asked != named:
        raise InputError(
            f"the name {name} asks for {named}, but an option asks for {asked}; "
            "leave the option out, or change the name"
        )
    if (chosen := named or asked or formats[0]) in _LIBRARIES:
        _require_library(chosen)
    return chosen


def _ending_of(name: str | Path | None) -> str:
    return Path(name or "").suffix.lower()


def _require_library(format: str) -> None:
    """The module is asked for its release, as the package `fpdf` can overwrite that of fpdf2."""
    module, package, oldest = _LIBRARIES[format]
    try:
        with uninterrupted():
            release = getattr(import_module(module), "__version__", "unknown")
    except ImportError as error:
        found = str(error)
    else:
        if tuple(map(int, re.findall("[0-9]+", release))) >= oldest:
            return
        found = f"the {module} here has version {release}; uninstall that first"
    raise InputError(
        f"a {format.upper()} needs {package} {oldest[0]}.{oldest[1]} or later, which the extra "
        f"knights[{format}] installs ({found}); an SVG needs nothing more"
    )


def _as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """An apostrophe keeps a spreadsheet from running a student's text as a formula."""
    text = io.StringIO()
    inert = ([_FORMULA.sub("'", it) if isinstance(it, str) else it for it in row] for row in rows)
    csv.writer(text, lineterminator="\n").writerows(inert)
    return text.getvalue().encode()


def _as_png(svg: str) -> bytes:
    if "<text" in svg and not _has_font():
        warnings.warn(
            "the PNG has no text, as no font was found; install Liberation Sans or DejaVu Sans, "
            "or write an .svg file",
            stacklevel=1,
        )
    return _rasterised(svg)


@cache
def _has_font() -> bool:
    """resvg leaves out, in silence, text for which it has no font. So this tries a digit."""
    card, digit = _io.canvas.card, _io.canvas.text(8, 8, "8", 12, _io.canvas.INK)
    return _rasterised(card(16, 16, "", [])) != _rasterised(card(16, 16, "", [digit]))


def _rasterised(svg: str) -> bytes:
    import resvg_py

    # Python cannot act on a signal until resvg returns, so let it end the process directly.
    with handled([signal.SIGINT, *TERMINATING], signal.SIG_DFL):
        return resvg_py.svg_to_bytes(svg_string=svg, zoom=_ZOOM)


def _as_pdf(pages: Iterable[str], title: str) -> Data:
    """The same pages always give the same bytes."""
    import logging
    from datetime import UTC, datetime

    import fpdf

    logging.getLogger("fpdf.svg").setLevel(logging.ERROR)  # It remarks on every <title>.
    document = fpdf.FPDF(format="A4")
    document.set_title(title)
    document.set_creation_date(datetime.fromtimestamp(0, UTC))
    for page in pages:
        document.add_page()
        document.image(io.BytesIO(page.encode()), 0, 0, document.w)
    return document.output()
