"""`retro-course extend`, before and after the work comes."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from retro_course.hand_in.people import People
from retro_course.marks.due import parse_due

ROSTER = """id,name,email,canvas id,group
u1,First One,one@example.org,11,
u2,Second Two,two@example.org,22,
u3,Third Three,,33,A
u4,Fourth Four,,44,A
u5,Same Name,,55,
u6,Same Name,,66,
"""


@pytest.fixture
def course(small):
    """Late work gets 0."""
    with open(small.top / "nbgrader_config.py", "a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    small.run("due", "plain", "2027-01-15 23:59 America/New_York")
    return small


def give_roster(course, text=ROSTER):
    (course.top / "class.csv").write_text(text)
    People(course.top / "course").roster(course.top / "class.csv", "plain")


def extend(course, student, days, exit_code=0):
    return course.run("extend", "plain", student, "--days", days, exit_code=exit_code)


def hand_in_a_day_late(course, *students):
    files = {f"{student}+plain+2027-01-17 04:00:00.0 UTC+x/plain.ipynb": course.notebook() for student in students}
    return course.hand_in("course/exchange/rl/inbound", files)


def in_nbgrader(course):
    with course.gradebook() as gradebook:
        submissions = gradebook.assignment_submissions("plain")
        return {each.student_id: each.extension and each.extension / timedelta(days=1) for each in submissions}


def scores(course):
    return {student: score for student, (score, _) in course.outcomes().items() if score}


@pytest.mark.parametrize(
    ("due", "days", "until", "hours"),
    [
        ("2027-01-15 23:59 America/New_York", 1.5, "2027-01-17 11:59 America/New_York (UTC-05:00)", 36),
        ("2027-03-12 23:59 America/New_York", 2, "2027-03-14 23:59 America/New_York (UTC-04:00)", 47),
        ("2027-11-05 23:59 America/New_York", 2, "2027-11-07 23:59 America/New_York (UTC-05:00)", 49),
        ("2027-03-13 02:30 America/New_York", 1, "2027-03-14 03:30 America/New_York (UTC-04:00)", 24),
        ("2027-11-06 01:30 America/New_York", 1, "2027-11-07 01:30 America/New_York (UTC-05:00)", 25),
        ("2027-03-12 23:59 -05:00", 2, "2027-03-14 23:59 UTC-05:00", 48),
        ("2027-03-12 23:59 UTC", 2, "2027-03-14 23:59 UTC", 48),
    ],
)
def test_an_extension_keeps_the_time_on_the_clock(due, days, until, hours):
    date = parse_due(due)
    assert date.length_of(days) == timedelta(hours=hours)
    assert date.after(date.length_of(days)).local == until


def test_bad_days_and_unknown_students_are_refused(small):
    for days in ("-1", "nan", "inf", "366", "1e-9"):
        assert "--days cannot be" in extend(small, "u1", days, exit_code=1)
    said = extend(small, "typo", 1)
    assert "no roster to check" in said and "has no due date" in said
    give_roster(small)
    assert "Did you mean 'Second Two'" in extend(small, "Secnod Two", 1, exit_code=1)
    assert "u5 (Same Name), u6 (Same Name)" in extend(small, "same name", 1, exit_code=1)
    assert "STUDENT is empty" in extend(small, " ", 1, exit_code=1)
    small.hand_in("course/autograded/guest_77/last_week", {"result.json": b"{}"})
    assert "from another lesson" in extend(small, "guest_77", 1)
    assert "typo has no extension" in extend(small, "typo", 0)


def test_a_newer_record_is_refused(course):
    extend(course, "u1", 1)
    with closing(sqlite3.connect(course.database)) as database, database:
        database.execute("UPDATE retro_course_extensions SET extensions = ?", ['{"retro_course_extensions": 2}'])
    assert "newer release" in extend(course, "u1", 2, exit_code=1)
    with closing(sqlite3.connect(course.database)) as database:
        (saved,) = database.execute("SELECT extensions FROM retro_course_extensions").fetchone()
    assert json.loads(saved) == {"retro_course_extensions": 2}


@pytest.mark.slow
def test_an_extension_waits_for_the_work_by_any_route(course):
    give_roster(course)
    assert "until 2027-01-17 23:59 America/New_York" in extend(course, "ONE@example.org", 2)
    extend(course, "Second Two", 3)
    extend(course, "u5", 4)
    extend(course, "u4", 5)
    assert in_nbgrader(course) == {}

    course.grade(hand_in_a_day_late(course, "u1", "u3"))
    assert scores(course) == {"u1": "3", "u3": "3", "u4": "3"}
    assert course.outcomes()["u2"] == ("", "missing") and "extension of 3 days" in course.rows()["u2"]["notes"]
    assert "extension of 2 days" in (course.top / "course/reports/plain.html").read_text()

    course.grade(course.hand_in("canvas", {"twosecond_22_902_plain.ipynb": course.notebook()}))
    course.grade(course.hand_in("mail", {"someone.ipynb": course.notebook()}))
    course.grade("someone", "--student", "u5")
    assert in_nbgrader(course) == {"u1": 2, "twosecond_22": 3, "someone": 4, "u3": 5}

    course.grade("someone", "--student", "u6")
    assert "longest extension of any member" in extend(course, "u4", 0)
    extend(course, "twosecond_22", 1)
    give_roster(course, "email,name\none@example.org,First One\n")
    extend(course, "u1", 2)
    assert in_nbgrader(course) == {"u1": 2, "twosecond_22": 1, "someone": None, "u3": None}


@pytest.mark.slow
def test_it_lifts_a_penalty_and_leaves_nbgraders_own_extensions_alone(course):
    extend(course, "U2", 2)
    extend(course, "u9", 2)
    assert "extension for u9 matches nobody" in course.grade(hand_in_a_day_late(course, "u1", "u2"))
    assert "extension for u9 matches nobody" in (course.top / "course/reports/plain.html").read_text()
    assert scores(course) == {"u1": "0", "u2": "3"}

    extend(course, "u1", 0.5)
    assert "Run `retro-course grade plain`" in extend(course, "u1", 0.5)
    course.grade()
    assert scores(course)["u1"] == "0" and in_nbgrader(course)["u1"] == 0.5

    extend(course, "u1", 1)
    with course.gradebook() as gradebook:
        gradebook.grant_extension("plain", "u2")
    course.grade()
    assert scores(course) == {"u1": "3", "u2": "0"} and "set in nbgrader" in course.rows()["u2"]["notes"]

    with course.gradebook() as gradebook:
        gradebook.grant_extension("plain", "u2", days=7)
    extend(course, "u1", 0)
    assert in_nbgrader(course) == {"u1": None, "u2": 7}
    assert "Until now it was 7 days, set in nbgrader" in extend(course, "u2", 1)
    assert in_nbgrader(course) == {"u1": None, "u2": 1}

    for days in (5, 1):  # the second is what `extend` last wrote
        with course.gradebook() as gradebook:
            gradebook.grant_extension("plain", "u2", days=days)
        course.run("due", "plain", "2027-03-13 23:59 America/New_York")  # which makes a day 23 hours
        extend(course, "u1", 0)
        assert in_nbgrader(course)["u2"] == days
