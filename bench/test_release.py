"""Whole commands on two threads, against an earlier commit's. Needs --release COMMIT."""

import functools
import subprocess
import sys
from pathlib import Path

import pytest

from command import run_command

REPEAT_SECONDS = 5  # A command is repeated until it has had this long, and its best time counts.

pytestmark = pytest.mark.release


@pytest.fixture(scope="module")
def release(request, tmp_path_factory):
    """Runs a command of that commit, which is built with the tools of this environment."""
    source, installed = map(tmp_path_factory.mktemp, ("source", "installed"))
    checkout, commit = Path(__file__).parents[1], request.config.getoption("release")
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", checkout, source], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=source, check=True)
    pip = [sys.executable, "-m", "pip", "install", "-qq", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", installed, source], check=True)
    return functools.cache(functools.partial(best_run, installed_in=installed))


def best_run(arguments, **where):
    runs = []
    while sum(run.seconds for run in runs) < REPEAT_SECONDS:
        runs.append(run_command(arguments, "--threads", 2, **where))
        assert runs[-1].status == 0, runs[-1].remarks
    return min(runs, key=lambda run: run.seconds)


@pytest.fixture
def outputs(benchmark, release):
    """What a command prints now, and what another printed in the release."""

    def compare(arguments, released_arguments):
        then, now = release(released_arguments), benchmark.pedantic(best_run, (arguments,))
        benchmark.extra_info.update(
            seconds=now.seconds,
            peak_bytes=now.peak_bytes,
            release_seconds=then.seconds,
            release_peak_bytes=then.peak_bytes,
        )
        return now.output, then.output

    return compare


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


@pytest.mark.benchmark(group="counts, against the release")
@pytest.mark.parametrize(
    "arguments",
    [
        *("5", "6", "6 --closed", "7", "7 --start a1", "8 --closed", "8 --start a1"),
        *("8 --start d4", "8 --holes c4 f6 --start a1", "6x100", "3x20000"),
        *map(long, ("8", "8 --table", "8x16 --closed", "8x32 --closed")),
    ],
)
def test_counts(outputs, arguments):
    now, then = outputs(f"count {arguments}", f"count {arguments}")
    assert now == then


@pytest.mark.benchmark(group="new ways to count, against the release's plain count")
@pytest.mark.parametrize(
    ("arguments", "plain"),
    [
        ("8 --start a1 --memory 1GiB", "8 --start a1"),
        ("6x1..100", "6x100"),
        ("5x1..500 --closed", "5x500 --closed"),
    ],
)
def test_new_ways(outputs, arguments, plain):
    now, then = outputs(f"count {arguments}", f"count {plain}")
    assert now.split()[-1] == then.strip()


@pytest.mark.benchmark(group="samples, against the release's count")
@pytest.mark.parametrize(
    ("arguments", "count"), [("8 --closed", 10_000), ("8 --start a1", 10_000), ("6x40", 1)]
)
def test_samples(outputs, arguments, count):
    sample = f"sample {arguments} --count {count} --seed 1 --format json"
    now, _ = outputs(sample, f"count {arguments}")
    assert len(set(now.splitlines())) == count
