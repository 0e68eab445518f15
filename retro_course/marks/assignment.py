"""Bring a lesson in the gradebook up to date, keeping every submission, manual mark and comment."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.api import (
    Assignment,
    Comment,
    Grade,
    Gradebook,
    GradeCell,
    Notebook,
    SolutionCell,
    SourceCell,
    SubmittedAssignment,
    SubmittedNotebook,
    TaskCell,
)
from sqlalchemy import select

from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import cell_key
from retro_course.marks.review import points_doubt
from retro_gamer._support.errors import RetroGamerError

KINDS = {
    "source_cells": (SourceCell, ("cell_type", "locked", "source", "checksum")),
    "grade_cells": (GradeCell, ("cell_type", "max_score")),
    "solution_cells": (SolutionCell, ()),
    "task_cells": (TaskCell, ("cell_type", "max_score")),
}


def copy_lesson(scratch: Gradebook, gradebook: Gradebook, lesson: str) -> list[str]:
    """Make the gradebook's lesson match the one just generated in `scratch`, in one transaction. Returns remarks."""
    db = gradebook.db
    assignment = db.query(Assignment).filter_by(name=lesson).one_or_none() or gradebook.add_assignment(lesson)
    submissions = db.scalars(select(SubmittedAssignment.id).filter_by(assignment_id=assignment.id)).all()
    fresh = {notebook.name: notebook for notebook in scratch.find_assignment(lesson).notebooks}
    notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
    old_points = _points(assignment.notebooks)
    for name in notebooks.keys() - fresh.keys():
        if submissions:
            raise RetroGamerError(
                f"{name}.ipynb is no longer in {lesson}.",
                "The gradebook holds submissions of it, and releasing without it would lose their marks.",
                "Put the notebook back under that name, or release the new one as a new lesson.",
            )
        gradebook.remove_notebook(name, lesson)
    remarks = []
    for name, source in fresh.items():
        if marked := _marked_cells_removed(notebooks.get(name), source):
            remarks.append(f"Cells removed from {name} had manual marks or comments: {', '.join(marked)}.")
    path = Path(gradebook.engine.url.database or "")
    if remarks and path.is_file():
        backup = shutil.copy(path, path.with_suffix(f".{datetime.now():%Y%m%d-%H%M%S-%f}.db"))
        remarks.append(f"The gradebook as it was, with those marks, is in {backup}.")
    for name, source in fresh.items():
        notebook = notebooks.get(name)
        if notebook is None:
            notebook = Notebook(name=name, assignment=assignment)
            db.add(notebook)
            db.add_all([SubmittedNotebook(notebook=notebook, assignment_id=each) for each in submissions])
            db.flush()
        notebook.kernelspec = source.kernelspec
        _copy_cells(db, source, notebook)
    new_points = _points(scratch.find_assignment(lesson).notebooks)
    repriced = [key for key, points in new_points.items() if old_points.get(key, points) != points]
    if submissions and repriced:
        db.flush()
        db.expire_all()
        remarks += _flag_manual_marks(LessonGradebook(gradebook, lesson), repriced)
    db.commit()
    return remarks


def _points(notebooks: list[Notebook]) -> dict[str, float]:
    return {
        cell_key(notebook.name, cell.name): cell.max_score
        for notebook in notebooks
        for cell in notebook.grade_cells + notebook.task_cells
    }


def _flag_manual_marks(gradebook: LessonGradebook, repriced: list[str]) -> list[str]:
    """A mark that was given out of other points no longer means what it did, unless it is 0."""
    count = 0
    for student in gradebook.times():
        with gradebook.entry(student) as entry:
            assert entry
            for key, row in entry.grades.items():
                if key in repriced and row.manual_score:
                    entry.review.add(points_doubt(key, row.manual_score, gradebook.points[key]))
                    count += 1
    return [f"Points have changed under {count} manual marks, which are now flagged."] if count else []


def _marked_cells_removed(notebook: Notebook | None, source: Notebook) -> list[str]:
    marked = set()
    for kind in KINDS:
        staying = {cell.name for cell in getattr(source, kind)}
        for cell in getattr(notebook, kind, []):
            if cell.name in staying:
                continue
            has_marks = any(grade.manual_score is not None or grade.extra_credit for grade in _rows(cell, "grades"))
            if has_marks or any(comment.manual_comment for comment in _rows(cell, "comments")):
                marked.add(cell.name)
    return sorted(marked)


def _rows(cell: Any, name: str) -> list[Any]:
    """A cell's grades or comments. Not every kind of cell has both."""
    return getattr(cell, name, None) or []


def _copy_cells(db: Any, source: Notebook, notebook: Notebook) -> None:
    submitted = db.scalars(select(SubmittedNotebook.id).filter_by(notebook_id=notebook.id)).all()
    with db.no_autoflush:
        for kind, (Cell, fields) in KINDS.items():
            existing = {cell.name: cell for cell in getattr(notebook, kind)}
            for fresh in getattr(source, kind):
                cell = existing.pop(fresh.name, None)
                if cell is None:
                    cell = Cell(name=fresh.name, notebook=notebook)
                    db.add(cell)
                    if Cell in (GradeCell, TaskCell):
                        db.add_all([Grade(cell=cell, notebook_id=each) for each in submitted])
                    if Cell in (SolutionCell, TaskCell):
                        db.add_all([Comment(cell=cell, notebook_id=each) for each in submitted])
                for name in fields:
                    setattr(cell, name, getattr(fresh, name))
            for cell in existing.values():
                for row in [*_rows(cell, "grades"), *_rows(cell, "comments"), cell]:
                    db.delete(row)
