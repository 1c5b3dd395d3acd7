"""Runs `knights` on a pseudo-terminal."""

import os
import select
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

# The command, with hardly any wait before a bar or a spinner is shown.
IMPATIENT = """
from knights._run import progress
progress.QUIET_SECONDS = progress._FRAME_SECONDS = 0.02
import runpy
runpy.run_module("knights", run_name="__main__")
"""


class Terminal:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.shown = process, descriptor, ""

    def type(self, text):
        os.write(self.descriptor, text.encode())

    def expect(self, text):
        """Read until `text` appears anew."""
        seen = len(self.shown)
        while text not in self.shown[seen:]:
            assert select.select([self.descriptor], [], [], 60)[0], self.shown
            self.shown += os.read(self.descriptor, 1 << 16).decode()

    def finish(self):
        """Read to the end, and return the exit status."""
        with suppress(OSError):  # how Linux says that the other side has closed
            while select.select([self.descriptor], [], [], 60)[0]:
                if not (data := os.read(self.descriptor, 1 << 16)):
                    break
                self.shown += data.decode()
        return self.process.wait(60)


@contextmanager
def on_terminal(*arguments, **environment):
    ours, theirs = pytest.importorskip("pty").openpty()
    usual = {"TERM": "xterm", "NO_COLOR": "", "COLUMNS": "80", "LINES": "24"}
    process = subprocess.Popen(
        [sys.executable, "-c", IMPATIENT, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | usual | environment,
    )
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
