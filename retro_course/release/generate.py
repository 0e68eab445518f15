"""Make a lesson's student version in a scratch folder."""

import copy
import logging
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from autograder.notebook.stamp import read_notebook
from retro_course.marks.new_gradebook import gradebook_in_memory
from retro_course.release.course import Course
from retro_gamer._support.errors import RetroGamerError

PICTURE = re.compile(r"""!\[[^\]]*\]\(<?([^)>"]+)|<img[^>]+src=["']([^"']+)""")


class NotReleasable(RetroGamerError):
    """The fault is in one lesson's source, so other lessons can go on."""


@contextmanager
def generated(course: Course, lesson: str) -> Iterator[tuple[Path, Gradebook]]:
    """Run nbgrader's generate_assignment in a scratch folder, with a scratch gradebook.

    Run in place, it deletes the released folder when it fails, and it refuses new cells once there are submissions.
    """
    with tempfile.TemporaryDirectory() as scratch, gradebook_in_memory() as db_url:
        config = copy.deepcopy(course.config)
        from_running_it = shutil.ignore_patterns("runs", f"{lesson}.zip")  # the zip would hold the solutions
        shutil.copytree(course.sources / lesson, Path(scratch, "source", lesson), ignore=from_running_it)
        for shared in course.sources.glob("*.ipynb"):  # a header or a footer
            shutil.copy(shared, Path(scratch, "source"))
        config.CourseDirectory.update(
            root=scratch,
            source_directory="source",
            release_directory="release",
            assignment_id=lesson,
            db_url=db_url,
        )
        log = logging.Logger("nbgrader", logging.ERROR)
        errors = _Errors()
        log.addHandler(errors)
        directory = CourseDirectory(config=config, log=log)
        try:
            GenerateAssignment(coursedir=directory, config=config, log=log).start()
        except NbGraderException as error:
            raise NotReleasable(
                f"{lesson} cannot be released.",
                f"nbgrader says: {errors.cause or error}",
                f"Fix that in {course.sources / lesson}. The released version and the gradebook are as they were.",
            ) from error
        _remove_solutions_pictures(Path(scratch, "source", lesson), Path(scratch, "release", lesson))
        with Gradebook(directory.db_url, directory.course_id) as gradebook:
            yield Path(scratch, "release", lesson), gradebook


def _remove_solutions_pictures(source: Path, released: Path) -> None:
    """Those files that the source shows, and that the student version no longer mentions."""
    shown = ["".join(match).strip() for match in PICTURE.findall(_text_in(source))]
    text = _text_in(released)
    for name in shown:
        picture = (released / name).resolve()
        if Path(name).name not in text and picture.is_relative_to(released.resolve()) and os.path.isfile(picture):
            picture.unlink()


def _text_in(folder: Path) -> str:
    notebooks = [read_notebook(path) for path in folder.glob("*.ipynb")]
    return unquote("\n".join(cell["source"] for notebook in notebooks for cell in notebook["cells"]))


class _Errors(logging.Handler):
    """nbgrader logs the real cause as a traceback, and raises a general error."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback") and not self.cause:
            self.cause = record.getMessage().strip().splitlines()[-1][:500]
