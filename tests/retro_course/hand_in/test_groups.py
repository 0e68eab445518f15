"""A roster's column of groups, as people fill it in."""

import pytest

from retro_course.hand_in.groups import read_groups, why_not_for_sharing
from retro_course.hand_in.roster import Roster


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "roster.csv").write_text(text)
        return Roster(tmp_path / "roster.csv")

    return read


def ids(people):
    return [person.ids[0] for person in people]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Red", " rED "),
        ("1", "1.0"),
        ("01", "1"),
        ("\uff11", "1"),
        ("Team 1", "team1"),
        ("'7", '"=""7"""'),
        ("0", "0"),
        ("É", "E\u0301"),
    ],
)
def test_one_group_may_be_written_in_two_ways(read, first, second):
    groups = read_groups(read(f"id, Group \nu1,{first}\nu2,{second}\n"))
    assert [ids(group.members) for group in groups] == [["u1", "u2"]]


@pytest.mark.parametrize(("first", "second"), [("1.2", "12"), ("1.1", "1.10"), ("A+", "A"), ("10", "1")])
def test_groups_that_look_alike_stay_apart(read, first, second):
    assert len(read_groups(read(f"id,group\nu1,{first}\nu2,{second}\n"))) == 2


@pytest.mark.parametrize(
    "cell", ["", " ", "-", "—", "?", "none", "None", "n/a", "#N/A", "#REF!", "TBD", "No group", "solo"]
)
def test_a_placeholder_is_no_group(read, cell):
    assert read_groups(read(f"id,group\nu1,{cell}\nu2,{cell}\n")) == []


@pytest.mark.parametrize(
    ("rows", "twice"),
    [
        ("u1,One,A\nu1,One,B\n", ["u1"]),
        ('u1,One,"A, B"\n', ["u1"]),
        ("u1,One,A\nU1,Won,B\n", ["u1"]),
        ("u1,One,A\nu1,One,a\nu1,One,\n", []),
    ],
)
def test_someone_in_two_groups_is_noticed(read, rows, twice):
    first = read_groups(read(f"id,name,group\nu2,Two,A\nu3,Three,B\n{rows}"))[0]
    assert ids(first.members) == ["u2", "u1"] and ids(first.listed_twice) == twice


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Student,ID,SIS User ID,Group\nFirst One,11,u1,A\n", "LMS's export"),
        ("First name,Last name,ID number,Email address,Group\nFirst,One,1,u1@example.org,A\n", "LMS's export"),
        ("First name,Last name,Group,Course total (Real)\nFirst,One,A,-\n", "LMS's export"),
        ("Identifier,Full name,Group,Grade\nParticipant 71,First One,A,\n", "LMS's export"),
        ("First name,Last name,Email address,Groups\nFirst,One,u1@example.org,A\n", 'headed "Groups"'),
        ("name,canvas_user_id,login_id,group_name\nFirst One,11,u1,A\n", 'headed "group_name"'),
        ("id,group,Group\nu1,A,B\n", "more than one column"),
    ],
)
def test_only_one_plain_column_shares_marks(read, text, why):
    assert why in why_not_for_sharing(read(text))
