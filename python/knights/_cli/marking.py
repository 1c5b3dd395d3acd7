"""`knights check` and `knights draw`: the verdict on each tour of a file, or of a whole class."""

import argparse
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from knights import _io
from knights._api.tour import Tour, as_tour
from knights._cli import inputs
from knights._cli.files import check_unread, identity, is_folder, is_same_file
from knights._cli.inputs import printable, remark_on
from knights._cli.output import PICTURES, Output, Result, Status, remark
from knights._errors import InputError, LimitError
from knights._io.read import read_one, read_tours
from knights._io.reading import Reading
from knights._model.layout import arguments_of, read_sides
from knights._model.problem import Problem
from knights._model.squares import Square, describe
from knights._model.symmetry import SYMMETRIES
from knights._model.walk import PathArray, attempt_along, describe_tour, sound_beginning
from knights._run.checks import counted, listed

# The first character tells a spreadsheet that the names are in UTF-8.
_COLUMNS = ("\ufefffile", "line", "valid", "verdict", "tours", "squares", "fault", "puzzles")

_NOT_A_TOUR = "this is a board or a puzzle, not a tour"

# Each line of a report has one of these, in every format.
_REPORT_LINE = (
    rb"(A closed|An open) .*'s tour of |(Not a tour|Not the tour asked for|Unreadable): "
    rb'|^Checked [0-9,]+ |"valid": .*"fault": |^\W*file,line,|^[][]?\s*$'
)


class Verdict(NamedTuple):
    status: Status
    fault: str | None = None
    reading: Reading | None = None  # None if the text could not be read
    squares: int = 0  # that were visited before the first fault
    culprit: Square | None = None  # where it differs from the tour that was asked for
    puzzle: int | None = None  # the one that it solves, on a sheet of several

    def __str__(self) -> str:
        if self.reading is None:
            return f"Unreadable: {self.fault}."
        if self.reading.tour is None:
            return f"Not a tour: {self.fault}."
        if self.fault is not None:
            return f"Not the tour asked for: {self.fault}."
        tour = as_tour(self.reading.tour)
        text = f"{describe_tour(tour, describe)}."
        if symmetries := _symmetry_names(tour, tour.is_closed):
            text += f" It has {listed(symmetries)} symmetry."
        if tour.is_magic:
            text += " It is magic."
        return f"{text} It solves puzzle {self.puzzle}." if self.puzzle else text

    def as_json(self) -> dict[str, Any]:
        reading = self.reading
        record = {"version": 1, "valid": self.fault is None, "fault": self.fault}
        record |= {"line": reading and reading.line, "read_as": reading and reading.form}
        if reading is None or reading.tour is None:
            return record
        tour = as_tour(reading.tour)
        closed, is_flat = tour.is_closed, not tour.board.wrap
        return record | {
            **arguments_of(tour.board),
            **{"start": tour.start, "end": tour.end, "closed": closed},
            "symmetries": _symmetry_names(tour, closed),
            "turns": tour.turns(closed) if is_flat else None,
            "crossings": tour.crossings(closed) if is_flat else None,
            "magic": tour.is_magic,
            **({"puzzle": self.puzzle} if self.puzzle else {}),
        }


def _symmetry_names(tour: Tour, closed: bool) -> list[str] | None:
    return None if tour.board.wrap else sorted(tour.symmetries(closed), key=SYMMETRIES.index)


