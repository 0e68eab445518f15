"""Call a student's code, quietly, and come back even if it never does."""

import contextvars
import ctypes
import io
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from time import monotonic, process_time  # the real ones, even where a game has been given its own clock
from typing import Any, TypeVar

T = TypeVar("T")
WAITING_ALLOWANCE = 2.5  # a busy machine may stretch the limit by this much, since the limit is in CPU time


class NeverFinished(Exception):
    """The call was abandoned."""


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
    """Return or raise what `function` does, or raise NeverFinished.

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
    cpu_deadline = process_time() + seconds
    deadline = monotonic() + seconds * WAITING_ALLOWANCE
    thread.start()
    try:
        while thread.is_alive() and process_time() < cpu_deadline and monotonic() < deadline:
            thread.join(0.05)
        if thread.is_alive():
            raise NeverFinished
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
