"""The progress bar fits its terminal, and leaves the caller's program as it was."""

import os
import subprocess
import sys

import pytest

from knights._run.progress import reporting


@pytest.mark.parametrize(("chosen", "width"), [("", 49), ("60", 59), ("wide", 49)])
def test_the_bar_is_as_wide_as_standard_error(capfd, monkeypatch, chosen, width):
    def size(descriptor):
        return os.terminal_size((50 if descriptor == sys.stderr.fileno() else 200, 24))

    with monkeypatch.context() as patch:
        patch.setenv("COLUMNS", chosen)
        patch.setattr(os, "get_terminal_size", size)
        with reporting(True, "tours") as report:
            report(0.5)
    assert max(map(len, capfd.readouterr().err.splitlines())) == width


def test_the_start_method_of_processes_can_still_be_chosen():
    code = """
import multiprocessing, knights
knights.count_tours(6, "a1", progress=True)
multiprocessing.set_start_method("spawn")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert b"Counting" in done.stderr
    assert done.returncode == 0
