"""One person has one row, whatever routes and rosters their work came by. Two people never share one."""

import pytest
from support.term import Term, canvas, moodle

from retro_course.hand_in import settling
from retro_course.hand_in.people import People

CANVAS = 'Student,ID,SIS User ID,SIS Login ID,Section\n"One, First",11,501,u1,A\n"Two, Second",22,502,u2,A\n'
MOODLE = "First name,Last name,ID number,Email address\nFirst,One,,u1@example.org\nSecond,Two,,u2@example.org\n"
LIST = "id,name\nu1,First One\nu2,Second Two\n"


def worksheet(*rows):
    return "Identifier,Full name,Email address,Grade,Maximum Grade\n" + "".join(
        f"Participant {row},,10\n" for row in rows
    )


@pytest.fixture
def term(small):
    return Term(small)


def say_whose(term, lesson, row, stated):
    """As `grade LESSON ROW --student ID` does."""
    people = People(term.root)
    people.roster(None, lesson)
    settling.settle_stored(people, row, stated)
    people.memory.save()


def test_canvas_a_folder_and_an_email_meet_on_a_roster_that_only_the_totals_have(term):
    term.graded("01_a", {canvas("onefirst", 11): 1, canvas("twosecond", 22): 2})
    term.graded("02_b", {"U1": 3, "u9": 4})
    term.graded("03_c", {"my phone": 5})
    say_whose(term, "03_c", "my phone", "501")
    assert term.sums("--roster", term.file(CANVAS)) == {"u1": "9", "u2": "2?", "u9": "4?"}
    assert "not on the roster" in term.totals()["u9"]["notes"]
    assert term.sums("--same", "u9", "no-one") == {"u1": "9", "u2": "2", "u9": "4"}
    assert term.sums("--same", "u9", "u2") == {"u1": "9", "u2": "6"}
    assert People(term.root).roster(None, "01_a") is None


def test_lessons_with_a_worksheet_a_list_and_an_export_meet(term):
    sheet = worksheet("71,First One,u1@example.org", "72,Second Two,u2@example.org")
    term.graded("01_a", {moodle("First One", 71): 1, moodle("Second Two", 72): 2}, sheet)
    term.graded("02_b", {"u1": 3}, LIST)
    term.graded("03_c", {"u2@example.org": 5}, MOODLE)
    assert term.sums() == {"u1@example.org": "4", "u2@example.org": "7"}
    assert term.sums("--roster", term.file(CANVAS)) == {"u1": "4", "u2": "7"}


def test_worksheets_alone_keep_namesakes_apart_as_participant_ids_change(term):
    first = worksheet("71,Same Name,u1@example.org", "72,Same Name,u2@example.org", "73,No Work,u3@example.org")
    second = worksheet("72,Same Name,u1@example.org", "71,Same Name,u2@example.org")
    term.graded("01_a", {moodle("Same Name", 71): 1, moodle("Same Name", 72): 2}, first)
    term.graded("02_b", {moodle("Same Name", 72): 3, moodle("Same Name", 71): 5}, second)
    assert term.sums() == {"u1@example.org": "4", "u2@example.org": "7", "u3@example.org": "0"}


@pytest.mark.parametrize(("earlier", "folder", "roster", "sums", "settled"), [
    ("name\nFirst One\n", "First One", LIST, {"u1": "4?", "u2": "0"}, {"u1": "4", "u2": "0"}),
    ("id,name\nu7,First One\n", "u7", LIST, {"u1": "0?", "u2": "0", "u7": "4?"}, {"u1": "4", "u2": "0"}),
    ("id,name\n22,Third Three\n", "22", CANVAS, {"u1": "0", "u2": "0?", "22": "4?"}, {"u1": "0", "u2": "4"}),
    ("id\n007\n", "007", "id\n7\n", {"7": "0?", "007": "4?"}, {"7": "4"}),
    (None, "007", "id\n7\n", {"7": "0?", "007": "4?"}, {"7": "4"}),
    (None, moodle("First One", 71), LIST, {"u1": "4?", "u2": "0"}, {"u1": "4", "u2": "0"}),
])  # fmt: skip
def test_a_doubtful_match_is_flagged_until_its_command_is_run(term, earlier, folder, roster, sums, settled):
    term.graded("01_a", {folder: 4}, earlier)
    assert term.sums("--roster", term.file(roster)) == sums
    in_doubt = next(student for student, total in sums.items() if "?" in total)
    assert term.sums(*term.command_for(in_doubt)[1:]) == settled


def test_an_id_that_is_anothers_in_another_column_stays_with_its_owner(term):
    term.graded("01_a", {"22": 4}, "id,name\n22,First One\n")
    assert term.sums("--roster", term.file(CANVAS.replace("501", "22"))) == {"u1": "4", "u2": "0"}


def test_a_roster_that_is_sure_settles_a_lessons_doubt_and_says_so(term):
    term.graded("01_a", {canvas("onefirst", 11): 1, canvas("twosecond", 22): 2}, "id,name\nu1,First One\n")
    assert term.sums() == {"u1": "1?", "twosecond_22": "2?"}
    assert term.command_for("u1") == ["grade", "01_a", "onefirst_11", "--student", "u1"]
    assert term.sums("--roster", term.file(CANVAS)) == {"u1": "1", "u2": "2"}
    assert "The grades of 01_a are in doubt" in term.said


