"""A lesson's notebook, as the instructor wrote it and as students got it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import nbformat
from nbgrader import utils

from retro_course.grading.code import bound_names
from retro_course.student.settings import NOT_GRADED
from retro_gamer._support.errors import RetroGamerError

Role = Literal["test", "answer", "locked", "given", "skipped", "prose"]


class NotPython(RetroGamerError):
    pass


@dataclass
class Cell:
    id: str  # nbgrader's grade_id, or else the notebook's own id
    role: Role
    released: Any  # the cell as students got it
    source: str  # with hidden tests; never with solutions
    points: float | None = None
    heading: str = ""
    solution: str = ""  # of an answer in code
    names: set[str] = field(default_factory=set)  # what that is meant to define


@dataclass
class Notebook:
    name: str
    cells: list[Cell]
    metadata: Any


def grade_id(cell: Any) -> str | None:
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def read_notebook(released_path: Path, source_path: Path, saved: dict[str, Any]) -> Notebook:
    """`saved` is nbgrader's record of each cell, which has the hidden tests."""
    released = nbformat.read(released_path, 4)
    language = released.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise NotPython(
            f"{released_path.name} is in {language}.", "This command grades Python only.", "Use `nbgrader autograde`."
        )
    solutions = {grade_id(cell): cell.source for cell in nbformat.read(source_path, 4).cells}
    cells = []
    heading = ""
    for position, original in enumerate(released.cells):
        name = grade_id(original)
        cell = Cell(name or original.get("id") or f"cell-{position}", _role(original), original, original.source)
        if cell.role == "prose":
            heading = _last_heading(original.source) or heading
        cell.heading = heading
        if name in saved:
            original.metadata.nbgrader.checksum = saved[name].checksum
            cell.source = saved[name].source
        if utils.is_grade(original) or utils.is_task(original):
            cell.points = float(original.metadata.nbgrader.points)
        if cell.role == "answer" and original.cell_type == "code":
            cell.solution = solutions.get(name, "")
            cell.names = bound_names(cell.solution)
        cells.append(cell)
    return Notebook(released_path.stem, cells, released.metadata)


def _last_heading(markdown: str) -> str:
    headings = [line for line in markdown.splitlines() if line.startswith("#")]
    return headings[-1].strip("# ").replace("`", "") if headings else ""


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
