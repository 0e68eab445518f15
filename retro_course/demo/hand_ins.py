"""Three weeks of what a generated class hands in, each by another route, and its class lists."""

import json
import zipfile
from pathlib import Path
from typing import Any

from retro_course.demo.notebooks import student_notebook
from retro_course.demo.written import write_answers
from retro_course.marks.spreadsheet import write_csv
from retro_course.release.course import Course

WEEK_1, WEEK_2, WEEK_3 = "01_frozen_lake", "02_bellman", "03_q_learning"
HANDING_IN = range(1, 25)
ENROLLED = range(1, 26)
LATE = (8, 9)
BY_EMAIL = 23


def login(number: int) -> str:
    return f"demo-{number:02}"


def notebook_of(course: Course, number: int, lesson: str) -> dict[str, Any]:
    notebook = student_notebook(course, number, lesson)
    write_answers(notebook, json.loads(_blank(course, lesson)), number)
    return notebook


def write_canvas_export(path: Path) -> None:
    rows: list[list[object]] = [["Student", "ID", "SIS Login ID", "Section"], ["Points Possible", "", "", ""]]
    rows += [[f"{number:02}, Demo", 1000 + number, login(number), "Demo"] for number in ENROLLED]
    write_csv(path, rows)


def write_pairs(path: Path) -> None:
    rows = [[login(number), f"Demo {number:02}", f"Pair {(number + 1) // 2}"] for number in ENROLLED]
    write_csv(path, [["username", "name", "group"], *rows])


def write_canvas_download(course: Course, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as download:
        for number in HANDING_IN:
            name = f"{number:02}demo_{1000 + number}_{5000 + number}_{WEEK_1}.ipynb"
            download.writestr(name, json.dumps(notebook_of(course, number, WEEK_1)))


def write_pairs_work(course: Course, folder: Path, email: Path) -> None:
    """One of each pair hands in, except in the first, where both do."""
    for number in [*HANDING_IN[::2], 2]:
        home = email if number == BY_EMAIL else folder / login(number)
        _write(home, {f"{WEEK_2}.ipynb": json.dumps(notebook_of(course, number, WEEK_2))})


def write_messy_work(course: Course, folder: Path) -> None:
    blank = _blank(course, WEEK_3)
    for number in HANDING_IN:
        text = json.dumps(_damaged(notebook_of(course, number, WEEK_3), number), indent=1)
        files = {
            5: {f"{WEEK_3} (1).ipynb": text, f"{WEEK_3}.ipynb": blank},
            6: {f"{WEEK_3}.ipynb": text[: len(text) // 2]},
            7: {f"{WEEK_3}.ipynb": blank},
        }.get(number, {f"{WEEK_3}.ipynb": text})
        files["timestamp.txt"] = "2026-10-17 18:00:00 UTC" if number in LATE else "2026-10-16 18:00:00 UTC"
        _write(folder / login(number), files)


def _damaged(notebook: dict[str, Any], number: int) -> dict[str, Any]:
    cells = notebook["cells"]
    update_q = next(cell for cell in cells if cell["id"] == "update_q")
    if number == 2:  # a second try, in a copy of the cell
        cells.insert(cells.index(update_q), update_q | {"source": update_q["source"].replace("gamma *", "")})
    elif number == 3:
        notebook["cells"] = [{**cell, "metadata": {}, "id": f"new-{i}"} for i, cell in enumerate(cells)]
    elif number == 4:
        notebook["cells"] = [cell for cell in cells if cell["id"] not in ("update_q-visible", "values-spread")]
    return notebook


def _blank(course: Course, lesson: str) -> str:
    return (course.released / lesson / f"{lesson}.ipynb").read_text(encoding="utf-8")


def _write(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
