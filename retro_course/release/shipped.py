"""Put the lessons and pages that come with this package into a course folder, and never into the instructor's own."""

import json
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.notebook.stamp import digest, read_notebook
from retro_course.student.folder import copy_missing, files_in, lessons_in
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import require_version, write_atomically

FORMAT = 1
RECORD = ".shipped.json"  # in a course folder: a digest of each lesson and page, as it was put there
FIRST_RECORD = Path(__file__).with_name("first_shipped.json")  # for a folder that was made with no record
TESTED = Path(__file__).with_name("tested_lessons.json")  # today's lessons, which the project's tests grade
SOURCES = "source_notebooks"


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the instructor's own, or changed by them
    backups: Path | None = None


def items_in(edition: Path) -> list[str]:
    """A lesson's whole folder is one item."""
    lessons = [f"{SOURCES}/{lesson}" for lesson in lessons_in(edition / SOURCES)]
    pages = [path for pattern in ("course/*.md", "docs/*", "hub/*.py") for path in sorted(edition.glob(pattern))]
    return lessons + [path.relative_to(edition).as_posix() for path in pages]


def fingerprint(path: Path) -> str:
    """Running a lesson's notebook, and saving it, does not change this."""
    if path.is_dir():
        parts = [(file.relative_to(path).as_posix(), fingerprint(file)) for file in files_in(path)]
        return digest(ascii(sorted(parts)).encode())
    if path.suffix != ".ipynb":
        return digest(path.read_bytes())
    try:
        cells = read_notebook(path)["cells"]
    except RetroGamerError:
        return digest(path.read_bytes())
    written = [(cell["source"], cell["metadata"].get("nbgrader"), cell["metadata"].get("tags") or []) for cell in cells]
    return digest(json.dumps(written, sort_keys=True).encode())


def is_as_shipped(lesson: Path) -> bool:
    """Then its solution is known to pass. In a clone the package's own copy is the one being edited, hence a record."""
    known = [_read_items(record).get(f"{SOURCES}/{lesson.name}") for record in (TESTED, FIRST_RECORD)]
    return any(known) and fingerprint(lesson) in known


def take_shipped(edition: Path, top: Path, lessons: list[str], is_new: bool = False) -> Outcome:
    """With `lessons`, only those, even if they were deleted. Otherwise what was deleted stays deleted."""
    record = {} if is_new else _read_record(top)
    backups = top / "course" / "backups" / f"lessons-{datetime.now():%Y%m%d-%H%M%S-%f}"
    outcome = Outcome()
    for item in items_in(edition):
        name = Path(item).stem
        is_about_their_lesson = f"{SOURCES}/{name}" in outcome.kept
        if is_about_their_lesson or (lessons and name not in lessons):
            continue
        ours = fingerprint(edition / item)
        theirs = fingerprint(top / item) if (top / item).exists() else None
        if theirs is None and (lessons or item not in record):
            _put(edition / item, top / item)
            outcome.added.append(item)
        elif theirs is None or (theirs != ours and record.get(item) == ours):
            continue  # deleted or edited, and there is nothing newer
        elif theirs not in (ours, record.get(item)):
            outcome.kept.append(item)
            continue
        elif theirs != ours:
            outcome.backups = backups
            _put(edition / item, top / item, backups / item)
            outcome.replaced.append(item)
        record[item] = ours
    write_atomically(top / RECORD, json.dumps({"retro_course_shipped": FORMAT, "items": record}, indent=1).encode())
    return outcome


def _read_record(top: Path) -> dict[str, str]:
    return _read_items(top / RECORD if (top / RECORD).exists() else FIRST_RECORD)


def _read_items(path: Path) -> dict[str, str]:
    try:
        record = json.loads(path.read_bytes())
        version = record["retro_course_shipped"]
        items = dict(record["items"])
    except (ValueError, KeyError, TypeError) as error:
        raise RetroGamerError(
            f"{path} is damaged.",
            "It says which lessons you have not changed. Nothing has been replaced.",
            "Restore it, or delete it: every lesson that differs from ours is then taken for your own.",
        ) from error
    require_version(version, FORMAT, path)
    return items


def _put(source: Path, destination: Path, backup: Path | None = None) -> None:
    """Whole or not at all."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".new-") as beside:
        staged = Path(beside, "new", source.name)
        copy_missing(source, staged)
        if backup:
            backup.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(destination, backup)
        staged.rename(destination)
