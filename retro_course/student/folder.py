"""Find the folder that a command was run in, and the lessons in it."""

import os
import shutil
from pathlib import Path
from typing import Self

from retro_gamer.errors import RetroGamerError

CONFIG = "nbgrader_config.py"
PUBLISHED = ".published.json"  # at the top of a student edition
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}


class Folder:
    """A course folder, which holds nbgrader_config.py, or a student edition."""

    def __init__(self, top: Path) -> None:
        self.top = top.resolve()
        self.sources = self.top / "source_notebooks"
        self.released = self.top / "notebooks"
        self.work = self.top / "work"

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
