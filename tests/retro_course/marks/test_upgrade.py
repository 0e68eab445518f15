"""A course that release 5f9e082 graded. tests/data has its gradebook, results and grades, as that release wrote them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.classroom import Work
from support.marker import Marker

pytestmark = pytest.mark.slow
DATA = Path(__file__).parents[2] / "data/graded_by_5f9e082"


@pytest.fixture
def old(small):
    small.database.unlink()
    with closing(sqlite3.connect(small.database)) as database:
        database.executescript((DATA / "gradebook.sql").read_text())
    files = json.loads((DATA / "files.json").read_text())
    small.hand_in(".", {name: text.encode() for name, text in files.items()})
    return small


def test_upgrading_changes_no_mark_comment_or_flag(old):
    before = old.outcomes()
    old.grade("class")
    assert old.outcomes() == before
    assert {student for student in before.keys() - {"unreadable"} if old.is_flagged(student)} == {
        "flagged",
        "by-hand",
        "changed",
    }
    assert "why has changed since it was marked by hand" in old.rows()["changed"]["notes"]
    assert "Well put." in (old.top / "course/feedback/marked/plain/plain.html").read_text()


def test_with_no_path_the_repaired_notebooks_are_regraded_but_never_for_less(old):
    before = old.outcomes()
    old.grade()
    assert old.outcomes() == before | {"module": ("3", "needs review")}  # its mine.py was not kept
    old.grade("class")
    assert old.outcomes() == before


def test_work_that_changes_across_the_upgrade_is_flagged(old):
    def changed(student, cell, source):
        return Work(json.loads((old.top / f"class/{student}/plain.ipynb").read_bytes())).set(cell, source)

    files = {
        "marked.ipynb": changed("marked", "why", "No idea."),
        "overridden.ipynb": changed("overridden", "double", "def double(x):\n    return 1"),
    }
    old.grade(old.hand_in("again", files))
    rows = old.rows()
    assert "why has changed since it was marked" in rows["marked"]["notes"]
    assert "double-test has changed since it was marked" in rows["overridden"]["notes"]
    assert "Check that this is the newer attempt" in rows["marked"]["notes"]


def test_it_opens_in_the_marking_screen_as_it_is(old):
    marker = Marker(old).go_to("marked")
    assert (marker.screen["score"], marker.screen["note"]) == (3, "Well put.")
    assert marker.exhibits["answer"]["text"] and marker.exhibits["beside"][0]["code"].startswith("def double")
    assert marker.left()[-1] == 3
    assert "why has changed since it was marked" in marker.go_to("changed", "flags").screen["reason"]
    marker.ask("clear")
    old.grade()
    assert not old.is_flagged("changed") and old.is_flagged("flagged")


@pytest.mark.parametrize("command", [Marker, lambda course: course.run("totals")], ids=["mark", "totals"])
def test_the_newest_backup_says_what_the_old_marks_were_given_for(old, command):
    command(old)
    with closing(sqlite3.connect(old.backups().oldest_first()[-1])) as backup:
        reviews = dict(backup.execute("SELECT student_id, review FROM retro_course_review"))
    assert json.loads(reviews["marked"])["work"]["answers"]
