"""A notebook that a student began with release 5f9e082 loses nothing to today's lesson."""

import json

import pytest
from support.classroom import Work
from support.grading import course_lesson
from support.released import LESSONS, release_5f9e082

from autograder.notebook.merge import merge
from autograder.notebook.stamp import is_answer, is_test, read_notebook
from retro_course.demo.notebooks import worked_notebook
from retro_course.release.course import EDITION, Course

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("verdicts")]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return Course(release_5f9e082(tmp_path_factory.mktemp("first") / "release").top)


def todays(lesson):
    return read_notebook(EDITION / "notebooks" / lesson / f"{lesson}.ipynb")


def kinds_of_cell(notebook):
    return {cell["id"]: (cell["cell_type"], is_answer(cell), is_test(cell)) for cell in notebook["cells"]}


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_cell_keeps_its_id_and_its_type(first, lesson):
    assert kinds_of_cell(worked_notebook(first, lesson)).items() <= kinds_of_cell(todays(lesson)).items()


@pytest.mark.parametrize("lesson", LESSONS)
def test_taking_todays_lesson_keeps_every_answer_and_brings_the_diagrams(first, lesson):
    begun = worked_notebook(first, lesson)
    merged = {cell["id"]: cell for cell in merge(begun, todays(lesson))["cells"]}
    for cell in filter(is_answer, begun["cells"]):
        assert merged[cell["id"]]["source"] == cell["source"]
    for cell in todays(lesson)["cells"]:
        assert merged[cell["id"]].get("attachments") == cell.get("attachments")


def test_handed_in_as_it_is_it_keeps_its_marks_and_the_new_questions_are_flagged(first):
    begun = worked_notebook(first, "03_q_learning")
    result = course_lesson("03_q_learning").grade(Work(json.loads(json.dumps(begun))))
    old_ids = {cell["id"] for cell in begun["cells"]}
    assert [mark.score for mark in result.marks if mark.kind == "test" and mark.cell in old_ids] == [1, 1, 2, 1, 3, 1]
    assert [flag.split()[2] for flag in result.flags] == ["spread_values", "q_learning", "q_learning_quiz"]
