"""Matching submissions with a roster, and settling what is left with --student."""

import json
import shlex

import pytest
from support.classroom import zipped

from retro_course.hand_in.inbox import open_inbox
from retro_course.hand_in.people import People
from retro_gamer import RetroGamerError

NB = "03_q_learning.ipynb"
LIST = "username,name,email\nu1,First One,f.one@example.org\nu2,Second Two,s.two@example.org\n"
CANVAS = 'Student,ID,SIS User ID,SIS Login ID,Section\n"One, First",11,1042,u1,A\n"Two, Second",22,11,u2,A\n'
MOODLE = "First name,Last name,ID number,Email address\nFirst,One,71,u1@example.org\nSecond,Two,,u2@example.org\n"
WORKSHEET = "Identifier,Full name,Email address,Grade\nParticipant 71,First One,u1@example.org,\n"


def moodle(name):
    return f"{name}_assignsubmission_file/{NB}"


def follow(desk, doubt, stated=None):
    """Run the command that a doubt ends with."""
    *_, lesson, path, option, suggested = shlex.split(doubt.rpartition("run: ")[2])
    assert option == "--student"
    return desk.owners(path, student=stated or suggested, lesson=lesson)


@pytest.mark.parametrize(("roster", "files", "owners"), [
    (LIST, ["U1.ipynb", "s.two@example.org.ipynb", "u3.ipynb"], {"U1": "First One", "s.two@example.org": "Second Two", "u3": "?"}),
    (LIST, ["one_first.ipynb", "s.two.ipynb"], {"one_first": "First One?", "s.two": "Second Two?"}),
    (LIST, ["u1.ipynb", "First One.ipynb"], {"u1": "First One", "First One": "?"}),
    ("name\nFirst One\n", ["First One.ipynb"], {"First One": "First One"}),
    (MOODLE, ["u2.ipynb"], {"u2": "Second Two"}),
    ("id,name\n007,First One\n7,Second Two\n", ["007.ipynb", "7.ipynb"], {"007": "First One", "7": "Second Two"}),
    ("id,name\n7,Second Two\n", ["007.ipynb", "7.ipynb"], {"007": "?", "7": "Second Two"}),
    ("id,name\n7,First One\n", ["007.ipynb"], {"007": "First One?"}),
    (CANVAS, ["onefirst_11_501_x.ipynb", "other_1042_502_x.ipynb", "twosecond_99_503_x.ipynb"], {"onefirst_11": "First One", "other_1042": "?", "twosecond_99": "?"}),
    (CANVAS, ["redpandas_11_501_x.ipynb", "twosecondmiddle_22_502_x.ipynb"], {"redpandas_11": "?", "twosecondmiddle_22": "Second Two"}),
    (CANVAS, ["11.ipynb"], {"11": "?"}),
    ("id,name\n11,First One\n22,Second Two\n", ["onefirst_11_501_x.ipynb", "other_22_502_x.ipynb"], {"onefirst_11": "First One", "other_22": "?"}),
    (LIST, ["onefirst_11_501_x.ipynb"], {"onefirst_11": "First One?"}),
    (WORKSHEET, [moodle("First One_71")], {"First One_71": "First One"}),
    (WORKSHEET, [moodle("Group A-First One_71")], {"Group A-First One_71": "First One"}),
    (WORKSHEET, [moodle("Pandas_71"), moodle("One_71"), moodle("First One_85")], {"Pandas_71": "?", "One_71": "?", "First One_85": "?"}),
    ("Identifier,Grade\nParticipant 71,\n", [moodle("Participant_71"), moodle("Pandas_71")], {"Participant_71": "", "Pandas_71": "?"}),
    (MOODLE, [moodle("Second Two_71")], {"Second Two_71": "Second Two?"}),
    (MOODLE, [moodle("First One_71"), moodle("First One_72")], {"First One_71": "?", "First One_72": "?"}),
    (LIST, ["HW_u1_attempt_2027-01-15-10-00-00_x.ipynb"], {"HW_u1": "?"}),
])  # fmt: skip
def test_only_an_exact_match_is_sure(desk, roster, files, owners):
    desk.put([f"in/{name}" for name in files])
    assert desk.owners("in", roster=roster) == owners


