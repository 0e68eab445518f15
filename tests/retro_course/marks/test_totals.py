"""`retro-course totals`: the sums, the settings, and the files."""

import itertools
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.term import UNMARKED, UNREADABLE, Term, moodle

from retro_course.marks.term.formula import Formula
from retro_course.marks.term.settings import read_settings
from retro_gamer import RetroGamerError

LESSONS = ["01_a", "02_b", "03_c", "04b_d"]


@pytest.fixture
def term(small):
    return Term(small)


@pytest.fixture
def full(term):
    """u1 has 50%, 100% and 75%. u2 missed the second lesson."""
    term.graded("01_a", {"u1": 5, "u2": 10})
    term.graded("02_b", {"u1": 10})
    term.graded("03_c", {"u1": 15, "u2": 10})
    return term


def canvas_export(headings, points, *cells):
    rows = [f'"Name{n}, A",{n}{n},u{n},A,{each}\n' for n, each in enumerate(cells, 1)]
    return f"Student,ID,SIS Login ID,Section,{headings}\nPoints Possible,,,,{points}\n{''.join(rows)}"


def test_missing_unmarked_unreadable_flagged_and_zero_stay_distinct(term):
    roster = "id\nzero\nunmarked\nunreadable\nflagged\nmissing\nnothing\n"
    term.graded("01_a", {"zero": 0, "unmarked": UNMARKED, "unreadable": UNREADABLE, "flagged": 2}, roster)
    term.graded("02_b", dict.fromkeys(["zero", "unmarked", "unreadable", "flagged", "missing"], 3))
    term.graded("03_c", {"zero": UNREADABLE})
    with term.course.gradebook() as gradebook:
        gradebook.find_submission_notebook("work", "01_a", "flagged").flagged = True
        gradebook.db.commit()
    term.totals()
    assert term.csv.read_text().splitlines() == [
        "student,name,01_a,02_b,total,notes",
        "zero,,0,3,3,",
        "unmarked,,0,3,3,provisional | unmarked: 01_a",
        "unreadable,,,3,3,provisional | could not grade: 01_a",
        "flagged,,2,3,5,provisional | flagged: 01_a",
        "missing,,,3,3,missing: 01_a",
        'nothing,,,,0,"missing: 01_a, 02_b"',
    ]
    assert "out of 20" in term.said and "Not counted (no graded work): 03_c, plain." in term.said


def test_a_lesson_that_is_not_yet_due_leaves_a_total_provisional(term):
    term.graded("01_a", {"u1": 5}, "id\nu1\nu2\n")
    with term.course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("01_a", duedate="2999-01-01 00:00:00")
    assert term.sums() == {"u1": "5", "u2": "0?"}


def test_a_partner_has_the_groups_marks_unless_that_is_in_doubt(term):
    term.graded("01_a", {"u1": 5, "u3": UNREADABLE}, "id,group\nu1,a\nu2,a\nu3,b\nu4,b\n")
    assert term.sums() == {"u1": "5", "u2": "5", "u3": "0?", "u4": "0?"}
    assert term.totals("--roster", term.file("id,group\nu1,c\nu2,d\n"))["u2"]["notes"] == "their group's marks: 01_a"
    assert "groups share no marks" in term.said


def test_work_with_an_extension_is_not_yet_due(term):
    term.graded("01_a", {"u1": 5, "u2": 5})
    term.settings.write_text('lessons = [1, "plain"]')
    term.course.run("due", "plain", f"{datetime.now(UTC) - timedelta(days=2):%Y-%m-%d %H:%M} UTC")
    term.course.run("extend", "plain", "u1", "--days", 1)
    term.course.run("extend", "plain", "u2", "--days", 3)
    assert term.sums() == {"u1": "5", "u2": "5?"}


