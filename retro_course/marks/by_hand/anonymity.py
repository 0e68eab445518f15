"""Take students' names out of what the grader says. It quotes files, whose names often hold one, and names partners."""

import re
from pathlib import PurePosixPath

from retro_course.marks.by_hand.work import Work

HIDDEN = "…"


def names_in_files(work: Work) -> list[str]:
    """Each file's name and folder, but for a name that the lesson gave it."""
    given = {f"{mark.notebook}.ipynb" for mark in work.result.marks}
    parts = {part for file in work.handed_in for part in PurePosixPath(file.path).parts}
    return list(parts - given - {work.folders.lesson, "timestamp.txt"})


def without_names(text: str, names: list[str]) -> str:
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    if not longest_first:
        return text
    any_name = "|".join(map(re.escape, longest_first))
    whole_name = re.compile(rf"(?<![^\W_])({any_name})(?![^\W_])", re.IGNORECASE)
    return whole_name.sub(HIDDEN, text)
