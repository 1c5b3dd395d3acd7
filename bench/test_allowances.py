"""A sweep fits in the memory that it is allowed, or is refused with a figure that would do.

Each case runs in a fresh process, and looks at that process's real peak.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from command import run_command

MIB = 1 << 20


def estimate(arguments, *more):
    return json.loads(run_command(f"count {arguments} --estimate --json", *more).output)


@pytest.fixture
def peak_within(benchmark):
    """Requires that a command ends within its allowance."""

    def run(allowed, arguments, *more):
        done = benchmark.pedantic(run_command, (arguments, "--memory", allowed, *more))
        benchmark.extra_info.update(peak_bytes=done.peak_bytes, allowed_bytes=allowed)
        assert done.status == 0, done.remarks
        assert done.peak_bytes <= allowed
        return done.peak_bytes

    return run


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.benchmark(group="counts with just the memory that is estimated")
@pytest.mark.parametrize(
    ("arguments", "threads"),
    [
        ("7", 1),
        ("7", 2),
        ("6x20", 2),
        ("5x120", 2),
        ("3x3000", 2),
        ("7x8 --holes b2 f1 --start e6", 2),
        ("14 --leaper 0,1 --closed", 2),
        ("7 --moves", 2),
        ("7 --table", 2),
        ("5x8 --start a1 --backend python", 1),
        long("6x30", 1),
        long("6x30", 2),
        long("8 --closed", 2),
        long("8 --start a1", 2),
        long("16 --leaper 0,1 --closed", 2),
        long("5x12 --backend python", 1),
    ],
)
def test_in_memory(peak_within, arguments, threads):
    allowed = estimate(arguments, "--threads", threads)["memory_bytes"] + 1
    # The wazir's paths cannot cross, so it leaves most of the room for its pairings untouched.
    # A pass back uses again the room of the layers that it has passed.
    slack = 3 if "--leaper 0,1" in arguments or "--moves" in arguments else 2
    peak = peak_within(allowed, f"count {arguments} --method sweep --threads 2")
    assert peak > allowed / slack


@pytest.mark.benchmark(group="work with far less memory than it would like")
@pytest.mark.parametrize(
    ("arguments", "mebibytes"),
    [
        ("count 7", 72),
        ("count 7 --moves", 100),
        ("count 6x9 --table", 85),
        ("count 3x300 --table", 70),
        ("count 3x1..3000 --closed", 64),
        ("count 5x1..60", 64),
        ("count 3x1..300 --distinct", 64),
        ("sample 7 --count 1000", 80),
        ("sample 3x3000 --count 10", 70),
        long("count 7x8 --start a1", 100),
        long("count 3x30000 --closed", 100),
        long("count 8 --closed", 120),
        long("count 8 --closed --moves", 400),
        long("count 6x40", 230),
        long("sample 8 --closed --count 1000", 200),
    ],
)
def test_in_little_memory(peak_within, arguments, mebibytes):
    peak_within(mebibytes * MIB, arguments, "--threads", 2)


@pytest.mark.benchmark(group="counts with layers on disk")
@pytest.mark.parametrize(
    ("arguments", "mebibytes"),
    [("6x14", 75), ("7x12 --closed", 90), long("6x40", 200), long("7x40 --closed", 200)],
)
def test_in_a_work_folder(peak_within, tmp_path, arguments, mebibytes):
    peak_within(mebibytes * MIB, f"count {arguments}", "--threads", 2, "--workdir", tmp_path)


@pytest.mark.benchmark(group="work with the memory that its refusal asks for")
@pytest.mark.parametrize(
    "arguments",
    [
        "count 6x14",
        "count 5x100 --start a1",
        "count 6x10 --moves",
        "count 3x1000 --moves",
        "sample 6x12 --count 100",
        long("count 8 --closed"),
    ],
)
def test_a_refusal_names_enough(peak_within, arguments):
    refusal = run_command(arguments, "--memory", "60MiB")
    [mebibytes] = re.findall(r"would need about ([\d.]+) MiB of memory, but", refusal.remarks)
    allowed = round(float(mebibytes) * MIB)
    assert peak_within(allowed, arguments) > allowed / 2


ON_AN_EXECUTOR = """
import multiprocessing, sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from knights import count_tours
from memory import peak_memory

kind, cols, allowed, *folder = sys.argv[1:]
spawning = multiprocessing.get_context("spawn")
pools = [ProcessPoolExecutor(1, spawning) for _ in range(2 * (kind == "processes"))]

class Alternating(ProcessPoolExecutor):  # so that each process can be asked for its peak
    def submit(self, call):
        pools.reverse()
        return pools[0].submit(call)

executor = Alternating() if pools else ThreadPoolExecutor(2)
options = {"memory": int(allowed), "threads": 2, "workdir": folder[0] if folder else None}
count_tours((7, int(cols)), closed=cols != "8", executor=executor, **options)
print(peak_memory() + sum(pool.submit(peak_memory).result() for pool in pools))
"""


@pytest.mark.benchmark(group="counts on an executor")
@pytest.mark.parametrize(("kind", "mebibytes"), [("threads", 130), ("processes", 240)])
@pytest.mark.parametrize(("cols", "has_folder"), [(8, False), long(20, True)])
def test_on_an_executor(benchmark, tmp_path, kind, mebibytes, cols, has_folder):
    arguments = map(str, [kind, cols, mebibytes * MIB, *[tmp_path] * has_folder])
    command = [sys.executable, "-c", ON_AN_EXECUTOR, *arguments]
    peak = int(
        benchmark.pedantic(subprocess.check_output, [command], {"cwd": Path(__file__).parent})
    )
    benchmark.extra_info.update(peak_bytes=peak, allowed_bytes=mebibytes * MIB)
    assert peak <= mebibytes * MIB


@pytest.mark.parametrize(
    "arguments",
    [
        "6x30",
        "8",
        "10",
        "1000",
        "3x30000",
        "3x10000",
        "3x300000 --estimate",
        "6x9 --closed --backend python --method sweep",
        "600 --method backtrack",
    ],
)
def test_a_refusal_stays_within_the_allowance(arguments):
    done = run_command(f"count {arguments}", "--memory", "60MiB", "--timeout", 30)
    assert "would need" in done.remarks
    assert done.peak_bytes <= 60 * MIB
