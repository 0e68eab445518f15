"""From an LMS's download and export to a file that it imports."""

import pytest
from support.classroom import grade, with_plain, zipped

pytestmark = pytest.mark.slow


def test_a_canvas_download_and_export_give_a_file_that_imports(course):
    blank, right = with_plain(course)
    files = {
        "onefirst_11_902_plain-1.ipynb": right,
        "onefirst_11_901_plain.ipynb": blank,
        "twosecond_LATE_22_903_x.ipynb": b"?",
    }
    (course.top / "submissions.zip").write_bytes(zipped(files))
    export = "Student,ID,SIS User ID,SIS Login ID,Section,Plain (7),Other (8)\n    Points Possible,,,,,20,5\n"
    export += '"One, First",11,,u1,A,,4\n"Two, Second",22,,u2,A,,3\n"Three, Third",33,,u3,A,,\n'
    (course.top / "export.csv").write_text(export)
    rows, _ = grade(course, "plain", "submissions.zip", "--roster", "export.csv")
    assert (rows["onefirst_11"]["name"], rows["u3"]["status"], rows["u3"]["score"]) == ("First One", "missing", "")
    assert (course.top / "course/reports/plain-for-canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Plain (7)",
        "Points Possible,,,,,20",
        '"One, First",11,,u1,A,12',
        '"Two, Second",22,,u2,A,',
        '"Three, Third",33,,u3,A,',
    ]


def test_a_moodle_download_and_export_give_a_file_that_imports(course):
    _, right = with_plain(course)
    (course.top / "all.zip").write_bytes(zipped({"Élève Un_71_assignsubmission_file/plain.ipynb": right}))
    (course.top / "export.csv").write_text(
        "First name,Last name,ID number,Email address,Course total (Real)\nÉlève,Un,,u1@example.org,-\n"
    )
    grade(course, "plain", "all.zip", "--roster", "export.csv")
    lines = (course.top / "course/reports/plain-for-moodle.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["First name,Last name,ID number,Email address,plain", "Élève,Un,,u1@example.org,6"]
