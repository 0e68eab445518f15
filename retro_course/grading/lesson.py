"""The instructor's side of a lesson: its cells, its tests and their points."""

import hashlib
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from nbgrader.api import Gradebook

from retro_course.grading.cells import Notebook, read_notebook
from retro_course.grading.needs_torch import require_torch_if_needed
from retro_course.grading.other_lessons import Signs, read_signs
from retro_course.grading.plan import Plan, make_plan
from retro_course.grading.sandbox import TOP
from retro_course.grading.trial import Findings, Trial
from retro_course.marks.assignment import copy_lesson
from retro_course.release.course import Course
from retro_course.release.generate import generated
from retro_course.release.shipped import is_as_shipped

# What can change a mark, besides the lesson and the submission.
OUR_CODE = ["autograder/**/*.py", "retro_gamer/**/*.py", "retro_gamer/**/*.toml", "retro_course/grading/*.py"]
LIBRARIES = ["gymnasium", "ipython", "numpy", "pillow", "retro-games", "scipy", "torch"]


@dataclass
class Lesson:
    name: str
    notebooks: list[Notebook]
    plans: dict[str, Plan]  # by notebook
    files: dict[str, bytes]  # the instructor's other files, as released
    signs: Signs
    digest: str
    remarks: list[str]
    findings: Findings  # from trying the instructor's own solution; the remarks have them too


def load_lesson(course: Course, name: str, seconds: float) -> Lesson:
    """Read the source as it is now, and bring the gradebook's copy of the tests up to date."""
    with generated(course, name) as (folder, scratch):
        lesson = read_lesson(course, folder, scratch, seconds)
        with course.gradebook() as gradebook:
            lesson.remarks += copy_lesson(scratch, gradebook, name)
    return lesson


def read_lesson(course: Course, folder: Path, scratch: Gradebook, seconds: float) -> Lesson:
    """`folder` and `scratch` are what `generated` gave. `seconds` is the limit for one cell."""
    name = folder.name
    notebooks = []
    for path in sorted(folder.glob("*.ipynb")):
        saved = {cell.name: cell for cell in scratch.find_notebook(path.stem, name).source_cells}
        notebooks.append(read_notebook(path, course.sources / name / path.name, saved))
    others = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".ipynb"]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in others}
    plans = {notebook.name: make_plan(notebook.cells, files) for notebook in notebooks}
    require_torch_if_needed(name, plans.values())
    is_shipped = is_as_shipped(course.sources / name)
    findings = Findings()
    for notebook in notebooks:
        plan = plans[notebook.name]
        if not (is_shipped and _only_uses_checks(plan)):  # a course's header or footer may add tests
            Trial(notebook, plan, findings).run(files, seconds, course.top)
    signs = read_signs([course.sources, course.released])
    remarks = findings.faults + findings.remarks + findings.forgeable
    return Lesson(name, notebooks, plans, files, signs, _digest(notebooks, plans, files), remarks, findings)


def _only_uses_checks(plan: Plan) -> bool:
    return all(step.only_checks and not step.in_worker for step in plan.steps.values() if step.role == "test")


def _digest(notebooks: list[Notebook], plans: dict[str, Plan], files: dict[str, bytes]) -> str:
    cells = [
        (notebook.name, cell.id, cell.role, cell.source, cell.solution, cell.points)
        for notebook in notebooks
        for cell in notebook.cells
        if cell.role != "prose" or cell.points
    ]
    trials = [(step.in_worker, step.solution_fails) for plan in plans.values() for step in plan.steps.values()]
    modules = {line.split()[1].partition(".")[0] for plan in plans.values() for line in plan.imports}
    versions = [_version(name) for name in sorted({*LIBRARIES, *modules})]
    return hashlib.sha256(
        repr([cells, trials, files, versions, sys.version_info[:2], _our_code()]).encode()
    ).hexdigest()


@cache
def _version(distribution: str) -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(distribution)
    return ""


def _our_code() -> str:
    digest = hashlib.sha256()
    for pattern in OUR_CODE:
        for path in sorted(TOP.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()
