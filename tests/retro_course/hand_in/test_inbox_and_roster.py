"""Whose files are whose, and class lists as spreadsheets save them."""

import openpyxl
import pytest
from support.classroom import hand_in

from retro_course.hand_in.inbox import open_inbox
from retro_course.hand_in.roster import Roster
from retro_course.marks.tables import refuse_to_replace
from retro_gamer import RetroGamerError


@pytest.mark.parametrize(("files", "students"), [
    (["a/lab.ipynb", "b/x/y/lab.ipynb", "roster.csv", ".DS_Store"], ["a", "b"]),
    (["a.ipynb", "a (1).ipynb", "b_lab.ipynb", "lab-c.IPYNB", "d.e.zip", "f-Copy1.ipynb"], ["a", "b", "c", "d.e", "f"]),
    (["week 3/a/lab.ipynb", "week 3/b/lab.ipynb"], ["a", "b"]),
    (["submissions/a.ipynb"], ["a"]),
    (["a/lab.ipynb", "a/lab (1).ipynb"], ["a"]),
    (["a/lab/lab.ipynb", "a/other/other.ipynb", "b/other/other.ipynb"], ["a"]),
    (["A B_1_assignsubmission_file_/lab.ipynb", "A B_2_assignsubmission_file_lab.ipynb"], ["A B_1", "A B_2"]),
    (["ab_late_1_20_lab.ipynb", "cd_2_21_my_lab_2.ipynb"], ["ab_1", "cd_2"]),
    (["rl/outbound/lab/lab.ipynb", "rl/inbound/a+lab+2030-01-01 00:00:00.0 UTC+x+y/lab.ipynb"], ["a"]),
])  # fmt: skip
def test_layouts(tmp_path, files, students):
    with open_inbox(hand_in(tmp_path, dict.fromkeys(files, b"")), "lab", ["lab", "other"]) as submissions:
        assert [submission.student for submission in submissions] == students


def test_names_that_could_be_markup_stay_apart(tmp_path):
    with open_inbox(hand_in(tmp_path, {"<a>.ipynb": b"", "_a_.ipynb": b""}), "lab", ["lab"]) as submissions:
        assert len(submissions) == 2 and not any("<" in submission.student for submission in submissions)


CLEAN = "id,first name,last name\n007,Élève,Un\ns2,Second,Two\n"


@pytest.mark.parametrize("content", [
    CLEAN.encode(),
    CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    CLEAN.replace(",", ";").encode("cp1252"),
    CLEAN.replace(",", "\t").encode("utf-16"),
    ("Class list,,\n\n" + CLEAN.replace("id,first name", " ID ,First_Name").replace("\ns2", "\n,,\ns2")).encode(),
    ("sep=;\r" + CLEAN.replace(",", ";").replace("\n", "\r").replace("007", "7")).encode(),
    'Name,Username\n"Un, Élève",007\nSecond Two,s2\n'.encode(),
])  # fmt: skip
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, content):
    roster = Roster(hand_in(tmp_path, {"roster.csv": content}) / "roster.csv")
    assert [person.name for person in roster.people] == ["Élève Un", "Second Two"]
    assert roster.find("007", "007", "") == roster.find("x", "un_eleve", "") == roster.people[:1]
    assert roster.find("S2", "S2", "") == roster.people[1:]


def test_a_workbook_is_a_roster_too(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [["Class"], ["Student ID", "Name"], [7, "First One"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "roster.xlsx")
    assert [(person.ids, person.name) for person in Roster(tmp_path / "roster.xlsx").people] == [(["7"], "First One")]


def test_files_that_are_not_ours_are_refused(tmp_path):
    (tmp_path / "list.csv").write_text("a,b\n1,2\n")
    with pytest.raises(RetroGamerError, match="no header"):
        Roster(tmp_path / "list.csv")
    with pytest.raises(RetroGamerError, match="not a grades file"):
        refuse_to_replace(tmp_path / "list.csv")
