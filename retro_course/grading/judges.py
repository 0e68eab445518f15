"""Hand a task to a judge's process. One that is idle is used again, and closed if it stays idle."""

import atexit
import os
import pickle
import subprocess
import threading
from contextlib import suppress
from typing import Any

from retro_course.grading import limits, sandbox
from retro_course.grading.task import NotTheStudents, Ran, Task

IDLE_SECONDS = 10
_idle: list["JudgeProcess"] = []
_alive: set["JudgeProcess"] = set()
_lock = threading.Lock()


class JudgeProcess:
    def __init__(self) -> None:
        self.process: Any = subprocess.Popen(
            sandbox.python_running("judge_process"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | sandbox.SETTINGS | {"MPLBACKEND": "agg"},
            start_new_session=True,
        )
        self.timer: threading.Timer | None = None
        _alive.add(self)

    def judge(self, task: Task) -> list[Ran]:
        one_run = 3 * limits.CELLS_PER_SUBMISSION * task.seconds + 2 * limits.WAITS_PER_SUBMISSION * task.wait_seconds
        self.after(limits.START_SECONDS + 2 * one_run, self.process.kill)
        try:
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            reply = "The judge's own process died, or hung."
        if isinstance(reply, str):
            raise NotTheStudents(reply)
        return reply

    def after(self, seconds: float, action: Any) -> None:
        if self.timer:
            self.timer.cancel()
        self.timer = threading.Timer(seconds, action)
        self.timer.daemon = True
        self.timer.start()

    def close_if_idle(self) -> None:
        with _lock:
            if self not in _idle:
                return
            _idle.remove(self)
        self.close()

    def close(self) -> None:
        _alive.discard(self)
        if self.timer:
            self.timer.cancel()
        self.process.kill()
        with suppress(OSError), self.process:
            pass


def judge(task: Task) -> list[Ran]:
    """One result for each step. A failure of ours is tried once more, in new processes, and then raised."""
    with _lock:
        process = _idle.pop() if _idle else JudgeProcess()
    try:
        return _judge_in(process, task)
    except NotTheStudents:
        return _judge_in(JudgeProcess(), task)


def _judge_in(process: JudgeProcess, task: Task) -> list[Ran]:
    try:
        results = process.judge(task)
    except BaseException:
        process.close()
        raise
    process.after(IDLE_SECONDS, process.close_if_idle)
    with _lock:
        _idle.append(process)
    return results


@atexit.register
def _kill_all() -> None:
    for judge in list(_alive):
        judge.process.kill()
