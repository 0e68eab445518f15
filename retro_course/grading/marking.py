"""Grade one student, start to finish. This is the part that runs on a worker: it touches no gradebook and no course."""

import math
import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from retro_course.grading.autograded import autograded_notebook
from retro_course.grading.choose import choose, is_notebook
from retro_course.grading.execute import Ran, execute
from retro_course.grading.lesson import Cell, Lesson
from retro_course.grading.repair import Piece, Repair
from retro_course.grading.sandbox import why_no_sandbox
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File
from retro_course.marks.results import Mark, Result


@dataclass
class Job:
    lesson: Lesson
    result: Result  # who it is, to be filled in
    files: list[File]
    seconds: float
    hidden: list[str]  # paths that the sandbox must cover


@dataclass
class Graded:
    result: Result
    notebooks: dict[str, str] = field(default_factory=dict)  # a name -> the notebook for Formgrader
    receipts: dict[str, bytes] = field(default_factory=dict)  # the exchange's own files, which feedback needs
    other_lesson: str = ""  # it was refused because it is work on this other lesson


def grade(job: Job) -> Graded:
    result = job.result
    names = ("timestamp.txt", "submission_secret.txt")
    graded = Graded(
        result, receipts={name: f.content for f in job.files if (name := PurePosixPath(f.path).name) in names}
    )
    if result.refusal:
        return graded
    refusals = []
    for notebook in job.lesson.notebooks:
        try:
            repair = choose(job.files, notebook)
            folder = PurePosixPath(repair.file.path.replace(".ipynb_checkpoints/", "")).parent
            beside = [f for f in job.files if not is_notebook(f) and PurePosixPath(f.path).is_relative_to(folder)]
            files = {str(PurePosixPath(f.path).relative_to(folder)): f.content for f in beside} | job.lesson.files
            ran = execute(repair.pieces, files, job.seconds, job.hidden)
            graded.notebooks[notebook.name] = autograded_notebook(notebook, repair.pieces, ran)
            result.marks += _marks(notebook.name, repair, ran)
            result.notes += repair.notes
            result.flags += repair.flags
            result.no_sandbox = why_no_sandbox()
        except Refused as refusal:
            refusals.append(str(refusal))
        except Exception as error:  # whatever it is, it must not stop the rest of the class
            refusals.append(f"The grader failed on it: {type(error).__name__}: {error}")
            result.digest = ""  # so that it is tried again
    if graded.notebooks:
        result.flags += refusals
    else:
        result.refusal = refusals[0]
    return graded


def _marks(notebook: str, repair: Repair, results: dict[Piece, Ran]) -> list[Mark]:
    marks, answers = [], repair.answers
    for piece in repair.pieces:
        cell, ran = piece.cell, results.get(piece, Ran())
        if ran.stopped:
            repair.notes.append(f"{f'The cell {cell.id}' if cell else 'An added cell'}: {ran.error}")
        if cell and cell.role == "answer":
            score = 0.0 if cell.points is not None and cell.id not in answers else None
            error = "" if "NotImplementedError" in ran.error else ran.error
            marks.append(
                Mark(notebook, cell.id, "answer", cell.heading, cell.points, score, error, answers.get(cell.id, ""))
            )
        elif cell and cell.role == "test":
            marks.append(_test_mark(notebook, cell, ran, repair))
        elif cell and cell.points is not None:
            marks.append(Mark(notebook, cell.id, "task", cell.heading, cell.points))
        elif cell and cell.role == "locked" and "ModuleNotFoundError" in ran.error:
            repair.flags.append(f"The instructor's cell {cell.id} failed: {ran.error.splitlines()[0]}")
    if replaced := sorted({str(name) for ran in results.values() for name in ran.replaced}):
        repair.notes.append(f"It redefines {', '.join(replaced)}, which the tests use. They ran with the instructor's.")
    return marks


def _test_mark(notebook: str, cell: Cell, ran: Ran, repair: Repair) -> Mark:
    points, hidden = cell.points or 0.0, cell.source.strip() != cell.released.source.strip()
    mark = Mark(notebook, cell.id, "test", cell.heading, points, 0.0, ran.error, hidden=hidden)
    mark.exercise, mark.mistake, mark.says, mark.hint = ran.exercise, ran.mistake, ran.says, ran.hint
    if ran.never_ran:
        mark.score = None
        repair.flags.append(f"The notebook ran out of time before the test {cell.id}.")
    elif ran.passed and ran.credit is not None and not (math.isfinite(ran.credit) and 0 <= ran.credit <= points):
        mark.score = None
        repair.flags.append(f"The test {cell.id} ends with {ran.credit:g}, which is not a mark from 0 to {points:g}.")
    elif ran.passed:
        mark.score = points if ran.credit is None else ran.credit
    elif not ran.exercise and not ran.stopped:  # a check's own report never shows a hidden case, but an exception may
        lines = cell.source.splitlines()
        line = lines[ran.line - 1] if 0 < ran.line <= len(lines) else None
        after_hidden = re.search(r"BEGIN HIDDEN TESTS", "\n".join(lines[: ran.line]))
        if "NotImplementedError" in ran.error.partition("\n")[0]:
            mark.message, mark.mistake, mark.says = "Not written yet.", "not-written", "not written yet."
        elif hidden and (line is None or after_hidden or line not in cell.released.source.splitlines()):
            mark.message = "A hidden test failed."
        elif line:
            mark.message = f"{line.strip()}\n{ran.error}"
    return mark
