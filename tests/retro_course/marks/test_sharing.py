"""Groups that share one submission's marks, and those that must not."""

import shutil
import zipfile

import pytest
from support.small_course import WRONG

from retro_course.hand_in.people import People

pytestmark = pytest.mark.slow
AWAITS = ("3", "awaits manual marks")
FLAGGED = ("3", "needs review")
MISSING = ("", "missing")


def roster(course, groups, heading="group", name="class.csv"):
    """`groups` has the ids in each."""
    rows = [f"{student},Student {student.upper()},{group}" for group, ids in groups.items() for student in ids.split()]
    (course.top / name).write_text("\n".join([f"id,name,{heading}", *rows]))
    return name


def hand_in(course, students):
    return course.hand_in("class", {f"{student}.ipynb": course.notebook() for student in students.split()})


def report(course):
    return (course.top / "course/reports/plain.html").read_text()


def test_a_partner_has_the_groups_marks_until_they_hand_in_their_own(small):
    small.hand_in("class", {"a1.ipynb": small.notebook(why="Our reason."), "b1.ipynb": small.notebook(WRONG)})
    said = small.grade("class", "--roster", roster(small, {"A": "a1 a2 a3 a4", "-": "b1 b2"}))
    outcomes = small.outcomes()
    assert [outcomes[student] for student in ("a1", "a2", "a3", "a4", "b2")] == [AWAITS] * 4 + [MISSING]
    assert "shared in 1 of the 1 groups" in said and "shared with Student A2, Student A3, Student A4" in report(small)
    assert "whose work Student A1 handed in" in small.rows()["a2"]["notes"]
    assert "shared with group A" in small.rows()["a1"]["notes"]
    assert ">50%<" in report(small) and "2 answers await marks" in report(small)

    small.mark("a1", "why", 4)
    small.set_flag("a1", True)
    assert "feedback/a2/plain/plain.html" in small.run("return", "plain")
    assert small.outcomes()["a2"] == ("7", "needs review")
    with zipfile.ZipFile(small.top / "course/reports/plain-feedback.zip") as archive:
        page = archive.read("a2/plain.html").decode()
    assert "plain: Student A2" in page and "7 of 7" in page and "Our reason." in page
    with small.gradebook() as gradebook:
        assert sorted(student.id for student in gradebook.students) == ["a1", "b1"]

    small.set_flag("a1", False)
    said = small.grade(small.hand_in("late", {"a2.ipynb": small.notebook(WRONG)}))
    outcomes = small.outcomes()
    assert [outcomes[each] for each in ("a1", "a2", "a3")] == [("7", "needs review"), ("0", "needs review"), MISSING]
    assert "2 of its members handed in" in small.rows()["a3"]["notes"] and "is removed: a3, a4" in said
    assert sorted(page.parts[-3] for page in small.top.glob("course/feedback/*/plain/*.html")) == ["a1", "a2", "b1"]

    small.set_flag("a1", False)
    small.grade()
    assert small.outcomes()["a1"] == ("7", "graded") and small.is_flagged("a2")
    small.grade("--roster", roster(small, {"A": "a1 a3", "": "a2 a4 b1 b2"}))
    assert small.outcomes()["a3"] == ("7", "graded") and not small.is_flagged("a2")


def test_any_other_group_shares_nothing_and_says_why(small):
    groups = {
        "section": "s1 s2 s3 s4 s5",
        "five": "f1 f2 f3 f4 f5",
        "broken": "r1 r2",
        "unsure": "d1 d2",
        "twice": "t1 t2",
        "again": "t2 t3",
    }
    small.hand_in("class", {"r1.ipynb": b"not a notebook", "Student D1.ipynb": small.notebook()})
    small.grade(hand_in(small, "s1 s2 s3 f1 t1"), "--roster", roster(small, groups))
    outcomes = small.outcomes()
    rows = small.rows()
    assert [outcomes[student] for student in ("s1", "f1", "t1")] == [AWAITS, FLAGGED, FLAGGED]
    why = {
        "s5": "5 members",
        "f2": "5 members",
        "r2": "could not be graded",
        "d2": "not certain",
        "t2": "more than once",
    }
    for student, words in why.items():
        assert outcomes[student] == MISSING and words in rows[student]["notes"]
    assert "If they worked together" not in rows["s5"]["notes"] and "shared in 0 of the 5 groups" in report(small)

    small.grade("all", "--student", "by-name")
    assert small.outcomes()["d2"] == AWAITS


def test_an_export_shares_nothing_and_a_later_roster_changes_no_mark(small):
    said = small.grade(hand_in(small, "u1"), "--roster", roster(small, {"A": "u1 u2"}, heading="Groups"))
    assert small.outcomes() == {"u1": AWAITS, "u2": MISSING}
    assert 'headed "Groups"' in said and 'headed "Groups"' in small.rows()["u2"]["notes"]

    shutil.rmtree(small.top / "course/people")
    People(small.top / "course").roster(small.top / roster(small, {"A": "u1 u2"}), "next_week")
    assert "came after this lesson" in small.grade()
    assert small.outcomes() == {"u1": AWAITS, "u2": MISSING}


def test_a_lesson_keeps_the_groups_that_it_was_first_graded_with(small):
    People(small.top / "course").roster(small.top / roster(small, {"A": "u1 ../u2", "B": "u3"}), "last_week")
    small.grade(hand_in(small, "u1"))
    first = small.outcomes()
    assert list(first.values()) == [AWAITS, AWAITS, MISSING]
    assert len(list(small.top.glob("course/feedback/*/plain/plain.html"))) == 2
    People(small.top / "course").roster(small.top / roster(small, {"A": "u1 u3", "B": "../u2"}), "next_week")
    small.grade()
    assert small.outcomes() == first
