"""Open a folder, a zip or a notebook, and work out whose files are whose."""

import shlex
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from retro_course.hand_in import limits, matching, settling, sorting
from retro_course.hand_in.people import BY_NAME, EVERYONE, People
from retro_course.hand_in.sources import folders
from retro_course.hand_in.submission import FOLDER, UNNAMED, Submission
from retro_course.hand_in.uploads import Upload, folder_uploads, zip_uploads
from retro_gamer._support.errors import RetroGamerError, did_you_mean

__all__ = ["Submission", "open_inbox"]


@contextmanager
def open_inbox(
    path: Path,
    lesson: str,
    lessons: list[str],
    *,
    course_id: str,
    people: People,
    student: str | None = None,
) -> Iterator[list[Submission]]:
    """The submissions at `path`. `student` is `--student ID`. Call `people.roster` first.

    To settle a doubt about a student who is already graded, `path` is that student's stored id, such as
    `grade LESSON "First One_71" --student u1`. Then it need not exist, and there are no submissions: only the alias
    is remembered. So the command must not ask click for an existing path; this raises the error for one that is not.
    """
    if people.lesson != lesson:
        people.roster(None, lesson)
    people.look_again()
    if student is not None and not path.exists():
        _settle_by_id(people, path, student)
        _save(people)
        yield []
        return
    path = path.resolve()
    with _open(path) as uploads:
        found = _sorted(uploads, path, lesson, lessons, course_id)
        if student in (None, BY_NAME):
            found = _of_the_class(people, found, uploads, path, lessons)
        else:
            found = [_of_one_student(people, found, uploads, path, lessons)]
            settling.settle_files(people, found[0], student)
        if student == BY_NAME:
            settling.confirm_names(people, [submission.identity for submission in found])
        _save(people)
        try:
            yield found
        except RetroGamerError:  # such as another lesson's work, perhaps with that lesson's roster
            people.memory.undo()
            raise


def _sorted(uploads: list[Upload], path: Path, lesson: str, lessons: list[str], course_id: str) -> list[Submission]:
    found = sorting.sort(uploads, path, lesson, lessons, course_id)
    if not found:
        raise RetroGamerError(
            f"There are no submissions of {lesson} in {path}.",
            "It should hold a folder or a file for each student, nbgrader's exchange, or an LMS's download.",
            "Check the path and the lesson's name.",
        )
    return found


def _save(people: People) -> None:
    people.memory.save()
    people.look_again()


@contextmanager
def _open(path: Path) -> Iterator[list[Upload]]:
    if not path.exists():
        raise RetroGamerError(f"{path} does not exist.", "There is no such file or folder.", "Check the path.")
    if path.is_dir():
        yield _within_the_limit(folder_uploads(path), path)
        return
    if _is_notebook(path):
        yield [Upload.of_file(path, PurePosixPath(path.name))]
        return
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise RetroGamerError(
            f"{path} is not a folder, a zip or a notebook.",
            "If it is meant to be a zip, it was cut short or is in another format.",
            "Download it again, or unpack it and give the folder.",
        ) from error
    with archive:
        yield _within_the_limit(zip_uploads(archive), path)


def _is_notebook(path: Path) -> bool:
    return path.is_file() and path.name.lower().endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))


def _within_the_limit(uploads: list[Upload], path: Path) -> list[Upload]:
    if len(uploads) > limits.CLASS_FILES:
        raise RetroGamerError(
            f"{path} has too many files.",
            f"The limit is {limits.CLASS_FILES:,}.",
            "Give a folder that holds only submissions.",
        )
    return uploads


def _settle_by_id(people: People, path: Path, stated: str) -> None:
    is_a_bare_name = path.resolve().parent == Path.cwd().resolve()
    if is_a_bare_name and path.name == EVERYONE and stated == BY_NAME:
        settling.confirm_names(people, [])
    elif is_a_bare_name and path.name in people.stored() and stated != BY_NAME:
        settling.settle_stored(people, path.name, stated)
    else:
        raise RetroGamerError(
            f"{path} does not exist.",
            f"There is no such file or folder, and {people.lesson} has no submission with that id.",
            f"{did_you_mean(path.name, people.stored())}Give a path, or an id from the grades' first column.",
        )


