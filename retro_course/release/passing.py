"""A lesson goes to students only if its own solution passes its tests."""

from pathlib import Path

from nbgrader.api import Gradebook

from retro_course.grading.cells import NotPython
from retro_course.grading.lesson import read_lesson
from retro_course.grading.students_files import NEEDS_FILES
from retro_course.release.course import Course
from retro_course.release.generate import NotReleasable
from retro_course.release.shipped import is_as_shipped


def require_passing(course: Course, folder: Path, scratch: Gradebook) -> list[str]:
    """`folder` and `scratch` are what `generated` gave. Returns remarks for the instructor."""
    source = course.sources / folder.name
    if is_as_shipped(source):
        return []
    try:
        lesson = read_lesson(course, folder, scratch, course.cell_timeout())
    except NotPython:
        return []  # stock nbgrader grades it
    if lesson.findings.faults:
        raise NotReleasable(
            f"{lesson.name} cannot go to students, because its own solution does not pass.",
            "\n".join(lesson.findings.faults + lesson.findings.remarks),
            f"Run the notebook in {source} to see more, and correct it. Nothing of this lesson has been changed.\n"
            f"If a test needs a file that students hand in, tag its cell {NEEDS_FILES}.",
        )
    return lesson.remarks
