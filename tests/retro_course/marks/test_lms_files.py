"""From an LMS's download and export to a file that it imports."""

import csv
import shutil

import pytest
from support.classroom import grade, with_plain, zipped

from retro_course.hand_in.people import People
from retro_course.marks.grades_csv import refuse_to_replace
from retro_course.marks.lms_files import check_column, write_import
from retro_course.marks.spreadsheet import write_csv
from retro_course.marks.standing import GRADED, Standing
from retro_gamer import RetroGamerError

LESSON = "03_q_learning"
MOODLE = "First name,Last name,ID number,Email address,{}\nFirst,One,,u1@example.org,-,-\n"
WORKSHEET = "Identifier,Full name,Grade,Maximum Grade,Grade can be changed,Feedback comments\n"


def canvas(headings, points, cells=","):
    return f'Student,ID,Section,{headings}\n    Points Possible,,,{points}\n"One, First",11,A,{cells}\n'


@pytest.fixture
def run(tmp_path):
    """Everyone has 5 of 10. Returns the import file's rows, if there is one, and the remarks."""

    def run(export=None, doubt="", grades="grades.csv", **options):
        people = People(tmp_path / "course")
        if export:
            (tmp_path / "export.csv").write_text(export, encoding="utf-8")
        roster = people.roster(tmp_path / "export.csv" if export else None, LESSON)
        standings = [Standing(each.ids[0], GRADED, 5.0, each, doubt=doubt) for each in roster.people]
        made = write_import(tmp_path / grades, roster, standings, LESSON, 10.0, people=people, **options)
        if made.path is None:
            return None, " ".join(made.remarks)
        with open(made.path, encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file)), " ".join(made.remarks)

    return run


@pytest.mark.parametrize(("export", "options", "column"), [
    (canvas("Deep Q-Learning Quiz (7),Q-Learning (8)", "20,20"), {}, [LESSON, "10", "5"]),
    (canvas("03_q_learning quiz (7),03 Q-Learning (8)", "20,30.00"), {}, ["03 Q-Learning (8)", "30.00", "15"]),
    (canvas("03_q_learning,03_q_learning Current Score", ",(read only)"), {}, [LESSON, "10", "5"]),
    (canvas("Quiz (7),Lab 3 (8)", '20,"1.000,00"'), {"column": "lab 3"}, ["Lab 3 (8)", "1.000,00", "500"]),
    (canvas("Lab (7),Lab (8)", "20,30"), {"column": "Lab (7)"}, ["Lab (7)", "20", "10"]),
    (canvas("Quiz (7),Lab (8)", "20,30"), {"out_of": 50.0}, [LESSON, "50", "25"]),
    (canvas("Quiz (7),03_q_learning (8)", "20,30", "1,ex"), {}, ["03_q_learning (8)", "30", "ex"]),
    (canvas("Quiz (7),03_q_learning (8)", "20,30", "1,N/A"), {}, ["03_q_learning (8)", "30", "N/A"]),
    (MOODLE.format("Assignment: 03_q_learning (Real),Assignment: 03_q_learning (Percentage)"), {"out_of": 100.0}, ["Assignment: 03_q_learning (Real)", "50"]),
    (MOODLE.format("Quiz: 03_q_learning (Real),Course total (Real)"), {}, [LESSON, "5"]),
    (MOODLE.format("Quiz: Lab (Real),Course total (Real)"), {"column": "Lab", "out_of": 20.0}, ["Quiz: Lab (Real)", "10"]),
])  # fmt: skip
def test_only_an_exact_or_stated_column_is_filled_and_that_is_remembered(run, export, options, column):
    for rows, remarks in [run(export, **options), run()]:
        assert [row[-1] for row in rows] == column
        assert f'"{column[0]}"' in remarks


@pytest.mark.parametrize(("export", "fix"), [
    (MOODLE.format("Assignment: 03_q_learning (Real),Course total (Real)"), "--out-of N"),
    (canvas("Quiz (7),03_q_learning (8)", "20,0"), "--out-of N"),
    (canvas("03_q_learning (7),03_q_learning (8)", "20,20"), "--column"),
])  # fmt: skip
def test_it_asks_when_it_would_have_to_guess_and_leaves_no_old_file(run, tmp_path, export, fix):
    run(canvas("Quiz (7),Lab (8)", "20,20"))
    rows, remarks = run(export)
    assert rows is None and fix in remarks
    assert not list(tmp_path.glob("*-for-*.csv"))


def test_an_import_file_under_an_earlier_name_is_put_aside(run, tmp_path):
    run(canvas("Quiz (7),Lab (8)", "20,20"), grades="first.csv")
    run(grades="second.csv")
    assert [path.name for path in tmp_path.glob("*-for-*.csv")] == ["second-for-canvas.csv"]


