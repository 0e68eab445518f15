"""Run an exercise's check without letting the student's code disturb the notebook."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from autograder import driving
from autograder.exercise import Case, Exercise, Progress
from autograder.naming import exercise_named, notebooks_exercises
from autograder.report import CheckFailed, Report
from retro_gamer._support.time_limit import OutOfTime


def diagnose(exercise: str | Exercise, answer: Any, cases: Sequence[Case] = ()) -> Report:
    """Judge an answer by what it does. Never raises for the student's faults.

    `cases` are hidden ones, tried after the exercise's own. A report never shows them.
    """
    if isinstance(exercise, str):
        exercise = exercise_named(exercise)
    progress = Progress()
    with _undisturbed():
        try:
            return driving.answers_run_in.run_check(
                lambda: exercise.diagnose(answer, cases, progress), exercise.seconds
            )
        except OutOfTime as stop:
            return exercise.out_of_time(stop, progress)


def check(exercise: str | Exercise, answer: Any, cases: Sequence[Case] = ()) -> None:
    """For a test cell: show the result, and raise if the answer is wrong."""
    report = diagnose(exercise, answer, cases)
    if not report.passed:
        raise CheckFailed(report)
    print(report)


def require(**answers: Any) -> None:
    """For a cell that builds on earlier exercises: say nothing if they pass, and raise if one does not.

    Each keyword is an exercise's name. The notebook's own exercises come before the course's.
    """
    for name, answer in answers.items():
        for exercise in notebooks_exercises(name) or [exercise_named(name)]:
            report = diagnose(exercise, answer)
            if not report.passed:
                report.hint += f" This cell needs a working {name}: fix it, run its cell again, then come back."
                raise CheckFailed(report)


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Be quiet, and seed the global generators so that a verdict repeats. Put it all back after."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()
    driving.seed_generators(2024)
    try:
        with driving.quietly():
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
