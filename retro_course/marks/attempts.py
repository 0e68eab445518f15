"""A student's attempts: which is the newest, and a copy of that one, from which it can be graded again."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from retro_course.grading.marking import RECEIPTS
from retro_course.hand_in.inbox import Submission
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File, read_files
from retro_course.marks.results import Result
from retro_gamer._support.files import require_version, write_atomically

FORMAT = 1
NAME = "attempt.zip"
DAMAGED = (OSError, EOFError, KeyError, TypeError, UnicodeError, json.JSONDecodeError, zipfile.BadZipFile, zlib.error)


@dataclass
class Stamp:
    """What tells one attempt from another, and puts them in order."""

    content: str = ""  # a digest of the files, whatever their names; empty if they are not known
    time: str | None = None  # UTC
    file_id: int | None = None  # Canvas's
    has_answers: bool = False


@dataclass
class Attempt:
    student: str
    stamp: Stamp
    name: str = ""
    lms_id: str = ""
    source: str = ""
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    refusal: str = ""
    files_digest: str = ""  # of the files and their names
    received: str = ""  # UTC: when it was first graded
    order_doubt: str = ""  # why the attempt that it replaced might be the newer one
    earlier: list[Stamp] = field(default_factory=list)  # the attempts that it replaced
    files: list[File] = field(default_factory=list)

    @classmethod
    def of(cls, submission: Submission) -> "Attempt":
        attempt = cls(
            submission.student,
            Stamp(time=submission.time.isoformat() if submission.time else None, file_id=submission.file_id),
            submission.name,
            submission.lms_id,
            submission.source,
            submission.notes,
            submission.flags,
            received=datetime.now(UTC).replace(tzinfo=None).isoformat(),
        )
        try:
            attempt.files = read_files(submission.uploads)
        except Refused as refusal:
            attempt.refusal = str(refusal)
            attempt.stamp.content = _digest([attempt.refusal, sorted(upload.size for upload in submission.uploads)])
            return attempt
        digests = [(file.path, hashlib.sha256(file.content).hexdigest()) for file in attempt.files]
        attempt.files_digest = _digest(digests)
        attempt.stamp.content = _digest(sorted({each for path, each in digests if _is_work(path)}))
        return attempt

    @property
    def stamps(self) -> list[Stamp]:
        return [*self.earlier, self.stamp]

    def blank_result(self, lesson_digest: str, seconds: float) -> Result:
        """For the grader to fill in. Its digest covers whatever the grader is given."""
        result = Result(
            self.student,
            self.name,
            self.lms_id,
            self.stamp.time,
            lesson_digest=lesson_digest,
            refusal=self.refusal,
            notes=list(self.notes),
            flags=list(self.flags),
            source=self.source,
        )
        result.digest = _digest([result, self.stamp.content, self.stamp.file_id, self.files_digest, float(seconds)])
        return result

    def is_older_than(self, kept: "Attempt") -> bool:
        if order := self._order(kept):
            return order < 0
        if self.stamp.content == kept.stamp.content:
            return False
        return any(stamp.content == self.stamp.content for stamp in kept.earlier)

    def is_later_than(self, kept: "Attempt") -> bool:
        return self._order(kept) > 0

    def _order(self, kept: "Attempt") -> float:
        """Above 0 if its source says that it is later than every attempt so far, below if not, and 0 if it cannot."""
        times = [datetime.fromisoformat(stamp.time) for stamp in kept.stamps if stamp.time]
        if self.stamp.time and times:
            seconds = (datetime.fromisoformat(self.stamp.time) - max(times)).total_seconds()
            if seconds:
                return seconds
        file_ids = [stamp.file_id for stamp in kept.stamps if stamp.file_id is not None]
        if self.stamp.file_id is not None and file_ids:
            return self.stamp.file_id - max(file_ids)
        return 0

    def follow(self, kept: "Attempt") -> None:
        """Take the place of the attempt that was the newest."""
        order = self._order(kept)
        if self.stamp.content == kept.stamp.content and not order:  # the same one, perhaps from another source
            self.stamp.time = self.stamp.time or kept.stamp.time
            self.stamp.file_id = self.stamp.file_id or kept.stamp.file_id
            self.received = kept.received
            self.order_doubt = kept.order_doubt
            self.earlier = kept.earlier
            return
        self.earlier = kept.stamps
        if not order and not all(stamp.content for stamp in kept.stamps):
            self.order_doubt = "It replaced different work, graded before attempts were recorded."
        elif self.stamp.time and not kept.stamp.time and self.stamp.time < kept.received:
            self.order_doubt = "It replaced different work, which came with no time."

    def keep(self, folder: Path) -> None:
        """One file, so that it is replaced whole or not at all."""
        listed = []
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number, file in enumerate(self.files):
                member = f"{number}/" + re.sub(r"[^\w.-]", "_", file.path)[-100:]
                archive.writestr(member, file.content)
                listed.append({"member": member, "path": file.path, "order": file.order})
            record = {"retro_course_attempt": FORMAT, **vars(self), "files": listed}
            archive.writestr("attempt.json", json.dumps(record, default=vars))
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / NAME, content.getvalue())

    @classmethod
    def kept(cls, folder: Path, with_files: bool = False) -> "Attempt | None":
        """None if there is none, or it is damaged."""
        try:
            with zipfile.ZipFile(folder / NAME) as archive:
                record = json.loads(archive.read("attempt.json"))
                require_version(record.pop("retro_course_attempt"), FORMAT, folder / NAME)
                listed = record["files"] if with_files else []
                record["files"] = [File(each["path"], archive.read(each["member"]), each["order"]) for each in listed]
            record["stamp"] = Stamp(**record["stamp"])
            record["earlier"] = [Stamp(**stamp) for stamp in record["earlier"]]
            return cls(**record)
        except DAMAGED:
            return None


def _is_work(path: str) -> bool:
    """Not something that the exchange or Jupyter adds by itself."""
    return PurePosixPath(path).name not in RECEIPTS and ".ipynb_checkpoints" not in path


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
