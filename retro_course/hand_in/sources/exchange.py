"""nbgrader's exchange: COURSE/inbound/USER+LESSON+TIME[+RANDOM], a folder for each attempt."""

import re
import sys
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from retro_course.hand_in.submission import EXCHANGE, Submission, parse_time, safe_id
from retro_course.hand_in.uploads import Upload
from retro_gamer._support.errors import RetroGamerError

# Zipping, or copying to Windows, may have replaced the colons.
ATTEMPT = re.compile(
    r"(?P<user>.+?)\+(?P<lesson>[^+]+)\+(?P<time>\d{4}-\d\d-\d\d \d\d.\d\d.\d\d[.\d]* ?(?:[+-]\d+|[^+]*))(\+.*)?"
)
INBOUND = "inbound"
OUTBOUND = "outbound"
DEPTH = 4  # from nbgrader's root: exchange/COURSE/inbound/ATTEMPT


class AttemptFile(NamedTuple):
    course: str  # empty if the folders above it do not say
    user: str
    lesson: str
    time: str
    upload: Upload
    forger: str  # the account that wrote it, if that is another student's


def is_attempt(upload: Upload) -> bool:
    return _depth(upload) is not None


def is_exchange(uploads: list[Upload], path: Path, course_id: str) -> bool:
    """By its shape, since a student too may be called inbound or outbound."""
    work = [upload for upload in uploads if upload.may_hold_a_notebook()]
    if work and all(map(is_attempt, work)):
        return True
    has_our_lessons = any(f"/{course_id}/{OUTBOUND}/" in f"/{path.name}/{upload.path}" for upload in work)
    if has_our_lessons and all(OUTBOUND in upload.path.parts for upload in work):
        return True
    return any(INBOUND in upload.path.parts[: _depth(upload)] for upload in uploads if is_attempt(upload))


def read(uploads: list[Upload], path: Path, lesson: str, course_id: str) -> list[Submission]:
    """Each student's latest attempt at this lesson, in this course."""
    files = [_attempt_file(upload, depth, path) for upload in uploads if (depth := _depth(upload)) is not None]
    attempts: dict[str, dict[str, list[Upload]]] = defaultdict(lambda: defaultdict(list))
    forged: dict[str, list[AttemptFile]] = defaultdict(list)
    for file in _of_this_course([file for file in files if file.lesson == lesson], path, course_id):
        if file.forger:
            forged[file.user].append(file)
        else:
            attempts[file.user][file.time].append(file.upload)
    for user in forged.keys() - attempts.keys():
        for file in forged[user]:
            attempts[user][file.time].append(file.upload)
    submissions = [_latest(user, by_time) for user, by_time in attempts.items()]
    for submission in submissions:
        for forger in sorted({file.forger for file in forged[submission.name]}):
            submission.flags.append(
                f"The account {forger} handed in work under this name. It counts only if {submission.name} "
                "handed in nothing. Ask them both."
            )
    return submissions


def _depth(upload: Upload) -> int | None:
    """How many folders lie above the attempt that holds this file."""
    folders = upload.path.parts[:-1][:DEPTH]
    return next((depth for depth, name in enumerate(folders) if ATTEMPT.fullmatch(name)), None)


def _attempt_file(upload: Upload, depth: int, path: Path) -> AttemptFile:
    match = ATTEMPT.fullmatch(upload.path.parts[depth])
    assert match
    above = list(upload.path.parts[:depth])
    if path.is_dir():
        above = [*path.parts, *above]
    course = above[-2] if len(above) > 1 and above[-1] == INBOUND else ""
    forger = _forger(path.joinpath(*upload.path.parts[: depth + 1]), match["user"])
    return AttemptFile(course, match["user"], match["lesson"], match["time"], upload.inside(depth + 1), forger)


def _forger(attempt: Path, user: str) -> str:
    """Anyone can write any name in the exchange, but not a folder's owner. A copy of it is all one account's."""
    if sys.platform == "win32" or not attempt.is_dir() or attempt.stat().st_uid == attempt.parent.stat().st_uid:
        return ""
    import pwd

    try:
        is_own = pwd.getpwnam(user).pw_uid == attempt.stat().st_uid
        return "" if is_own else attempt.owner()
    except KeyError:  # the hub's users are not this machine's accounts
        return ""


def _of_this_course(files: list[AttemptFile], path: Path, course_id: str) -> list[AttemptFile]:
    ours = [file for file in files if file.course in (course_id, "")]
    if ours or not files or not course_id or _is_a_copy(path, course_id):
        return ours or files
    courses = ", ".join(sorted({file.course for file in files}))
    raise RetroGamerError(
        f"{path} has no submissions of {files[0].lesson} for this course.",
        f"This course's id is {course_id}, and the submissions there are for: {courses}.",
        "Check the path, and CourseDirectory.course_id in nbgrader_config.py.",
    )


def _is_a_copy(path: Path, course_id: str) -> bool:
    """Whether this is an inbound folder that was copied out of its exchange, so that its parent is no course."""
    inbound = path if path.name == INBOUND else path / INBOUND
    parent = inbound.parent
    return inbound.is_dir() and not (parent / OUTBOUND).is_dir() and not (parent.parent / course_id).is_dir()


def _latest(user: str, attempts: dict[str, list[Upload]]) -> Submission:
    submission = Submission(safe_id(user), user, source=EXCHANGE)
    times: dict[str, datetime] = {}
    for text in attempts:
        try:
            times[text] = parse_time(re.sub(r" (\d\d).(\d\d).(\d\d)", r" \1:\2:\3", text))
        except (ValueError, OverflowError):
            submission.flags.append(f"One attempt is dated {text}, which is not a time. Check which is the latest.")
    latest = max(attempts, key=lambda text: times.get(text, datetime.min))
    submission.time = times.get(latest)
    submission.uploads = attempts[latest]
    if len(attempts) > 1:
        submission.notes.append(f"The latest of {len(attempts)} attempts counts.")
    return submission