@pytest.mark.parametrize("file", [
    "First One.ipynb", "-odd 'name'.ipynb", NB, "anon_Ab3xZ_501_x.ipynb", "team_1_11_501_x.ipynb", "onefirst_99_501_x.ipynb",
    moodle("First One_71"), moodle("Group A_5"), "HW_u1_attempt_2027-01-15-10-00-00_x.ipynb", "submission_501/x.ipynb",
])  # fmt: skip
@pytest.mark.parametrize("by_file", [False, True])
def test_every_doubt_is_settled_for_good_and_keeps_its_id(desk, file, by_file):
    desk.put([f"in/{file}", "in/u2.ipynb"])
    matches = desk.grade("in", roster=CANVAS)
    (student,) = matches.keys() - {"u2"}
    assert matches[student].doubt
    settled = {student: "First One", "u2": "Second Two"}
    if by_file:
        assert desk.owners(f"in/{file}", student="u1") == settled
    else:
        assert follow(desk, matches[student].doubt, "u1") == settled
    assert desk.owners("in") == settled


def test_names_are_confirmed_all_at_once_and_hold_in_the_next_lesson(desk):
    desk.put([f"in/{moodle('First One_71')}", f"in/{moodle('Third Three_73')}", f"next/{moodle('First One_85')}"])
    doubt = desk.grade("in", roster=MOODLE)["First One_71"].doubt
    assert "retro-course grade 03_q_learning all --student by-name" in doubt
    assert desk.owners("all", student="by-name") == {"First One_71": "First One", "Third Three_73": "?"}
    assert desk.owners("next", lesson="10_prediction") == {"First One_85": "First One"}
    namesake = MOODLE + "First,One,,u9@example.org\n"
    assert desk.owners(lesson="10_prediction", roster=namesake) == {"First One_85": "?"}


@pytest.mark.parametrize("name", [
    NB, "03_q_learning (1).ipynb", f"Copy of {NB}", "03-Q-Learning_final.ipynb", "q_learning.ipynb", "Untitled1.ipynb",
    "homework 3.ipynb", f"late/{NB}",
])  # fmt: skip
def test_a_nameless_file_is_never_taken_for_the_last_one(desk, name):
    path = name.partition("/")[0]
    for student in ("u1", "u2"):
        desk.put({name: student})
        with pytest.raises(RetroGamerError, match="Whose is"):
            desk.grade(path)
        desk.grade(path, student=student)
        desk.grade(path)  # that very content is now known
    assert desk.work == {"u1": ["u1"], "u2": ["u2"]}


def test_a_confirmed_name_does_not_swallow_a_namesakes_work(desk):
    desk.put({f"in/{moodle('First One_71')}": "first"})
    desk.grade("in", roster=MOODLE, student="by-name")
    desk.put({f"in/{moodle('First One_72')}": "namesake"})
    assert desk.owners("in") == {"First One_71": "First One?", "First One_72": "First One?"}
    assert desk.work == {"First One_71": ["first"], "First One_72": ["namesake"]}


def test_nameless_files_in_a_class_are_kept_apart(desk):
    desk.put(["in/u1.ipynb", f"in/{NB}", "in/03_q_learning (1).ipynb", f"more/{NB}", "more/u2.ipynb"])
    desk.grade("in")
    doubts = [match.doubt for match in desk.grade("more").values()]
    assert (len(doubts), sum(map(bool, doubts))) == (5, 3)


@pytest.mark.parametrize("roster", [None, LIST])
def test_a_name_that_two_students_use_stops_being_an_alias(desk, roster):
    for student, text in [("u1", "first"), (None, "first, again"), ("u2", "second")]:
        desk.put({"snake.ipynb": text})
        desk.grade("snake.ipynb", student=student, roster=roster)
    desk.put({"snake.ipynb": "third"})
    with pytest.raises(RetroGamerError, match="Whose is"):
        desk.grade("snake.ipynb")
    assert desk.work == {"u1": ["first, again"], "u2": ["second"]}


@pytest.mark.parametrize(("name", "roster"), [("final", None), ("snake", LIST)])
def test_a_file_does_not_replace_work_that_may_be_anothers(desk, name, roster):
    desk.put({f"{name}.ipynb": "first"})
    desk.grade(f"{name}.ipynb", roster=roster)
    desk.put({f"{name}.ipynb": "second"})
    with pytest.raises(RetroGamerError, match="Whose is"):
        desk.grade(f"{name}.ipynb")
    desk.grade(f"{name}.ipynb", student="u2")
    assert desk.work == {name: ["first"], "u2": ["second"]}


