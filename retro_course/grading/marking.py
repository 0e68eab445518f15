"""Grade one student, start to finish. This part can run on a Dask worker: it touches no gradebook and no course."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from retro_course.grading import limits
from retro_course.grading.autograded import autograded_notebook
from retro_course.grading.cells import Notebook
from retro_course.grading.choose import OtherLesson, choose, is_notebook
from retro_course.grading.judges import judge
from retro_course.grading.lesson import Lesson
from retro_course.grading.pieces import Piece, is_edited
from retro_course.grading.plan import Plan
from retro_course.grading.sandbox import why_no_sandbox
from retro_course.grading.scoring import Scorer
from retro_course.grading.task import NotTheStudents, Step, Task
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File
from retro_course.marks.results import Result

SECRET = "submission_secret.txt"
RECEIPTS = ("timestamp.txt", SECRET)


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
    by_name = {PurePosixPath(file.path).name: file.content for file in job.files}
    graded = Graded(result, receipts={name: by_name[name] for name in RECEIPTS if name in by_name})
    if result.refusal:
        return graded
    refusals: list[Refused] = []
    for notebook in job.lesson.notebooks:
        try:
            graded.notebooks[notebook.name] = _grade_notebook(job, notebook)
        except Refused as refusal:
            refusals.append(refusal)
        except Exception as error:  # whatever it is, it must not stop the rest of the class
            why = str(error) if isinstance(error, NotTheStudents) else f"{type(error).__name__}: {error}"
            refusals.append(Refused(f"The grader failed on it, and the next run will try again. {why}"))
            result.digest = ""
    if graded.notebooks:
        result.flags += map(str, refusals)
        return graded
    result.refusal = str(refusals[0])
    if isinstance(refusals[0], OtherLesson):
        graded.other_lesson = refusals[0].lesson
    return graded


def _grade_notebook(job: Job, notebook: Notebook) -> str:
    """Fills in the job's result, and returns the notebook for Formgrader."""
    lesson = job.lesson
    result = job.result
    plan = lesson.plans[notebook.name]
    repair = choose(job.files, lesson, notebook)
    files = _files_beside(repair.file, job.files)
    steps = {}
    for piece in repair.pieces:
        step = _step(piece, plan)
        if step:
            steps[piece] = step
    task = Task(
        list(steps.values()),
        files,
        lesson.files,
        plan.worker_files,
        plan.imports,
        job.hidden,
        job.seconds,
        limits.WAIT_SECONDS,
    )
    ran = dict(zip(steps, judge(task), strict=True))
    own_files = {name: content for name, content in files.items() if name not in lesson.files}
    result.marks += Scorer(notebook.name, repair, steps, ran, own_files).marks()
    result.notes += repair.notes
    result.flags += repair.flags
    result.no_sandbox = why_no_sandbox()
    return autograded_notebook(notebook, repair.pieces, ran, files)


def _files_beside(notebook: File, files: list[File]) -> dict[str, bytes]:
    folder = PurePosixPath(notebook.path.replace(".ipynb_checkpoints/", "")).parent
    beside = [file for file in files if not is_notebook(file) and PurePosixPath(file.path).is_relative_to(folder)]
    return {str(PurePosixPath(file.path).relative_to(folder)): file.content for file in beside}


def _step(piece: Piece, plan: Plan) -> Step | None:
    if piece.kind != "code":
        return None
    if piece.cell is None:
        return Step("added", piece.source)
    step = plan.steps.get(piece.cell.id)
    if step and step.role == "answer":
        return replace(step, for_worker=piece.source)
    if step and step.role == "given" and is_edited(piece):
        return replace(step, role="added", for_worker=piece.source)
    return step
