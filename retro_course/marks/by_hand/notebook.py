"""The notebook that an instructor opens to mark a lesson."""

from pathlib import Path

import nbformat

from retro_course.marks.folders import Folders
from retro_course.release.course import Course
from retro_course.student.folder import KERNELSPEC
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically

CODE = """from retro_course.marks.by_hand.widget import Marking
Marking({lesson!r})  # Press Shift+Enter to start."""


def require_graded(course: Course, lesson: str) -> None:
    if not Folders(course.directory(), lesson).students():
        raise RetroGamerError(
            f"Nothing of {lesson} has been graded yet.",
            "Answers are marked by hand once the grader has found them.",
            f"Run `retro-course grade {lesson} PATH`.",
        )


def marking_notebook(course: Course, lesson: str) -> Path:
    """It is made if it is not there."""
    path = course.top / "course" / "marking" / f"{lesson}.ipynb"
    if not path.exists():
        cell = nbformat.v4.new_code_cell(CODE.format(lesson=lesson), metadata={"deletable": False})
        notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPEC})
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, nbformat.writes(notebook).encode())
    return path
