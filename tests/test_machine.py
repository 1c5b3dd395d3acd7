import pytest

from knights._run import machine


@pytest.mark.parametrize(
    ("text", "size"),
    [("2GiB", 2 << 30), ("200MB", 200_000_000), ("1.5 gib", 3 << 29), ("64k", 64_000), ("9", 9)],
)
def test_sizes_of_memory(text, size):
    assert machine.read_bytes(text) == size


@pytest.mark.parametrize(
    ("membership", "folder", "files"),
    [
        ("0::/pod/job", "pod", ("max", "current", "inactive_file")),
        ("0::/not/visible", "", ("max", "current", "inactive_file")),
        (
            "4:memory:/job",
            "memory/job",
            ("limit_in_bytes", "usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_free_memory_respects_a_container(tmp_path, monkeypatch, membership, folder, files):
    limit, usage, cache = files
    group = tmp_path / folder
    group.mkdir(parents=True, exist_ok=True)
    (group / f"memory.{limit}").write_text("50000000\n")
    (group / f"memory.{usage}").write_text("30000000\n")
    (group / "memory.stat").write_text(f"anon 5\n{cache} 10000000\n")
    (tmp_path / "cgroup").write_text(f"7:cpu:/other\n{membership}\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "cgroup")
    assert machine.free_memory() == 27_000_000
