"""Make a lesson's student version, record it in the gradebook, and put it in the exchange."""

import copy
import filecmp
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
from nbgrader.exchange import ExchangeError, ExchangeFactory

from retro_course.marks.assignment import copy_lesson
from retro_course.release.course import QUIET, Course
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
        log, errors = logging.Logger("nbgrader", logging.ERROR), _Errors()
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


def release(course: Course, lesson: str) -> list[str]:
    """Returns remarks for the instructor."""
    with generated(course, lesson) as (folder, scratch), course.gradebook() as gradebook:
        remarks = copy_lesson(scratch, gradebook, lesson)
        _swap_in(folder, course.released / lesson)
    open_exchange(course, lesson, replace=True)
    return remarks


def is_stale(course: Course, lesson: str) -> bool:
    with generated(course, lesson) as (folder, _):
        files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        return len(filecmp.cmpfiles(folder, course.released / lesson, files, shallow=False)[0]) < len(files)


def _swap_in(new: Path, destination: Path) -> None:
    destination.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".release-") as beside:
        staged, old = Path(shutil.copytree(new, Path(beside, "new"))), Path(beside, "old")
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
