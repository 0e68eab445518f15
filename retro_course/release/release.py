"""Make a lesson's student version, record it in the gradebook, and put it in the exchange."""

import filecmp
import shutil
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

from retro_course.marks.assignment import copy_lesson
from retro_course.release import offering
from retro_course.release.course import Course
from retro_course.release.generate import generated
from retro_course.release.passing import require_passing


def release(course: Course, lesson: str, offer: bool = True) -> list[str]:
    """Returns remarks for the instructor."""
    with generated(course, lesson) as (folder, scratch):
        remarks = require_passing(course, folder, scratch)
        remarks += put_in_place(course, folder, scratch)
    if offer:
        offering.offer(course, lesson)
    return remarks


def put_in_place(course: Course, folder: Path, scratch: Gradebook) -> list[str]:
    """`folder` and `scratch` are what `generated` gave, for a lesson whose solution has passed. Returns remarks."""
    with course.gradebook() as gradebook:
        remarks = copy_lesson(scratch, gradebook, folder.name)
    _swap_in(folder, course.released / folder.name)
    return remarks


def is_stale(course: Course, lesson: str) -> bool:
    with generated(course, lesson) as (folder, _):
        files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        return len(filecmp.cmpfiles(folder, course.released / lesson, files, shallow=False)[0]) < len(files)


def _swap_in(new: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".release-") as beside:
        staged = Path(shutil.copytree(new, Path(beside, "new")))
        old = Path(beside, "old")
        try:
            if destination.exists():
                destination.rename(old)
            staged.rename(destination)
        finally:
            if old.exists() and not destination.exists():
                old.rename(destination)
