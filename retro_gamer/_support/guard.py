"""Call a student's code, quietly, and come back even if it never does."""

import contextvars
import ctypes
import io
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import TracebackType
from typing import Any, TypeVar

from retro_gamer._support.browser import IN_A_BROWSER
from retro_gamer._support.time_limit import OutOfTime, TimeLimit

T = TypeVar("T")
WAITING_ALLOWANCE = 2.5  # a busy machine may stretch the limit by this much, since the limit is in CPU time


class NeverFinished(Exception):
    """The call was abandoned. The traceback ends where it had got to."""


class _Stop(BaseException):
    """Raised inside an abandoned call."""


class _Freeze(BaseException):
    """For a loop that swallows _Stop with a bare `except:`. Creating this exception puts the thread to sleep."""

    def __init__(self) -> None:
        threading.Event().wait()


class Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


@contextmanager
def silenced() -> Iterator[None]:
    """Drop prints and warnings: code that runs thousands of times would flood the notebook."""
    with redirect_stdout(Discard()), redirect_stderr(Discard()), warnings.catch_warnings(action="ignore"):
        yield


def call_with_time_limit(function: Callable[[], T], seconds: float) -> T:
    """Return or raise what `function` does, or raise NeverFinished."""
    if IN_A_BROWSER:
        return _call_without_a_thread(function, seconds)
    cpu_deadline = time.process_time() + seconds
    deadline = time.monotonic() + seconds * WAITING_ALLOWANCE
    return call_until(function, lambda: time.process_time() >= cpu_deadline or time.monotonic() >= deadline)


def _call_without_a_thread(function: Callable[[], T], seconds: float) -> T:
    try:
        return TimeLimit(seconds, seconds, seconds * WAITING_ALLOWANCE).run(function)
    except OutOfTime as stop:
        raise NeverFinished().with_traceback(stop.__traceback__) from None


def call_until(function: Callable[[], T], should_give_up: Callable[[], bool]) -> T:
    """As call_with_time_limit. `should_give_up` is asked many times a second.

    It runs in a helper thread while the caller waits, so the two never use `random` at once.
    Signals would be simpler, but Windows has no alarm and a bare `except:` swallows one.
    """
    outcome: dict[str, Any] = {}

    def run() -> None:
        try:
            outcome["value"] = function()
        except BaseException as error:
            outcome["error"] = error

    thread = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
    thread.start()
    try:
        while thread.is_alive() and not should_give_up():
            thread.join(0.05)
        if thread.is_alive():
            raise NeverFinished().with_traceback(_traceback_of(thread))
    finally:
        for exception in (_Stop, _Freeze):
            if thread.is_alive():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(thread.ident or 0), ctypes.py_object(exception)
                )
                thread.join(0.25)
    if "error" in outcome:
        raise outcome["error"]
    return outcome["value"]


def _traceback_of(thread: threading.Thread) -> TracebackType | None:
    innermost = sys._current_frames().get(thread.ident or 0)
    result = None
    for frame, line in traceback.walk_stack(innermost) if innermost else ():
        result = TracebackType(result, frame, frame.f_lasti, line or frame.f_code.co_firstlineno)
    return result
