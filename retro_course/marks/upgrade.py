"""Take over marks that have no record of what they were given for: an earlier release's, or stock nbgrader's."""

import json
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.api import MissingEntry

from retro_course.hand_in.uploads import File
from retro_course.marks.attempts import Attempt, Stamp
from retro_course.marks.changes import MarkedWork, text_digest
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import Entry, LessonGradebook
from retro_course.marks.results import Result, cell_key
from retro_course.release.course import Course


def take_over(course: Course, lessons: list[str]) -> None:
    """No mark or flag changes."""
    directory = course.directory()
    has_changed = False
    with course.gradebook() as database:
        for lesson in lessons:
            try:
                gradebook = LessonGradebook(database, lesson)
            except MissingEntry:  # the lesson has not been released
                continue
            if _take_over(gradebook, Folders(directory, lesson)):
                has_changed = True
    if has_changed:
        course.back_up()  # so that the newest backup, too, says what its manual marks were given for


def _take_over(gradebook: LessonGradebook, folders: Folders) -> bool:
    """Returns whether the gradebook changed."""
    known = {student for student, review in gradebook.reviews() if review.work}
    unknown = gradebook.times().keys() - known
    for student in sorted(folders.students() | unknown):
        result = Result.read(folders.autograded(student))  # this also refuses a later format, before any change
        if result and result.version == 1 and not Attempt.kept(folders.attempt(student)):
            _keep_repaired_copy(result, folders)
        if student not in unknown:
            continue
        with gradebook.entry(student) as entry:
            assert entry
            if result is None:
                entry.review.work = _work_in_notebooks(entry, gradebook, folders.autograded(student))
            elif result.version == 1:
                _take_over_result(entry, result)
            else:  # the gradebook is older than these files, which cannot say what its marks were for
                entry.review.work = MarkedWork()
    gradebook.commit()
    return bool(unknown)


def _take_over_result(entry: Entry, result: Result) -> None:
    review = entry.review
    review.work = MarkedWork.of(result, "")
    review.digest = result.digest
    findings = [review.finding(text) for text in result.flags]
    if result.refusal:
        findings.append(review.refusal(result.refusal))
    if review.flagged_by_hand:  # as far as the review knew: in fact these are the reasons, if there are any
        review.doubts += findings
        review.flagged_by_hand = not findings
    review.causes += [finding.cause for finding in findings]


def _work_in_notebooks(entry: Entry, gradebook: LessonGradebook, folder: Path) -> MarkedWork:
    work = MarkedWork()
    for key, row in entry.grades.items():
        if row.auto_score is not None:
            work.scores[key] = row.auto_score
            work.points[key] = gradebook.points[key]
    for path in folder.glob("*.ipynb"):
        notebook = _read(path)
        for cell in filter(utils.is_solution, notebook.cells if notebook else []):
            if utils.compute_checksum(cell) != cell.metadata.nbgrader.get("checksum"):
                work.answers[cell_key(path.stem, cell.metadata.nbgrader.grade_id)] = text_digest(cell.source)
    return work


def _keep_repaired_copy(result: Result, folders: Folders) -> None:
    """Format 1 kept no originals. The autograded notebook has the student's cells, but none of their other files."""
    stamp = Stamp(time=result.time, has_answers=result.has_answers)
    attempt = Attempt(result.student, stamp, result.name, result.lms_id, notes=result.notes, refusal=result.refusal)
    answers = {mark.key: mark.answer for mark in result.marks if mark.answer}
    paths = [] if result.refusal else sorted(folders.autograded(result.student).glob("*.ipynb"))
    for path in paths:
        if notebook := _read(path):
            for cell in filter(utils.is_solution, notebook.cells):  # HTML and links in an answer were made harmless
                cell.source = answers.get(cell_key(path.stem, cell.metadata.nbgrader.grade_id), cell.source)
            attempt.files.append(File(path.name, json.dumps(notebook).encode(), 0))
    attempt.keep(folders.attempt(result.student))


def _read(path: Path) -> Any:
    """None if it is damaged."""
    try:
        return nbformat.reader.reads(path.read_text(encoding="utf-8"))
    except (ValueError, nbformat.ValidationError):
        return None
