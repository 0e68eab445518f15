"""Work out whose files are whose, in a folder or a zip, whichever way they were collected."""

import hashlib
import os
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from nbgrader.utils import parse_utc

from retro_course.hand_in import limits
from retro_course.hand_in.people import People
from retro_course.hand_in.uploads import Upload, is_junk, zip_uploads
from retro_gamer.errors import RetroGamerError

EXCHANGE = re.compile(
    r"(?P<who>.+?)\+(?P<lesson>[^+]+)\+(?P<time>\d{4}-\d\d-\d\d \d\d.\d\d.\d\d[.\d]* ?(?:[+-]\d+|[^+]*))(\+.*)?"
)
CANVAS = re.compile(r"(?P<who>[^_]+(?:_[^_\d]+)*?)_(?P<late>(?i:late)_)?(?P<id>\d+)_(?P<file_id>\d{2,})_(?P<file>.+)")
MOODLE = re.compile(r"(?P<who>.+?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?(?P<file>.*)")
COPY_MARK = re.compile(r"( ?\(\d+\)|[ _-]+copy ?\d*)+$", re.IGNORECASE)
WRAPPERS = {"submissions", "submitted", "inbound", "handins", "downloads"}
PAPERWORK = {".csv", ".tsv", ".xlsx", ".md", ".txt", ".log", ".db"}


@dataclass
class Submission:
    """A student's latest attempt. `student` depends on the files alone, so a roster never changes it."""

    student: str
    name: str = ""  # as the source wrote it
    lms_id: str = ""
    time: datetime | None = None  # UTC
    uploads: list[Upload] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    source: str = "folder"  # or "exchange", "canvas", "moodle", ...: store it, and hand it to `People.identify`
    file_id: int | None = None  # Canvas's highest: a later upload has a higher one


@contextmanager
def open_inbox(
    path: Path,
    lesson: str,
    lessons: list[str],
    *,
    course_id: str = "",
    people: People | None = None,
    student: str | None = None,
) -> Iterator[list[Submission]]:
    """The submissions at `path`. `student` is `--student ID`. Call `people.roster` first.

    To settle a doubt about a student who is already graded, `path` is that student's stored id, such as
    `grade LESSON "First One_71" --student u1`. Then it need not exist, and there are no submissions: only the alias
    is remembered. So the command must not ask click for an existing path; this raises the error for one that is not.
    """
    if not path.exists():
        raise RetroGamerError(f"{path} does not exist.", "There is no such file or folder.", "Check the path.")
    if path.is_dir():
        yield _sort(_walk(path), path, lesson, lessons)
    elif path.suffix.lower() == ".ipynb":
        yield _sort([Upload.of_file(path, PurePosixPath(path.name))], path, lesson, lessons)
    else:
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise RetroGamerError(
                f"{path} is not a folder, a zip or a notebook.",
                "If it is meant to be a zip, it was cut short or is in another format.",
                "Download it again, or unpack it and give the folder.",
            ) from error
        with archive:
            yield _sort(zip_uploads(archive), path, lesson, lessons)


def _walk(top: Path) -> list[Upload]:
    uploads: list[Upload] = []
    for folder, folders, files in os.walk(top):
        folders[:] = sorted(name for name in folders if not is_junk(name))
        here = PurePosixPath(Path(folder).relative_to(top).as_posix())
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        uploads += [
            Upload.of_file(Path(folder, name), here / name) for name in sorted(files) + links if not is_junk(name)
        ]
        if not files and not folders and here.parts:
            uploads.append(Upload(here / ".empty", 0, 0, lambda limit: b""))  # an empty folder is still a student
        if len(uploads) > limits.CLASS_FILES:
            break
    return uploads


def _sort(uploads: list[Upload], path: Path, lesson: str, lessons: list[str]) -> list[Submission]:
    if len(uploads) > limits.CLASS_FILES:
        raise RetroGamerError(
            f"{path} has too many files.",
            f"The limit is {limits.CLASS_FILES:,}.",
            "Give a folder that holds only submissions.",
        )
    if any(
        EXCHANGE.fullmatch(part) or part in ("inbound", "outbound")
        for upload in uploads
        for part in upload.path.parts[:3]
    ):
        submissions = _from_exchange(uploads, lesson)
    else:
        submissions = _from_names(_unwrap(uploads, path, lessons), lesson, lessons)
    if not submissions:
        raise RetroGamerError(
            f"There are no submissions of {lesson} in {path}.",
            "It should hold a folder or a file for each student, nbgrader's exchange, or a Canvas or Moodle download.",
            "Check the path and the lesson's name.",
        )
    return sorted(submissions, key=lambda submission: submission.student)


