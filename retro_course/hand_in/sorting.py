"""Sort the files of a folder or a zip into submissions, by their names alone."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from retro_course.hand_in.sources import canvas, exchange, folders, moodle, others
from retro_course.hand_in.submission import CANVAS, FOLDER, MOODLE, UNNAMED, Label, Submission, safe_id
from retro_course.hand_in.uploads import Upload

WRAPPERS = {"submissions", "submitted", "inbound", "handins", "downloads"}
PAPERWORK = {".csv", ".tsv", ".xlsx", ".md", ".txt", ".log", ".db"}
NAMED_BY_HAND = (FOLDER, UNNAMED, others.CLASSROOM)


def sort(uploads: list[Upload], path: Path, lesson: str, lessons: list[str], course_id: str) -> list[Submission]:
    if exchange.ATTEMPT.fullmatch(path.name):
        uploads = [replace(upload, path=path.name / upload.path) for upload in uploads]
    if exchange.is_exchange(uploads, path, course_id):
        return exchange.read(uploads, path, lesson, course_id)
    attempts = exchange.read(uploads, path, lesson, course_id)
    rest = [upload for upload in uploads if not exchange.is_attempt(upload)]
    rest, wrappers = _unwrap(rest, path, lesson, lessons)
    from_drive = others.is_from_drive([*path.parts[-3:], *wrappers])
    return attempts + _by_name(rest, lesson, lessons, from_drive)


def label_of(name: str, is_file: bool, lessons: list[str], from_drive: bool = False) -> Label:
    """What the name of a file or a folder, at the top of a class, says."""
    label = moodle.read(name) or others.read(name)
    if label is None and is_file:
        label = canvas.read(name, lessons)
    return label or folders.read(name, is_file, lessons, from_drive)


def _is_loose(upload: Upload) -> bool:
    return len(upload.path.parts) == 1


def _is_paperwork(upload: Upload) -> bool:
    """Whether it is a class list, a hidden file or the like, lying among the submissions."""
    top = upload.path.parts[0]
    if top.startswith("."):
        return True
    if not _is_loose(upload) or upload.may_hold_a_notebook():
        return False
    return upload.path.suffix.lower() in PAPERWORK or top in others.PAPERWORK


def _unwrap(uploads: list[Upload], path: Path, lesson: str, lessons: list[str]) -> tuple[list[Upload], list[str]]:
    """Zipping a folder adds a level. Drop it, unless it is a class of one student. Also returns the dropped names."""
    wrappers: list[str] = []
    while True:
        if any(upload.path.parts[0] == lesson for upload in uploads):
            uploads = [upload for upload in uploads if not _is_another_lesson(upload.path.parts[0], lesson, lessons)]
        work = [upload for upload in uploads if not _is_paperwork(upload)]
        tops = {upload.path.parts[0] for upload in work}
        if len(tops) != 1 or any(map(_is_loose, work)):
            return uploads, wrappers
        (top,) = tops
        inside = [upload.inside(1) for upload in work]
        from_drive = others.is_from_drive([path.name, *wrappers, top])
        if not from_drive and not _is_wrapper(top, inside, path, lessons):
            return uploads, wrappers
        uploads = inside
        wrappers.append(top)


def _is_another_lesson(folder: str, lesson: str, lessons: list[str]) -> bool:
    return folder != lesson and folder in lessons


def _is_wrapper(top: str, inside: list[Upload], path: Path, lessons: list[str]) -> bool:
    source = label_of(top, False, lessons).source
    if source == UNNAMED or top.lower() in WRAPPERS or others.GRADESCOPE_EXPORT.fullmatch(top):
        return True
    if source != FOLDER:
        return False
    handed_in = [upload for upload in inside if upload.may_hold_a_notebook() and not _is_paperwork(upload)]
    entries = {(upload.path.parts[0], _is_loose(upload)) for upload in handed_in}
    labels = [label_of(name, is_file, lessons) for name, is_file in entries]
    if any(label.source not in NAMED_BY_HAND for label in labels):
        return True
    students = {label.student for label in labels if label.source != UNNAMED}
    named_as_the_zip = path.is_file() and top == path.stem
    return len(students) > 1 or (named_as_the_zip and bool(students))


def _by_name(uploads: list[Upload], lesson: str, lessons: list[str], from_drive: bool) -> list[Submission]:
    found: dict[str, Submission] = {}
    for upload in uploads:
        top, *rest = upload.path.parts
        if rest and _is_another_lesson(rest[0], lesson, lessons):
            continue  # nbgrader's submitted/ folder holds every lesson
        label = label_of(top, not rest, lessons, from_drive)
        if _is_paperwork(upload) and label.source not in (CANVAS, MOODLE, others.BLACKBOARD):
            continue
        submission = found.setdefault(safe_id(label.student), label.submission())
        _add(submission, upload, label)
    for submission in found.values():
        submission.read_timestamp()
        if submission.source == UNNAMED:
            submission.take_identity(submission.unnamed())
    return list(found.values())


def _add(submission: Submission, upload: Upload, label: Label) -> None:
    top, *rest = upload.path.parts
    if label.source in (others.BLACKBOARD, others.BRIGHTSPACE):
        inner = [top, *rest]  # only the name tells one attempt from another
    elif label.file:
        inner = [label.file, *rest]
    else:
        inner = rest or [top]
    upload = replace(upload, path=PurePosixPath(*inner))
    if label.file_id is not None:
        upload = replace(upload, order=label.file_id)
        submission.file_id = max(submission.file_id or 0, label.file_id)
    if label.note and label.note not in submission.notes:
        submission.notes.append(label.note)
    submission.uploads.append(upload)
