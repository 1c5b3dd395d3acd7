"""What this process may use: processors and memory; and the refusal of work that needs more."""

import math
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from knights._errors import InputError, LimitError
from knights._run.checks import check_integer, is_integer, shown

HAS_CGROUPS = sys.platform == "linux"
CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
MAX_THREADS = 1024
USABLE_SHARE = 0.9  # of the free memory; the rest is left to other programs
UNTOUCHED_BYTES = 1 << 27  # the addresses that an arena, or a thread's stack and heap, keep spare
# Python and NumPy take 35 to 42 MiB: more of their libraries is resident just after an install.
PROCESS_BYTES = 52 << 20
SPARE_BYTES = 10 << 20  # of those, for a graph and its plans
NEGLIGIBLE_BYTES = 1 << 20
ALLOW_MORE = "Allow more with memory= (--memory)"

_LEAST_ROOM = 8 << 20  # a limit too low for Python itself can still bind the count
_PREFIXES = "kmgtpe"
_UNLIMITED = 1 << 62  # version 1 writes more than this for no limit on memory
# By version of control groups: the files of the limits and usage, and the caches in memory.stat.
_MEMORY_NAMES = {
    1: (
        ("memory.limit_in_bytes",),
        "memory.usage_in_bytes",
        "total_active_file",
        "total_inactive_file",
    ),
    2: (("memory.max", "memory.high"), "memory.current", "active_file", "inactive_file"),
}


class Allowance(NamedTuple):
    total: int  # bytes, for the whole process
    is_given: bool  # by the caller, rather than by what is free
    taken: float = 0  # by other parts of the same count

    @property
    def room(self) -> int:
        """What is left for the count itself."""
        whole = max(self.total - PROCESS_BYTES, min(self.total, _LEAST_ROOM))
        return max(1, int(whole - self.taken))

    def less(self, taken: float) -> "Allowance":
        return self._replace(taken=self.taken + taken)

    def total_for(self, need: float) -> float:
        """The allowance that would have this much room."""
        return need + self.taken + PROCESS_BYTES

    def require(self, work: str, need: float, advice: str) -> None:
        if need > max(self.room, NEGLIGIBLE_BYTES):
            total = show_bytes(self.total_for(need))
            raise LimitError(f"{work} would need about {total} of memory, but {self}. {advice}")

    def __str__(self) -> str:
        return f"{show_bytes(self.total)} is {'allowed' if self.is_given else 'free'}"


def thread_count(threads: object) -> int:
    """The number of threads for a call's `threads` argument."""
    if threads is not None:
        return min(check_integer("threads", threads), MAX_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return min([len(os.sched_getaffinity(0)), *_container_processors()])
    return os.cpu_count() or 1


def read_bytes(memory: object) -> int | None:
    """The bytes that a call's `memory` argument stands for, or None if it is not given."""
    if memory is None:
        return None
    if is_integer(memory) and memory > 0:
        return min(int(memory), sys.maxsize)
    if isinstance(memory, str):
        form = rf"([0-9]{{1,20}}(?:\.[0-9]+)?)\s*(?:([{_PREFIXES}])(i?))?b?"
        if (match := re.fullmatch(form, memory.strip().lower())) and float(match[1]):
            power = _PREFIXES.index(match[2]) + 1 if match[2] else 0
            return math.ceil(float(match[1]) * math.pow(1024 if match[3] else 1000, power))
    raise InputError(
        f"memory must be a positive number of bytes, or text such as '2GiB' or '500MB', "
        f"not {shown(memory)}"
    )


def show_bytes(size: float) -> str:
    for unit in ("bytes", *(f"{prefix.upper()}iB" for prefix in _PREFIXES)):
        if size < 1000:
            return f"{size:.3g} {unit}"
        size /= 1024
    return f"{size * 1024:.3g} EiB"


def show_seconds(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{min(seconds / length, 1e300):.3g} {unit}"
    return f"{seconds:.3g} seconds"


def free_memory() -> int:
    """The bytes that new work may take, within the limits of any container and of the process."""
    import psutil

    free = psutil.virtual_memory().available
    return int(USABLE_SHARE * min([free, *_container_headroom(), *_address_headroom()]))


def memory_in_use() -> int:
    """The bytes that this process has resident."""
    import psutil

    return int(psutil.Process().memory_info().rss)


def _container_processors() -> Iterator[int]:
    """Each control group's quota of processor time, rounded up to whole processors."""
    for version, folder in _control_groups("cpu"):
        files = ["cpu.max"] if version == 2 else ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
        try:
            quota, period = (int(word) for name in files for word in _words(folder / name))
        except (OSError, ValueError):  # no such group here, or its quota is "max"
            continue
        if quota > 0:  # version 1 writes -1 for no quota
            yield math.ceil(quota / period)


def _container_headroom() -> Iterator[int]:
    """What is left under each control group's limit, once its cache of files is given up."""
    for version, folder in _control_groups("memory"):
        limits, usage, *caches = _MEMORY_NAMES[version]
        for limit in limits:
            try:
                if (allowed := int((folder / limit).read_text())) > _UNLIMITED:
                    continue  # The other files take longer to read than a small count takes.
                used = int((folder / usage).read_text())
                words = _words(folder / "memory.stat")
                stats = dict(zip(words[::2], map(int, words[1::2]), strict=True))
            except (OSError, ValueError):  # no such group here, or its limit is "max"
                continue
            yield max(0, allowed - used + sum(stats.get(cache, 0) for cache in caches))


def _address_headroom() -> Iterator[int]:
    """What is left under `ulimit -v` and `ulimit -d`, which count untouched memory too."""
    if sys.platform == "linux":
        import resource

        import psutil

        for kind, field in (resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data"):
            if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
                left = max(0, limit - getattr(psutil.Process().memory_info(), field))
                yield max(left // 2, left - UNTOUCHED_BYTES * (1 + thread_count(None)))


def _control_groups(controller: str) -> Iterator[tuple[int, Path]]:
    """The version and folder of this process's control group, and of each one above it."""
    if not HAS_CGROUPS:
        return
    try:
        memberships = [line.split(":", 2) for line in OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, path in memberships:
        if not controllers:
            version, root = 2, CGROUPS
        elif controller in controllers.split(","):
            version, root = 1, CGROUPS / controller
        else:
            continue
        group = Path(path.lstrip("/"))
        for part in group, *group.parents:
            yield version, root / part


def _words(path: Path) -> list[str]:
    return path.read_text().split()
