"""Which names a new lesson may have. Its name becomes that of folders, files, a module and a column of marks."""

import re
import unicodedata
from pathlib import Path
from typing import NoReturn

from retro_course.release.course import EDITION, Course, lessons_numbered
from retro_gamer._support.errors import RetroGamerError

LONGEST = 60
ALLOWED = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
RESERVED = {  # a pattern for `plain_form`, and what would go wrong
    r"syllabus": "course/syllabus.md is the syllabus, so it cannot be a teaching page.",
    r"totals": "The term's totals are written under that name, in course/reports/.",
    r"student|name|total|notes": "The term's totals have a column for each lesson, and one of that name already.",
    r".*_for_(canvas|moodle)": "The files for an LMS, in course/reports/, have names that end in that way.",
    r"inbound|outbound|feedback": "nbgrader has folders of that name.",
    r"runs": "Folders of that name hold training runs, and git ignores them.",
    r"before_corrections": "A student's backups are in a folder of that name, beside their lessons.",
    r"con|prn|aux|nul|com\d|lpt\d": "On Windows, no file can have that name.",
}
ANOTHER = "Choose another name, such as my_lesson."


def plain_form(name: str) -> str:
    """Names that are alike in this form would share a folder on macOS and Windows, or the name of a module."""
    return name.lower().replace("-", "_")


def check_name(course: Course, name: str) -> list[str]:
    """Raises if a new lesson cannot have this name. Returns remarks."""
    _require_plain(name)
    for pattern, why in RESERVED.items():
        if re.fullmatch(pattern, plain_form(name)):
            _refuse(name, why, ANOTHER)
    _require_unused(course, name)
    shipped = Course(EDITION).lessons()
    for lesson in shipped:
        if plain_form(lesson) == plain_form(name):
            fix = f"Choose another name. To have that lesson, run `retro-course upgrade {lesson}`."
            _refuse(name, f"{lesson} is one of the lessons that come with the course.", fix)
    if numbered := lessons_numbered(name, [*course.lessons(), *shipped]):
        _refuse(name, f"Commands take that for the number of {numbered[0]}.", ANOTHER)
    number = name.partition("_")[0]
    if numbered := lessons_numbered(number, course.lessons()):
        return [f"{numbered[0]} has the number {number} too, so give commands the whole name of either."]
    return []


def _require_plain(name: str) -> None:
    if len(name) > LONGEST:
        _refuse(f"{name[:LONGEST]}...", f"A name can have up to {LONGEST} characters.", "Shorten it.")
    if not ALLOWED.fullmatch(name):
        why = (
            "A name has only the letters a to z, digits, _ and -, and starts with a letter or a digit. "
            "Others can break paths, imports or nbgrader's exchange."
        )
        _refuse(name, why, f"Try `retro-course new {_suggestion(name)}`. The lesson's title can say anything.")


def _suggestion(name: str) -> str:
    letters = unicodedata.normalize("NFKD", Path(name).name.removesuffix(".ipynb"))
    without_accents = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return "_".join(re.findall(r"[a-z0-9]+", without_accents.lower())) or "my_lesson"


def _require_unused(course: Course, name: str) -> None:
    """What an earlier lesson left behind counts too: releasing would replace it, or mix its marks with the new ones."""
    directory = course.directory()
    graded = Path(directory.root, directory.autograded_directory)
    paths = {path: path.name for path in course.sources.glob("*")}
    paths |= {path: path.stem for path in course.top.glob("course/*.[mM][dD]")}
    paths |= {path: path.name for path in [*course.released.glob("*"), *course.work.glob("*")]}
    for path, its_name in paths.items():
        if plain_form(its_name) == plain_form(name):
            why = f"{path.relative_to(course.top)} is there already."
            _refuse(name, why, "Choose another name, or move that out of the course first.")
    for path in graded.glob("*/*"):
        if plain_form(path.name) == plain_form(name):
            _refuse(name, f"The gradebook has marks for an earlier lesson called {path.name}.", "Choose another name.")


def _refuse(name: str, why: str, fix: str) -> NoReturn:
    raise RetroGamerError(f"A new lesson cannot be called {name!r}.", f"{why} Nothing has been changed.", fix)
