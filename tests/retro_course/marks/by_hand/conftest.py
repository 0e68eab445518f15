"""A small class that is graded once, and is ready to mark."""

import shutil
from contextlib import chdir

import pytest
from support.classroom import DOUBLE
from support.small_course import NEARLY, SmallCourse

PAGE = """# Plain

### Question 1 (4 marks)

Cell: `why`. Shown with: `double`.

| Key | Marks | Comment |
|---|---|---|
| 1 | 3 | A cause. |
| 2 | 1 | An *example*. |
| 3 | 0 | That is only the question again. |

Be kind.

## After
"""
HOSTILE = "<img src=x onerror='window.hacked=1'><script>window.hacked=1</script> **cats** $\\href{javascript:x}{y}$"
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture(scope="session")
def graded_template(small_template, tmp_path_factory):
    course = SmallCourse(shutil.copytree(small_template.top, tmp_path_factory.mktemp("graded") / "course"))
    (course.top / "course/plain.md").write_text(PAGE)
    pasted = {"source": "Doubling adds. ![it](attachment:a.png)", "attachments": {"a.png": {"image/png": DOT}}}
    work = {
        "ann": course.notebook(why="Since twice is two times."),
        "bob": course.notebook(why=HOSTILE),
        "cat": course.notebook(why="Since twice is two times!"),
        "dan": course.blank().set("double", DOUBLE),
        "eve": course.notebook().swap("why", lambda cell: [cell | pasted]).after("why", "And more.", kind="markdown"),
        "fay": course.notebook(why="since twice is two times.").swap("double", lambda c: [c, c | {"source": NEARLY}]),
    }
    with chdir(course.top):
        course.grade(course.hand_in("class", {f"{name}/plain.ipynb": each for name, each in work.items()}))
    return course


@pytest.fixture
def graded(graded_template, tmp_path, monkeypatch):
    """dan's answer is blank, and fay is flagged for two versions of her code."""
    course = SmallCourse(shutil.copytree(graded_template.top, tmp_path / "my course"))
    monkeypatch.chdir(course.top)
    return course
