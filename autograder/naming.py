"""Find an exercise by its name: one of the course's, or one that the notebook has made or imported."""

import inspect
from types import ModuleType
from typing import Any

from autograder.exercise import Exercise
from retro_gamer._support.errors import RetroGamerError, did_you_mean


def exercise_named(name: str) -> Exercise:
    """The course's names always mean the course's exercises, so no class of a student's can take their place."""
    from autograder.checks import MODULES, find_exercise  # a worker has no such package

    if name in MODULES:
        return find_exercise(name)
    found = notebooks_exercises(name)
    if len(found) > 1:
        raise RetroGamerError(
            f"{len(found)} exercises are called {name!r}.",
            f"Their classes are {', '.join(type(exercise).__name__ for exercise in found)}.",
            "Pass the exercise itself, in place of its name.",
        )
    if not found:
        known = [*_exercises_in(_callers_globals()), *MODULES]
        raise RetroGamerError(
            f"There is no exercise called {name!r}.",
            "It is not one of the course's, and this notebook has not made or imported an Exercise with that name.",
            f"{did_you_mean(name, known)}Check the spelling, and run the cell that imports the lesson's checks.",
        )
    return found[0]


def notebooks_exercises(name: str) -> list[Exercise]:
    """Those of that name that the calling code has, themselves or in a module."""
    return _exercises_in(_callers_globals()).get(name, [])


def _callers_globals() -> dict[str, Any]:
    """Not those of `__main__`: a judge runs the notebook's cells in a namespace of its own."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame.f_globals if frame else {}


def _exercises_in(namespace: dict[str, Any]) -> dict[str, list[Exercise]]:
    """By name. `isinstance` would ask each object for its class, which can run its code."""
    values = list(namespace.values())
    for value in namespace.values():
        if type(value) is ModuleType:
            values += vars(value).values()
    exercises = {id(value): value for value in values if issubclass(type(value), Exercise)}
    by_name: dict[str, list[Exercise]] = {}
    for exercise in exercises.values():
        by_name.setdefault(getattr(exercise, "name", ""), []).append(exercise)
    return by_name
