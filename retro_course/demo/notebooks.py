"""Generated students' notebooks, with common mistakes."""

import json
import random
from typing import Any

from autograder.notebook.stamp import is_answer
from retro_course.release.course import Course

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
    (0.25, "gamma**t * reward", "gamma * reward"),  # lessons 1 and 2
    (0.20, "total += probability\n", "total = probability\n"),
    (0.25, "(reward + gamma * future)", "(reward + future)"),
]


def worked_notebook(course: Course, lesson: str) -> dict[str, Any]:
    """The student version with the solutions typed in."""
    notebook = json.loads((course.released / lesson / f"{lesson}.ipynb").read_bytes())
    source = json.loads((course.sources / lesson / f"{lesson}.ipynb").read_bytes())
    solutions = {cell["id"]: cell["source"] for cell in source["cells"]}
    for cell in notebook["cells"]:
        if is_answer(cell):
            cell["source"] = [line for line in solutions[cell["id"]] if " SOLUTION" not in line]
        cell["source"] = "".join(cell["source"])
    return notebook


def student_notebook(course: Course, number: int, lesson: str) -> dict[str, Any]:
    notebook = worked_notebook(course, lesson)
    luck = random.Random(number)
    for chance, right, wrong in MISTAKES:
        if luck.random() < chance:
            for cell in filter(is_answer, notebook["cells"]):
                cell["source"] = cell["source"].replace(right, wrong)
    return notebook
