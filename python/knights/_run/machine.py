"""What this process may use: processors and memory."""

import math
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from knights._errors import InputError
from knights._run.checks import check_integer, is_integer, shown

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
MAX_THREADS = 1024
USABLE_SHARE = 0.9  # of the free memory; the rest is left to other programs

_PREFIXES = "kmgtpe"


def thread_count(threads: object) -> int:
    """The number of threads for a call's `threads` argument."""
    if threads is not None:
        return min(check_integer("threads", threads), MAX_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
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
    """The bytes that new work may take, within any container's limit."""
    import psutil

    return int(USABLE_SHARE * min([psutil.virtual_memory().available, *_container_headroom()]))


def memory_in_use() -> int:
    """The bytes that this process has resident."""
    import psutil

    return int(psutil.Process().memory_info().rss)


def _container_headroom() -> Iterator[int]:
    """What is left under the limit of this process's control group and of each one above it."""
    try:
        memberships = [line.split(":", 2) for line in OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, path in memberships:
        if not controllers:
            root, limit, usage, cache = CGROUPS, "max", "current", "inactive_file"
        elif "memory" in controllers.split(","):
            root, limit, usage = CGROUPS / "memory", "limit_in_bytes", "usage_in_bytes"
            cache = "total_inactive_file"
        else:
            continue
        group = Path(path.lstrip("/"))
        for folder in (root / part for part in (group, *group.parents)):
            try:
                allowed = int((folder / f"memory.{limit}").read_text())
                used = int((folder / f"memory.{usage}").read_text())
                stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
            except (OSError, ValueError):  # no such group here, or its limit is "max"
                continue
            yield max(0, allowed - used + int(stats.get(cache, 0)))
