"""Find a course folder and its lessons, and make a new one."""

import logging
import os
import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retro_gamer.errors import RetroGamerError, describe, did_you_mean

if TYPE_CHECKING:
    from nbgrader.api import Gradebook

PACKAGE = Path(__file__).parent.parent
# A wheel carries the course inside the package; a checkout has it at the top.
EDITION = PACKAGE / "edition" if (PACKAGE / "edition").is_dir() else PACKAGE.parent
CONFIG = "nbgrader_config.py"
PUBLISHED = ".published.json"  # at the top of a student edition
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
QUIET = logging.Logger("nbgrader", logging.CRITICAL + 1)


class Course:
    """The folder that holds nbgrader_config.py, or a student edition."""

    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self.sources, self.released, self.work = (self.top / name for name in ("source_notebooks", "notebooks", "work"))

    @classmethod
    def here(cls) -> "Course":
        for folder in [Path.cwd(), *Path.cwd().parents]:
            if (folder / CONFIG).is_file() or (folder / PUBLISHED).is_file():
                return cls(folder)
        raise RetroGamerError(
            "This is not a course folder.",
            f"Neither {Path.cwd()} nor a folder above it has an {CONFIG}.",
            "Change to your course folder, or make one with `retro-course init my-course`.",
        )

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


def lessons_in(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in folder.glob("[!.]*/*.ipynb")})


def copy_missing(source: Path, destination: Path) -> None:
    """Copy a file or a folder's files, except any that are there already."""
    files = [source] if source.is_file() else sorted(path for path in source.rglob("*") if path.is_file())
    for file in files:
        relative = file.relative_to(source)
        target = destination / relative
        if not os.path.lexists(target) and not {".ipynb_checkpoints", "__pycache__"} & set(relative.parts):
            target.parent.mkdir(parents=True, exist_ok=True)
            partial = target.with_name(f".{target.name}.partial")
            shutil.copyfile(file, partial)
            partial.replace(target)


def unpack(top: Path) -> Course:
    """Put the instructor's edition in a folder, keeping whatever is there already."""
    notes = [path.relative_to(EDITION) for path in (EDITION / "course").glob("*.md")]
    for name in [Path("source_notebooks"), Path("notebooks"), Path("docs"), Path(CONFIG), *notes]:
        copy_missing(EDITION / name, top / name)
    return Course(top)
