"""Notice an answer that hands its work to the course's own code. Copying that code cannot be noticed."""

import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

Shortcut = str | Callable[..., Any]  # a function, or its name as "module:function"
_called: list[str] = []


class UsedShortcut(BaseException):
    """Its text is the name of the function that was called."""


def _tripwire(*arguments: Any, **keywords: Any) -> None:
    from autograder.shortcuts import trip  # this code runs with another module's globals

    trip()


def trip() -> None:
    _called.append(sys._getframe(1).f_code.co_qualname)
    raise UsedShortcut(_called[0])


@cache
def find_function(shortcut: Shortcut) -> Any:
    found = pkgutil.resolve_name(shortcut) if isinstance(shortcut, str) else shortcut
    return getattr(found, "__func__", found)


@contextmanager
def forbidding(shortcuts: Sequence[Shortcut]) -> Iterator[None]:
    """Raise UsedShortcut if one is called. Each has its code swapped, so it is found under any name."""
    originals = {function: function.__code__ for function in map(find_function, shortcuts)}
    for function, code in originals.items():
        function.__code__ = _tripwire.__code__.replace(co_qualname=code.co_qualname, co_freevars=code.co_freevars)
    try:
        yield
    finally:
        for function, code in originals.items():
            function.__code__ = code
        called = _called[:]
        _called.clear()
    if called:  # the answer swallowed the exception
        raise UsedShortcut(called[0])