def test_a_copy_of_the_course_leaves_the_originals_import_file_alone(run, tmp_path):
    run(canvas("Quiz (7),Lab (8)", "20,20"), grades="course/grades.csv")
    copy = shutil.copytree(tmp_path / "course", tmp_path / "copy")
    write_import(copy / "other.csv", None, [], LESSON, 10.0, people=People(copy))
    assert (tmp_path / "course/grades-for-canvas.csv").exists() and not (copy / "grades-for-canvas.csv").exists()


def test_a_stated_column_is_followed_through_a_renaming_but_not_replaced(run):
    run(canvas("Quiz (7),Lab (8)", "20,20"), column="Lab")
    assert run(canvas("Lab (7),Lab 3 (8)", "20,20"))[0][0][-1] == "Lab 3 (8)"
    assert run(canvas("Lab (7),Other (9)", "20,20"))[0] is None


@pytest.mark.parametrize(("export", "column", "cause"), [
    (canvas("Lab (7),Lab (8)", "20,20"), "Lab", "2 columns"),
    (canvas("Lab 3 (7),Final Score", "20,(read only)"), "Lab3", "Did you mean"),
    (canvas("Lab 3 (7),Final Score", "20,(read only)"), "Final Score", "no column"),
    (canvas("Lab 3 (7),Final Score", "20,(read only)"), "ID", "no column"),
    (MOODLE.format("Lab (Percentage),Course total (Real)"), "Lab (Percentage)", "no column"),
    (MOODLE.format("Lab (Percentage),Course total (Real)"), "Course total", "no column"),
    ("id,Lab\nu1,\n", "Lab", "needs a gradebook export"),
])  # fmt: skip
def test_a_column_that_cannot_take_marks_is_refused(tmp_path, export, column, cause):
    (tmp_path / "export.csv").write_text(export)
    with pytest.raises(RetroGamerError, match=cause):
        check_column(People(tmp_path).roster(tmp_path / "export.csv", LESSON), column)


def test_a_mark_in_doubt_is_left_out(run):
    rows, remarks = run(canvas("Quiz (7),03_q_learning (8)", "20,20", "1,7"), doubt="It is matched by name only.")
    assert rows[-1][-1] == "7"
    assert "Left out of it, until --student says whose they are: 11." in remarks


def test_canvas_gets_its_own_order_of_columns_back(run):
    rows, _ = run("id;firstname;LASTNAME;Notes;SIS User ID\n11;First;One;x;1042\n")
    assert rows == [
        ["LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Section", LESSON],
        ["Points Possible", "", "", "", "", "", "10"],
        ["One", "First", "11", "1042", "", "", "5"],
    ]


@pytest.mark.parametrize("comment", ["- well done!", "'- well done", "+1 for style", "Two\n lines "])
def test_a_worksheet_changes_only_in_the_grades_that_it_allows(run, comment):
    rows, _ = run(
        WORKSHEET + f'Participant 71,First One,,"20,00",Yes,"{comment}"\nParticipant 72,Second Two,3,20,No,\n'
    )
    assert rows[1:] == [
        ["Participant 71", "First One", "10", "20,00", "Yes", comment],
        ["Participant 72", "Second Two", "3", "20", "No", ""],
    ]


@pytest.mark.parametrize("text", ["=1+1", "-2+cmd|x!A0", "+SUM(1)", "@SUM(1)"])
def test_no_formula_is_written_back(run, text):
    rows, remarks = run(WORKSHEET + f"Participant 71,{text},,20,Yes,{text}\n")
    assert rows[1] == ["Participant 71", f"'{text}", "10", "20", "Yes"]
    assert '"Feedback comments" is left out' in remarks


def test_numbers_are_written_in_full_and_text_stays_text(tmp_path):
    write_csv(tmp_path / "list.csv", [[0.0, 100.0, 2 / 3, 123456.75, None, "-", "- a", "=a"]])
    assert (tmp_path / "list.csv").read_text() == "0,100,0.6667,123456.75,,-,'- a,'=a\n"
    with pytest.raises(RetroGamerError, match="not a grades file"):
        refuse_to_replace(tmp_path / "list.csv")


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_moodle_download_and_export_give_a_file_that_imports(course):
    _, right = with_plain(course)
    (course.top / "all.zip").write_bytes(zipped({"Élève Un_71_assignsubmission_file/plain.ipynb": right}))
    (course.top / "export.csv").write_text(
        "First name,Last name,ID number,Email address,Course total (Real)\nÉlève,Un,,u1@example.org,-\n"
    )
    grade(course, "plain", "all.zip", "--roster", "export.csv")
    lines = (course.top / "course/reports/plain-for-moodle.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["First name,Last name,ID number,Email address,plain", "Élève,Un,,u1@example.org,6"]
