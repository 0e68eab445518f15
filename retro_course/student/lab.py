"""Give the student their own copies of the lessons, and a welcome page that links to them."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import nbformat

from autograder.notebook.copies import LessonCopy
from autograder.notebook.stamp import Cell, read_notebook
from retro_course.student.folder import FOLDER, KERNELSPEC, Folder, copy_missing, lessons_in, put_first
from retro_course.student.stray_work import rescue_stray_work
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically

WELCOME = Path(__file__).with_name("welcome.md")
HOW_A_LESSON_WORKS = Path(__file__).with_name("how_a_lesson_works.md")
PAGE = "Welcome.ipynb"


def prepare_work(course: Folder, take_corrections: bool = False) -> list[str]:
    """Fill work/. A notebook that the student has written in changes only when they ask. Returns remarks."""
    course.work.mkdir(exist_ok=True)
    remarks = rescue_stray_work(course)
    for lesson in lessons_in(course.released):
        copy = LessonCopy(course.top, lesson)
        copy_missing(copy.published, copy.own)
        for name in copy.corrected():
            if copy.is_untouched(name):
                remarks += copy.take_correction(name)
            elif take_corrections:
                remarks += [f"{name} has the correction, and your answers.", *copy.take_correction(name)]
            else:
                remarks.append(f"{name} has been corrected. Run its first cell, and press Take the correction.")
    _write_welcome(course, remarks)
    return remarks


def open_in_jupyterlab(course: Folder, notebook: Path, options: Sequence[str]) -> None:
    """Runs until the server is stopped."""
    os.chdir(course.top)
    os.environ[FOLDER] = str(course.top)
    put_first("JUPYTER_CONFIG_PATH", Path(__file__).with_name("jupyter"))  # turns on server.py, however we got here
    from jupyterlab.labapp import LabApp

    page = quote(notebook.relative_to(course.top).as_posix())
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    LabApp.launch_instance(argv=[f"--LabApp.default_url=/lab/tree/{page}", *as_root, *options])


def _write_welcome(course: Folder, remarks: list[str]) -> None:
    page = course.work / PAGE
    if page.exists() and [cell.get("id") for cell in _cells(page)] != ["welcome"]:
        return  # the student has made it their own
    lines = []
    for lesson in lessons_in(course.released):
        for notebook in sorted((course.released / lesson).glob("*.ipynb")):
            title = title_in(notebook.read_bytes()) or notebook.stem
            lines.append(f"- [{title}]({quote(lesson)}/{quote(notebook.name)})")
    lines += [f"\n**{remark}**" for remark in remarks]
    how = HOW_A_LESSON_WORKS.read_text(encoding="utf-8")
    text = WELCOME.read_text(encoding="utf-8").format(lessons="\n".join(lines), how_a_lesson_works=how)
    if [cell["source"] for cell in _cells(page)] == [text]:
        return  # it may be open, and JupyterLab would ask about a file that has changed
    cell = nbformat.v4.new_markdown_cell(text, id="welcome", metadata={"editable": False, "deletable": False})
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPEC})
    write_atomically(page, nbformat.writes(notebook).encode())


def _cells(notebook: Path) -> list[Cell]:
    try:
        return read_notebook(notebook)["cells"]
    except (FileNotFoundError, RetroGamerError):
        return []


def title_in(notebook: bytes) -> str:
    """Its first heading, if it has one."""
    try:
        prose = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "markdown"]
    except (ValueError, KeyError, TypeError):
        return ""
    lines = "\n".join(prose).splitlines()
    return next((line[2:] for line in lines if line.startswith("# ")), "")
