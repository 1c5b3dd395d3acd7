import os
import sys
from collections import defaultdict

import psutil
import pytest

from knights._run import machine


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GiB", 2 << 30), ("200MB", 200_000_000), ("1.5 gib", 3 << 29), ("64k", 64_000), ("9", 9)],
)
def test_sizes_of_memory(text, size):
    assert machine.read_bytes(text) == size


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(membership, files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        (tmp_path / "cgroup").write_text(f"7:cpuset:/other\n{membership}\n")
        monkeypatch.setattr(machine, "HAS_CGROUPS", True)
        monkeypatch.setattr(machine, "CGROUPS", tmp_path)
        monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "cgroup")

    return enter


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "usage", "prefix"),
    [
        ("0::/pod/job", "pod", "max", "current", ""),
        ("0::/pod/job", "pod/job", "high", "current", ""),
        ("0::/not/visible", ".", "max", "current", ""),
        ("4:memory:/job", "memory/job", "limit_in_bytes", "usage_in_bytes", "total_"),
    ],
)
def test_free_memory_respects_a_container(container, membership, folder, limit, usage, prefix):
    stats = f"anon 5\nshmem 7\n{prefix}inactive_file 4000000\n{prefix}active_file 6000000"
    files = {limit: 50_000_000, usage: 30_000_000, "stat": stats}
    container(membership, {f"{folder}/memory.{name}": text for name, text in files.items()})
    assert machine.free_memory() == 27_000_000


@pytest.mark.parametrize(("most", "high"), [("max", 30), (30, "max"), (50, 30), (30, 50)])
def test_the_lower_of_two_limits_holds(container, most, high):
    files = {"memory.max": most, "memory.high": high, "memory.current": 10, "memory.stat": ""}
    container("0::/", files)
    assert machine.free_memory() == 18


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these limits")
@pytest.mark.parametrize(("kind", "field"), [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_free_memory_respects_ulimit(monkeypatch, kind, field):
    import resource

    limit = getattr(psutil.Process().memory_info(), field) + (100 << 20)
    limits = defaultdict(lambda: resource.RLIM_INFINITY, {getattr(resource, kind): limit})
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (limits[kind], resource.RLIM_INFINITY))
    assert 30 << 20 < machine.free_memory() < 60 << 20


def version_1_quota(quota):
    return {"cpu/job/cpu.cfs_quota_us": quota, "cpu/job/cpu.cfs_period_us": 100_000}


@pytest.mark.parametrize(
    ("membership", "files", "threads"),
    [
        ("0::/", {"cpu.max": "200000 100000"}, 2),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/", {"cpu.max": "1000 100000"}, 1),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "9900000 100000"}, 64),
        ("0::/pod/job", {"pod/cpu.max": "400000 100000", "pod/job/cpu.max": "max 100000"}, 4),
        ("3:cpu,cpuacct:/job", version_1_quota(500_000), 5),
        ("3:cpu,cpuacct:/job", version_1_quota(-1), 64),
        ("0::/", {}, 64),
    ],
)
def test_threads_respect_a_container(container, monkeypatch, membership, files, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: range(64), raising=False)
    container(membership, files)
    assert machine.thread_count(None) == threads
    assert machine.thread_count(7) == 7