class Marker:
    """Holds tours to the options, and to the puzzle or the sheet that `--board` names."""

    def __init__(self, args: argparse.Namespace, names: list[str]) -> None:
        if args.board == "-" and "-" in names:
            raise InputError("the tour and the board cannot both come from standard input")
        self.given, self.closed = inputs.given_shape(args), args.closed
        self.puzzles: dict[int, dict[int, Square]] = {}  # the steps that each gives
        self._steps_on = cache(lambda board: _given_steps(inputs.problem_on(board, args)))
        if args.board is not None:  # A bad option is reported once, and not for every file.
            for number, problem in inputs.read_puzzles(args).items():
                self.puzzles[number] = _given_steps(problem)
            sheet = [*self.puzzles.values()] if problem.clues else []
            self.given = self.given._replace(
                board=problem.board, closed=problem.closed, puzzles=sheet
            )
        # Folders are listed now, as the results may be written into one of them.
        ours = {identity(name) for name in (args.board, args.output) if name} - {None}
        self.files = [file for name in names for file in inputs.files_in(name, ours)]

    def mark(self, name: str, obstacle: str | None, note: Callable[[str], None]) -> list[Verdict]:
        """Every file gets a verdict, whatever is wrong with it. Only the last can be unreadable."""
        if obstacle:
            return [Verdict(Status.BAD_INPUT, obstacle)]
        verdicts = []
        try:
            for reading in read_tours(inputs.read_file(name), self.given, note):
                verdicts.append(self.judge(reading))
        except (InputError, LimitError) as error:
            status = Status.BAD_INPUT if isinstance(error, InputError) else Status.LIMIT
            verdicts.append(Verdict(status, str(error)))
        return verdicts

    def judge(self, reading: Reading) -> Verdict:
        if (tour := reading.tour) is None:
            if reading.attempt is None or self.given.board not in (None, reading.attempt.board):
                return Verdict(Status.NO_TOUR, str(reading.result), reading)
            path = sound_beginning(reading.attempt)
            step = _first_miss(self.puzzles, path)[1] if self.puzzles else None
            squares = step - 1 if step else len(path)
            return Verdict(Status.NO_TOUR, str(reading.result), reading, squares)
        puzzles, rows = self.puzzles or {1: self._steps_on(tour.board)}, tour.board.rows
        number, step = _first_miss(puzzles, tour.squares) if any(puzzles.values()) else (1, None)
        if step:
            found, wanted = tuple(tour.squares[step - 1].tolist()), puzzles[number][step]
            subject = {len(tour): "it ends", 1: "it starts"}.get(step, f"step {step} is")
            fault = f"{subject} on {describe(found, rows)}, not on {describe(wanted, rows)}"
            fault += f" as in puzzle {number}, the nearest" * (len(puzzles) > 1)
            return Verdict(Status.NO_TOUR, fault, reading, step - 1, found)
        if (self.closed or reading.must_close) and not tour.is_closed:
            fault = (
                f"it is open: no further move leads from {describe(tour.end, rows)} "
                f"back to {describe(tour.start, rows)}"
            )
            return Verdict(Status.NO_TOUR, fault, reading, len(tour), tour.end)
        solved = number if len(puzzles) > 1 else None
        return Verdict(Status.DONE, None, reading, len(tour), puzzle=solved)


def _given_steps(problem: Problem) -> dict[int, Square]:
    steps = (1, problem.start), *problem.clues, (problem.size, problem.end)
    return {step: square for step, square in steps if square}


def _first_miss(puzzles: dict[int, dict[int, Square]], path: PathArray) -> tuple[int, int | None]:
    """The puzzle that the path solves or comes nearest to, and the first clue that it breaks."""
    steps = [step for step in set().union(*puzzles.values()) if step <= len(path)]
    found = {(step, tuple(path[step - 1].tolist())) for step in steps}
    kept = {number: len(found & clues.items()) for number, clues in puzzles.items()}
    number = max(kept, key=lambda it: (kept[it] == len(puzzles[it]), kept[it]))
    missed = (step for step, _ in puzzles[number].items() - found if step <= len(path))
    return number, min(missed, default=None)


def _worst(verdicts: list[Verdict]) -> Verdict:
    """The one that stands for a file: its first fault, or else its first tour."""
    return next((verdict for verdict in verdicts if verdict.fault), verdicts[0])


def check(args: argparse.Namespace, output: Output) -> Status:
    names = args.files if output.path is None else _apart_from(output.path, args.files)
    marker = Marker(args, names)
    if len(args.files) == 1 and not is_folder(names[0]) and output.format != "csv":
        return _check_one(marker, names[0], output)
    statuses: Counter[Status] = Counter()
    output.expect_many()
    for name, obstacle in marker.files:
        verdicts = marker.mark(name, obstacle, partial(remark_on, name))
        statuses.update(verdict.status for verdict in verdicts)
        places = (
            f", line {it.reading.line}" if verdicts[1:] and it.reading else "" for it in verdicts
        )
        lines = (printable(f"{name}{at}: {it}") for at, it in zip(places, verdicts, strict=True))
        records = ({"file": name} | verdict.as_json() for verdict in verdicts)
        output.report(Result(lines, records, _row_of_marks(name, verdicts), _COLUMNS))
    right, faulty = statuses[Status.DONE], statuses[Status.NO_TOUR]
    total = (
        f"Checked {counted(len(marker.files), 'file')}: {counted(right, 'tour')} right, "
        f"{faulty:,} faulty, {statuses.total() - right - faulty:,} unreadable."
    )
    output.report(Result([total]))
    return max(statuses)


def _check_one(marker: Marker, name: str, output: Output) -> Status:
    """Text that cannot be read is an error here, and not a verdict."""
    verdicts = marker.mark(name, None, remark)
    read, last = [(it.reading, it) for it in verdicts if it.reading], verdicts[-1]
    lines: Iterable[str] = (str(verdict) for _, verdict in read)
    if len(read) > 1:
        output.expect_many()
        lines = (f"Tour {n}, line {it.line}: {verdict}" for n, (it, verdict) in enumerate(read, 1))
        faulty = sum(verdict.fault is not None for verdict in verdicts)
        total = f"Checked {len(read):,} tours: {faulty or 'none'} faulty."
        lines = chain(lines, [total] if last.reading else [])
    elif last.reading and output.format == "text":
        remark(f"read {last.reading.form}")
    if read:
        records = (verdict.as_json() for _, verdict in read)
        output.report(Result(map(printable, lines), records))
    if last.reading is None:
        raise (InputError if last.status == Status.BAD_INPUT else LimitError)(last.fault)
    return max(verdict.status for verdict in verdicts)


