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
    SubmittedNotebook,
    TaskCell,
)

from retro_gamer.errors import RetroGamerError

KINDS = {
    "source_cells": (SourceCell, ("cell_type", "locked", "source", "checksum")),
    "grade_cells": (GradeCell, ("cell_type", "max_score")),
    "solution_cells": (SolutionCell, ()),
    "task_cells": (TaskCell, ("cell_type", "max_score")),
}


def copy_lesson(scratch: Gradebook, gradebook: Gradebook, lesson: str) -> list[str]:
    """Make the gradebook's lesson match the one just generated in `scratch`, in one transaction. Returns remarks."""
    db, remarks = gradebook.db, []
    assignment = db.query(Assignment).filter_by(name=lesson).one_or_none() or gradebook.add_assignment(lesson)
    fresh = {notebook.name: notebook for notebook in scratch.find_assignment(lesson).notebooks}
    notebooks = {notebook.name: notebook for notebook in assignment.notebooks}
    for name in notebooks.keys() - fresh.keys():
        if assignment.submissions:
            raise RetroGamerError(
                f"{name}.ipynb is no longer in {lesson}.",
                "The gradebook holds submissions of it, and releasing without it would lose their marks.",
                "Put the notebook back under that name, or release the new one as a new lesson.",
            )
        gradebook.remove_notebook(name, lesson)
    for name, source in fresh.items():
        notebook = notebooks.get(name)
        if notebook is None:
            notebook = Notebook(name=name, assignment=assignment)
            db.add(notebook)
            db.add_all([SubmittedNotebook(notebook=notebook, assignment=each) for each in assignment.submissions])
        notebook.kernelspec = source.kernelspec
        if removed := _copy_cells(db, source, notebook):
            remarks.append(f"Cells removed from {name} had manual marks or comments: {', '.join(removed)}.")
    if remarks and (path := gradebook.engine.url.database) and Path(path).is_file():
        backup = shutil.copy(path, Path(path).with_suffix(f".{datetime.now():%Y%m%d-%H%M%S}.db"))
        remarks.append(f"The gradebook as it was, with those marks, is in {backup}.")
    db.commit()
    return remarks


def _copy_cells(db: Any, source: Notebook, notebook: Notebook) -> list[str]:
    """Returns the removed cells that a person had marked or commented on."""
    marked = []
    with db.no_autoflush:
        for kind, (Cell, fields) in KINDS.items():
            existing = {cell.name: cell for cell in getattr(notebook, kind)}
            for fresh in getattr(source, kind):
                cell = existing.pop(fresh.name, None)
                if cell is None:
                    db.add(cell := Cell(name=fresh.name, notebook=notebook))
                    if Cell in (GradeCell, TaskCell):
                        db.add_all([Grade(cell=cell, notebook=each) for each in notebook.submissions])
                    if Cell in (SolutionCell, TaskCell):
                        db.add_all([Comment(cell=cell, notebook=each) for each in notebook.submissions])
                for name in fields:
                    setattr(cell, name, getattr(fresh, name))
            for cell in existing.values():
                grades, comments = getattr(cell, "grades", []), getattr(cell, "comments", [])
                if any(g.manual_score is not None or g.extra_credit for g in grades) or any(
                    c.manual_comment for c in comments
                ):
                    marked.append(cell.name)
                for row in [*grades, *comments, cell]:
                    db.delete(row)
    return sorted(set(marked))
