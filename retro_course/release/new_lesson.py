"""`new`: a working lesson and its teaching page, from the template, for an instructor to edit."""

import json
import re
import tempfile
from pathlib import Path

from autograder.notebook.stamp import digest
from retro_course.release.course import Course
from retro_course.release.lesson_names import check_name, plain_form

TEMPLATE = Path(__file__).with_name("templates") / "lesson"
NEXT_STEPS = """Made {name}. It works as it is, and these are yours to edit:

  source_notebooks/{name}/{name}.ipynb
      The lesson, with its solutions and hidden tests.
  source_notebooks/{name}/{module}.py
      Its check: the cases, the rule and the mistakes. Students get this file.
  course/{name}.md
      The teaching page, with the written question's rubric.

To edit the notebook, run `retro-course lab`, and open it from the file browser.
Then run `retro-course release {name}`, which tries your solution against your tests.
docs/writing-a-lesson.md has more kinds of check."""


def make_lesson(course: Course, name: str) -> list[str]:
    """Whole or not at all. Returns what to tell the instructor."""
    remarks = check_name(course, name)
    page = course.teaching_page(name)
    page.parent.mkdir(exist_ok=True)
    course.sources.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=course.sources, prefix=".new-") as beside:
        staged = Path(beside, name)
        staged.mkdir()
        (staged / f"{name}.ipynb").write_bytes(_notebook(name))
        (staged / f"{_module(name)}.py").write_bytes(_filled_in("checks.py", name))
        page.touch(exist_ok=False)
        try:
            page.write_bytes(_filled_in("teaching_page.md", name))
            staged.rename(course.sources / name)
        except BaseException:
            page.unlink()
            raise
    return [NEXT_STEPS.format(name=name, module=_module(name)), *remarks]


def _module(name: str) -> str:
    """A lesson's name may start with a digit, and a module's may not."""
    return f"checks_{plain_form(name)}"


def _title(name: str) -> str:
    """16_reward_shaping gives "Lesson 16: Reward shaping"."""
    numbered = re.fullmatch(r"0*(\d+[a-z]?)_(.+)", name)
    subject = numbered[2] if numbered else name
    subject = subject[0].upper() + subject[1:].replace("_", " ")
    return f"Lesson {numbered[1]}: {subject}" if numbered else subject


def _filled_in(template: str, name: str) -> bytes:
    """The template's blanks are plain words, so that its code is valid Python."""
    text = (TEMPLATE / template).read_text(encoding="utf-8")
    blanks = {"lesson_module": _module(name), "lesson_name": name, "lesson_title": _title(name)}
    return re.sub("|".join(blanks), lambda blank: blanks[blank[0]], text).encode()


def _notebook(name: str) -> bytes:
    """Cells that nbgrader does not name get ids of this lesson's own, by which the grader tells lessons apart."""
    notebook = json.loads(_filled_in("lesson.ipynb", name))
    for cell in notebook["cells"]:
        if "nbgrader" not in cell["metadata"]:
            cell["id"] += f"-{digest(name.encode())[:8]}"
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()
