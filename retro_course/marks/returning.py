"""Send each student's feedback back the way that their work came."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from nbgrader.utils import notebook_hash

from retro_course.grading.marking import SECRET
from retro_course.hand_in.sources.canvas import ANONYMOUS
from retro_course.hand_in.submission import CANVAS, MOODLE
from retro_course.marks.attempts import Attempt
from retro_course.marks.folders import Folders
from retro_course.release.course import Course
from retro_gamer._support.files import write_atomically


@dataclass
class Returned:
    zip: Path
    in_exchange: list[str] = field(default_factory=list)
    for_lms: dict[str, list[str]] = field(default_factory=dict)  # students, by CANVAS or MOODLE
    by_hand: dict[str, Path] = field(default_factory=dict)  # each student's page


def return_feedback(course: Course, lesson: str, pages: dict[str, Path]) -> Returned:
    """`pages` are those that `grade` has just written. Anything else in feedback/ may be stock nbgrader's."""
    folders = Folders(course.directory(), lesson)
    returned = Returned(folders.root / "reports" / f"{lesson}-feedback.zip")
    exchange = course.exchange() / folders.directory.course_id
    members = {}
    for student, page in pages.items():
        attempt = Attempt.kept(folders.attempt(student), with_files=True)
        if attempt and _to_exchange(exchange, attempt, page, folders.directory.groupshared):
            returned.in_exchange.append(student)
        elif attempt and (name := _name_for_lms(attempt, lesson)):
            members[name] = page
            returned.for_lms.setdefault(attempt.source, []).append(student)
        else:
            returned.by_hand[student] = page
    if not members:  # beside an LMS's names, one such as ann_12_34 could be read as somebody else's
        members = {f"{student}/{page.name}": page for student, page in pages.items()}
    _write_zip(returned.zip, members)
    return returned


def _to_exchange(exchange: Path, attempt: Attempt, page: Path, is_groupshared: bool) -> bool:
    """A page's name there comes from a secret that only its student has. Nobody can list the folder."""
    secrets = [file.content.decode(errors="replace") for file in attempt.files if file.path == SECRET]
    if not any(secrets) or not exchange.is_dir():
        return False
    folder = exchange / "feedback"
    if not folder.exists():
        folder.mkdir()
        folder.chmod(0o2771 if is_groupshared else 0o711)
    notebooks = [PurePosixPath(file.path) for file in attempt.files if re.fullmatch(r"[^/]+\.ipynb", file.path)]
    for notebook in notebooks:  # Assignment List shows feedback only if every notebook has some
        returned = folder / f"{notebook_hash(secret=secrets[0], notebook_id=notebook.stem)}.html"
        write_atomically(returned, page.read_bytes())
        returned.chmod(0o644)
    return bool(notebooks)


def _name_for_lms(attempt: Attempt, lesson: str) -> str:
    """Empty if the LMS would not know whose it is."""
    name = re.sub(r"[\W_]+", " ", attempt.name).strip() or "student"
    if attempt.source == MOODLE and attempt.lms_id.isdecimal():
        return f"{name}_{attempt.lms_id}_assignsubmission_file_/{lesson}-feedback.html"
    file_ids = [stamp.file_id for stamp in attempt.stamps if stamp.file_id]
    if attempt.source != CANVAS or not file_ids:
        return ""
    if attempt.name == ANONYMOUS and not attempt.lms_id:
        return f"{attempt.student}_{max(file_ids)}_{lesson}-feedback.html"
    letters = re.sub(r"[\d ]", "", name) or "student"  # Canvas takes the first two numbers for the ids
    return f"{letters}_{attempt.lms_id}_{max(file_ids)}_{lesson}-feedback.html"


def _write_zip(path: Path, members: dict[str, Path]) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, page in members.items():
            archive.writestr(name, page.read_bytes())
    write_atomically(path, content.getvalue())
