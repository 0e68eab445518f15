"""Stop an answer that takes too long, counting only the processor time that it uses itself.

No thread is used, because a browser's Python has none. An alarm looks at the clock. Where there is no alarm, a trace
function does, which makes the answer slower.
"""

import dis
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, TypeVar

from retro_gamer._support import alarm

T = TypeVar("T")
ENDLESS = "endless"
SLOW = "slow"
WAITING = "waiting"
TOTAL_SECONDS = 30.0  # of processor time, for all the calls of one check
WAIT_SECONDS = 60.0  # on the clock, without using the processor
TICK_SECONDS = 0.05
LINES_PER_TICK = 200
_NEVER_TRACED = (__file__, alarm.__file__, str(Path(__file__).parents[2] / "autograder"))
_processor_time = getattr(time, "thread_time", time.process_time)
_running: list["TimeLimit"] = []


class OutOfTime(BaseException):
    """`reason` is ENDLESS, SLOW or WAITING, and `seconds` the limit that was passed."""

    def __init__(self, reason: str, seconds: float) -> None:
        super().__init__(reason, seconds)
        self.reason = reason
        self.seconds = seconds


class TimeLimit:
    """A call that uses `per_call` seconds is endless, unless earlier calls were slow too, and did come back."""

    def __init__(self, per_call: float, total: float, waiting: float) -> None:
        self.per_call = min(per_call, total)
        self.total = total
        self.waiting = waiting
        self.is_charged = False
        self.is_interruptible = True
        self.has_answered = False
        self._spent = 0.0
        self._waited = 0.0
        self._this_call = 0.0
        self._slowest_call = 0.0
        self._lines = 0
        self._passed: tuple[str, float] | None = None
        self._clocks = _processor_time(), time.monotonic()

    def run(self, function: Callable[[], T]) -> T:
        """Return or raise what `function` does, or raise OutOfTime. Time adds up from one run to the next."""
        tracer = sys.gettrace()
        self._passed = None
        _running.append(self)
        try:
            with self._ticking(), charged(True):
                result = function()
        finally:
            _running.pop()
            if sys.gettrace() is not tracer:
                sys.settrace(tracer)
        if self._passed:
            raise OutOfTime(*self._passed)
        return result

    def read_clocks(self) -> None:
        processor = _processor_time()
        wall = time.monotonic()
        used = processor - self._clocks[0]
        elapsed = wall - self._clocks[1]
        self._clocks = processor, wall
        if self.is_charged:
            self._spent += used
            self._waited += elapsed - used
            self._this_call += used
        if self.has_answered:
            self._slowest_call = max(self._slowest_call, self._this_call)
            self._this_call = 0.0
            self.has_answered = False

    def tick(self, *signal_details: Any) -> None:
        self.read_clocks()
        self._passed = self._passed or self._limit_passed()
        if self._passed and self.is_charged and self.is_interruptible:
            raise self._stop(*self._passed)

    def _limit_passed(self) -> tuple[str, float] | None:
        was_quick = self._slowest_call < self.per_call / 10
        if was_quick and self._this_call >= self.per_call - TICK_SECONDS:
            return ENDLESS, self.per_call
        if self._spent >= self.total + TICK_SECONDS:
            return SLOW, self.total
        if self._waited >= self.waiting:
            return WAITING, self.waiting
        return None

    def _stop(self, reason: str, seconds: float) -> OutOfTime:
        """A bare `except:` swallows the exception. That frees it, and it is then raised again on the next line."""
        stop = OutOfTime(reason, seconds)
        weakref.finalize(stop, self._start_tracing)
        return stop

    def _start_tracing(self) -> None:
        if self not in _running:
            return
        frame: FrameType | None = sys._getframe(2)
        while frame and frame.f_code is not TimeLimit.run.__code__:
            frame.f_trace = self._trace
            frame.f_trace_opcodes = _has_empty_loop(frame.f_code)
            frame = frame.f_back
        sys.settrace(self._trace)

    def _trace(self, frame: FrameType, event: str, argument: Any) -> Any:
        if not self.is_charged or frame.f_code.co_filename.startswith(_NEVER_TRACED):
            return None
        if event == "call":
            frame.f_trace_opcodes = _has_empty_loop(frame.f_code)
        elif event in ("line", "opcode"):
            self._lines += 1
            if self._passed or self._lines % LINES_PER_TICK == 0:
                self.tick()
        return self._trace

    @contextmanager
    def _ticking(self) -> Iterator[None]:
        if alarm.is_possible():
            with alarm.ringing(TICK_SECONDS, self.tick):
                yield
        else:
            sys.settrace(self._trace)
            yield


@lru_cache
def _has_empty_loop(code: CodeType) -> bool:
    """`while True: pass` can be one instruction that jumps to itself, and so never starts a line."""
    return any(step.opcode in dis.hasjrel and step.argval == step.offset for step in dis.get_instructions(code))


class charged:
    """`with charged(True)` counts time against the answer. `with charged(False)` is for a check's own work."""

    def __init__(self, is_charged: bool) -> None:
        self.limit = _running[-1] if _running else None
        self.inside = is_charged
        self.outside = bool(self.limit and self.limit.is_charged)

    def __enter__(self) -> None:
        self._switch(self.inside)

    def __exit__(self, *error: Any) -> None:
        self._switch(self.outside)

    def _switch(self, is_charged: bool) -> None:
        if self.limit:
            self.limit.has_answered = True
            self.limit.read_clocks()
            self.limit.is_charged = is_charged


class uninterrupted:
    """`with uninterrupted()` is for work that must not be left half done. Its time still counts."""

    def __enter__(self) -> None:
        self.limit = _running[-1] if _running else None
        if self.limit:
            self.was_interruptible = self.limit.is_interruptible
            self.limit.is_interruptible = False

    def __exit__(self, *error: Any) -> None:
        if self.limit:
            self.limit.is_interruptible = self.was_interruptible
            if self.was_interruptible:
                self.limit.tick()


def answered() -> None:
    """Say that a call has come back, so that many slow calls are not taken for an endless one."""
    if _running:
        _running[-1].has_answered = True
