import hashlib
import json
import re
import signal
import subprocess
import sys

import pytest

from knights import iter_tours
from knights._cli import main
from knights._run.deadline import Deadline
from terminal import on_terminal

TEXTBOOK = ["list", "8", "--start", "1,1", "--order", "accessibility", "--format", "classic"]
ENDLESS = ["list", "30", "--order", "fixed", "--no-prune"]

# The SHA-256 of what the textbook C program writes.
FIRST_100 = "6be383ac29261aaf4edca417ff94402431a53d55fc304f49d2694d31c591e236"
FIRST_20_CLOSED = "06a978d7a1d4da8f02b26145cbdc3766bdd7ed233481379ea06c740531f74d08"


@pytest.mark.parametrize("prune", [[], ["--no-prune"]], ids=["pruned", "unpruned"])
def test_the_textbook_programs_first_hundred_tours(backend, prune, tmp_path):
    out = tmp_path / "out.txt"
    assert main([*TEXTBOOK, *prune, "--limit", "100", "--backend", backend, "-o", str(out)]) == 0
    assert hashlib.sha256(out.read_bytes()).hexdigest() == FIRST_100


@pytest.mark.parametrize("prune", [[], ["--no-prune"]], ids=["pruned", "unpruned"])
def test_the_textbook_programs_first_closed_tours(backend, prune, capsysbinary):
    assert main([*TEXTBOOK, *prune, "--closed", "--limit", "20", "--backend", backend]) == 0
    assert hashlib.sha256(capsysbinary.readouterr().out).hexdigest() == FIRST_20_CLOSED


def test_every_tour_is_listed(capsys):
    assert main(["list", "3x7", "--format", "json"]) == 0
    listed = [json.loads(line)["squares"] for line in capsys.readouterr().out.splitlines()]
    assert listed == [tour.squares.tolist() for tour in iter_tours((3, 7))]


def test_stats_show_what_pruning_saves(capsys):
    pushes = []
    for prune in [], ["--no-prune"]:
        assert main(["list", "5", "--start", "a1", "--stats", *prune]) == 0
        found = re.fullmatch(
            r"knights: pushes (\d+), pops \1, tours 304\n", capsys.readouterr().err
        )
        pushes.append(int(found[1]))
    assert pushes[1] == 1_735_078  # the paths from that corner, but for the empty one
    assert pushes[0] < pushes[1] / 100


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["101", "--closed"], 1, "no such tour"),
        (["101", "--closed", "--no-prune"], 1, "no such tour"),
        (["4", "--no-prune", "--stats"], 1, "exhaustive search"),
        (["8", "--limit", "-1"], 2, "limit must be"),
        (["5000"], 3, "1,048,576 squares"),
        ([*ENDLESS[1:], "--timeout", "0.01"], 3, "knights find"),
    ],
)
def test_a_run_without_a_tour_says_why_and_spares_the_file(
    arguments, status, message, tmp_path, capsys
):
    out = tmp_path / "out.txt"
    out.write_text("precious")
    assert main(["list", *arguments, "-o", str(out)]) == status
    assert message in capsys.readouterr().err
    assert out.read_text() == "precious"


def assert_whole_classic_tours(text):
    *tours, ending = text.split("\n\n")
    assert ending == ""  # only a complete list has "End at"
    assert tours[-1].endswith(f"Now Count:{len(tours)}")
    assert all(tour.count("\n") == 8 for tour in tours)


def test_a_time_out_keeps_the_tours_so_far(capsys, monkeypatch):
    remaining = iter([1, 1, 1])
    monkeypatch.setattr(Deadline, "remaining", lambda self: next(remaining, 0))
    assert main([*TEXTBOOK, "--timeout", "1"]) == 3
    assert_whole_classic_tours(capsys.readouterr().out)


def start(*arguments):
    command = [sys.executable, "-m", "knights", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_in_the_middle_of_a_write_keeps_whole_tours():
    with start(*TEXTBOOK) as process:
        text = process.stdout.read(1_000_000)
        process.send_signal(signal.SIGINT)
        assert_whole_classic_tours(text + process.stdout.read())
        assert (process.wait(), process.stderr.read()) == (130, "knights: interrupted\n")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_it_even_if_nobody_reads():
    with start(*TEXTBOOK) as process:
        process.stdout.read(1_000_000)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130


def test_a_closed_pipe_ends_it_quietly():
    with start("list", "8") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_terminal_is_told_that_nothing_is_found_yet():
    with on_terminal(*ENDLESS) as terminal:
        terminal.expect("`knights find`")
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.finish() == 130
        assert terminal.shown.endswith(" \rknights: interrupted\r\n")
