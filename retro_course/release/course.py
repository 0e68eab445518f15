"""An instructor's course folder, and how to make a new one."""

import logging
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retro_course.student.folder import CONFIG, Folder, copy_missing, lessons_in
from retro_gamer.errors import RetroGamerError, describe, did_you_mean

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside the package; a checkout has it at the top.
EDITION = PACKAGE / "edition" if (PACKAGE / "edition").is_dir() else PACKAGE.parent
QUIET = logging.Logger("nbgrader", logging.CRITICAL + 1)
LONGEST_CELL_SECONDS = 3600  # stands for nbgrader's "no limit", with which one endless loop would stop the class


class Course(Folder):
    """An instructor's folder, with the sources, nbgrader's settings and the gradebook."""

    def lessons(self) -> list[str]:
        return lessons_in(self.sources)

    def lesson(self, name: str) -> str:
        """A lesson's name, from that name, its number, or a path to its folder or notebook."""
        word = Path(name).name.removesuffix(".ipynb").lower()
        for lesson in self.lessons():
            if word == lesson.lower() or (word.isdecimal() and lesson.startswith(f"{int(word):02}_")):
                return lesson
        raise RetroGamerError(
            f"There is no lesson called {name!r}.",
            f"The lessons in {self.sources} are: {', '.join(self.lessons()) or 'none'}.",
            f"{did_you_mean(word, self.lessons())}Use one of those names, or its number.",
        )

    @cached_property
    def config(self) -> Any:
        """nbgrader's settings, from the files that its own commands read. The course's own file has the last word."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config import Application

        loader = Application(raise_config_file_errors=True, log=QUIET)
        folders = jupyter_config_path()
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

    def gradebook(self) -> "Gradebook":
        from nbgrader.api import Gradebook
        from sqlalchemy.exc import DatabaseError

        directory = self.directory()
        try:
            return Gradebook(directory.db_url, directory.course_id)
        except DatabaseError as error:
            raise RetroGamerError(
                "The gradebook cannot be opened.",
                f"{directory.db_url}: {error.orig}. It has not been changed.",
                "Close other programs that use it, or put back a copy that works.",
            ) from error


def unpack(top: Path) -> Course:
    """Put the instructor's edition in a folder, keeping whatever is there already."""
    notes = [path.relative_to(EDITION) for path in (EDITION / "course").glob("*.md")]
    for name in [Path("source_notebooks"), Path("notebooks"), Path("docs"), Path(CONFIG), *notes]:
        copy_missing(EDITION / name, top / name)
    return Course(top)