def _row_of_marks(name: str, verdicts: list[Verdict]) -> Iterator[list[object]]:
    """The row of `_COLUMNS` for a file."""
    worst = _worst(verdicts)
    line, valid = worst.reading and worst.reading.line, str(worst.fault is None).lower()
    right = sum(verdict.fault is None for verdict in verdicts)
    solved = " ".join(map(str, sorted({it.puzzle for it in verdicts if it.puzzle})))
    name, verdict, fault = map(printable, (name, str(worst), worst.fault or ""))
    yield [name, line, valid, verdict, right, worst.squares, fault, solved]


def _apart_from(report: Path, names: list[str]) -> list[str]:
    """The files to check, less the earlier report that a pattern such as `*.txt` may take in.

    Nothing else is written over: of `-o hw/*.txt`, the shell makes the first file the output.
    """
    if report.is_file() and (held := report.read_bytes().strip()):
        is_foreign = not all(re.search(_REPORT_LINE, line) for line in held.splitlines())
        if not is_foreign and (others := [it for it in names if not is_same_file(report, it)]):
            if others != names:
                remark(f"{report}: skipped, as it is the report")
            return others
    else:  # An empty file may be a script's temporary one, or else a blank answer.
        is_foreign = report.is_file() and any(_is_among(report, Path(it)) for it in names)
    check_unread([report], names)
    if is_foreign:
        raise InputError(
            f"cannot write to {report}: it is no earlier report, and may be a file to check; "
            "give -o a new name, or delete the file first"
        )
    return names


def _is_among(file: Path, checked: Path) -> bool:
    file, checked = file.resolve(), checked.resolve()
    is_alike = file.suffix and (file.parent, file.suffix) == (checked.parent, checked.suffix)
    return bool(is_alike) or file.is_relative_to(checked)


def draw(args: argparse.Namespace, output: Output) -> Status:
    if is_folder(args.file):
        return _draw_folder(args, output.format)
    found: Problem | Verdict
    if args.board is None and read_sides(args.file) and not os.path.lexists(args.file):
        args.board = args.file
        found = inputs.read_problem(args)
    else:
        marker, source = Marker(args, [args.file]), inputs.read_file(args.file)
        if it := _io.sheets.lone_puzzle(source, marker.given):
            clues = marker.puzzles.get(1, {}) if len(marker.puzzles) == 1 else {}
            found = inputs.problem_on(it.board, args, clues | it.clues, it.closed)
        else:
            found = marker.judge(read_one(source, marker.given, remark))
    output.report(Result(picture=partial(_picture, found, args)))
    if fault := found.fault if isinstance(found, Verdict) else _NOT_A_TOUR:
        remark(fault + "; only a tour is animated" * args.animate)
    return Status.NO_TOUR if fault else Status.DONE


def _draw_folder(args: argparse.Namespace, format: str) -> Status:
    """A picture's name is its file's with an ending added, so that no two are the same."""
    folder = Path(args.output or "-")
    if str(folder) == "-" or folder.is_file() or folder.suffix.lower()[1:] in PICTURES:
        raise InputError("each file of a folder gets a picture, so name a folder: -o pictures/")
    check_unread([folder], [args.file])
    marker, statuses = Marker(args, [args.file]), []
    paths = [folder / f"{os.path.relpath(name, args.file)}.{format}" for name, _ in marker.files]
    check_unread(paths, filter(None, [args.board, *dict(marker.files)]))
    for (name, obstacle), path in zip(marker.files, paths, strict=True):
        verdict = _worst(marker.mark(name, obstacle, partial(remark_on, name)))
        statuses.append(verdict.status)
        if verdict.fault:
            remark_on(name, str(verdict))
        if name != args.file:  # which is the folder itself, if it has no files to give
            path.parent.mkdir(parents=True, exist_ok=True)
            with Output(str(path), format) as output:
                output.report(Result(picture=partial(_picture, verdict, args)))
    return max(statuses)


def _picture(found: Problem | Verdict, args: argparse.Namespace) -> str:
    if not isinstance(found, Verdict):
        if clues := _given_steps(found):
            return _io.sheets.puzzle_picture(found.board, clues)
        return _io.pictures.board_picture(found.board, args.style)
    if found.reading is None:
        return _io.pictures.notice_picture(str(found))
    if (tour := found.reading.tour) and found.fault is None:
        return as_tour(tour).svg(args.animate, style=args.style)
    attempt = attempt_along(tour.board, tour.squares) if tour else found.reading.attempt
    assert attempt is not None
    return _io.pictures.attempt_picture(attempt, str(found), args.style, found.culprit)
