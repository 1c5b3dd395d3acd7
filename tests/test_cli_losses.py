"""`-o` spares what the command reads, the results of a finished run, and the disk."""

import json
import math
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from knights._cli import tours
from knights._run.deadline import Deadline
from samples import FIVE, SMALL

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and signals")

FILES = {
    "board": "S....\n" + ".....\n" * 4,
    "tour": str(FIVE),
    "hw/ann.txt": str(FIVE),
    "hw/bob.txt": "I could not do it.",
    "hw/cat.txt": "",
    "hw/dan.txt": f"An open knight's tour of the 5x5 board\n{FIVE}",
    "hw/eve/tour.txt": str(SMALL),
}


@pytest.fixture(autouse=True)
def _files(knights):
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def all_are_intact():
    return all(Path(name).read_text() == text for name, text in FILES.items())


@pytest.mark.parametrize(
    "command",
    [
        *(
            f"{command} board -o hw/../board"
            for command in ("count", "sample", "list", "find", "puzzle", "watch", "dialog")
        ),
        "check tour --board board -o board",
        "draw tour --board board -o board",
        "draw tour -o ./tour",
        "check tour -o tour",
        "check tour missing -o missing",
        "check hw -o hw/eve/tour.txt",
        "check hw -o hw/cat.txt",
        # What the shell makes of patterns:
        "check --board 5 -o hw/ann.txt hw/bob.txt hw/cat.txt",
        "check --board 5 -o hw/bob.txt hw/cat.txt",
        "check --board 5 -o hw/cat.txt hw/dan.txt",
        "check --board 5 -o hw/dan.txt hw/eve",
        "check tour -o hw/ann.txt",
    ],
)
def test_an_input_is_not_written_over(knights, command):
    status, _, remarks = knights(command)
    assert (status, all_are_intact()) == (2, True)
    assert "cannot write to" in remarks


@posix
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("command", ["find board -o link", "find link -o board"])
def test_nor_through_a_link(knights, link, command):
    link(Path("link"), "board")
    assert (knights(command)[0], all_are_intact()) == (2, True)


@pytest.mark.parametrize(("command", "name"), [("find", "board"), ("draw", "tour")])
def test_nor_through_standard_input(command, name):
    with Path(name).open() as stdin:
        words = [sys.executable, "-m", "knights", command, "-", "-o", name]
        done = subprocess.run(words, stdin=stdin, capture_output=True, text=True)
    assert (done.returncode, all_are_intact()) == (2, True)
    assert "it is standard input" in done.stderr