@pytest.mark.parametrize("stated", ["u1", "1042", "onefirst_11", "First One"])
def test_a_late_file_joins_its_owners_stored_work(desk, stated):
    desk.put({"in/onefirst_11_501_x.ipynb": "on time", "mail.zip": zipped({NB: b"late"})})
    desk.grade("in", roster=CANVAS)
    assert desk.owners("mail.zip", student=stated) == {"onefirst_11": "First One"}
    assert desk.work == {"onefirst_11": ["late"]}


def test_a_students_own_folder_is_taken_whole(desk):
    desk.put([f"mail/{NB}", "mail/scratch.ipynb", "mail/data/scores.npy"])
    desk.grade("mail", student="u1")
    assert {student: len(files) for student, files in desk.work.items()} == {"u1": 3}


def test_a_file_under_the_wrong_name_does_not_take_its_namesakes_next_one(desk):
    desk.put({"u1.ipynb": "second's"})
    desk.grade("u1.ipynb", roster=LIST)
    assert desk.owners("u1.ipynb", student="u2") == {"u1": "Second Two"}
    desk.put({"u1.ipynb": "first's"})
    owners = desk.owners("u1.ipynb", student="u1")
    assert {owners[student]: work for student, work in desk.work.items()} == {
        "Second Two": ["second's"],
        "First One": ["first's"],
    }


def test_one_of_a_persons_two_submissions_is_chosen_until_new_work_comes(desk):
    desk.put(["in/u1.ipynb", "in/onefirst_11_501_x.ipynb"])
    matches = desk.grade("in", roster=CANVAS)
    assert all(match.doubt for match in matches.values())
    assert follow(desk, matches["u1"].doubt) == desk.owners("in") == {"u1": "First One"}
    desk.put(["new/onefirst_11_777_x.ipynb"])
    assert desk.owners("new") == {"u1": "First One?", "onefirst_11": "First One?"}


@pytest.mark.parametrize(("path", "student", "cause"), [
    ("in", "u1", "work of 2 students"),
    ("in/a.ipynb", "11", "fits 2 people"),
    ("in/a.ipynb", " ", "is empty"),
    ("a", "u11", "Did you mean 'u1'"),
    ("c", "u1", "no submission with that id"),
    ("elsewhere/a", "u1", "does not exist"),
])  # fmt: skip
def test_what_cannot_be_settled_changes_nothing(desk, path, student, cause):
    desk.put(["in/a.ipynb", "in/b.ipynb"])
    before = desk.owners("in", roster=CANVAS)
    with pytest.raises(RetroGamerError, match=cause):
        desk.grade(path, student=student)
    assert desk.owners() == before


def test_a_run_that_is_refused_leaves_the_roster_as_it_was(desk):
    desk.put({f"in/{moodle('First One_71')}": "", "other.csv": WORKSHEET.replace("71", "85")})
    desk.grade("in", roster=WORKSHEET)
    people = People(desk.top / "course")
    people.roster(desk.top / "other.csv", "03_q_learning")
    with (
        pytest.raises(RetroGamerError),
        open_inbox(desk.top / "in", "03_q_learning", [], course_id="rl", people=people),
    ):
        raise RetroGamerError("This is another lesson's work.", "", "")
    assert desk.owners() == {"First One_71": "First One"}


def test_the_roster_is_remembered_but_a_worksheet_only_for_its_lesson(desk):
    desk.put([f"in/{moodle('First One_71')}", "next/u2.ipynb"])
    desk.grade(roster=LIST)
    desk.grade("in", roster=WORKSHEET)
    (desk.top / "roster.csv").unlink()
    assert desk.owners() == {"First One_71": "First One"}
    assert desk.owners("next", lesson="10_prediction") == {"u2": "Second Two"}


@pytest.mark.parametrize(("roster", "student", "name", "lms_id"), [
    (CANVAS, "onefirst_11", "onefirst", "11"),
    (WORKSHEET, "First One_71", "First One", "71"),
    (LIST, "u1", "u1", ""),
    (LIST, "u1", "", ""),
])  # fmt: skip
def test_a_result_with_no_source_is_still_matched(desk, roster, student, name, lms_id):
    desk.store(student, "03_q_learning", student=student, name=name, lms_id=lms_id)
    assert desk.owners(roster=roster) == {student: "First One"}


@pytest.mark.parametrize(("content", "cause"), [("{", "damaged"), (json.dumps({"retro_course_people": 2}), "newer")])
def test_a_memory_that_cannot_be_read_is_left_alone(desk, content, cause):
    desk.put({"course/people/people.json": content})
    with pytest.raises(RetroGamerError, match=cause):
        desk.grade(roster=LIST)
    assert (desk.top / "course/people/people.json").read_text() == content
