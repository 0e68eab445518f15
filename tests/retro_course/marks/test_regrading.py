"""Marks and flags through resubmissions and changes to the lesson, by the real command."""

import json
import shutil
import subprocess

import pytest
from support.classroom import DOUBLE, cell, write_plain, zipped
from support.small_course import NEARLY, STRICT, WRONG, lesson_cells

from retro_course import class_grader
from retro_course.grading.marking import Graded

pytestmark = pytest.mark.slow
AWAITS = "awaits manual marks"
REVIEW = "needs review"


def test_manual_marks_and_comments_outlast_new_tests(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook()}))
    small.mark("a", "why", 3)
    with small.gradebook() as gradebook:
        gradebook.find_comment("why", "plain", "plain", "a").manual_comment = "Well put."
        gradebook.db.commit()
    assert "graded 0 new" in small.grade("class")
    assert small.outcomes() == {"a": ("6", "graded")}

    write_plain(small, [*lesson_cells(), cell("assert double(0) == 0", name="added", points=5, locked=True)])
    small.grade("class")
    assert small.outcomes() == {"a": ("11", "graded")}
    assert "Well put." in (small.top / "course/feedback/a/plain/plain.html").read_text()


def test_the_first_zip_does_not_undo_a_resubmission(small):
    (small.top / "first.zip").write_bytes(zipped({"a/plain.ipynb": small.notebook(WRONG)}))
    small.grade("first.zip")
    small.grade(small.hand_in("again", {"a.ipynb": small.notebook()}))
    assert "a: An older attempt was passed over" in small.grade("first.zip")
    assert small.outcomes() == {"a": ("3", AWAITS)}


def test_canvas_work_with_a_lower_file_id_is_older_though_never_seen(small):
    small.grade(small.hand_in("second", {"onefirst_11_902_plain.ipynb": small.notebook()}))
    assert "passed over" in small.grade(small.hand_in("first", {"onefirst_11_901_plain.ipynb": small.notebook(WRONG)}))
    assert small.rows()["onefirst_11"]["score"] == "3"


def test_those_not_in_the_path_are_regraded_with_their_own_files_and_a_lower_mark_is_flagged(small):
    files = {"a/plain.ipynb": small.notebook("from mine import double"), "a/mine.py": DOUBLE.encode()}
    small.grade(small.hand_in("class", files | {"b/plain.ipynb": small.notebook(NEARLY)}), "--timeout", 50)
    shutil.rmtree(small.top / "class")
    assert "graded 0 new" in small.grade()
    small.edit_lesson(test=STRICT)
    small.grade(small.hand_in("late", {"c.ipynb": small.notebook(NEARLY)}))
    assert small.outcomes() == {"a": ("3", AWAITS), "b": ("0", REVIEW), "c": ("0", AWAITS)}
    assert "lower mark for unchanged work: 0, where it had 3" in small.rows()["b"]["notes"]


def test_work_with_no_kept_copy_is_flagged_until_it_is_regraded(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook()}))
    (small.top / "course/attempts/a/plain/attempt.zip").write_text("damaged")
    small.edit_lesson(test=STRICT)
    assert "could not be graded again" in small.grade()
    assert small.is_flagged("a")
    small.grade("class")
    assert small.outcomes() == {"a": ("3", AWAITS)}


def test_fewer_points_flag_a_manual_mark_and_only_extra_credit_passes_them(small):
    small.grade(small.hand_in("class", {f"{name}.ipynb": small.notebook() for name in "abc"}))
    small.mark("a", "why", 4)
    small.mark("b", "why", 0, extra_credit=2)
    small.edit_lesson(why_points=1, test_points=2)
    small.run("release", "plain")
    assert small.is_flagged("a")
    small.mark("c", "why", 1)  # out of the new points
    small.grade()
    assert small.outcomes() == {"a": ("3", REVIEW), "b": ("4", "graded"), "c": ("3", "graded")}
    assert "1 of 1" in (small.top / "course/feedback/a/plain/plain.html").read_text()


