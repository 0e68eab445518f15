"""One student's files, and what their source says about whose they are."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from nbgrader.utils import parse_utc

from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import Upload, read_files

FOLDER = "folder"
EXCHANGE = "exchange"
CANVAS = "canvas"
MOODLE = "moodle"
UNNAMED = "unnamed"  # a file whose name says nothing of whose it is


class Identity(NamedTuple):
    """What is stored about whose a submission is."""

    student: str
    name: str
    lms_id: str
    source: str


@dataclass(frozen=True)
class Label:
    """What a source wrote in the name of a file or a folder."""

    student: str
    name: str
    source: str
    lms_id: str = ""
    file: str = ""  # the student's own name for the file, where the source has added to it
    file_id: int | None = None
    note: str = ""

    def submission(self) -> "Submission":
        return Submission(safe_id(self.student), self.name, self.lms_id, source=self.source, file_id=self.file_id)


@dataclass
class Submission:
    """A student's latest attempt. A roster never changes `student`, which is the id in the gradebook."""

    student: str
    name: str = ""  # as the source wrote it
    lms_id: str = ""
    time: datetime | None = None  # UTC
    uploads: list[Upload] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    source: str = FOLDER  # store it, and hand it to `People.identify`
    file_id: int | None = None  # Canvas's highest: a later upload has a higher one

    @property
    def identity(self) -> Identity:
        return Identity(self.student, self.name, self.lms_id, self.source)

    def take_identity(self, identity: Identity) -> None:
        self.student, self.name, self.lms_id, self.source = identity

    def has_work(self) -> bool:
        return any(upload.may_hold_a_notebook() for upload in self.uploads)

    def fingerprint(self) -> str:
        """A digest of its notebooks, which renaming, moving or zipping them does not change."""
        try:
            files = read_files(self.uploads)
        except Refused:
            return _digest([f"{upload.path} {upload.size}".encode(errors="replace") for upload in self.uploads])
        notebooks = [file for file in files if file.path.lower().endswith(".ipynb")]
        saved = [file for file in notebooks if ".ipynb_checkpoints" not in file.path]
        return _digest([file.content for file in saved or notebooks or files])

    def unnamed(self) -> Identity:
        """An id made from its content, which other work cannot have."""
        return Identity(f"{UNNAMED}-{self.fingerprint()}", self.name, "", UNNAMED)

    def read_timestamp(self) -> None:
        """nbgrader keeps the time of handing in beside the notebook."""
        for upload in self.uploads:
            if upload.path.name != "timestamp.txt":
                continue
            try:
                self.time = parse_time(upload.read(100).decode("utf-8-sig").strip())
            except (ValueError, OverflowError, Refused):
                self.flags.append("Its timestamp.txt does not hold a time, so no late penalty is applied.")


def _digest(contents: list[bytes]) -> str:
    digests = sorted({hashlib.sha256(content).digest() for content in contents})
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


def parse_time(text: str) -> datetime:
    """In UTC. nbgrader's own parser would read an offset such as -0500 as so many seconds."""
    if match := re.fullmatch(r"(.+) ([+-]\d\d(?::?\d\d)?)", text):
        return datetime.fromisoformat(match[1] + match[2]).astimezone(UTC).replace(tzinfo=None)
    return parse_utc(text)


def safe_id(name: str) -> str:
    """An id that can be a folder's name, and that Formgrader's pages can show: they do not escape it."""
    name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    safe = re.sub(r'[<>"&`\\/:*?|\[\]{}\x00-\x1f]|^\.', "_", name)[:80]
    return safe if safe == name else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
