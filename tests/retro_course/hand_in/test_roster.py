"""Class lists as people save them."""

import openpyxl
import pytest
from support.classroom import zipped

from retro_course.hand_in import limits
from retro_course.hand_in.roster import Kind, Roster
from retro_gamer import RetroGamerError

CLEAN = "id,first name,last name\n007,Élève,Un\ns2,Second,Two\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "roster.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return Roster(tmp_path / "roster.csv")

    return read


@pytest.mark.parametrize("content", [
    CLEAN.encode(),
    CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    CLEAN.replace(",", ";").encode("cp1252"),
    CLEAN.replace(",", "\t").encode("utf-16"),
    "Class list,,\n\n" + CLEAN.replace("id,first name", " ID ,First_Name").replace("\ns2", "\n,,\ns2"),
    "sep=;\r" + CLEAN.replace(",", ";").replace("\n", "\r").replace("007", "'007"),
    'Name,Username\n"Un, Élève","=""007"""\nSecond\xa0Two ,s2\n',
    CLEAN.replace("Élève", "Élève\0") + "Total,2,\n",
    "Surname,Name,Login\nUn,Élève,007\nTwo,Second,s2\n",
    "id,name,section\n007,Élève Un,A\n007,Élève Un,B\nid,name,section\ns2,Second Two,A\n",
])  # fmt: skip
def test_a_roster_reads_the_same_however_it_was_saved(read, content):
    people = [(person.ids, person.name) for person in read(content).people]
    assert people == [(["007"], "Élève Un"), (["s2"], "Second Two")]


def test_utf8_is_never_taken_for_a_code_page(read):
    name = "墩摈拱儡墩摈拱儡"
    assert read(f"Identifier,Full name,Grade\nParticipant 71,{name},\n").people[0].name == name


def test_a_workbooks_list_is_found_on_whichever_sheets_hold_it(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Name", "Reinforcement learning"])
    for title, row in {"A": [7, "First One"], "B": [8.0, "Second Two"], "Dropped": [9, "Third Three"]}.items():
        sheet = workbook.create_sheet(title)
        for cells in [["Section", title], ["Student ID", "Name"], row]:
            sheet.append(cells)
    workbook["Dropped"].sheet_state = "hidden"
    workbook.save(tmp_path / "roster.xlsx")
    people = [(person.ids, person.name) for person in Roster(tmp_path / "roster.xlsx").people]
    assert people == [(["7"], "First One"), (["8"], "Second Two")]


@pytest.mark.parametrize(("content", "kind"), [
    ('Student,ID,Section,Quiz (7)\n,,,Manual Posting\n    Points Possible,,,5\n"One, First",11,A,\n"Student, Test",99,A,\n', Kind.CANVAS),
    ("LastName,FirstName,ID,SIS Login ID,Section\n    Points Possible,,,,\nOne,First,11,u1,A\nStudent,Test,99,x,A\n", Kind.CANVAS),
    ("Student,ID,Section\nFirst One,11,A\n", Kind.LIST),
    ("First name,Surname,ID number,Email address\nFirst,One,,u1@example.org\n", Kind.MOODLE),
    ("First name,Last name,Username,Course total (Real)\nFirst,One,u1,-\n", Kind.MOODLE),
    ("Identifier,Full name,Grade,Maximum Grade\nParticipant 71,First One,,100.00\n", Kind.WORKSHEET),
    ('ID,Vollständiger Name,Bewertung,Bestwertung\nTeilnehmer/in71,First One,,"100,00"\n', Kind.WORKSHEET),
    ('Identifiant,Nom complet,Note,Note maximale\nParticipant71,First One,,"20,00"\n', Kind.WORKSHEET),
    ("ID,Name,Note\n11,First One,audits\n", Kind.LIST),
])  # fmt: skip
def test_each_kind_of_export_is_recognised(read, content, kind):
    roster = read(content)
    assert roster.kind is kind
    assert [person.name for person in roster.people] == ["First One"]


@pytest.mark.parametrize(("content", "cause"), [
    ("a,b\n1,2\n", "no header"),
    ("", "no header"),
    ("id,name\n", "no students"),
    ("Vorname,Nachname,ID-Nummer,E-Mail-Adresse,Aufgabe: A (Punkte)\nFirst,One,,u1@example.org,-\n", "another language"),
    ("Nombre,Apellido,Número,E-mail,Tarea: A (Real),Total del curso (Real)\nFirst,One,,u1@example.org,-,-\n", "translated"),
    ('ID,Volledige naam,E-mailadres,Status,Cijfer,Maximumcijfer\nDeelnemer 71,First One,u1@example.org,,,"100,00"\n', "translated"),
    (b"\xd0\xcf\x11\xe0" + bytes(100), r"\.xls file"),
    (zipped({"content.xml": b""}), "not an .xlsx"),
    (zipped({"xl/workbook.xml": b"<"}), "cannot be read"),
    ("id\n" + "a\n" * limits.ROSTER_ROWS, "too large"),
], ids=range(10))  # fmt: skip
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(RetroGamerError, match=cause):
        read(content)
