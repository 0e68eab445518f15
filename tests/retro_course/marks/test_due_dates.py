"""Due dates, their time zones, and late work."""

from datetime import datetime

import pytest
from support.small_course import WRONG

from retro_course.marks.due import parse_due
from retro_gamer._support.errors import RetroGamerError


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2027-01-15 23:59:00 -0500", "2027-01-16 04:59"),
        ("2027-01-15T23:59-05:00", "2027-01-16 04:59"),
        ("2027-01-15 23:59 UTC-5", "2027-01-16 04:59"),
        ("2027-01-15 23:59 America/New_York", "2027-01-16 04:59"),
        ("2027-07-15 23:59 america/new york", "2027-07-16 03:59"),
        ("2027-01-15 9:00 +05:30", "2027-01-15 03:30"),
        ("2027-01-15 00:10 -00:30", "2027-01-15 00:40"),
        ("2027-01-15T23:59:00Z", "2027-01-15 23:59"),
    ],
)
def test_a_due_date_is_read_in_its_zone(text, utc):
    assert parse_due(text).utc == datetime.fromisoformat(utc)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2027-01-15 23:59", "no time zone"),
        ("2027-01-15 UTC", "a date, a time and a time zone"),
        ("01/02/2027 10:00 UTC", "a date, a time and a time zone"),
        ("2027-02-30 10:00 UTC", "no such time"),
        ("2027-01-15 11:59 pm UTC", "24-hour clock"),
        ("2027-01-15 23:59 CST", "can mean several"),
        ("2027-01-15 23:59 +2500", "no time zone called"),
        ("2027-01-15 23:59 America/NewYork", "Did you mean 'America/New_York'"),
        ("2027-03-14 02:30 America/New_York", "clocks change"),
        ("2027-11-07 01:30 America/New_York", "clocks change"),
    ],
)
def test_a_due_date_that_could_mean_two_things_is_refused(text, words):
    with pytest.raises(RetroGamerError, match=words):
        parse_due(text)


@pytest.mark.slow
def test_lateness_by_a_date_set_another_way_is_flagged_until_due_settles_it(small):
    with open(small.top / "nbgrader_config.py", "a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with small.gradebook() as gradebook:
        gradebook.update_or_create_assignment("plain", duedate="2027-01-15 23:59:00 -0500")
    attempts = {
        "early+plain+2027-01-15 09:00:00.1 UTC+w": small.notebook(WRONG),
        "early+plain+2027-01-15 10:00:00.1 UTC+x": small.notebook(),
        "evening+plain+2027-01-16 03:00:00.0 UTC+y": small.notebook(),
        "late+plain+2027-01-18 03:00:00.0 UTC+z": small.notebook(),
    }
    small.hand_in("course/exchange/rl/inbound", {f"{name}/plain.ipynb": work for name, work in attempts.items()})
    small.grade("course/exchange")
    awaits = "awaits manual marks"
    assert small.outcomes() == {"early": ("3", awaits), "evening": ("0", "needs review"), "late": ("0", awaits)}
    assert "retro-course due plain" in small.rows()["evening"]["notes"]

    assert "2027-01-16 04:59 UTC" in small.run("due", "plain", "2027-01-15", "23:59:00", "-0500")
    small.grade()
    assert small.outcomes() == {"early": ("3", awaits), "evening": ("3", awaits), "late": ("0", awaits)}
    assert small.rows()["late"]["late_penalty"] == "3"
    assert "2027-01-15 23:59 UTC-05:00" in (small.top / "course/reports/plain.html").read_text()

    with small.gradebook() as gradebook:
        gradebook.update_or_create_assignment("plain", duedate="2027-01-16 01:00:00")
    small.grade()
    assert small.outcomes()["evening"] == ("0", "needs review")
