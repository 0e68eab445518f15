"""`retro-course return`, and automatic marks that `grade` did not write."""

import os
import pwd
import shutil
import zipfile

import pytest
from support.classroom import DOUBLE, set_cell
from support.pages import shell
from support.small_course import WRONG

pytestmark = pytest.mark.slow
HIDDEN = "assert double(2) == 4\n### BEGIN HIDDEN TESTS\nassert double(31337) == 62674\n### END HIDDEN TESTS"
FORGED = "class Anything:\n    def __eq__(self, other):\n        return True\ndef double(x):\n    return Anything()"


def returned(course):
    with zipfile.ZipFile(course.top / "course/reports/plain-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize(
    "handed_in, name",
    [
        ("onefirst_LATE_11_901_plain.ipynb", "onefirst_11_901_plain-feedback.html"),
        ("team_7_11_901_plain.ipynb", "team_11_901_plain-feedback.html"),
        ("anon_x7Kq2_901_plain.ipynb", "anon_x7Kq2_901_plain-feedback.html"),
        ("First One_71_assignsubmission_file/plain.ipynb", "First One_71_assignsubmission_file_/plain-feedback.html"),
        ("A_1 B_71_assignsubmission_file_plain.ipynb", "A 1 B_71_assignsubmission_file_/plain-feedback.html"),
        ("u1/plain.ipynb", "u1/plain.html"),
    ],
)
def test_the_zip_has_the_names_that_each_lms_takes_back(small, handed_in, name):
    small.grade(small.hand_in("class", {handed_in: small.notebook(why="My reason.")}))
    assert "1 student with unmarked answers" in small.run("return", "plain")
    assert list(returned(small)) == [name] and "My reason." in returned(small)[name]


def test_each_route_gets_its_own_and_never_stock_feedback(small):
    small.edit_lesson(test=HIDDEN)
    small.run("lab", "--prepare-only")
    set_cell(small.work / "plain/plain.ipynb", "double", DOUBLE)
    shutil.copy(small.released / "plain/plain.ipynb", small.work / "plain/scratch.ipynb")
    shell("nbgrader submit plain --student u1")
    small.grade("course/exchange")
    small.grade(small.hand_in("canvas", {"twosecond_22_902_plain.ipynb": small.notebook()}))
    small.grade(small.hand_in("email", {"u3.ipynb": small.notebook()}))
    for student in ("u1", "twosecond_22", "u3"):
        small.mark(student, "why", 4)
    small.hand_in("course/feedback/u1/plain", {"plain.html": b"stock's, with 31337"})

    said = small.run("return", "plain")
    assert "Warning" not in said and "feedback/u3/plain/plain.html" in said
    assert list(returned(small)) == ["twosecond_22_902_plain-feedback.html"]
    shell("nbgrader fetch_feedback plain")
    assert "feedback already fetched" in shell("nbgrader list --cached 2>&1")
    page = next(small.work.glob("plain/feedback/*/plain.html")).read_text()
    assert "7 of 7" in page and "31337" not in page


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a folder to another account")
def test_work_that_another_account_hands_in_under_a_students_name_does_not_replace_theirs(small):
    attempts = {
        "daemon+plain+2027-01-01 10:00:00.0 UTC+a": ("daemon", small.notebook()),
        "daemon+plain+2027-01-02 10:00:00.0 UTC+b": ("nobody", small.notebook(WRONG)),
    }
    for name, (owner, notebook) in attempts.items():
        folder = small.hand_in(f"course/exchange/rl/inbound/{name}", {"plain.ipynb": notebook})
        os.chown(folder, pwd.getpwnam(owner).pw_uid, -1)
    small.grade("course/exchange")
    assert small.outcomes() == {"daemon": ("3", "needs review")}
    assert "The account nobody handed in work" in small.rows()["daemon"]["notes"]


def test_grade_replaces_the_marks_that_stock_autograde_wrote(small):
    forged = small.notebook(FORGED)
    small.grade(small.hand_in("class", {"seen.ipynb": forged, "lost.ipynb": forged}))
    small.hand_in("course/submitted", {"unseen/plain/plain.ipynb": forged})
    shell("nbgrader autograde plain --force --notebook plain")
    with small.gradebook() as gradebook:
        assert [each.score for each in gradebook.assignment_submissions("plain")] == [3, 3, 3]
    shutil.rmtree(small.top / "course/attempts/lost")
    shutil.rmtree(small.top / "course/submitted/lost")
    small.grade()
    rows = small.rows()
    assert (rows["seen"]["score"], rows["unseen"]["score"]) == ("0", "0")
    assert rows["lost"]["status"] == "needs review" and "another program's" in rows["lost"]["notes"]
    assert "graded 0 new" in small.grade()
