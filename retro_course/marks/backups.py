"""Check the gradebook's file, copy it before each run, and say what to do when it is lost, locked or damaged."""

import filecmp
import shlex
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from retro_gamer._support.errors import RetroGamerError

KEPT = 20
LESSON_IDS = "SELECT id FROM assignment"
MANUAL_MARKS = """SELECT (SELECT count(*) FROM grade WHERE manual_score IS NOT NULL OR extra_credit != 0)
    + (SELECT count(*) FROM comment WHERE manual_comment != '')"""


class Backups:
    """The copies of a gradebook that is an SQLite file."""

    def __init__(self, gradebook: Path, folder: Path, autograded: Path) -> None:
        self.gradebook = gradebook
        self.folder = folder
        self.autograded = autograded

    def oldest_first(self) -> list[Path]:
        return sorted(self.folder.glob("gradebook-[0-9][0-9][0-9][0-9][0-9][0-9]-*.db"))

    def newest_sound(self) -> Path | None:
        return next(filter(_is_sound, reversed(self.oldest_first())), None)

    def refuse_if_lost(self) -> None:
        """nbgrader makes a new gradebook wherever it finds none, so one that opens may still not be this course's.

        A lesson's id is random, so a gradebook that was made again shares none with its backups.
        """
        try:
            lessons = _lesson_ids(self.gradebook)
        except sqlite3.Error as error:
            raise self.explain(error) from error
        backups = self.oldest_first()
        if lessons and not backups:
            return
        if not backups and not any(self.autograded.glob("*/*/*.ipynb")):
            return  # a new course
        if lessons and _continues(lessons, backups):
            return
        state = "is empty, or was made again from nothing" if self.gradebook.exists() else "is not there"
        raise RetroGamerError(
            "The gradebook has been emptied or deleted.",
            f"{self.gradebook} {state}, but this course had one. A new one would have no manual marks, comments or "
            "due dates. Nothing has been changed.",
            self._how_to_restore(),
        )

    def take(self) -> list[str]:
        """Copy the gradebook, if it is sound and has changed since the last copy. Returns remarks."""
        self.refuse_if_lost()
        if not _lesson_ids(self.gradebook):
            return []
        self.folder.mkdir(exist_ok=True)
        earlier = self.oldest_first()
        partial = self.folder / ".partial"
        partial.unlink(missing_ok=True)
        try:
            self._copy_to(partial)
            if earlier and filecmp.cmp(partial, earlier[-1], shallow=False):
                return []
            number = int(earlier[-1].name.split("-")[1]) + 1 if earlier else 1  # a clock can go back
            partial.replace(self.folder / f"gradebook-{number:06}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.db")
        except sqlite3.Error as error:
            raise self.explain(error) from error
        finally:
            partial.unlink(missing_ok=True)
        now = _manual_marks(self.gradebook)
        before = _manual_marks(earlier[-1]) if earlier else 0
        self._prune(now)
        if now < before:
            return [f"The gradebook has {now} manual marks and comments. It had {before}, which are in {earlier[-1]}."]
        return []

    def _copy_to(self, path: Path) -> None:
        with closing(sqlite3.connect(self.gradebook)) as source, closing(sqlite3.connect(path)) as copy:
            source.execute("BEGIN IMMEDIATE")  # find out now if it cannot be written
            source.rollback()
            source.execute("BEGIN")  # without a read lock of its own, `backup` would wait for ever for a writer
            _check_integrity(source)
            source.backup(copy)

    def _prune(self, manual_marks: int) -> None:
        """Of the backups past the limit, one stays if it has more manual marks than the gradebook has now."""
        counts = {path: _manual_marks(path) for path in self.oldest_first()[:-KEPT]}
        fullest = max(counts, key=counts.__getitem__, default=None)
        for path, count in counts.items():
            if path != fullest or count <= manual_marks:
                path.unlink()

    def explain(self, error: BaseException) -> RetroGamerError:
        name = getattr(error, "sqlite_errorname", "")
        cause = f"{self.gradebook}: {error}. What it held before is as it was."
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            fix = "Close the other program that is using it, then run the same command again."
            return RetroGamerError("The gradebook is locked.", cause, fix)
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
            fix = "Free some space on the disk, check that you may write to that folder, then run the command again."
            return RetroGamerError("The gradebook cannot be written.", cause, fix)
        cause = f"{self.gradebook} is damaged: {error}. It has not been changed."
        return RetroGamerError("The gradebook cannot be opened.", cause, self._how_to_restore())

    def _how_to_restore(self) -> str:
        afresh = f"move {self.gradebook.name}, {self.folder} and {self.autograded} elsewhere"
        backup = self.newest_sound()
        if backup is None:
            return f"There is no backup. Put back a copy of your own. To start again with no manual marks, {afresh}."
        return (
            "Close Formgrader, put back the newest backup, and run the command again:\n\n"
            f"  {shlex.join(['cp', str(backup), str(self.gradebook)])}\n\n"
            f"Manual marks made since that backup are not in it. To start again with none instead, {afresh}."
        )


def _lesson_ids(path: Path) -> set[str]:
    if not path.exists():
        return set()
    with closing(sqlite3.connect(path)) as database:
        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'assignment'").fetchone():
            return set()
        return {lesson for (lesson,) in database.execute(LESSON_IDS)}


def _continues(lessons: set[str], backups: list[Path]) -> bool:
    """Whether a gradebook with these lessons comes from one of the backups. If none can be read, nothing says not."""
    readable = False
    for backup in reversed(backups):
        try:
            earlier = _lesson_ids(backup)
        except sqlite3.Error:
            continue
        if lessons & earlier:
            return True
        readable = readable or bool(earlier)
    return not readable


def _check_integrity(database: sqlite3.Connection) -> None:
    (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def _is_sound(backup: Path) -> bool:
    try:
        with closing(sqlite3.connect(backup)) as database:
            _check_integrity(database)
            return database.execute(LESSON_IDS).fetchone() is not None
    except sqlite3.Error:
        return False


def _manual_marks(path: Path) -> int:
    try:
        with closing(sqlite3.connect(path)) as database:
            return database.execute(MANUAL_MARKS).fetchone()[0]
    except sqlite3.Error:
        return 0