def _from_exchange(uploads: list[Upload], lesson: str) -> list[Submission]:
    attempts: dict[str, dict[datetime, list[Upload]]] = defaultdict(lambda: defaultdict(list))
    for upload in uploads:
        for i, part in enumerate(upload.path.parts[:-1]):
            if (match := EXCHANGE.fullmatch(part)) and match["lesson"] == lesson:
                time = parse_utc(re.sub(r" (\d\d).(\d\d).(\d\d)", r" \1:\2:\3", match["time"]))
                attempts[match["who"]][time].append(replace(upload, path=PurePosixPath(*upload.path.parts[i + 1 :])))
                break
    return [
        Submission(safe_id(who), who, "", max(times), times[max(times)],
                   [f"The latest of {len(times)} attempts counts."] * (len(times) > 1), source="exchange")
        for who, times in attempts.items()
    ]  # fmt: skip


def _unwrap(uploads: list[Upload], path: Path, lessons: list[str]) -> list[Upload]:
    """Zipping a folder adds a level. Drop it, unless it is a class of one student."""
    while True:
        work = [upload for upload in uploads if len(upload.path.parts) > 1 or not _is_paperwork(upload.path)]
        tops = {upload.path.parts[0] for upload in work}
        if len(tops) != 1 or any(len(upload.path.parts) == 1 for upload in work):
            return uploads
        (top,) = tops
        inside = [replace(upload, path=PurePosixPath(*upload.path.parts[1:])) for upload in work]
        handed_in = [upload.path for upload in inside if upload.path.suffix.lower() in (".ipynb", ".zip")]
        names = {
            _whose(p.parts[0], len(p.parts) == 1, lessons) for p in handed_in if not p.parts[0].startswith(".")
        } - {""}
        from_lms = any(MOODLE.fullmatch(p.parts[0]) or CANVAS.fullmatch(p.parts[0]) for p in handed_in)
        generic = top.lower() in WRAPPERS or top in lessons or (path.is_file() and top == path.stem and bool(names))
        if MOODLE.fullmatch(top) or not (len(names) > 1 or from_lms or generic):
            return uploads
        uploads = inside


def _is_paperwork(path: PurePosixPath) -> bool:
    return path.suffix.lower() in PAPERWORK and ".ipynb" not in path.name.lower()


def _whose(name: str, is_file: bool, lessons: list[str]) -> str:
    """A student's name from a file's, less the extension, the lesson's name and marks such as " (1)"."""
    if is_file:
        name = COPY_MARK.sub("", re.sub(r"(\.ipynb)?(\.\w{1,5})?$", "", name, count=1, flags=re.IGNORECASE))
    for lesson in lessons:
        name = re.sub(rf"[ _-]*{re.escape(lesson)}[ _-]*", " ", name, flags=re.IGNORECASE)
    return name.strip()


def _from_names(uploads: list[Upload], lesson: str, lessons: list[str]) -> list[Submission]:
    found: dict[str, Submission] = {}
    for upload in uploads:
        top, *rest = upload.path.parts
        if rest and rest[0] in lessons and rest[0] != lesson:
            continue  # nbgrader's submitted/ folder holds every lesson
        lms = MOODLE.fullmatch(top) or (None if rest else CANVAS.fullmatch(top))
        if not lms and (top.startswith(".") or (not rest and _is_paperwork(upload.path))):
            continue
        name = lms["who"] if lms else _whose(top, not rest, lessons)
        student = safe_id(f"{name}_{lms['id']}" if lms else name or top)
        submission = found.setdefault(student, Submission(student, name, lms["id"] if lms else ""))
        if lms:
            submission.source = "canvas" if lms.re is CANVAS else "moodle"
        inner = [part for part in [lms["file"] if lms else None if rest else top, *rest] if part] or [top]
        if lms and lms.re is CANVAS:
            upload = replace(upload, order=int(lms["file_id"]))
            submission.file_id = max(submission.file_id or 0, int(lms["file_id"]))
            submission.notes = ["Canvas marks it late, but gives no time: no penalty is applied here."] * bool(
                lms["late"]
            )
        if not name:
            submission.flags = ["The file's name does not say whose it is."]
        if inner[-1] == "timestamp.txt":
            try:
                submission.time = parse_utc(upload.read(100).decode("utf-8-sig").strip())
            except (ValueError, OverflowError, limits.Refused):
                submission.flags.append("Its timestamp.txt does not hold a time, so no late penalty is applied.")
        submission.uploads.append(replace(upload, path=PurePosixPath(*inner)))
    return list(found.values())


def safe_id(name: str) -> str:
    """An id that can be a folder's name, and that Formgrader's pages can show: they do not escape it."""
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    safe = re.sub(r'[<>"&`\\/:*?|\[\]{}\x00-\x1f]|^\.', "_", name)[:80]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
