"""An instructor's course folder, and how to make a new one."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retro_course.marks.backups import Backups
from retro_course.marks.new_gradebook import start_gradebook
from retro_course.release.shipped import take_shipped
from retro_course.student.folder import CONFIG, Folder, copy_missing, is_course, lessons_in
from retro_gamer._support.errors import RetroGamerError, describe, did_you_mean

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside the package; a checkout has it at the top.
EDITION = PACKAGE / "edition" if (PACKAGE / "edition").is_dir() else PACKAGE.parent
QUIET = logging.Logger("nbgrader", logging.CRITICAL + 1)
LONGEST_CELL_SECONDS = 3600  # stands for nbgrader's "no limit", with which one endless loop would stop the class


class BeingGraded(RetroGamerError):
    """Another command has the grading lock."""


class Course(Folder):
    """An instructor's folder, with the sources, nbgrader's settings and the gradebook."""

    def lessons(self) -> list[str]:
        return lessons_in(self.sources)

    def lesson(self, name: str) -> str:
        return find_lesson(name, self.lessons(), self.sources)

    def teaching_page(self, lesson: str) -> Path:
        return self.top / "course" / f"{lesson}.md"

    @cached_property
    def config(self) -> Any:
        """nbgrader's settings, from the files that its own commands read. The course's own file has the last word."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config import Application

        loader = Application(raise_config_file_errors=True, log=QUIET)
        folders = [folder for folder in jupyter_config_path() if not is_course(Path(folder))]  # `lab` adds its own
        try:
            loader.load_config_file("jupyter_config", folders)
            loader.load_config_file(CONFIG, [str(self.top), *folders])
        except Exception as error:
            raise RetroGamerError(
                f"{CONFIG} has an error.",
                describe(error),
                f"Fix {self.top / CONFIG}, or else your own settings in {folders[0]}.",
            ) from error
        return loader.config

    def cell_timeout(self) -> float:
        """nbgrader's Execute.timeout, in seconds."""
        from nbgrader.preprocessors import Execute
        from traitlets import TraitError

        try:
            seconds = Execute(config=self.config, log=QUIET).timeout
        except TraitError as error:
            raise RetroGamerError("A setting of Execute is wrong.", str(error), f"Fix it in {CONFIG}.") from error
        return seconds if seconds and seconds > 0 else LONGEST_CELL_SECONDS

    def directory(self, **settings: Any) -> Any:
        """nbgrader's view of the course."""
        from nbgrader.coursedir import CourseDirectory

        directory = CourseDirectory(config=self.config, log=QUIET, **settings)
        os.makedirs(directory.root, exist_ok=True)
        return directory

    def exchange(self) -> Path:
        from nbgrader.exchange.default import Exchange

        return Path(Exchange(config=self.config, log=QUIET).root)

    def shared_exchange(self) -> Path | None:
        """None while the exchange is inside the course folder, where students must not go."""
        exchange = self.exchange()
        return None if exchange.is_relative_to(self.top) else exchange

    def backups(self) -> Backups | None:
        """None if the gradebook is on a database server."""
        from sqlalchemy import make_url

        directory = self.directory()
        url = make_url(directory.db_url)
        if url.get_backend_name() != "sqlite" or not url.database:
            return None
        root = Path(directory.root)
        return Backups(Path(url.database), root / "backups", root / directory.autograded_directory)

    def back_up(self) -> list[str]:
        """Returns remarks for the instructor."""
        backups = self.backups()
        return backups.take() if backups else ["The gradebook is not a file, so it was not backed up."]

    def gradebook(self) -> "Gradebook":
        """Whenever the database fails, now or later, the error says what to do."""
        from nbgrader.api import Gradebook
        from sqlalchemy import event
        from sqlalchemy.exc import DatabaseError, IntegrityError

        directory = self.directory()
        backups = self.backups()
        explain = backups.explain if backups else _server_failed

        def on_error(context: Any) -> None:
            error = context.sqlalchemy_exception
            if isinstance(error, DatabaseError) and not isinstance(error, IntegrityError):
                raise explain(context.original_exception)

        if backups:
            backups.refuse_if_lost()
        try:
            if backups:
                start_gradebook(backups.gradebook)
            gradebook = Gradebook(directory.db_url, directory.course_id)
        except DatabaseError as error:
            raise explain(error.orig or error) from error
        except sqlite3.Error as error:
            raise explain(error) from error
        event.listen(gradebook.engine, "handle_error", on_error)
        return gradebook

    @contextmanager
    def only_writer(self) -> Iterator[None]:
        import filelock

        try:
            lock = filelock.FileLock(Path(self.directory().root, ".grading.lock")).acquire(blocking=False)
        except filelock.Timeout:
            raise BeingGraded(
                "This course is already being graded.",
                "The gradebook has one writer at a time.",
                "Wait for the other command to end.",
            ) from None
        with lock:
            yield


def find_lesson(name: str, lessons: list[str], folder: Path) -> str:
    """A lesson's name, from that name, its number, or a path to its folder or notebook."""
    word = Path(name).name.removesuffix(".ipynb").lower()
    for lesson in lessons:
        if word == lesson.lower():
            return lesson
    numbered = lessons_numbered(word, lessons)
    if len(numbered) > 1:
        raise RetroGamerError(
            f"{len(numbered)} lessons have the number {name}.",
            f"They are {' and '.join(numbered)}.",
            "Give the whole name.",
        )
    if numbered:
        return numbered[0]
    raise RetroGamerError(
        f"There is no lesson called {name!r}.",
        f"The lessons in {folder} are: {', '.join(lessons) or 'none'}.",
        f"{did_you_mean(word, lessons)}Use one of those names, or its number.",
    )


def lessons_numbered(number: str, lessons: list[str]) -> list[str]:
    """A number is what comes before the first underscore, such as 03 or 04b. Zeros in front do not matter."""
    if not number[:1].isdecimal():
        return []
    with_numbers = [lesson for lesson in lessons if lesson[:1].isdecimal()]
    wanted = number.lower().lstrip("0")
    return [lesson for lesson in with_numbers if lesson.lower().partition("_")[0].lstrip("0") == wanted]


def _server_failed(error: BaseException) -> RetroGamerError:
    return RetroGamerError(
        "The gradebook cannot be used.",
        f"Its database says: {error}",
        f"Check that server, and CourseDirectory.db_url in {CONFIG}. Then run the same command again.",
    )


def unpack(top: Path) -> Course:
    """Put the instructor's edition in a folder that is not a course yet. Whatever is there is kept."""
    if not (top / CONFIG).exists():
        take_shipped(EDITION, top, [], is_new=True)
        for lesson in lessons_in(EDITION / "notebooks"):
            if not (top / "notebooks" / lesson).exists():
                copy_missing(EDITION / "notebooks" / lesson, top / "notebooks" / lesson)
        copy_missing(EDITION / CONFIG, top / CONFIG)  # last, so that one that was cut short is not a course yet
    return Course(top)
