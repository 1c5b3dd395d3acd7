"""The `-o` file: what a failed write leaves, and what a good one keeps."""

import errno
import json
import os
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from knights import find_tour
from knights._cli import main
from knights._cli.output import Output, WriteError

resource = pytest.importorskip("resource", reason="needs POSIX limits, links and devices")

TOUR = f"{find_tour(5)}\n"


@contextmanager
def size_limit(size):
    """As `ulimit -f` would. Under it, Python could leave a cut-off .pyc file for others to load."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with mock.patch("sys.dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old"
    path.write_text("precious")
    return path


@pytest.mark.parametrize(
    ("command", "stdin"),
    [
        ("count 5", ""),
        ("list 5", ""),
        ("find 5", ""),
        ("draw -", TOUR),
        ("watch 5", ""),
        ("dialog 5", "a1"),
    ],
    ids=lambda text: text.split(" ")[0],
)
def test_a_failed_write_leaves_the_old_file(knights, old, command, stdin):
    with size_limit(4):
        status, _, remarks = knights(f"{command} -o old", stdin)
    assert (status, old.read_text(), names(old.parent)) == (3, "precious", ["old"])
    assert "cannot write to old: File too large" in remarks


def test_a_list_that_fails_leaves_its_tours_beside_the_old_file(knights, old):
    with size_limit(1000):
        status, _, remarks = knights("list 5 -o old")
    [partial] = old.parent.glob("old.partial-*")
    assert (status, old.read_text()) == (3, "precious")
    assert f"the results so far are in {partial}" in remarks
    assert {len(tour.split()) for tour in partial.read_text().split("\n\n")} == {25}


def test_an_array_that_fails_is_still_a_document(knights):
    with size_limit(5000):
        assert knights("list 5 -o tours.json")[0] == 3
    assert {len(tour["squares"]) for tour in json.loads(Path("tours.json").read_text())} == {25}


def test_a_new_file_keeps_only_whole_results(knights, tmp_path):
    with size_limit(1000):
        assert knights("find 30 -o one")[0] == knights("list 5 -o many")[0] == 3
    assert names(tmp_path) == ["many"]
    assert {len(tour.split()) for tour in (tmp_path / "many").read_text().split("\n\n")} == {25}


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("5 -o count.txt", "1728\n"),
        ("3x4 --table -o table.txt", "2 0 0 2\n4 0 0 4\n2 0 0 2\n"),
        ("3x4 --table -o table.svg", "2 0 0 2\n4 0 0 4\n2 0 0 2\n"),
    ],
)
def test_a_count_whose_file_fails_is_printed(knights, arguments, printed):
    with size_limit(4):
        status, output, remarks = knights(f"count {arguments}")
    assert (status, output) == (3, printed)
    assert "went to standard output instead" in remarks


@pytest.mark.parametrize(("whole", "kept"), [([], []), ([b"one ", b"two "], ["one two "])])
def test_ctrl_c_keeps_the_old_file_and_any_whole_results(old, whole, kept):
    def cut_short():
        yield b"thr"
        raise KeyboardInterrupt

    def write():
        with Output(str(old)) as output:
            for result in whole:
                output.write(result)
            output.write_pieces(cut_short())

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [it.read_text() for it in sorted(old.parent.iterdir())] == ["precious", *kept]


def test_the_mode_stays(old):
    old.chmod(0o640)
    assert main(["find", "5", "-o", str(old)]) == 0
    assert (old.read_text(), stat.S_IMODE(old.stat().st_mode)) == (TOUR, 0o640)
    assert names(old.parent) == ["old"]


@pytest.mark.parametrize("contents", ["short", "long" * 100], ids=["grows", "shrinks"])
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links_stay(old, link, contents):
    old.write_text(contents)
    link(old.with_name("link"), old)
    assert main(["find", "5", "-o", str(old.with_name("link"))]) == 0
    assert (old.read_text(), names(old.parent)) == (TOUR, ["link", "old"])


def test_a_linked_file_that_cannot_grow_is_left_as_it_was(old):
    old.with_name("link").hardlink_to(old)
    output = Output(str(old))
    output.write(b"more than there is room for")
    with size_limit(12), pytest.raises(WriteError), output:
        pass
    [draft] = old.parent.glob("old.partial-*")
    assert (old.read_text(), draft.read_text()) == ("precious", "more than there is room for")


def test_a_file_in_a_read_only_folder_is_written(old, monkeypatch):
    """The refusals are made up, since no folder is read-only to root."""

    def refuse(*arguments):
        raise PermissionError(errno.EACCES, "Permission denied")

    def mkstemp(suffix, prefix, folder=None, real=tempfile.mkstemp):
        return refuse() if folder else real(suffix, prefix)

    monkeypatch.setattr(tempfile, "mkstemp", mkstemp)
    monkeypatch.setattr(Path, "replace", refuse)
    assert main(["find", "5", "-o", str(old)]) == 0
    assert old.read_text() == TOUR


def test_a_file_that_is_deleted_meanwhile_comes_back(old):
    with Output(str(old)) as output:
        output.write(b"result")
        old.unlink()
    assert old.read_text() == "result"


def test_ctrl_c_waits_while_the_file_is_replaced(old, monkeypatch):
    monkeypatch.setattr(os, "utime", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    assert main(["find", "5", "-o", str(old)]) == 130
    assert old.read_text() == TOUR


def test_devices_and_fifos_are_written_to(cli, tmp_path):
    assert cli("find", 5, "-o", "/dev/stdout").stdout == TOUR
    assert main(["find", "5", "-o", os.devnull]) == 0
    assert Path(os.devnull).is_char_device()
    os.mkfifo(fifo := tmp_path / "fifo")
    with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert main(["find", "5", "-o", str(fifo)]) == 0
        assert reader.read() == TOUR


def test_standard_output_by_its_name_is_still_appended_to(old):
    with old.open("a") as log:
        command = [sys.executable, "-m", "knights", "find", "5", "-o", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert old.read_text() == f"precious{TOUR}"


def test_a_file_that_is_open_elsewhere_stays_the_same_file(old):
    with old.open("r+") as file:
        assert main(["find", "5", "-o", f"/dev/fd/{file.fileno()}"]) == 0
        assert os.path.samestat(os.fstat(file.fileno()), old.stat())
    assert old.read_text() == TOUR
