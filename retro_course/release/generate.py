"""Make a lesson's student version in a scratch folder."""

import copy
import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from retro_course.release.course import Course
from retro_gamer.errors import RetroGamerError


@contextmanager
def generated(course: Course, lesson: str) -> Iterator[tuple[Path, Gradebook]]:
    """Run nbgrader's generate_assignment in a scratch folder, with a scratch gradebook.

    Run in place, it deletes the released folder when it fails, and it refuses new cells once there are submissions.
    """
    with tempfile.TemporaryDirectory() as scratch:
        config = copy.deepcopy(course.config)
        shutil.copytree(course.sources / lesson, Path(scratch, "source", lesson))
        for shared in course.sources.glob("*.ipynb"):  # a header or a footer
            shutil.copy(shared, Path(scratch, "source"))
        config.CourseDirectory.update(
            root=scratch,
            source_directory="source",
            release_directory="release",
            assignment_id=lesson,
            db_url=f"sqlite:///{scratch}/gradebook.db",
        )
        _start_scratch_gradebook(Path(scratch, "gradebook.db"))
        log = logging.Logger("nbgrader", logging.ERROR)
        errors = _Errors()
        log.addHandler(errors)
        directory = CourseDirectory(config=config, log=log)
        try:
            GenerateAssignment(coursedir=directory, config=config, log=log).start()
        except NbGraderException as error:
            raise RetroGamerError(
                f"{lesson} cannot be released.",
                f"nbgrader says: {errors.cause or error}",
                f"Fix that in {course.sources / lesson}. The released version and the gradebook are as they were.",
            ) from error
        with Gradebook(directory.db_url, directory.course_id) as gradebook:
            yield Path(scratch, "release", lesson), gradebook


def _start_scratch_gradebook(path: Path) -> None:
    """nbgrader runs alembic, for seconds, to stamp a database that has no table. This one is never migrated."""
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")


class _Errors(logging.Handler):
    """nbgrader logs the real cause as a traceback, and raises a general error."""

    cause = ""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("Traceback") and not self.cause:
            self.cause = record.getMessage().strip().splitlines()[-1][:500]
