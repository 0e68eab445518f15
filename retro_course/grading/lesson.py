"""The instructor's side of a lesson: its cells, its tests and their points."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import nbformat
from nbgrader import utils

from retro_course.grading.code import bound_names
from retro_course.marks.assignment import copy_lesson
from retro_course.release.config import NOT_GRADED
from retro_course.release.course import PACKAGE, Course
from retro_course.release.release import generated
from retro_gamer.errors import RetroGamerError

Role = Literal["test", "answer", "locked", "given", "skipped", "prose"]


@dataclass
class Cell:
    id: str  # nbgrader's grade_id, or else the notebook's own id
    role: Role
    released: Any  # the cell as students got it
    source: str  # with hidden tests; never with solutions
    points: float | None = None
    names: set[str] = field(default_factory=set)  # what an answer is meant to define
    heading: str = ""


@dataclass
class Notebook:
    name: str
    cells: list[Cell]
    metadata: Any


@dataclass
class Lesson:
    name: str
    notebooks: list[Notebook]
    files: dict[str, bytes]  # the instructor's other files, as released
    digest: str
    remarks: list[str]


def load_lesson(course: Course, name: str) -> Lesson:
    """Read the source as it is now, and bring the gradebook's copy of the tests up to date."""
    with generated(course, name) as (folder, scratch), course.gradebook() as gradebook:
        remarks, notebooks = copy_lesson(scratch, gradebook, name), []
        for path in sorted(folder.glob("*.ipynb")):
            saved = {cell.name: cell for cell in scratch.find_notebook(path.stem, name).source_cells}
            notebooks.append(_notebook(path, nbformat.read(course.sources / name / path.name, 4), saved))
        others = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".ipynb"]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in others}
    checks = [
        path.read_bytes() for path in sorted([*PACKAGE.rglob("*.py"), *PACKAGE.parent.glob("autograder/**/*.py")])
    ]
    cells = [
        (n.name, c.id, c.role, c.source, c.points) for n in notebooks for c in n.cells if c.role != "prose" or c.points
    ]
    return Lesson(name, notebooks, files, hashlib.sha256(repr([cells, files, checks]).encode()).hexdigest(), remarks)


def grade_id(cell: Any) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def _notebook(path: Path, source: Any, saved: dict[str, Any]) -> Notebook:
    released = nbformat.read(path, 4)
    if (language := released.metadata.get("kernelspec", {}).get("language", "python")).lower() != "python":
        raise RetroGamerError(
            f"{path.name} is in {language}.", "This command grades Python only.", "Use `nbgrader autograde`."
        )
    solutions, cells, heading = {grade_id(cell): cell.source for cell in source.cells}, [], ""
    for i, cell in enumerate(released.cells):
        name, role = grade_id(cell), _role(cell)
        if role == "prose":
            heading = next(
                (line.strip("# ") for line in cell.source.splitlines()[::-1] if line.startswith("#")), heading
            )
        if name in saved:
            cell.metadata.nbgrader.checksum = saved[name].checksum
        points = float(cell.metadata.nbgrader.points) if utils.is_grade(cell) or utils.is_task(cell) else None
        names = bound_names(solutions.get(name, "")) if role == "answer" and cell.cell_type == "code" else set()
        text = saved[name].source if name in saved else cell.source
        cells.append(
            Cell(name or cell.get("id") or f"cell-{i}", role, cell, text, points, names, heading.replace("`", ""))
        )
    return Notebook(path.stem, cells, released.metadata)


def _role(cell: Any) -> Role:
    if utils.is_solution(cell):
        return "answer"
    if cell.cell_type != "code":
        return "prose"
    if utils.is_grade(cell):
        return "test"
    if {NOT_GRADED, "skip-execution"} & set(cell.metadata.get("tags", [])):
        return "skipped"
    return "locked" if utils.is_locked(cell) else "given"
