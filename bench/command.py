"""Runs the `knights` command in a fresh process, and measures the whole of it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

MEASURED_COMMAND = """
import atexit, runpy, sys
from memory import peak_memory
atexit.register(lambda: print(peak_memory(), file=sys.stderr))
runpy.run_module("knights", run_name="__main__")
"""


class Run(NamedTuple):
    status: int
    output: str
    remarks: str
    seconds: float
    peak_bytes: int


def run_command(arguments, *more, installed_in=None):
    """`installed_in` is a folder that holds another version of the package."""
    command = [sys.executable, "-c", MEASURED_COMMAND, *arguments.split(), *map(str, more)]
    env = dict(os.environ, PYTHONPATH=str(installed_in)) if installed_in else dict(os.environ)
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=Path(__file__).parent, env=env, check=False
    )
    seconds = time.perf_counter() - began
    return Run(done.returncode, done.stdout, done.stderr, seconds, int(done.stderr.split()[-1]))
