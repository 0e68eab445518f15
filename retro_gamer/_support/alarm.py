"""Break into running code at regular times, with a signal."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from retro_gamer._support.browser import IN_A_BROWSER


def is_possible() -> bool:
    """Windows has none, and only the main thread gets signals."""
    has_timer = IN_A_BROWSER or hasattr(signal, "setitimer")
    return has_timer and threading.current_thread() is threading.main_thread()


@contextmanager
def ringing(seconds: float, ring: Callable[..., None]) -> Iterator[None]:
    """Call `ring` every so many seconds. Any earlier alarm is put back afterwards."""
    set_timer = _set_browser_timer if IN_A_BROWSER else _set_system_timer
    earlier_ring = signal.signal(signal.SIGALRM, ring)
    earlier_timer = set_timer(seconds, seconds)
    try:
        yield
    finally:
        set_timer(0, 0)
        signal.signal(signal.SIGALRM, earlier_ring or signal.SIG_DFL)
        set_timer(*earlier_timer)


def _set_system_timer(delay: float, interval: float) -> tuple[float, float]:
    return signal.setitimer(signal.ITIMER_REAL, delay, interval)


def _set_browser_timer(delay: float, interval: float) -> tuple[float, float]:
    return tuple(_browser_timer()(delay, interval))


@cache
def _browser_timer() -> Any:
    from pyodide.code import run_js
    from pyodide_js import setInterruptBuffer

    make_timer = run_js(Path(__file__).with_name("alarm.js").read_text(encoding="utf-8"))
    return make_timer(setInterruptBuffer, int(signal.SIGALRM))
