"""Give the student their own copies of the lessons, and a welcome page that links to them."""

from pathlib import Path
from urllib.parse import quote

import nbformat

from retro_course.student.folder import KERNELSPEC, Folder, copy_missing, lessons_in

WELCOME = Path(__file__).with_name("welcome.md")


def prepare_work(course: Folder) -> Path:
    """Fill work/, never replacing a student's file. Returns the welcome page."""
    links = []
    for lesson in lessons_in(course.released):
        copy_missing(course.released / lesson, course.work / lesson)
        for notebook in sorted((course.released / lesson).glob("*.ipynb")):
            links.append(f"- [{title_of(notebook)}]({quote(lesson)}/{quote(notebook.name)})")
    page = course.work / "Welcome.ipynb"
    if not page.exists() or [cell.get("id") for cell in _cells(page)] == ["welcome"]:  # still only ours
        text = WELCOME.read_text(encoding="utf-8").format(lessons="\n".join(links))
        cell = nbformat.v4.new_markdown_cell(text, id="welcome", metadata={"editable": False, "deletable": False})
        course.work.mkdir(exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNELSPEC}), page)
    return page


def _cells(notebook: Path) -> list[nbformat.NotebookNode]:
    try:
        return nbformat.read(notebook, 4).cells
    except (ValueError, nbformat.ValidationError):
        return []


def title_of(notebook: Path) -> str:
    lines = (line for cell in _cells(notebook) if cell.cell_type == "markdown" for line in cell.source.splitlines())
    return next((line[2:] for line in lines if line.startswith("# ")), notebook.stem)
