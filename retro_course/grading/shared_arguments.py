"""Keep the judge's and the worker's copies of an argument alike, so that a change by either is seen by both."""

from collections import deque
from typing import Any

import numpy as np

from autograder.plain import Codec, is_tensor

MOST_SHARED = 16  # older arguments are no longer followed


def can_change(value: Any) -> bool:
    return isinstance(value, list | dict | set | deque | np.ndarray) or is_tensor(value)


def update_in_place(old: Any, new: Any) -> Any:
    """Make `old` hold what `new` does, and return it. Where that cannot be done, return `new`."""
    if type(old) is not type(new):
        return new
    if isinstance(old, list | tuple):
        items = [update_in_place(mine, theirs) for mine, theirs in zip(old, new, strict=False)] + [*new[len(old) :]]
        if isinstance(old, tuple):
            return tuple(items)
        old[:] = items
    elif isinstance(old, dict):
        entries = {key: update_in_place(old.get(key), value) for key, value in new.items()}
        old.clear()
        old.update(entries)
    elif isinstance(old, set):
        old.clear()
        old.update(new)
    elif isinstance(old, deque):
        old.clear()
        old.extend(new)
    elif can_change(old) and old.shape == new.shape and old.dtype == new.dtype:
        old[...] = new
    else:
        return new
    return old


class SharedArguments:
    """Both ends add the same arguments in the same order, so both forget the same ones."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self.values: dict[int, Any] = {}
        self.as_last_seen: dict[int, Any] = {}
        self.count = 0

    def number_of(self, value: Any) -> int | None:
        return next((number for number, each in self.values.items() if each is value), None)

    def add(self, value: Any) -> None:
        self.count += 1
        self.values[self.count] = value
        self.as_last_seen[self.count] = self.codec.encode(value)

    def forget_oldest(self) -> None:
        for number in list(self.values)[:-MOST_SHARED]:
            del self.values[number], self.as_last_seen[number]

    def changes(self) -> list[Any]:
        changed = []
        for number, value in self.values.items():
            now = self.codec.encode(value)
            if now != self.as_last_seen[number]:
                self.as_last_seen[number] = now
                changed.append([number, now])
        return changed

    def apply(self, changes: list[Any]) -> None:
        for number, content in changes:
            update_in_place(self.values[number], self.codec.decode(content))
            self.as_last_seen[number] = self.codec.encode(self.values[number])
