"""One game's view of the disk: it reads the real files, and changes only copies of them."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack
from contextvars import Context
from pathlib import Path
from typing import Any

from retro_gamer.environments.loading.open_files import OpenFiles

_OPEN_FILES = OpenFiles()


class Disk:
    """Each `to_` method is given a path as the game wrote it, and returns the one to use.

    A file is copied when the game first sets out to change it. From then on the copy is the truth, even if it is gone.
    """

    def __init__(self, folder: Path) -> None:
        _OPEN_FILES.close_those_of_old_games()
        self.cwd = os.path.abspath(folder)
        self.copied = set[str]()
        self.scratch = ""  # the folder of copies, which most games never need
        self.cleanup = ExitStack()  # closed once the game is gone

    def to_read(self, path: Any) -> str:
        real = self.absolute(path)
        return self._copy_of(real) if self._is_copied(real) else real

    def to_change(self, path: Any) -> str:
        real = self.absolute(path)
        if self._is_copied(real):
            return self._copy_of(real)
        is_ours = self.scratch and real.startswith(self.scratch + os.sep)
        is_device = os.path.exists(real) and not os.path.isfile(real) and not os.path.isdir(real)
        if is_ours or is_device or not os.path.isdir(os.path.dirname(real)):  # the last fails, as it should
            return real
        copy = self._copy_of(real)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if os.path.isdir(real):
            shutil.copytree(real, copy, ignore=self._copied_among, copy_function=shutil.copyfile, dirs_exist_ok=True)
        elif os.path.isfile(real):
            shutil.copyfile(real, copy)
        self.copied.add(real)
        return copy

    def to_create(self, path: Any) -> str:
        """For what fails if something is there already, and so need not copy it."""
        found = self.to_read(path)
        return found if os.path.exists(found) else self.to_change(path)

    def entries(self, folder: Any) -> Iterator[os.DirEntry[str]]:
        """What a folder holds: its real files that the game has not changed, and the copies."""
        real = self.absolute(folder)
        if self._is_copied(real):
            return iter(list(os.scandir(self._copy_of(real))))
        found = [entry for entry in os.scandir(real) if entry.path not in self.copied]
        if self.copied and os.path.isdir(self._copy_of(real)):
            copies = os.scandir(self._copy_of(real))
            found += [entry for entry in copies if os.path.join(real, entry.name) in self.copied]
        return iter(found)

    def temporary_folder(self) -> str:
        if not self.scratch:
            self.scratch = tempfile.mkdtemp(prefix="retro-gamer-")
            self.cleanup.callback(shutil.rmtree, self.scratch, ignore_errors=True)
            weakref.finalize(self, _clean_up, self.cleanup, os.getpid())
        return self.scratch

    def absolute(self, path: Any) -> str:
        return os.path.normpath(os.path.join(self.cwd, os.fsdecode(path)))

    def _is_copied(self, real: str) -> bool:
        """It, or a folder that it is in."""
        return real in self.copied or any(real.startswith(each + os.sep) for each in self.copied)

    def _copied_among(self, folder: str, names: list[str]) -> list[str]:
        """The scratch folder counts, so that it is never copied into itself."""
        return [name for name in names if os.path.join(folder, name) in (*self.copied, self.scratch)]

    def _copy_of(self, real: str) -> str:
        drive, rest = os.path.splitdrive(real)
        return os.path.join(self.temporary_folder(), drive.strip(":\\"), rest.lstrip(os.sep))


def _clean_up(cleanup: ExitStack, process: int) -> None:
    """Python may collect one game during another's turn, or in a forked process that does not own it."""
    if os.getpid() == process:
        Context().run(cleanup.close)