def test_the_settings_change_the_total(full):
    assert full.sums() == full.sums() == {"u1": "30", "u2": "20"}  # the second time, with the file that it wrote
    turned_on = re.sub(r"^# (?=\w+ = )", "", full.settings.read_text(), flags=re.MULTILINE)
    for text, sums in [
        ("[weights]\n3 = 0", {"u1": "15", "u2": "10"}),
        ("[weights]\n1 = 2", {"u1": "68.75", "u2": "62.5"}),
        ("[weights]\n1 = 20\n2 = 30\n3 = 50\nplain = 40", {"u1": "77.5", "u2": "45"}),
        ('lessons = [1, "plain"]', {"u1": "5", "u2": "10"}),
        (turned_on, {"u1": "100", "u2": "100"}),
        ("drop_lowest = 1", {"u1": "83.3333", "u2": "66.6667"}),
    ]:
        full.settings.write_text(text)
        assert full.sums() == sums, text
    assert full.totals()["u2"]["notes"] == "missing: 02_b | dropped: 02_b"
    assert "out of 100" in full.said


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 50)), min_size=2, max_size=7), st.integers(0, 6))
def test_no_other_choice_of_lessons_to_drop_gives_more(lessons, drop):
    drop = min(drop, len(lessons) - 1)
    scores = {str(n): score for n, (score, _) in enumerate(lessons)}
    weights = {str(n): weight for n, (_, weight) in enumerate(lessons)}
    total, dropped = Formula(dict.fromkeys(scores, 10), weights, 10, drop).total(scores)
    choices = itertools.combinations(lessons, len(lessons) - drop)
    best = max(sum(score * weight for score, weight in kept) / sum(weight for _, weight in kept) for kept in choices)
    assert total == pytest.approx(best) and len(dropped) == drop


def test_a_heavy_lesson_is_dropped_before_a_lower_light_one():
    formula = Formula(dict.fromkeys("abc", 10), {"a": 1, "b": 10, "c": 1}, 100, 1)
    assert formula.total({"a": 4, "b": 5, "c": 10}) == (pytest.approx(70), ["b"])


def test_settings_are_read_as_they_are_typed(tmp_path):
    path = tmp_path / "totals.toml"
    path.write_bytes(
        b'\xef\xbb\xbf# caf\xe9\r\nDrop-Lowest = 1\r\n\r\n[Weights]\r\n01_A = 2\r\n3 = 0.5\r\n"4B" = 0\r\n'
    )
    settings = read_settings(path, LESSONS, tmp_path)
    assert (settings.drop_lowest, settings.weights) == (1, {"01_a": 2, "03_c": 0.5, "04b_d": 0})


@pytest.mark.parametrize(("text", "fix"), [
    ("drop_lowest: 1", "line 1"),
    ("drop_lowest = 1\nDROP_LOWEST = 2", "set twice"),
    ("drop_lowst = 1", "Did you mean 'drop_lowest'"),
    ("retro_course_totals = 2\nnew = 1", "newer release"),
    ("3 = 2", "below the line"),
    ("[weights]\ndrop_lowest = 1", "Move it above"),
    ("[weights]\n9 = 1", "no lesson called"),
    ("[weights]\n1 = 1\n01_a = 2", "two weights"),
    ("weights = [1, 2]", "needs its lesson"),
    ("#" * 100_001, "too large"),
    *((f"[weights]\n1 = {value}", "Make it a number") for value in ["-1", "nan", "inf", "true", '"20%"', "[1]"]),
    *((f"drop_lowest = {value}", "whole number") for value in ["-1", "1.5", "true", '"1"']),
    *((f"lessons = {value}", "names or numbers") for value in ["[]", "1", "[true]"]),
], ids=lambda text: text[:30])  # fmt: skip
def test_bad_settings_get_a_fix(tmp_path, text, fix):
    (tmp_path / "totals.toml").write_text(text)
    with pytest.raises(RetroGamerError, match=fix):
        read_settings(tmp_path / "totals.toml", LESSONS, tmp_path)


def test_bad_settings_lose_nothing(full):
    assert "Move it there" in full.course.run(
        "totals", "--roster", full.file("id\nu1\n", "Totals.toml.txt"), exit_code=1
    )
    (full.course.top / "Totals.toml.txt").unlink()
    full.totals()
    before = full.csv.read_bytes()
    for text, fix in [
        ("drop_lowest = 3", "at most 2"),
        ("[weights]\n1=0\n2=0\n3=0", "at least one"),
        ("=", "not TOML"),
    ]:
        full.settings.write_text(text)
        assert fix in full.course.run("totals", "--roster", full.file("id\nu1\n"), exit_code=1)
        assert (full.csv.read_bytes(), full.settings.read_text()) == (before, text)
    assert not (full.root / "people").exists()


