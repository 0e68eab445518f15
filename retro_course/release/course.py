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
        from traitlets.config.loader import PyFileConfigLoader

        try:
            return PyFileConfigLoader(CONFIG, str(self.top)).load_config()
        except Exception as error:
            raise RetroGamerError(f"{CONFIG} has an error.", describe(error), f"Fix {self.top / CONFIG}.") from error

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
