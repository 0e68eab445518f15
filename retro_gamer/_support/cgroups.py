"""The processor and memory limits that Linux puts on this process. A hub sets them on a group far below the top one."""

import math
from collections.abc import Iterator
from pathlib import Path

GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def cores_allowed() -> float:
    """Infinite if there is no limit."""
    limits = [math.inf]
    for group in _groups("cpu"):
        words = _words(group / "cpu.max")
        if not words:  # version 1 has a file for each number
            words = _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        if len(words) == 2 and words[0].isdecimal():  # no limit is "max", or -1
            quota, period = map(int, words)
            limits.append(quota / period)
    return min(limits)


def bytes_left(used_by_us: int) -> float:
    """Infinite if there is no limit. Cached files count as free, since Linux gives that memory back."""
    left = [math.inf]
    for group in _groups("memory"):
        limit = _words(group / "memory.max") or _words(group / "memory.limit_in_bytes")
        if limit and limit[0].isdecimal():
            words = _words(group / "memory.stat")
            usage = dict(zip(words[::2], words[1::2], strict=True))
            used = int(usage.get("anon") or usage.get("total_rss") or used_by_us)
            left.append(int(limit[0]) - used)
    return min(left)


def _groups(controller: str) -> Iterator[Path]:
    """Ours, and each one above it. Version 2 has one tree, and version 1 has a tree for each controller."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        top = GROUPS / controller if controllers else GROUPS
        ours = Path(path.lstrip("/"))
        for group in [ours, *ours.parents]:
            yield top / group


def _words(path: Path) -> list[str]:
    return _text(path).split()


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError:
        return ""
