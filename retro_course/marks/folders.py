"""Where one lesson's files for each student are, in nbgrader's layout."""

import glob
import hashlib
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Any

from retro_course.hand_in.uploads import File

OURS = ".copied-by-retro-course"  # marks a folder in submitted/ that holds no original


class Folders:
    def __init__(self, directory: Any, lesson: str) -> None:
        self.directory = directory
        self.lesson = lesson
        self.root = Path(directory.root)

    def _of(self, step: str, student: str) -> Path:
        return Path(self.directory.format_path(step, student, self.lesson))

    def attempt(self, student: str) -> Path:
        return self._of("attempts", student)

    def submitted(self, student: str) -> Path:
        return self._of(self.directory.submitted_directory, student)

    def autograded(self, student: str) -> Path:
        return self._of(self.directory.autograded_directory, student)

    def feedback(self, student: str) -> Path:
        return self._of(self.directory.feedback_directory, student)

    def students(self) -> set[str]:
        """Everyone who has a kept attempt or autograded files."""
        students = set()
        for pattern in (self.attempt("\0"), self.autograded("\0")):
            before, _, after = str(pattern).partition("\0")
            name = re.compile(f"{re.escape(before)}(.+){re.escape(after)}")
            for path in glob.iglob(f"{glob.escape(before)}*{glob.escape(after)}"):
                students.update(name.findall(path))
        return students

    def write_notebooks(self, student: str, notebooks: dict[str, str], receipts: dict[str, bytes], copy: bool) -> None:
        """With `copy`, also to submitted/: Formgrader lists whoever is there, and stock autograde reads it.

        An original there stays as it is.
        """
        contents = {f"{name}.ipynb": text.encode() for name, text in notebooks.items()}
        _write(self.autograded(student), contents | receipts)
        _write(self.feedback(student), receipts)
        submitted = self.submitted(student)
        is_free = (submitted / OURS).exists() or not any(submitted.glob("*"))
        if copy and notebooks and is_free:
            _write(submitted, {OURS: _fingerprint(contents.values())} | contents | receipts)

    def is_our_copy(self, student: str, files: list[File]) -> bool:
        """Whether these files are only what `write_notebooks` put in submitted/, which is no new attempt."""
        markers = [file.content for file in files if PurePosixPath(file.path).name == OURS]
        if not markers or not self.autograded(student).exists():
            return False
        autograded = (path.read_bytes() for path in self.autograded(student).glob("*.ipynb"))
        fingerprint = _fingerprint(file.content for file in files if file.path.endswith(".ipynb"))
        return fingerprint == (markers[0] or _fingerprint(autograded))  # an earlier release left the marker empty


def _fingerprint(contents: Iterable[bytes]) -> bytes:
    return " ".join(sorted(hashlib.sha256(content).hexdigest() for content in contents)).encode()


def _write(folder: Path, contents: dict[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content)