def _of_the_class(
    people: People, found: list[Submission], uploads: list[Upload], path: Path, lessons: list[str]
) -> list[Submission]:
    work = [submission for submission in found if submission.has_work()]
    is_nameless = len(work) == 1 and work[0].source == UNNAMED
    if is_nameless or _is_in_a_students_folder(people, found[0], path, lessons):
        found = [_as_one(people, work[0], uploads, path, lessons, is_stated=False)]
    for submission in found:
        settling.recognise(people, submission)
    if is_nameless or _is_notebook(path):
        _require_an_owner(people, found[0], path)
    by_id: dict[str, Submission] = {}
    for submission in found:
        settling.place(people, submission)
        first = by_id.setdefault(submission.student, submission)
        if first is not submission:  # two names for one person: the choice of a notebook flags different versions
            first.uploads += submission.uploads
            first.flags += submission.flags
    return [by_id[student] for student in sorted(by_id)]


def _require_an_owner(people: People, submission: Submission, path: Path) -> None:
    is_known = people.alias(submission.identity) or submission.student in people.stored()
    if submission.source == UNNAMED and not is_known:
        why = "Its name does not say, and the next student's file may have the same name."
    elif settling.could_replace_anothers(people, submission):
        why = f"Different work is already graded as {submission.student}, which may be another student's."
    else:
        return
    command = shlex.join(["retro-course", "grade", people.lesson, str(path), "--student", "ID"])
    raise RetroGamerError(f"Whose is {path.name}?", f"{why} Nothing was graded.", f"Say whose it is: {command}")


def _of_one_student(
    people: People, found: list[Submission], uploads: list[Upload], path: Path, lessons: list[str]
) -> Submission:
    work = [submission for submission in found if submission.has_work()] or found
    named = [submission for submission in work if submission.source != UNNAMED]
    if _is_in_a_students_folder(people, work[0], path, lessons):
        return _as_one(people, work[0], uploads, path, lessons, is_stated=True)
    if len(work) == 1 and named and (_is_notebook(path) or _is_a_student(people, named[0])):
        return named[0]
    if len(named) > 1 or any(_is_a_student(people, submission) for submission in named):
        students = ", ".join(submission.name for submission in work[:5])
        raise RetroGamerError(
            f"{path} seems to hold the work of {len(work)} students.",
            f"--student says whose one submission is, and it has: {students}.",
            "Give that student's own notebook, folder or zip, or their id in the grades, in place of this path.",
        )
    return _as_one(people, work[0], uploads, path, lessons, is_stated=True)


def _is_a_student(people: People, submission: Submission) -> bool:
    """Rather than one of a student's own files or folders, such as scratch.ipynb."""
    if submission.source != FOLDER or submission.student in people.stored():
        return True
    return people.find(submission.identity).person is not None


def _is_in_a_students_folder(people: People, submission: Submission, path: Path, lessons: list[str]) -> bool:
    """Whether the path is a notebook that was picked out of one student's folder in a class."""
    if not _is_notebook(path) or submission.source not in sorting.NAMED_BY_HAND:
        return False
    folder = sorting.label_of(path.parent.name, False, lessons).submission()
    folder.uploads = submission.uploads
    return _holder_says_whose(people, folder, path.parent, path, is_stated=False)


def _as_one(
    people: People, first: Submission, uploads: list[Upload], path: Path, lessons: list[str], is_stated: bool
) -> Submission:
    """Everything at the path, as one student's. The name of the zip or the folder that holds it may say whose."""
    holder = path.parent if _is_notebook(path) else path
    named = sorting.label_of(holder.name, holder.is_file(), lessons).submission()
    named.uploads = uploads
    named.read_timestamp()
    if not _holder_says_whose(people, named, holder, path, is_stated):
        named.name = first.name
        named.take_identity(named.unnamed())
    return named


def _holder_says_whose(people: People, named: Submission, holder: Path, path: Path, is_stated: bool) -> bool:
    if named.source == UNNAMED:
        return False
    if named.source not in settling.CHOSEN_NAMES:
        return True
    if named.student in people.stored() and settling.is_known_work(people, named):
        return True
    if holder != path or folders.is_vague(named.name):
        return False
    if matching.find(people.current_roster, named.identity).person:
        return True
    return holder.is_file() and (is_stated or bool(people.alias(named.identity)))  # a folder is often used again
