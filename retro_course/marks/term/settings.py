"""course/totals.toml: which lessons count, how much, and how many of each student's are dropped."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retro_course.release.course import find_lesson
from retro_gamer._support.errors import RetroGamerError, refuse_unknown
from retro_gamer._support.files import require_version, write_atomically

NAME = "totals.toml"
FORMAT = 1
FORMAT_KEY = "retro_course_totals"
KEYS = [FORMAT_KEY, "drop_lowest", "lessons", "weights"]
MOST_BYTES = 100_000
HEAVIEST = 1_000_000

STARTER = """\
# How `retro-course totals` adds up the term. To use a setting, take the # from the start of its line.
# As this file stands, the total is the plain sum of the marks. With a weight above 0, or a drop, it is out of 100.
{format_key} = {format}

# Leave out this many of each student's lessons: those that pull their total down most.
# drop_lowest = 1

# Count exactly these lessons. Otherwise each lesson counts once it has graded work.
# lessons = [{first}]

# How much each lesson counts, whatever its points: 2 is twice as much as 1. Percentages work too.
# 0 leaves a lesson out. Once any weight is above 0, a lesson that has none has 1.
[weights]
{weights}
"""


@dataclass
class Settings:
    path: Path
    drop_lowest: int = 0
    lessons: list[str] | None = None  # None for those that have graded work
    weights: dict[str, float] = field(default_factory=dict)

    @property
    def is_weighted(self) -> bool:
        """A weight of 0 only leaves a lesson out."""
        return any(self.weights.values())

    def error(self, explanation: str, fix: str) -> RetroGamerError:
        return RetroGamerError(f"{self.path} cannot be used. No totals were written.", explanation, fix)


def read_settings(path: Path, lessons: list[str], sources: Path) -> Settings:
    settings = Settings(path)
    if not path.exists():
        _refuse_misnamed(path, [path.parent, sources.parent])
        return settings
    try:
        given = _by_key(_parse(path))
        require_version(given.get(FORMAT_KEY, FORMAT), FORMAT, path)
        refuse_unknown(given, KEYS)
        settings.drop_lowest = _drop_lowest(given.get("drop_lowest", 0))
        settings.weights = _weights(given.get("weights", {}), lessons, sources)
        if "lessons" in given:
            settings.lessons = _lessons(given["lessons"], lessons, sources)
    except RetroGamerError as error:
        raise settings.error(f"{error.heading} {error.explanation}", error.fix) from error
    return settings


def write_starter(path: Path, lessons: list[str]) -> None:
    """Settings that change nothing, with each one ready to be turned on."""
    import tomlkit

    weights = "\n".join(f"# {tomlkit.key(lesson).as_string()} = 1" for lesson in lessons)
    first = ", ".join(tomlkit.string(lesson).as_string() for lesson in lessons[:2])
    write_atomically(path, STARTER.format(format_key=FORMAT_KEY, format=FORMAT, first=first, weights=weights).encode())


def _refuse_misnamed(path: Path, folders: list[Path]) -> None:
    for folder in folders:
        for other in folder.iterdir():
            if other.name.lower().removesuffix(".txt") == NAME:
                raise RetroGamerError(
                    f"{other} would not be read.", f"The settings of the totals are in {path}.", "Move it there."
                )


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MOST_BYTES:
        raise RetroGamerError("It is too large.", f"The limit is {MOST_BYTES:,} bytes.", "Keep only the settings.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig", errors="replace"))
    except (ValueError, RecursionError) as error:
        raise RetroGamerError(
            "It is not TOML.",
            f"{error}.",
            "Write each setting once, as in `drop_lowest = 1` or `03 = 2.5`, with names in straight quotes. "
            "Save it as plain text, in UTF-8.",
        ) from error


def _key(written: str) -> str:
    return written.strip().lower().replace("-", "_").replace(" ", "_")


def _by_key(table: dict[str, Any]) -> dict[str, Any]:
    given = {}
    for written, value in table.items():
        if _key(written) in given:
            raise RetroGamerError(f"{written} is set twice.", "Only one can hold.", "Take one out.")
        if written[:1].isdecimal():
            raise RetroGamerError(
                f"{written} is not a setting.", "It looks like a lesson.", "Put its weight below the line [weights]."
            )
        given[_key(written)] = value
    return given


def _drop_lowest(value: object) -> int:
    if type(value) is not int or value < 0:
        raise RetroGamerError(
            f"drop_lowest cannot be {value!r}.",
            "It says how many lessons.",
            "Make it a whole number, 0 or more, with no quotes.",
        )
    return value


def _weights(table: object, lessons: list[str], sources: Path) -> dict[str, float]:
    if not isinstance(table, dict):
        raise RetroGamerError(
            f"weights cannot be {table!r}.",
            "Each weight needs its lesson.",
            "Write [weights] on a line, and below it a line such as `03 = 2` for each lesson.",
        )
    weights = {}
    for written, weight in table.items():
        if _key(written) in KEYS:
            raise RetroGamerError(
                f"{written} is below [weights].", "Everything there is a lesson.", "Move it above that line."
            )
        lesson = find_lesson(written.strip(), lessons, sources)
        if lesson in weights:
            raise RetroGamerError(f"{lesson} has two weights.", f"{written} is the same lesson.", "Take one out.")
        if type(weight) not in (int, float) or not 0 <= weight <= HEAVIEST:
            raise RetroGamerError(
                f"The weight of {written} cannot be {weight!r}.",
                "It says how much the lesson counts.",
                f"Make it a number from 0 to {HEAVIEST:,}, with no quotes or % sign.",
            )
        weights[lesson] = float(weight)
    return weights


def _lessons(listed: object, lessons: list[str], sources: Path) -> list[str]:
    if not isinstance(listed, list) or not listed or any(type(each) not in (int, str) for each in listed):
        raise RetroGamerError(
            f"lessons cannot be {listed!r}.",
            "It lists the lessons that count.",
            'Give their names or numbers, as in `lessons = [1, 2, "4b"]`, or leave it out.',
        )
    return [find_lesson(str(each).strip(), lessons, sources) for each in listed]
