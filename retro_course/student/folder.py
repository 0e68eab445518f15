"""Find the folder that a command was run in, and the lessons in it."""

import os
from pathlib import Path
from typing import Self

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically

CONFIG = "nbgrader_config.py"
PUBLISHED = ".published.json"  # at the top of a student edition
FOLDER = "RETRO_COURSE_FOLDER"  # tells a Jupyter server where the course is
LEFT_BEHIND = {".ipynb_checkpoints", "__pycache__"}
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


class Folder:
    """An instructor's course folder, or a student edition."""

    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self.sources = self.top / "source_notebooks"
        self.released = self.top / "notebooks"
        self.work = self.top / "work"

    def is_student_edition(self) -> bool:
        return (self.top / PUBLISHED).is_file()

    @classmethod
    def here(cls) -> Self:
        for folder in [Path.cwd(), *Path.cwd().parents]:
            if (folder / CONFIG).is_file() or (folder / PUBLISHED).is_file():
                return cls(folder)
        raise RetroGamerError(
            "This is not a course folder.",
            f"Neither {Path.cwd()} nor a folder above it has an {CONFIG}.",
            "Change to your course folder, or make one with `retro-course init my-course`.",
        )


def is_course(folder: Path) -> bool:
    has_lessons = any((folder / name).is_dir() for name in ("source_notebooks", "notebooks"))
    return (folder / PUBLISHED).is_file() or (has_lessons and (folder / CONFIG).is_file())


def lessons_in(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in folder.glob("[!.]*/*.ipynb")})


def files_in(folder: Path) -> list[Path]:
    """Without those that Jupyter and Python leave behind."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if LEFT_BEHIND.isdisjoint(path.relative_to(folder).parts)]


def copy_missing(source: Path, destination: Path) -> None:
    """Copy a file or a folder's files, except any that are there already."""
    files = [source] if source.is_file() else files_in(source)
    for file in files:
        target = destination / file.relative_to(source)
        if not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, file.read_bytes())


def put_first(variable: str, folder: Path) -> None:
    """In a search path, such as PATH."""
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
