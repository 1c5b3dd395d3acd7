"""Whole commands on two threads. With --against COMMIT, that commit's are timed beside them.

The digits that the counts end in are also those of commit 3ac6145, which has other kernels.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from command import run_command

REPEAT_SECONDS = 5  # A command is repeated until it has had this long, and its best time counts.


@pytest.fixture(scope="module")
def rival(request, tmp_path_factory):
    """Where that commit is installed, once it is built with the tools of this environment."""
    if (commit := request.config.getoption("against")) is None:
        return None
    source, installed = map(tmp_path_factory.mktemp, ("source", "installed"))
    checkout = Path(__file__).parents[1]
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", checkout, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=source, check=True)
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", installed, source], check=True)
    return installed


@pytest.fixture
def output_of(benchmark, rival):
    def best_run(arguments, installed_in=None):
        runs = []
        while not runs or (benchmark.enabled and sum(it.seconds for it in runs) < REPEAT_SECONDS):
            runs.append(run_command(arguments, "--threads", 2, installed_in=installed_in))
            assert runs[-1].status == 0, runs[-1].remarks
        return min(runs, key=lambda run: run.seconds)

    def measure(arguments):
        run = benchmark.pedantic(best_run, (arguments,))
        benchmark.extra_info.update(seconds=run.seconds, peak_bytes=run.peak_bytes)
        if rival:
            other = best_run(arguments, rival)
            benchmark.extra_info.update(rival_seconds=other.seconds, rival_bytes=other.peak_bytes)
        return run.output

    return measure


def case(arguments, expected, long=True):
    return pytest.param(arguments, expected, id=arguments, marks=[pytest.mark.long] * long)


@pytest.mark.benchmark(group="knights count")
@pytest.mark.parametrize(
    ("arguments", "ending"),
    [
        case("5", "1728", long=False),
        case("6", "6637920", long=False),
        case("7", "165575218320", long=False),
        case("8 --closed", "13267364410532", long=False),
        case("8 --start a1", "1222177251161336"),
        case("8 --start a1 --memory 512MiB", "1222177251161336"),
        case("8 --start d4", "257116424337910"),
        case("8 --holes c4 f6 --start a1", "2701159839481"),
        case("8", "19591828170979904"),
        case("8 --table", "1222177251161336"),
        case("8x16 --closed", "199875539483994794"),
        case("6x100", "995917341598802464"),
        case("6x1..100", "995917341598802464"),
        case("3x20000", "435719079134191296"),
        case("5x1..500 --closed", "400951537755476298"),
    ],
)
def test_count(output_of, arguments, ending):
    assert output_of(f"count {arguments}").rstrip().endswith(ending)


@pytest.mark.benchmark(group="knights sample")
@pytest.mark.parametrize(
    ("arguments", "count"),
    [case("8 --closed", 10_000), case("8 --start a1", 10_000), case("6x40", 1)],
)
def test_sample(output_of, arguments, count):
    tours = output_of(f"sample {arguments} --count {count} --seed 1 --format json")
    assert len(set(tours.splitlines())) == count
