"""The one shape that our errors take: a heading, an explanation and a fix."""

import difflib
import linecache
import sysconfig
import traceback
from collections.abc import Iterable
from numbers import Real
from pathlib import Path

_PROJECT = Path(__file__).parents[2]
_OURS = [str(_PROJECT / package) for package in ("retro_gamer", "autograder", "retro_course")]
_STANDARD_LIBRARY = str(Path(traceback.__file__).parent)  # in a browser it is a zip, which sysconfig does not name
_NOT_THE_USERS = (*_OURS, "<frozen", _STANDARD_LIBRARY)
PACKAGES = sysconfig.get_path("purelib").replace("//", "/")  # a browser's starts with two slashes


class RetroGamerError(ValueError):
    """Something that the user can put right."""

    def __init__(self, heading: str, explanation: str, fix: str) -> None:
        super().__init__(heading, explanation, fix)
        self.heading = heading
        self.explanation = explanation
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.heading}\n\n{self.explanation}\n\n{self.fix}"

    def _render_traceback_(self) -> list[str]:
        """Make Jupyter show the message in place of a traceback."""
        return str(self).splitlines()


def did_you_mean(word: object, choices: Iterable[object]) -> str:
    """A sentence that suggests the closest choice, ending in a space; empty when none is close."""
    by_lower_case = {str(choice).lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(word).lower(), by_lower_case, n=1)
    return f"Did you mean {by_lower_case[close[0]]!r}? " if close else ""


def refuse_unknown(names: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    if unknown := [name for name in names if name not in known]:
        raise RetroGamerError(
            f"There is no setting called {unknown[0]!r}.",
            f"The settings are {', '.join(known)}.",
            f"{did_you_mean(unknown[0], known)}Correct it or leave it out.",
        )


def require_amount(name: str, value: object) -> None:
    """For a number of seconds, steps or episodes."""
    if not (isinstance(value, Real) and float(value) >= 0):
        raise RetroGamerError(f"{name} cannot be {value!r}.", "It says how many.", "Make it a number, 0 or more.")


def describe(error: BaseException) -> str:
    """An exception from a user's code, with the last line of that code that ran."""
    summary = f"{type(error).__name__}: {error}".removesuffix(": ")
    place = place_of(error)
    return f"{summary}\n  {place}" if place else summary


def place_of(error: BaseException) -> str:
    """The last line of a user's code that ran. An error that was raised in another process brings its own `place`."""
    if isinstance(place := getattr(error, "place", None), str):
        return place
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_NOT_THE_USERS)]
    frames = [f for f in frames if not f.filename.startswith(PACKAGES)] or frames
    if not frames:
        return ""
    frame = frames[-1]
    in_a_cell = "ipykernel_" in frame.filename or frame.filename.startswith("<")
    line = f"line {frame.lineno}" + ("" if in_a_cell else f" of {Path(frame.filename).name}")
    source = linecache.getline(frame.filename, frame.lineno or 0).strip()
    return f"in {frame.name}, {line}" + (f":  {source}" if source else "")