def test_it_refuses_what_would_replace_another_file(term):
    assert "Nothing has been graded yet" in term.course.run("totals", exit_code=1)
    term.graded("01_a", {"u1": 5})
    grades = term.file("student,name,score,max_score,status,late_penalty,cells_to_mark,notes\n", "grades.csv")
    for path in [term.file("student,name\nu1,\n"), grades, term.course.database, term.settings]:
        assert "not a totals file" in term.course.run("totals", "--csv", path, exit_code=1)
    term.file("Student,ID\n", "class-for-canvas.csv")
    assert "is in the way" in term.course.run("totals", "--csv", "class.csv", exit_code=1)
    sheet = term.file("Identifier,Full name,Grade\nParticipant 71,First One,\n")
    assert "of one assignment" in term.course.run("totals", "--roster", sheet, exit_code=1)


def test_canvas_gets_a_new_column_or_the_stated_one_and_never_its_own_total(full):
    export = full.file(canvas_export("Labs (7),Final Score", "200,(read only)", "1,1", "EX,1"))
    full.totals("--roster", export)
    assert full.imported("canvas") == ["All lessons", "40", "30", "20"]
    assert "no column for marks" in full.course.run("totals", "--column", "Final Score", exit_code=1)
    full.totals("--column", "labs")
    assert full.imported("canvas") == ["Labs (7)", "200", "150", "EX"]
    full.totals("--roster", full.file("id\nu1\n"))
    assert [path.name for path in full.csv.parent.glob("*-for-*")] == ["totals-for-canvas.csv.out-of-date"]


def test_a_lesson_that_canvas_excuses_does_not_count_against_the_student(full):
    rows = full.totals("--roster", full.file(canvas_export("02_b (7)", "10", "10", "EX")))
    assert (rows["u2"]["total"], rows["u2"]["notes"]) == ("26.6667", "excused in Canvas: 02_b")
    assert "is the column of 02_b" in full.course.run("totals", "--column", "02_b", exit_code=1)


def test_the_import_names_provisional_totals_and_leaves_out_doubtful_ones(term):
    term.graded("01_a", {"u1": UNMARKED, "A Name2": 4, "u3": 5})
    term.totals("--roster", term.file(canvas_export("All lessons (7)", "10", "", "1", "")))
    assert term.imported("canvas") == ["All lessons (7)", "10", "0", "1", "5"]
    assert "In it, but provisional: u1." in term.said and "not on the roster: u2." in term.said


def test_moodles_export_takes_a_total_by_name_and_says_so(term):
    term.graded("01_a", {moodle("First One", 71): 4})
    export = "First name,Last name,ID number,Email address,Course total (Real)\nFirst,One,,u1@example.org,-\n"
    term.totals("--roster", term.file(export), "--out-of", 100)
    assert term.imported("moodle") == ["All lessons", "40"]
    assert "matched by name only" in term.said


def test_stock_nbgraders_gradebook_gives_totals(term):
    with term.course.gradebook() as gradebook, gradebook.db.no_autoflush:
        gradebook.add_student("u1", first_name="=First", last_name="One")
        gradebook.add_submission("01_a", "u1")
        gradebook.find_grade("cell", "work", "01_a", "u1").auto_score = 7
        gradebook.db.commit()
    assert term.totals() == {"u1": {"student": "u1", "name": "'=First One", "01_a": "7", "total": "7", "notes": ""}}


def test_the_gradebook_of_release_5f9e082_gives_totals(small):
    data = Path(__file__).parents[2] / "data/graded_by_5f9e082"
    small.database.unlink()
    with closing(sqlite3.connect(small.database)) as database:
        database.executescript((data / "gradebook.sql").read_text())
    files = json.loads((data / "files.json").read_text())
    small.hand_in(".", {name: text.encode() for name, text in files.items()})
    rows = Term(small, {}).totals()
    assert {student: (row["plain"], not row["notes"]) for student, row in rows.items()} == {
        student: (score, status == "graded") for student, (score, status) in small.outcomes().items()
    }
