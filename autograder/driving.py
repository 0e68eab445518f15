"""The half of a check that runs beside the answer: call a driver on one case, and record what happened."""

import builtins
import inspect
import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

import numpy as np

from autograder.plain import PLAIN
from autograder.raised import record_error
from autograder.shortcuts import Shortcut, UsedShortcut, forbidding
from retro_gamer._support import time_limit
from retro_gamer._support.guard import silenced
from retro_gamer._support.time_limit import TimeLimit, answered, charged

T = TypeVar("T")
Driver = Callable[..., Any]
Record = dict[str, Any]


def drive(
    driver: Driver, answer: Any, arguments: dict[str, Any], options: dict[str, Any], shortcuts: Sequence[Shortcut]
) -> Record:
    """The record has the driver's `value`, any `error` or `shortcut`, and the arguments that were `changed`.

    If the driver is a generator, its value is the list of what it yielded, up to any error.
    """
    before = {name: PLAIN.encode(value) for name, value in arguments.items()}
    record: Record = {"value": None}
    seed_generators(zlib.crc32(repr([before, options]).encode()))
    try:
        with charged(False), forbidding(shortcuts), charged(True):
            if inspect.isgeneratorfunction(driver):
                record["value"] = []
                for event in driver(answer, arguments, **options):
                    record["value"].append(PLAIN.encode(event))
                    answered()
            else:
                record["value"] = PLAIN.encode(driver(answer, arguments, **options))
            after = {name: PLAIN.encode(value) for name, value in arguments.items()}
            record["changed"] = {name: value for name, value in after.items() if value != before.get(name)}
    except UsedShortcut as shortcut:
        record["shortcut"] = str(shortcut)
    except (Exception, SystemExit) as error:
        record["error"] = record_error(error)
    return record


def seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("a check cannot answer input(); use the function's arguments")


@contextmanager
def quietly() -> Iterator[None]:
    """Drop prints and warnings, and refuse input()."""
    real_input = builtins.input
    builtins.input = _no_input
    try:
        with silenced():
            yield
    finally:
        builtins.input = real_input


class ThisProcess:
    """Where answers run in a student's own kernel. Grading puts its worker here instead."""

    def run_check(self, check: Callable[[], T], seconds_per_call: float) -> T:
        total = max(seconds_per_call, time_limit.TOTAL_SECONDS)
        return TimeLimit(seconds_per_call, total, time_limit.WAIT_SECONDS).run(check)

    def verdict_on(self, exercise: object, answer: Any, judge: Callable[[], T]) -> T:
        """Always judged afresh: here, nothing says whether the answer's helpers have changed."""
        return judge()

    def drive(
        self,
        driver: Driver,
        answer: Any,
        arguments: dict[str, Any],
        options: dict[str, Any],
        shortcuts: Sequence[Shortcut],
    ) -> Record:
        return drive(driver, answer, arguments, options, shortcuts)


answers_run_in = ThisProcess()
