"""The reports of `knights check`: on one file, or on all the files of a class."""

# Unlike `os.path`, `pathlib` raises for a name that is too long or may not be looked at.
# ruff: noqa: PTH112, PTH113

import argparse
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from knights._cli import options
from knights._cli.output import Output, Status, remark
from knights._cli.verdicts import Verdict, judge
from knights._errors import InputError, LimitError
from knights._run.checks import counted
from knights._text.read import read_tours


class Marker:
    def __init__(self, args: argparse.Namespace, output: Output) -> None:
        self._args = args
        self._output = output
        self._given, self._drawn = options.read_given(args, args.files)

    def mark_one(self, name: str) -> Status:
        """Text that cannot be read raises `InputError`."""
        verdicts = self._verdicts(name, remark)
        verdict, count, faulty = next(verdicts, None), 0, 0
        while verdict is not None and verdict.reading is not None:
            following = next(verdicts, None)
            count += 1
            faulty += verdict.fault is not None
            if following is not None:
                self._output.expect_many()
            if count == 1 and following is None:
                if self._output.format == "text":
                    remark(f"read {verdict.reading.form}")
                self._report(verdict, name, "")
            else:
                self._report(verdict, name, f"Tour {count}, line {verdict.reading.line}: ")
            verdict = following
        if count > 1 and self._output.format == "text":
            self._say(f"Checked {count:,} tours: {faulty or 'none'} faulty.")
        return Status.NO_TOUR if faulty else Status.DONE

    def mark_all(self, names: list[str]) -> Status:
        """Every file gets a verdict, whatever is wrong with it. The highest status is returned."""
        # The folders are listed first, as the report itself may be written into one of them.
        files = [file for name in names for file in self._files_in(name)]
        statuses: Counter[Status] = Counter()
        self._output.expect_many()
        for name, obstacle in files:
            verdicts = [Verdict(Status.BAD_INPUT, obstacle)] if obstacle else self._all_of(name)
            for verdict in verdicts:
                statuses[verdict.status] += 1
                line = f", line {verdict.reading.line}" if verdicts[1:] and verdict.reading else ""
                self._report(verdict, name, f"{name}{line}: ", file=name)
        if self._output.format == "text":
            right, faulty = statuses[Status.DONE], statuses[Status.NO_TOUR]
            self._say(
                f"Checked {counted(len(files), 'file')}: {counted(right, 'tour')} right, "
                f"{faulty:,} faulty, {statuses.total() - right - faulty:,} unreadable."
            )
        return max(statuses)

    def _verdicts(self, name: str, note: Callable[[str], None]) -> Iterator[Verdict]:
        for reading in read_tours(options.read_file(name), self._given, note):
            yield judge(reading, self._drawn, self._args)

    def _all_of(self, name: str) -> list[Verdict]:
        verdicts = []
        try:
            for verdict in self._verdicts(name, partial(_remark_on, name)):
                verdicts.append(verdict)
        except (InputError, LimitError) as error:
            status = Status.BAD_INPUT if isinstance(error, InputError) else Status.LIMIT
            verdicts.append(Verdict(status, str(error)))
        return verdicts

    def _files_in(self, name: str) -> list[tuple[str, str | None]]:
        """The file or, in order, those under the folder; each with any reason not to open it."""
        if not is_folder(name):
            return [(name, None)]
        try:
            entries = sorted(os.scandir(name), key=lambda entry: entry.name)
        except OSError as error:
            return [(name, f"cannot list the folder: {error.strerror}")]
        files: list[tuple[str, str | None]] = []
        for entry in entries:
            if entry.name.startswith("."):
                _remark_on(entry.path, "skipped, as it is hidden")
            elif self._is_ours(entry.path):
                _remark_on(entry.path, "skipped, as it is the board or the report")
            elif entry.is_dir(follow_symlinks=False):
                files += self._files_in(entry.path)
            else:  # Reading a FIFO could wait for ever, and a link to a folder could be a loop.
                is_file = os.path.isfile(entry)
                files.append((entry.path, None if is_file else "it is not an ordinary file"))
        return files or [(name, "the folder holds no files")]

    def _is_ours(self, path: str) -> bool:
        for ours in filter(None, (self._args.board, self._args.output)):
            with suppress(OSError):
                if Path(path).samefile(ours):
                    return True
        return False

    def _report(self, verdict: Verdict, name: str, label: str, **keys: str) -> None:
        if self._output.format == "json":
            self._output.write_json(keys | verdict.as_json())
        elif self._output.format == "csv":
            line, valid = verdict.reading and verdict.reading.line, verdict.fault is None
            row = _printable(name), line, str(valid).lower(), _printable(str(verdict))
            self._output.write_csv([row], ("file", "line", "valid", "verdict"))
        else:
            self._say(f"{label}{verdict}")

    def _say(self, line: str) -> None:
        self._output.write(f"{_printable(line)}\n".encode())


def is_folder(name: str) -> bool:
    return name != "-" and os.path.isdir(name)


def _remark_on(name: str, message: str) -> None:
    remark(_printable(f"{name}: {message}"))


def _printable(text: str) -> str:
    """A file's name may hold a line end, a terminal's escape code, or bytes that are not text."""
    if text.isprintable():
        return text
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)