def test_a_question_added_afterwards_is_flagged_once(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook()}))
    small.mark("a", "why", 4)
    added = cell("### BEGIN SOLUTION\nSo.\n### END SOLUTION", "markdown", "how", 2, solution=True)
    write_plain(small, [*lesson_cells(), cell("And how?", "markdown"), added])
    small.grade()
    assert small.outcomes() == {"a": ("7", REVIEW)}
    small.mark("a", "how", 2)
    small.set_flag("a", False)
    write_plain(small, [*lesson_cells(test=STRICT), cell("And how?", "markdown"), added])
    assert "graded 1 new" in small.grade()
    assert small.outcomes() == {"a": ("9", "graded")}


def test_an_unreadable_or_blank_resubmission_is_flagged_and_earlier_marks_can_stand(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook(), "b.ipynb": small.notebook()}))
    small.grade(small.hand_in("class", {"a.ipynb": b"{", "b.ipynb": small.blank()}))
    assert small.outcomes() == {"a": ("", "could not grade"), "b": ("0", REVIEW)}
    assert "earlier attempt's 3 marks" in small.rows()["a"]["notes"]
    small.set_flag("a", False)
    small.grade("class")
    assert small.outcomes()["a"] == ("3", AWAITS)


def test_our_own_copies_in_submitted_are_no_new_attempt(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook(why="Since x < 2x.")}))
    small.mark("a", "why", 4)
    assert "graded 0 new" in small.grade("course/submitted")
    assert small.outcomes() == {"a": ("7", "graded")}


def test_a_submission_removed_from_the_gradebook_comes_back_only_when_handed_in(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook()}))
    with small.gradebook() as gradebook:
        gradebook.remove_submission("plain", "a")
    assert "no longer in the gradebook" in small.grade()
    small.grade("class")
    assert small.outcomes() == {"a": ("3", AWAITS)}


def test_a_damaged_result_is_made_again_and_a_later_format_is_left_alone(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook()}))
    path = small.top / "course/autograded/a/plain/result.json"
    path.write_text('{"retro_course_result": 2, "marks": 7}')
    small.grade()
    assert json.loads(path.read_text())["student"] == "a"
    path.write_text('{"retro_course_result": 99}')
    assert "newer release" in small.grade("class", exit_code=1)
    assert path.read_text() == '{"retro_course_result": 99}'


def test_marks_made_after_stock_autograde_are_flagged_only_if_the_work_changes(small):
    small.hand_in("course/submitted", {f"{name}/plain/plain.ipynb": small.notebook() for name in "ab"})
    subprocess.run(["nbgrader", "autograde", "plain"], check=True, capture_output=True)
    small.mark("a", "why", 4)
    small.mark("b", "why", 4)
    small.hand_in("course/submitted", {"b/plain/plain.ipynb": small.notebook(why="Changed.")})
    small.grade("course/submitted")
    assert small.outcomes() == {"a": ("7", "graded"), "b": ("7", REVIEW)}


def test_a_failure_of_ours_keeps_the_marks_and_is_tried_again(small, monkeypatch):
    def fail(job):
        job.result.refusal = "The grader failed on it."
        job.result.digest = ""
        return Graded(job.result)

    small.grade(small.hand_in("class", {"a.ipynb": small.notebook(), "b.ipynb": small.notebook()}))
    small.set_flag("b", True)
    small.edit_lesson(test=STRICT)
    with monkeypatch.context() as patch:
        patch.setattr(class_grader, "grade", fail)
        small.grade()
    assert small.outcomes()["a"] == ("", "could not grade") and small.is_flagged("a")
    small.grade()
    assert small.outcomes() == {"a": ("3", AWAITS), "b": ("3", REVIEW)}


def test_the_roster_is_remembered_and_two_files_of_one_name_are_two_students(small):
    small.hand_in(".", {"roster.csv": b"id,name\nu1,First One\nu2,Second Two\nu3,Third Three\n"})
    late = small.hand_in("late", {"plain.ipynb": small.notebook()}) / "plain.ipynb"
    small.grade(late, "--student", "u1", "--roster", "roster.csv")
    late.write_bytes(bytes(small.notebook(WRONG)))
    assert "--student" in small.grade(late, exit_code=1)
    small.grade(late, "--student", "u2")
    rows = [(row["name"], row["score"]) for row in small.rows().values()]
    assert rows == [("First One", "3"), ("Second Two", "0"), ("Third Three", "")]


def test_no_path_needs_something_to_refresh(small):
    assert "has been graded yet" in small.grade(exit_code=1)
    assert "--student needs a PATH" in small.grade("--student", "a", exit_code=1)
