"""A student's own copy of a lesson, in work/, and the published one, in notebooks/, that it was made from."""

import json
import os
import shutil
from datetime import datetime
from pathlib import Path

from autograder.notebook.merge import merge
from autograder.notebook.stamp import Notebook, Stamp, cell_digest, digest, read_notebook
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically

WORK = "work"
NOTEBOOKS = "notebooks"
PUBLISHED_IN = "RETRO_COURSE_NOTEBOOKS"  # a site sets this to where it keeps them, in place of notebooks/
BACKUPS = "before-corrections"  # in work/
CORRECTED = "Your teacher has corrected this lesson."


class LessonCopy:
    def __init__(self, top: Path, lesson: str) -> None:
        self.top = top
        self.lesson = lesson
        self.own = top / WORK / lesson
        self.published = Path(os.environ.get(PUBLISHED_IN, top / NOTEBOOKS), lesson)

    @classmethod
    def here(cls) -> "LessonCopy":
        """A kernel's working directory is its notebook's folder."""
        folder = Path.cwd()
        return cls(folder.parent.parent, folder.name)

    def corrected(self) -> list[str]:
        """The notebooks that have been corrected since the student got them."""
        return [path.name for path in sorted(self.published.glob("*.ipynb")) if self._is_corrected(path.name)]

    def _is_corrected(self, name: str) -> bool:
        try:
            mine = read_notebook(self.own / name)
            published = read_notebook(self.published / name)
        except (OSError, RetroGamerError):
            return False
        if Stamp.of(published) is None:
            return False
        if Stamp.of(mine) is None:
            return _texts(merge(mine, published)) != _texts(mine)
        return Stamp.of(mine) != Stamp.of(published)

    def is_untouched(self, name: str) -> bool:
        mine = read_notebook(self.own / name)
        stamp = Stamp.of(mine)
        if stamp is None:
            return _texts(mine) == _texts(read_notebook(self.published / name))
        return all(stamp.has(cell) or not cell["source"].strip() for cell in mine["cells"])

    def take_correction(self, name: str) -> list[str]:
        """Returns remarks for the student. The notebook is written last, so a failure can be tried again."""
        mine = read_notebook(self.own / name)
        published = read_notebook(self.published / name)
        if not self.is_untouched(name):
            self._back_up(name)
        _drop_notices(mine)
        remarks = self._take_files(Stamp.of(mine) or Stamp(), Stamp.of(published) or Stamp())
        text = json.dumps(merge(mine, published), indent=1, sort_keys=True)
        write_atomically(self.own / name, f"{text}\n".encode())
        return remarks

    def _back_up(self, name: str) -> None:
        """Not as a notebook, so that nobody goes on working in it."""
        backup = self.top / WORK / BACKUPS / f"{name}.{datetime.now():%Y%m%d-%H%M%S-%f}.bak"
        backup.parent.mkdir(exist_ok=True)
        shutil.copyfile(self.own / name, backup)

    def _take_files(self, before: Stamp, now: Stamp) -> list[str]:
        remarks = []
        for name, new in now.files.items():
            source = self.published / name
            target = self.own / name
            if new == before.files.get(name) or not source.is_file():
                continue
            if target.exists() and digest(target.read_bytes()) not in (new, before.files.get(name)):
                target = target.with_name(f"{target.name}.corrected")
                remarks.append(f"You have changed {name}, so it is kept. The corrected one is {name}.corrected.")
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, source.read_bytes())
        return remarks


def _drop_notices(notebook: Notebook) -> None:
    for cell in notebook["cells"]:
        if "outputs" in cell:
            cell["outputs"] = [output for output in cell["outputs"] if CORRECTED not in str(output)]


def _texts(notebook: Notebook) -> list[str]:
    return [cell_digest(cell) for cell in notebook["cells"]]
