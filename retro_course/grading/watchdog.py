"""Kill a worker, from outside, if it ignores its own time limit, only waits, breeds processes or fills the disk."""

import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from retro_course.grading import limits, sandbox
from retro_course.grading.task import DIED
from retro_gamer._support.time_limit import ENDLESS, WAITING

LOOK_SECONDS = 0.2


class Watchdog:
    def __init__(self, pid: int, kill: Callable[[], None], wait_seconds: float) -> None:
        self.process = psutil.Process(pid)
        self.kill = kill
        self.wait_seconds = wait_seconds
        self.reason = ""  # why it killed the worker
        self.used = 0.0  # processor time, up to the last look
        self.waited = 0.0
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._clocks = time.monotonic(), time.process_time()
        self.allow(limits.CELL_SECONDS)
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def allow(self, seconds: float) -> None:
        """Start a new allowance. The worker stops itself at `seconds`, and is given a margin to do so."""
        with self._lock:
            self._most_used = self.used + 1.5 * seconds + 2
            self._most_waited = self.waited + self.wait_seconds + LOOK_SECONDS

    def close(self) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        while not self.reason and not self._done.wait(LOOK_SECONDS):
            with self._lock, suppress(psutil.Error):
                self.reason = self._look()
        if self.reason:
            self.kill()

    def _look(self) -> str:
        family = [self.process, *self.process.children(recursive=True)]
        if len(family) > limits.PROCESSES:
            return DIED
        if _bytes_in_sandbox(family[-1].pid) > limits.DISK_BYTES:
            return DIED
        used = max(self.used, sum(map(_processor_time, family)))
        wall = time.monotonic()
        judges = time.process_time()
        self.waited += (wall - self._clocks[0]) - (judges - self._clocks[1]) - (used - self.used)
        self._clocks = wall, judges
        self.used = used
        if self.used > self._most_used:
            return ENDLESS
        return WAITING if self.waited > self._most_waited else ""


def _bytes_in_sandbox(pid: int) -> int:
    """In the fuller of its two scratch folders, which an older bubblewrap cannot give a size."""
    used = [0]
    for scratch in sandbox.SCRATCH:
        theirs = f"/proc/{pid}/root{scratch}"
        with suppress(OSError):
            if not os.path.samefile(theirs, scratch):
                used.append(shutil.disk_usage(theirs).used)
    return max(used)


def _processor_time(process: psutil.Process) -> float:
    try:
        times = process.cpu_times()
    except psutil.Error:
        return 0.0
    return times.user + times.system + times.children_user + times.children_system