def test_with_no_roster_ids_and_aliases_hold_across_lessons(term):
    term.graded("01_a", {canvas("onefirst", 11): 1, canvas("twosecond", 22): 1, "u3": 1, "007": 1, "7": 2})
    term.graded("02_b", {canvas("onefirst", 11): 2, canvas("renamed", 22): 2, "U3": 2, "007": 2})
    term.graded("03_c", {"u1": 4, "my phone": 4, "7": 4})
    say_whose(term, "01_a", "onefirst_11", "u1")
    say_whose(term, "03_c", "my phone", "twosecond_22")
    assert term.sums() == {"u1": "7", "twosecond_22": "7", "u3": "3", "007": "3", "7": "6"}
    assert "may have two rows" in term.said
    term.totals("--same", "007", "typo")
    assert term.sums("--same", "typo", "u7")["u7"] == "3"


@pytest.mark.parametrize(("first", "second"), [(canvas("onefirst", 11), "First One"), (canvas("onefirst", 11), "11"), ("007", "7")])  # fmt: skip
def test_with_no_roster_rows_that_look_alike_are_flagged_and_not_merged(term, first, second):
    term.graded("01_a", {first: 1})
    term.graded("02_b", {second: 2})
    assert sorted(term.sums().values()) == ["1?", "2?"]
    command = term.command_for(second)
    assert list(term.sums(*command[1:]).values()) == ["3"]
    assert sorted(term.sums(*command[1:-1], "no-one").values()) == ["1", "2"]


def test_with_no_roster_moodles_names_are_joined_unless_two_people_have_one(term):
    term.graded("01_a", {moodle("First One", 71): 1, moodle("Same Name", 72): 2, moodle("Same Name", 73): 3})
    term.graded("02_b", {moodle("First One", 81): 4, moodle("Same Name", 82): 5})
    assert term.sums() == {"First One": "5?", "Same Name_72": "2?", "Same Name_73": "3?", "Same Name_82": "5?"}
    settled = term.sums("--same", "all", "by-name", *term.command_for("Same Name_82")[1:-1], "01_a/Same Name_73")
    assert settled == {"First One": "5", "Same Name_72": "2", "Same Name_73": "8"}


def test_what_was_said_of_a_moodle_name_does_not_hold_for_a_namesake(term):
    term.graded("01_a", {moodle("Same Name", 71): 1})
    say_whose(term, "01_a", "Same Name_71", "u1")
    term.graded("02_b", {moodle("Same Name", 81): 2, moodle("Same Name", 82): 3})
    say_whose(term, "02_b", "Same Name_82", "u2")
    say_whose(term, "02_b", "Same Name_81", "u1")
    term.graded("03_c", {moodle("Same Name", 91): 4})
    assert term.sums("--roster", term.file("id\nu1\nu2\n")) == {"u1": "3?", "u2": "3?", "Same Name_91": "4?"}


def test_someone_accepted_as_not_on_the_roster_is_asked_about_only_if_a_later_one_has_the_name(term):
    term.graded("01_a", {"First One": 4}, "id\nu2\n")
    say_whose(term, "01_a", "First One", "First One")
    assert term.sums("--roster", term.file("id\nu2\nu3\n")) == {"u2": "0", "u3": "0", "First One": "4"}
    assert term.sums("--roster", term.file(CANVAS)) == {"u1": "4?", "u2": "0"}


def test_canvas_id_overrules_a_lessons_match_by_name_and_says_so(term):
    term.graded("01_a", {canvas("onefirst", 22): 4}, "id,name\nu1,First One\n")
    rows = term.totals("--roster", term.file(CANVAS.replace("Two, Second", "One, First")))
    assert (rows["u1"]["total"], rows["u2"]["total"]) == ("0", "4")
    assert all("The grades of 01_a take it for" in row["notes"] for row in rows.values())


def test_two_submissions_of_one_person_are_never_summed(term):
    term.graded("01_a", {canvas("onefirst", 11): 3, "u1": 4})
    assert term.sums("--roster", term.file(CANVAS)) == {"u1": "4?", "u2": "0"}
    for _ in range(2):
        assert "the highest of several submissions: 01_a" in term.totals()["u1"]["notes"]
        _, lesson, row, _, stated = term.command_for("u1")
        say_whose(term, lesson, row, stated)
    assert "?" not in term.sums()["u1"]


def test_a_name_does_not_compete_with_an_id(term):
    term.graded("01_a", {"First One": 9, "u1": 4})
    assert term.sums("--roster", term.file(LIST)) == {"u1": "4?", "u2": "0", "First One": "9?"}
    assert term.sums("--same", "all", "by-name")["u1"] == "4?"


@pytest.mark.parametrize(("same", "cause"), [(["u8", "u1"], "anyone called"), (["u9", "u7"], "fits 0 people"), (["u9", "ID"], "needs an id")])  # fmt: skip
def test_a_refused_run_remembers_nothing(term, same, cause):
    term.graded("01_a", {"u9": 4})
    said = term.course.run("totals", "--roster", term.file(LIST), "--same", "u9", "u2", "--same", *same, exit_code=1)
    assert cause in said
    assert not (term.root / "people").exists() and not term.csv.exists()
