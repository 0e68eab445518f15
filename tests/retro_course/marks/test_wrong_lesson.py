"""Another lesson's work never touches this lesson's marks."""

import shutil

import pytest
from support.classroom import Work

from retro_course.demo.notebooks import worked_notebook
from retro_course.release.course import EDITION, Course

pytestmark = pytest.mark.slow
OTHER = "02_bellman"


@pytest.fixture
def other(small):
    """A notebook of the course's other lesson, once two students have marks for this one."""
    shutil.copytree(EDITION / "source_notebooks" / OTHER, small.sources / OTHER)
    shutil.copytree(EDITION / "notebooks" / OTHER, small.released / OTHER)
    small.grade(small.hand_in("class", {f"{name}_905_work.ipynb": small.notebook() for name in ("a_11", "b_22")}))
    return Work(worked_notebook(Course(EDITION), OTHER))


def files_of(course):
    paths = (course.top / "course").rglob("*")
    return {path: path.read_bytes() for path in paths if path.is_file() and path.parent.name != "backups"}


@pytest.mark.parametrize("file_id", [901, 909])
def test_an_inbox_of_another_lesson_is_refused_and_changes_nothing(small, other, file_id):
    files = {f"a_11_{file_id}_work.ipynb": other, "b_22_909_work.ipynb": small.blank(), "c_33_909_work.ipynb": b"{"}
    small.hand_in(".", {"roster.csv": b"id\nu1\n"})
    before = files_of(small)
    said = small.grade(small.hand_in("wrong", files), "--roster", "roster.csv", exit_code=1)
    assert f"This is work on {OTHER}" in said
    assert files_of(small) == before


def test_one_students_wrong_file_is_passed_over(small, other):
    files = {"a_11_909_work.ipynb": other, "b_22_905_work.ipynb": small.notebook(), "c_33_909_work.ipynb": other}
    assert f"a_11: A file was passed over, because it is {OTHER}" in small.grade(small.hand_in("mixed", files))
    assert small.outcomes()["a_11"] == ("3", "awaits manual marks") and not small.is_flagged("a_11")
    assert small.outcomes()["c_33"] == ("", "could not grade")
    small.grade(small.hand_in("right", {"c_33_902_work.ipynb": small.notebook()}))
    assert small.outcomes()["c_33"] == ("3", "awaits manual marks")
