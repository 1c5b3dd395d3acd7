"""Standard streams that are closed or full."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from knights import find_tour
from knights._cli import main
from knights._run.deadline import Deadline

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="redirects POSIX descriptors")

STDIN, STDOUT, STDERR = range(3)
TOUR = f"{find_tour(5)}\n"
NOT_A_TOUR = "".join(" ".join(str(5 * r + c + 1) for c in range(5)) + "\n" for r in range(5))


def closed(descriptor):
    os.close(descriptor)


def full(descriptor):
    with Path("/dev/full").open("wb") as device:
        os.dup2(device.fileno(), descriptor)


def unread(descriptor):
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, descriptor)
    os.close(writer)


FULL = pytest.param(
    full, marks=pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
)


@pytest.fixture(autouse=True)
def _buffered(monkeypatch):
    """What a failed write leaves in a buffer is half of the trouble."""
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


@pytest.fixture
def spoilt(knights, monkeypatch, capsys):
    """Runs a command in this process, with one stream spoilt, and flushes it as an exit would."""

    def run(name, spoil, command, stdin=""):
        with Path(os.devnull).open("w") as stream, monkeypatch.context() as patch:
            if spoil is not closed:
                spoil(stream.fileno())
            patch.setattr(sys, name, None if spoil is closed else stream)
            try:
                return knights(command, stdin)
            except SystemExit as ending:
                return ending.code, *capsys.readouterr()

    return run


def cases(*rows):
    return [pytest.param(*row, id=row[0]) for row in rows]


@pytest.mark.parametrize("spoil", [closed, FULL])
@pytest.mark.parametrize(
    ("command", "stdin"),
    cases(
        ("--help", ""),
        ("--version", ""),
        ("count 5", ""),
        ("list 8", ""),
        ("find 5", ""),
        ("check -", TOUR),
        ("draw -", TOUR),
        ("watch 5", ""),
        ("dialog 5", "a1"),
    ),
)
def test_a_result_that_cannot_be_written_is_a_failure(spoilt, command, stdin, spoil):
    status, _, remarks = spoilt("stdout", spoil, command, stdin)
    assert status == 3
    assert remarks.splitlines()[-1].startswith("knights: cannot write to standard output: ")


@pytest.mark.parametrize(
    ("descriptor", "spoil", "status"),
    [(STDOUT, closed, 3), (STDOUT, unread, 0), (STDERR, closed, 0), (STDERR, unread, 0)],
)
def test_the_status_outlasts_the_exit_of_a_real_process(cli, descriptor, spoil, status):
    done = cli("count", 5, preexec_fn=lambda: spoil(descriptor))
    assert (done.returncode, done.stdout) == (status, "" if descriptor == STDOUT else "1728\n")
    assert "Error" not in done.stderr


def test_standard_output_is_not_needed_with_a_file(spoilt):
    assert spoilt("stdout", closed, "find 5 -o tour") == (0, "", "")
    assert Path("tour").read_text() == TOUR


@pytest.mark.parametrize(
    ("command", "stdin", "status"),
    cases(
        ("--help", "", 0),
        ("list 8", "", 0),
        ("list 4 --format classic", "", 1),
        ("check -", f"{TOUR}\n{TOUR}", 0),
        ("check - --json", f"{TOUR}\n{TOUR}\n{NOT_A_TOUR}", 1),
        ("watch 30 --order fixed --no-prune", "", 0),
        ("watch 3 --no-prune", "", 1),
        ("dialog 5", "a1", 0),
    ),
)
def test_a_pipe_without_a_reader_changes_no_verdict(spoilt, command, stdin, status):
    found, _, remarks = spoilt("stdout", unread, command, stdin)
    assert found == status
    assert "pipe" not in remarks


@pytest.mark.parametrize("spoil", [closed, FULL, unread])
@pytest.mark.parametrize(
    ("command", "stdin", "status", "results"),
    cases(
        ("count 5", "", 0, "1728\n"),
        ("find 4", "", 1, ""),
        ("find --nonsense", "", 2, ""),
        ("dialog 5", "nonsense", 0, ""),
    ),
)
def test_remarks_that_cannot_be_written_are_dropped(spoilt, command, stdin, status, results, spoil):
    assert spoilt("stderr", spoil, command, stdin)[:2] == (status, results)


@pytest.mark.parametrize(("command", "status"), [("check -", 2), ("count -", 2), ("dialog", 0)])
def test_closed_standard_input_is_empty(capsys, monkeypatch, command, status):
    monkeypatch.setattr(sys, "stdin", None)
    assert (main(command.split()), capsys.readouterr().out) == (status, "")


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(
    ("command", "status"), [("count 6", 0), ("list 30 --order fixed --no-prune --timeout 1", 3)]
)
def test_a_terminal_that_fails_stops_neither_bar_nor_spinner(command, status, monkeypatch):
    tried = []

    class FullTerminal:
        encoding = "utf-8"

        def isatty(self):
            return True

        def write(self, text):
            tried.append(text)
            raise OSError("no space left")

        def fileno(self):
            raise OSError("not a file")

    monkeypatch.setattr("knights._run.progress.QUIET_SECONDS", 0)
    monkeypatch.setattr("knights._run.progress._FRAME_SECONDS", 0.001)
    monkeypatch.setattr(Deadline, "remaining", lambda self: 0 if tried and self.seconds == 1 else 1)
    monkeypatch.setattr(sys, "stderr", FullTerminal())
    assert main(command.split()) == status
    assert any(text.startswith("\r") for text in tried)


def test_ctrl_c_gives_its_status_without_standard_error():
    command = [sys.executable, "-m", "knights", "list", "8"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: unread(STDERR)
    ) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        run.stdout.read()
        assert run.wait() == 130
