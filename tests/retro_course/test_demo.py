"""The demo's term, which has every route to a mark in it."""

import csv

import pytest
from support.classroom import cli
from support.marker import Marker

from retro_course.release.course import Course


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_the_demo_is_a_term_whose_last_week_is_left_to_mark(here):
    said = cli("demo")
    assert "retro-course mark 03_q_learning" in said
    reports = here / "demo-course/course/reports"
    assert {row["status"] for row in rows(reports / "01_frozen_lake.csv").values()} == {"graded", "missing"}
    week_3 = rows(reports / "03_q_learning.csv")
    assert week_3["demo-08"]["score"] != "0" == week_3["demo-09"]["score"]  # late, with an extension and without

    totals = rows(reports / "totals.csv")
    assert list(totals) == [f"demo-{number:02}" for number in range(1, 26)]
    assert totals["demo-23"]["02_bellman"] == totals["demo-24"]["02_bellman"] != ""  # a pair, by email
    assert [totals[f"demo-{n:02}"]["03_q_learning"] for n in (6, 7, 25)] == ["", "0", ""]
    assert (reports / "totals-for-canvas.csv").exists()

    marker = Marker(Course(here / "demo-course"), "3")
    assert all(marker.left())
    marker.ask("go", pile="03_q_learning/explain-curves", at=None)
    curves, code = marker.exhibits["beside"]
    assert curves["pictures"] and code["code"].startswith("def update_q")


def test_the_demo_keeps_out_of_a_folder_that_has_other_things(here):
    (here / "notes.txt").touch()
    assert "is not empty" in cli("demo", ".", exit_code=1)
