"""A generated class for lesson 3, with common mistakes and messy files."""

import json
import random
from pathlib import Path
from typing import Any

from retro_course.release.course import Course

LESSON = "03_q_learning"
NEXT_VALUES = "max(q_table.get((next_state, next_action), 0) for next_action in actions)"
MISTAKES = [  # how likely, and the edit to the solution that makes it
    (0.22, NEXT_VALUES, "q_table.get((next_state, action), 0)"),
    (0.15, "(target - old)", "target"),
    (0.10, NEXT_VALUES, f"max(0, {NEXT_VALUES})"),
    (0.18, "< epsilon", "> epsilon"),
    (0.08, "best = max", "best = min"),
    (0.25, "cells * (cells - 1)", "cells * cells"),
    (0.30, "if terminated:", "if terminated or truncated:"),
    (0.12, "            state = next_state\n", ""),
    (0.20, "return 0.1, 0.009", "return 0.1, 0.09"),
    (0.20, " * ~terminated", ""),  # these three are lesson 5's, for the benchmark
    (0.15, "next_state.copy()", "next_state"),
    (0.15, "torch.no_grad()", "torch.enable_grad()"),
]


def worked_notebook(course: Course, lesson: str) -> dict[str, Any]:
    """The student version with the solutions typed in."""
    notebook = json.loads((course.released / lesson / f"{lesson}.ipynb").read_bytes())
    source = json.loads((course.sources / lesson / f"{lesson}.ipynb").read_bytes())
    solutions = {cell["id"]: cell["source"] for cell in source["cells"]}
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = [line for line in solutions[cell["id"]] if " SOLUTION" not in line]
        cell["source"] = "".join(cell["source"])
    return notebook


def student_notebook(course: Course, number: int, lesson: str = LESSON) -> dict[str, Any]:
    notebook = worked_notebook(course, lesson)
    luck = random.Random(number)
    for chance, right, wrong in MISTAKES:
        if luck.random() < chance:
            for cell in notebook["cells"]:
                cell["source"] = cell["source"].replace(right, wrong)
    return notebook


def write_class(course: Course, folder: Path, size: int = 24) -> Path:
    """Returns the roster, which has one more student than handed in."""
    blank = (course.released / LESSON / f"{LESSON}.ipynb").read_text(encoding="utf-8")
    for number in range(1, size + 1):
        notebook = student_notebook(course, number)
        cells = notebook["cells"]
        home = folder / f"demo-{number:02}"
        if number == 2:
            cells += [cell for cell in cells if cell["id"] == "update_q"]
        elif number == 3:
            notebook["cells"] = [{**cell, "metadata": {}, "id": f"new-{i}"} for i, cell in enumerate(cells)]
        elif number == 4:
            notebook["cells"] = [cell for cell in cells if cell["id"] != "update_q-visible"]
        text = json.dumps(notebook, indent=1)
        files = {
            5: {f"{LESSON} (1).ipynb": text, f"{LESSON}.ipynb": blank},
            6: {f"{LESSON}.ipynb": text[: len(text) // 2]},
            7: {f"{LESSON}.ipynb": blank},
        }.get(number, {f"{LESSON}.ipynb": text})
        home.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (home / name).write_text(content, encoding="utf-8")
    roster = folder / "roster.csv"
    roster.write_text("id\n" + "".join(f"demo-{number:02}\n" for number in range(1, size + 2)))
    return roster
