"""A count fits in the memory that it is allowed, or is refused before it starts.

Each case runs the command in a fresh process, and looks at that process's real peak.
"""

import json

import pytest

from command import run_command

MIB = 1 << 20


def count(arguments, *more):
    return run_command(f"count {arguments}", *more)


def estimate(arguments, threads):
    return json.loads(count(arguments, "--threads", threads, "--estimate", "--json").output)


@pytest.fixture
def peak_within(benchmark):
    """Counts on two threads, and requires that the count ends within its allowance."""

    def run(allowed, arguments, *more):
        done = benchmark.pedantic(
            lambda: count(arguments, "--threads", 2, "--memory", allowed, *more)
        )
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
    allowed = estimate(arguments, threads)["memory_bytes"] + 1
    # The wazir's paths cannot cross, so it leaves most of the room for its pairings untouched.
    slack = 3 if "--leaper 0,1" in arguments else 2
    assert peak_within(allowed, arguments, "--method", "sweep") > allowed / slack


@pytest.mark.benchmark(group="counts in a work folder, with just the memory that is estimated")
@pytest.mark.parametrize(
    ("arguments", "threads"),
    [("7", 1), ("7", 2), long("6x30", 1), long("6x30", 2), long("8 --closed", 2)],
)
def test_in_a_work_folder(peak_within, tmp_path, arguments, threads):
    allowed = estimate(arguments, threads)["workdir_memory_bytes"] + 1
    peak_within(allowed, arguments, "--workdir", tmp_path)


@pytest.mark.benchmark(group="counts and samples with far less memory than they would like")
@pytest.mark.parametrize(
    ("arguments", "threads", "mebibytes"),
    [
        ("count 7", 1, 72),
        ("sample 7 --count 1000", 1, 80),
        long("count 7x8 --start a1", 2, 100),
        long("count 3x300 --table", 1, 100),
        long("count 3x300 --table", 1, 140),
        long("count 3x30000 --closed", 1, 140),
        long("count 8 --closed", 1, 120),
    ],
)
def test_in_little_memory(benchmark, arguments, threads, mebibytes):
    allowed = mebibytes * MIB
    done = benchmark.pedantic(run_command, (arguments, "--threads", threads, "--memory", allowed))
    benchmark.extra_info.update(peak_bytes=done.peak_bytes, allowed_bytes=allowed)
    assert done.status == 0, done.remarks
    assert done.peak_bytes <= allowed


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
    done = count(arguments, "--memory", "60MiB", "--timeout", 30)
    assert "would need" in done.remarks
    assert done.peak_bytes <= 60 * MIB
