"""retro-course new."""

import json
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from support.classroom import Work, grade, sources_in

from retro_course.grading.other_lessons import read_signs
from retro_course.marks.by_hand.questions import Question
from retro_course.marks.by_hand.teaching_page import TeachingPage
from retro_course.release import new_lesson
from retro_course.release.course import find_lesson

NAME = "16_my-Lesson"


def files_of(course):
    return {path: path.is_file() and path.read_bytes() for path in course.top.rglob("*")}


def source_of(course, name):
    return course.sources / name / f"{name}.ipynb"


@pytest.mark.slow
def test_it_releases_publishes_and_grades_as_it_is(small, tmp_path):
    assert f"retro-course release {NAME}" in small.run("new", NAME)
    small.run("new", "twin")
    assert small.run("release", "16") == f"Released {NAME}.\n"

    small.run("publish", tmp_path / "students", "--repo", "https://github.com/school/rl", "--lesson", NAME)
    published = [path for path in (tmp_path / "students").rglob("*") if path.is_file()]
    assert {path.name for path in published if NAME in path.parts} == {f"{NAME}.ipynb", "checks_16_my_lesson.py"}
    for secret in (b'"old": 2.5', b'"old\\": 2.5', b"old rewards outweigh", b"lesson_title"):
        assert not [path for path in published if secret in path.read_bytes()]

    blank = Work(json.loads((small.released / NAME / f"{NAME}.ipynb").read_bytes()))
    solution = sources_in(source_of(small, NAME))["new_mean"]
    work = {
        "right.ipynb": blank.set("new_mean", solution).set("why", "Since."),
        "wrong.ipynb": blank.set("new_mean", solution.replace("(reward - old)", "reward")),
        "other.ipynb": source_of(small, "twin").read_bytes(),
    }
    rows, said = grade(small, NAME, small.hand_in("class", work))
    assert [rows[student]["score"] for student in ("right", "wrong", "other")] == ["2", "0", ""]
    assert rows["right"]["status"] == "awaits manual marks" and "it is the lesson twin" in said
    assert "it does not subtract the old mean" in (small.top / f"course/reports/{NAME}.html").read_text()


@pytest.mark.slow
def test_every_cell_runs_in_a_kernel(small):
    small.run("new", NAME)
    notebook = nbformat.read(source_of(small, NAME), 4)
    NotebookClient(notebook, resources={"metadata": {"path": small.sources / NAME}}).execute()
    printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
    assert "step 100   reward 10   mean 1.00" in printed and "2 of 2 done" in printed


def test_the_teaching_page_agrees_with_the_lesson(small):
    small.run("new", NAME)
    page = (small.top / "course" / f"{NAME}.md").read_text()
    cells = sources_in(source_of(small, NAME))
    words = " ".join(page.replace("\n> ", " ").split())
    question = next(source for source in cells.values() if source.startswith("### Question 1"))
    assert page.startswith("# Lesson 16: My-Lesson\n")
    assert question.splitlines()[-1] in words and cells["why"].splitlines()[1] in words
    rubric = TeachingPage(small.top / "course" / f"{NAME}.md").rubric(Question(NAME, "why", "Question 1"))
    assert ([item.marks for item in rubric.items], rubric.shown_with) == ([1, 1, 0], ["new_mean"])


def test_two_new_lessons_are_told_apart_by_more_than_their_text(small):
    for name in ("a", "b"):
        small.run("new", name)
    ids_only = sources_in(source_of(small, "b")).keys()
    assert read_signs([small.sources]).likeliest(ids_only, ("a", "a")) == ("b", "b")


REFUSED = {
    "plain": "source_notebooks/plain is there",
    "PLAIN": "source_notebooks/plain is there",
    "my_notes": "course/My-Notes.md is there",
    "withdrawn": "notebooks/withdrawn is there",
    "last_year": "has marks",
    "Syllabus": "the syllabus",
    "totals": "totals",
    "total": "a column",
    "plain-for-canvas": "for an LMS",
    "aux": "Windows",
    "03_Q_learning": "upgrade 03_q_learning",
    "3": "the number of 03_q_learning",
    "04B": "the number of 04b_networks",
    "c++": "new c`",
    "Leçon 2": "new lecon_2`",
    "../up": "new up`",
    "mine.ipynb": "new mine`",
    "a,b": "new a_b`",
    "_hidden": "new hidden`",
    "mine\n": "new mine`",
    "": "new my_lesson`",
    "x" * 300: "Shorten it",
}


def test_a_name_that_would_break_or_replace_something_is_refused_and_changes_nothing(small):
    left_behind = ["course/My-Notes.md", "notebooks/withdrawn/a.ipynb", "course/autograded/u1/last_year/result.json"]
    small.hand_in(".", dict.fromkeys(left_behind, b"mine"))
    before = files_of(small)
    for name, words in REFUSED.items():
        assert words in small.run("new", name, exit_code=1), name
    assert files_of(small) == before


def test_a_number_that_two_lessons_have_names_neither(small):
    small.run("new", "20_one")
    assert "20_one has the number 20 too" in small.run("new", "20_two")
    assert "Give the whole name" in small.run("release", "20", exit_code=1)
    assert find_lesson("20", ["020_one", "20"], small.sources) == "20"


def test_a_failure_leaves_nothing_behind(small, tmp_path, monkeypatch):
    template = shutil.copytree(new_lesson.TEMPLATE, tmp_path / "template", ignore=shutil.ignore_patterns("*.md"))
    monkeypatch.setattr(new_lesson, "TEMPLATE", template)
    before = files_of(small)
    assert "could not be read or written" in small.run("new", NAME, exit_code=1)
    assert files_of(small) == before
