"""A student edition's record of what `publish` wrote, and the writing of it. Nobody else's change is ever lost."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from autograder.notebook.stamp import digest
from retro_course.student.folder import PUBLISHED, Folder
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import require_version, write_atomically


@dataclass
class Manifest:
    NAME: ClassVar[str] = PUBLISHED
    KEY: ClassVar[str] = "retro_course_edition"
    FORMAT: ClassVar[int] = 2

    folder: Path
    files: dict[str, str] = field(default_factory=dict)  # a digest of each
    settings: dict[str, str] = field(default_factory=dict)  # the options that are remembered

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / cls.NAME
        if not path.exists():
            if (folder / "source_notebooks").exists():
                raise RetroGamerError(
                    f"{folder} holds solutions.", "It has a source_notebooks folder.", "Give a new folder."
                )
            return cls(folder)
        try:
            record = json.loads(path.read_bytes())
            version = record[cls.KEY]
            files = _inside(folder, record["files"])
            being_written = _inside(folder, record.get("being_written", {}))  # format 2 adds these two
            settings = dict(record.get("settings", {}))
        except (ValueError, KeyError, TypeError) as error:
            raise RetroGamerError(
                f"{path} is damaged.",
                "It says which files are safe to replace.",
                "Restore it from git, or give a new folder.",
            ) from error
        require_version(version, cls.FORMAT, path)
        manifest = cls(folder, files, settings)
        for name, written in being_written.items():
            if manifest.digest_on_disk(name) == written:
                manifest.files[name] = written
        return manifest

    def lessons(self) -> set[str]:
        return {name.split("/")[1] for name in self.files if name.startswith("notebooks/")}

    def digest_on_disk(self, name: str) -> str | None:
        path = self.folder / name
        return digest(path.read_bytes()) if path.is_file() else None

    def write(self, files: dict[str, bytes], leave: set[str]) -> list[str]:
        """Write these files, and remove our others, except those in `leave`. Returns remarks."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._save(being_written={name: digest(content) for name, content in files.items()})
        remarks = []
        for name in sorted((self.files.keys() - leave) | files.keys()):
            content = files.get(name)
            if self._someone_changed(name, content):
                action = "remove" if content is None else "replace"
                remarks.append(
                    f"Kept {name}, which someone has changed. Move it away, and publish again, to {action} it."
                )
            elif content is None:
                self._remove(name)
            else:
                self._replace(name, content)
        self._save(being_written={})
        return remarks

    def _someone_changed(self, name: str, content: bytes | None) -> bool:
        path = self.folder / name
        if not os.path.lexists(path):
            return False
        found = path.read_bytes()
        if digest(found) == self.files.get(name):
            return False
        if content is None:
            return True
        could_be_whole = found.endswith(b"\n") and path.suffix in (".md", ".txt", "")
        is_cut_short = content.startswith(found) and not could_be_whole
        return digest(found) != digest(content) and not is_cut_short

    def _replace(self, name: str, content: bytes) -> None:
        path = self.folder / name
        if self.digest_on_disk(name) != digest(content):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        self.files[name] = digest(content)

    def _remove(self, name: str) -> None:
        path = self.folder / name
        path.unlink(missing_ok=True)
        del self.files[name]
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):  # it would hold a check's rule
            compiled.unlink()
        for emptied in (path.parent / "__pycache__", path.parent):
            with suppress(OSError):
                os.removedirs(emptied)

    def _save(self, being_written: dict[str, str]) -> None:
        """`being_written` is read back only if this publish is cut short."""
        record = {self.KEY: self.FORMAT, "settings": self.settings, "files": self.files}
        if being_written:
            record["being_written"] = being_written
        write_atomically(self.folder / self.NAME, f"{json.dumps(record, indent=1)}\n".encode())


def require_own_folder(course: Folder, folder: Path, what: str) -> None:
    holds_course = course.top.is_relative_to(folder)
    is_in_lessons = any(folder.is_relative_to(part) for part in (course.sources, course.released, course.work))
    if holds_course or is_in_lessons:
        raise RetroGamerError(
            f"{what} needs a folder of its own.",
            f"{folder} is part of your course.",
            "Give a new one, such as ../rl-students.",
        )


def _inside(folder: Path, files: dict[str, str]) -> dict[str, str]:
    return {name: each for name, each in dict(files).items() if (folder / name).resolve().is_relative_to(folder)}
