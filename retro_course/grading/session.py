"""One student's Python, as the judge sees it. If its worker is lost, a new one runs the cells that had worked."""

import base64
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from autograder.driving import Driver, Record, ThisProcess
from autograder.shortcuts import Shortcut
from retro_course.grading import limits
from retro_course.grading.connection import Message
from retro_course.grading.judges_end import JudgesEnd, Lookup, WorkerLost
from retro_course.grading.launch import Forked, Launcher, NewPython
from retro_course.grading.sandbox import CHECKS
from retro_course.grading.stand_ins import StandIn
from retro_course.grading.task import DIED, NotTheStudents, Ran, Task
from retro_course.grading.watchdog import Watchdog
from retro_gamer._support.time_limit import ENDLESS, SLOW, WAITING, OutOfTime

T = TypeVar("T")


class WorkerOutOfTime(OutOfTime):
    """The worker stopped itself, and can go on."""


class Session(ThisProcess):
    """`with_checks` gives the worker the rules too, for tests that have to run in it."""

    def __init__(self, task: Task, launcher: Launcher, instructors: Lookup, with_checks: bool = False) -> None:
        self.task = task
        self.launcher = launcher
        self.instructors = instructors
        self.with_checks = with_checks
        self.process: Forked | NewPython | None = None
        self.history: list[str] = []
        self.stopped = ""  # why the worker was last stopped, in this cell
        self.pictures: list[str] = []
        self._limit = (0, task.seconds, task.seconds)  # a serial number, seconds for one call, and seconds in all
        self._in_check = False
        self._verdicts: dict[tuple[object, StandIn], Any] = {}
        self._used_before = 0.0
        self._waited_before = 0.0

    @property
    def used(self) -> float:
        return self._used_before + (self.watchdog.used if self.process else 0)

    @property
    def waited(self) -> float:
        return self._waited_before + (self.watchdog.waited if self.process else 0)

    @contextmanager
    def cell(self, seconds: float) -> Iterator[None]:
        """One cell's allowance. If the worker is stopped, the block ends, and `stopped` says why."""
        while self.process is None:
            self._start()
        self._allow(seconds, seconds)
        self.stopped = ""
        self.pictures = []
        self.connection.bytes_read = 0
        self.connection.is_inexact = False
        with suppress(WorkerLost, WorkerOutOfTime):
            yield
        if self.connection.is_lost:
            self.stopped = self.watchdog.reason or DIED
            self.close()

    def run_cell(self, source: str, seconds: float) -> Ran:
        ran = Ran()
        self._verdicts.clear()
        with self.cell(seconds):
            reply = self.connection.request("cell", source=source)
            ran.error = text_of(reply.get("error"))
            ran.line = reply["line"] if type(reply.get("line")) is int else 0
        ran.pictures = self.pictures
        ran.stopped = self.stopped
        if not ran.stopped:
            self.history.append(source)
        return ran

    def value_of(self, name: str) -> Any:
        reply = self.connection.request("name", name=name)
        if "value" not in reply:
            raise KeyError(name)
        return self.connection.decode(reply["value"])

    def run_check(self, check: Callable[[], T], seconds_per_call: float) -> T:
        seconds = self.task.seconds
        self._allow(seconds_per_call, seconds)
        self._in_check = True
        try:
            return check()
        finally:
            self._in_check = False
            self._allow(seconds, seconds)

    def verdict_on(self, exercise: object, answer: Any, judge: Callable[[], T]) -> T:
        """A hidden test starts with the visible cases. Their verdict stands until another cell has run."""
        if not isinstance(answer, StandIn):
            return judge()
        if (exercise, answer) not in self._verdicts:
            self._verdicts[exercise, answer] = judge()
        return self._verdicts[exercise, answer]

    def drive(
        self,
        driver: Driver,
        answer: Any,
        arguments: dict[str, Any],
        options: dict[str, Any],
        shortcuts: Sequence[Shortcut],
    ) -> Record:
        reply = self.connection.request(
            "drive",
            driver=f"{driver.__module__}:{driver.__name__}",
            given=self.connection.encode([answer, arguments, options]),
            shortcuts=[shortcut for shortcut in shortcuts if isinstance(shortcut, str)],
        )
        return reply["record"]

    def close(self) -> None:
        if self.process:
            self.connection.is_lost = True
            self.watchdog.close()
            self._used_before = self.used
            self._waited_before = self.waited
            self.process.close()
            self.process = None

    def _allow(self, per_call: float, total: float) -> None:
        self._limit = (self._limit[0] + 1, per_call, total)
        self.watchdog.allow(total)

    def _on_reply(self, reply: Message) -> None:
        sys.stdout.write(text_of(reply.get("text")))
        if isinstance(reply.get("pictures"), list):
            self.pictures += [text_of(picture) for picture in reply["pictures"][: limits.PICTURES_KEPT]]
        if "stopped" in reply:
            _, per_call, total = self._limit
            self.stopped = SLOW if reply["stopped"] in (SLOW, WAITING) else ENDLESS
            raise WorkerOutOfTime(self.stopped, total if self.stopped == SLOW else min(per_call, total))

    def _start(self) -> None:
        task = self.task
        self.process = self.launcher.start(task.imports, task.hidden if self.with_checks else [*task.hidden, CHECKS])
        self.watchdog = Watchdog(self.process.pid, self.process.kill, task.wait_seconds)
        self.connection = JudgesEnd(self.process.reader, self.process.writer, self.instructors)
        self.connection.with_requests = lambda: {"limit": self._limit, "in_check": self._in_check}
        files = task.student_files | (task.lesson_files if self.with_checks else task.worker_files)
        encoded = {name: base64.b64encode(content).decode() for name, content in files.items()}
        try:
            self.connection.request("files", files=encoded, with_checks=self.with_checks)
        except WorkerLost:
            self.close()
            raise NotTheStudents("Python died before any cell had run.") from None
        for position, source in enumerate(self.history):
            self._allow(task.seconds, task.seconds)
            try:
                self.connection.request("cell", source=source)
            except WorkerLost:
                del self.history[position]
                self.close()
                return
        self.connection.on_reply = self._on_reply


def text_of(value: Any) -> str:
    """Text from a worker, fit to be written to a file."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
