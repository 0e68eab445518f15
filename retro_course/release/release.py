"""Make a lesson's student version, record it in the gradebook, and put it in the exchange."""

import filecmp
import shutil
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.exchange import ExchangeError, ExchangeFactory

from retro_course.grading.cells import NotPython
from retro_course.grading.lesson import read_lesson
from retro_course.marks.assignment import copy_lesson
from retro_course.release.course import QUIET, Course
from retro_course.release.generate import generated
from retro_gamer.errors import RetroGamerError


def release(course: Course, lesson: str) -> list[str]:
    """Returns remarks for the instructor."""
    with generated(course, lesson) as (folder, scratch), course.gradebook() as gradebook:
        remarks = _try_tests(course, folder, scratch) + copy_lesson(scratch, gradebook, lesson)
        _swap_in(folder, course.released / lesson)
    open_exchange(course, lesson, replace=True)
    return remarks


def _try_tests(course: Course, folder: Path, scratch: Gradebook) -> list[str]:
    try:
        return read_lesson(course, folder, scratch, course.cell_timeout()).remarks
    except NotPython:
        return []  # stock nbgrader grades it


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


def open_exchange(course: Course, lesson: str, replace: bool = False) -> None:
    """Offer a released lesson in nbgrader's exchange, so that it can be fetched and handed in."""
    releaser = ExchangeFactory(config=course.config).ReleaseAssignment(
        coursedir=course.directory(assignment_id=lesson), config=course.config, log=QUIET, force=True
    )
    if not replace and Path(releaser.root, releaser.coursedir.course_id, "outbound", lesson).exists():
        return
    try:
        releaser.start()
    except ExchangeError as error:
        raise RetroGamerError(
            f"{lesson} could not be put in the exchange.", str(error), "Check c.Exchange.root in nbgrader_config.py."
        ) from error