def test_a_size_is_not_a_file(knights):
    assert [knights("count 5 -o 5")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("report", ["hw/r.txt", "hw/r.csv", "hw/r.json", "hw/r.jsonl"])
@pytest.mark.parametrize("names", ["hw", "tour", "hw/ann.txt hw/bob.txt {}", "hw --closed"])
def test_a_report_replaces_an_earlier_one(knights, names, report):
    status = knights(f"check {names.format('')} -o {report}")[0]
    first = Path(report).read_text()
    Path(report).write_text(f"{first}\n")
    assert knights(f"check {names.format(report)} -o {report}")[0] == status
    assert Path(report).read_text() == first
    assert "it is the input" in knights(f"check {report} -o {report}")[2]


def test_a_report_goes_to_a_scripts_empty_file(knights):
    Path("temporary").touch()
    assert knights("check tour -o temporary")[0] == 0


@pytest.fixture
def _time_runs_out(monkeypatch):
    remaining = iter([1, 1, 1])
    monkeypatch.setattr(Deadline, "remaining", lambda self: next(remaining, 0))


@pytest.mark.usefixtures("_time_runs_out")
@pytest.mark.parametrize(("name", "option"), [("old.txt", "--format classic"), ("old.json", "")])
def test_a_time_out_leaves_its_tours_beside_the_old_file(knights, name, option):
    Path(name).write_text("precious")
    status, _, remarks = knights(f"list 8 {option} --timeout 1 -o {name}")
    [partial] = Path().glob(name.replace(".", ".partial-*."))
    assert (status, Path(name).read_text()) == (3, "precious")
    assert f"{name} was not replaced; the results so far are in {partial.resolve()}" in remarks
    assert "End at" not in partial.read_text()
    assert knights(f"check {partial}")[0] == 0


@pytest.mark.usefixtures("_time_runs_out")
def test_a_time_out_leaves_its_tours_in_a_new_file(knights):
    status, _, remarks = knights("list 8 --timeout 1 -o new.json")
    assert status == 3
    assert "the results so far are in new.json" in remarks
    assert f"at tour {len(json.loads(Path('new.json').read_text()))};" in remarks


def test_a_sheet_that_falls_short_spares_the_old_one(knights):
    Path("old").write_text("precious")
    assert knights("puzzle 3 --holes b2 --start a1 --count 3 -o old")[0] == 3
    [partial] = Path().glob("old.partial-*")
    assert (Path("old").read_text(), partial.read_text().count("Puzzle ")) == ("precious", 2)


SIGNAL_AFTER_A_WRITE = """
import signal, sys
from knights._cli import main, output

def write_pieces(self, result, write=output.Output.write_pieces):
    write(self, result)
    signal.raise_signal(signal.{sent})

output.Output.write_pieces = write_pieces
sys.exit(main())
"""


def signalled(sent, ignored, command):
    code = f"import signal; signal.signal(signal.{ignored}, signal.SIG_IGN)"
    words = [sys.executable, "-c", code + SIGNAL_AFTER_A_WRITE.format(sent=sent), *command.split()]
    return subprocess.run(words, capture_output=True, text=True, timeout=120)


@posix
@pytest.mark.parametrize(
    ("command", "sent", "ignored"),
    [
        ("list 8", "SIGINT", "SIGHUP"),
        ("list 8", "SIGTERM", "SIGHUP"),
        ("list 8", "SIGHUP", "SIGINT"),
        ("count 3x1..9", "SIGTERM", "SIGINT"),
        ("sample 5 --count 999", "SIGTERM", "SIGHUP"),
    ],
)
def test_a_signal_leaves_the_results_beside_the_old_file(command, sent, ignored):
    Path("old.json").write_text("precious")
    done = signalled(sent, ignored, f"{command} -o old.json")
    [partial] = Path().glob("old.partial-*.json")
    assert (done.returncode, Path("old.json").read_text()) == (130, "precious")
    assert done.stderr.endswith(f"{partial}\nknights: interrupted\n")
    assert json.loads(partial.read_text())


@posix
def test_nohup_holds():
    assert signalled("SIGHUP", "SIGHUP", "list 3x4 -o tours").returncode == 0


@posix
def test_kill_ends_a_dialog_that_is_searching(knights, monkeypatch):
    monkeypatch.setattr("knights.find_tour", lambda *_, **__: signal.raise_signal(15))
    assert knights("dialog 5", "a1\nq\n")[0] == 130


@pytest.fixture
def disk(monkeypatch):
    """One with 10,000 bytes free, of which a list may take 1,000 without question."""
    usage = SimpleNamespace(free=10_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: usage)
    monkeypatch.setattr(tours, "_UNQUESTIONED_BYTES", 1000)
    monkeypatch.setattr(tours, "_COUNTING_SECONDS", math.inf)
    return usage


@pytest.mark.usefixtures("disk")
@pytest.mark.parametrize(
    ("board", "reason"),
    [("6", "all 6,637,920 tours take 690 MiB"), ("30", "the rest could fill the disk")],
)
def test_a_list_that_would_fill_the_disk_stops(knights, board, reason):
    status, _, remarks = knights(f"list {board} -o all.txt")
    assert status == 3
    assert reason in remarks
    assert "give --limit or --timeout" in remarks


def test_a_list_that_fits_goes_on(knights, disk):
    disk.free = 1 << 20
    status, _, remarks = knights("list 5 -o all.jsonl")
    assert (status, len(Path("all.jsonl").read_text().splitlines())) == (0, 1728)
    assert remarks.count("all 1,728 tours take") == 1


@pytest.mark.usefixtures("disk")
@pytest.mark.parametrize("options", ["", "--limit 2000 -o all", "--timeout inf -o all"])
def test_a_list_with_a_bound_or_without_a_file_is_not_questioned(knights, options):
    assert knights(f"list 5 {options}")[::2] == (0, "")


def test_a_blank_answer_is_not_taken_for_an_earlier_report(knights):
    Path("ann.txt").write_text("\n")
    Path("bob.txt").write_text("a1 b3")
    assert knights("check -o ann.txt bob.txt")[0] == 2
    assert Path("ann.txt").read_text() == "\n"


@pytest.mark.parametrize("command", ["count", "find", "list", "sample", "count --table"])
def test_one_board_is_not_written_over_another(knights, command):
    board = "....\n" * 3
    for name in ("one.txt", "two.txt"):
        Path(name).write_text(board)
    assert knights(f"{command} -o one.txt two.txt")[0] == 2
    assert Path("one.txt").read_text() == board
    for _ in range(2):
        assert knights(f"{command} -o result.txt two.txt")[0] == 0
