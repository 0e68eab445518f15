"""A class list, as a spreadsheet, Canvas or Moodle saves it, and which submission is whose."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from retro_course.hand_in import limits
from retro_gamer.errors import RetroGamerError

# Headings, as `plain` leaves them. Where there are several ids, the first here names a student who is missing.
IDS = [
    "username",
    "login",
    "loginid",
    "userid",
    "user",
    "netid",
    "sisloginid",
    "studentid",
    "id",
    "idnumber",
    "studentnumber",
]
IDS += ["sisuserid", "lmsuserid", "identifier", "email", "emailaddress", "student"]
NAMES = ["name", "fullname", "studentname", "student"]
FIRST, LAST = ["firstname", "givenname", "first", "forename"], ["lastname", "surname", "familyname", "last"]
HEADINGS = {*IDS, *NAMES, *FIRST, *LAST}
NOT_STUDENTS = {"pointspossible", "studenttest"}  # Canvas adds these rows


def plain(text: str) -> str:
    """Just the letters and digits, in lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


@dataclass(eq=False)
class Person:
    row: list[str]
    ids: list[str]
    first: str
    last: str
    email: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


class Roster:
    def __init__(self, path: Path) -> None:
        self.header, *self.rows = _table(path)
        self.columns = {plain(heading): i for i, heading in reversed(list(enumerate(self.header)))}
        people = {tuple(row): self._person(row) for row in self.rows if plain(row[0]) not in NOT_STUDENTS}
        self.people = [
            person for person in people.values() if (person.ids or person.name) and person.row != self.header
        ]
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        for person in self.people:
            for key in [*person.ids, person.email.partition("@")[0]]:
                self._by_id[_id_key(key)].add(person)
            for name in (person.first + person.last, person.last + person.first):
                self._by_name[plain(name)].add(person)

    def cell(self, row: list[str], headings: list[str]) -> str:
        return next(
            (row[self.columns[name]] for name in headings if name in self.columns and row[self.columns[name]]), ""
        )

    def _person(self, row: list[str]) -> Person:
        ids = [value for name in IDS if (value := self.cell(row, [name]))]
        first, last = self.cell(row, FIRST), self.cell(row, LAST)
        if not (first or last) and (name := self.cell(row, NAMES)) and (ids != [name] or " " in name):
            last, _, first = name.partition(", ") if ", " in name else name.rpartition(" ")[::-1]
        return Person(row, ids, first, last, self.cell(row, ["email", "emailaddress"]))

    def find(self, student: str, name: str, lms_id: str) -> list[Person]:
        """Everyone who fits best: more than one means that it cannot be told."""
        is_canvas = "sisuserid" in self.columns
        own_id = f"Participant {lms_id}" if "identifier" in self.columns else lms_id * is_canvas
        for index, key in [
            (self._by_id, _id_key(own_id)),
            (self._by_id, _id_key(name or student)),
            (self._by_name, plain(name)),
        ]:
            if key and key in index:
                return list(index[key])
        return []


def _id_key(text: str) -> str:
    """A spreadsheet drops an id's leading zeros, or adds .0 to it."""
    text = unicodedata.normalize("NFC", text).strip().lstrip("'").casefold()
    return match[1] if (match := re.fullmatch(r"0*(\d+)([.,]0+)?", text)) else text


def _table(path: Path) -> list[list[str]]:
    """The header, then the rows that are not empty, all of one length."""
    if path.stat().st_size > limits.ROSTER_BYTES:
        raise RetroGamerError(
            f"{path} is too large.",
            f"A roster may be {limits.ROSTER_BYTES // limits.MB} MB.",
            "Save only the class list.",
        )
    best: tuple[int, list[list[str]]] = (0, [])
    for rows in _readings(path):
        rows = [[cell.strip() for cell in row] for row in rows if plain("".join(row))]
        for i, row in enumerate(rows[:20]):
            if (known := len(HEADINGS & set(map(plain, row)))) > best[0]:
                best = known, rows[i:]
    if not best[0]:
        raise RetroGamerError(
            f"{path} has no header that names its students.",
            "No row near the top has a heading such as id, username, email, name, or first name and last name.",
            "Add a header row, and save it as CSV or .xlsx.",
        )
    width = len(best[1][0])
    return [(row + [""] * width)[:width] for row in best[1]]


def _readings(path: Path) -> list[list[list[str]]]:
    """The file's rows, under each separator that it might use."""
    try:
        if zipfile.is_zipfile(path):
            import openpyxl

            sheet = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True).worksheets[0]
            return [
                [
                    ["" if v is None else str(v) for v in row]
                    for row in sheet.iter_rows(max_row=50_000, values_only=True)
                ]
            ]
        text = str(
            charset_normalizer.from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or ""
        )
        return [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)) for mark in ",;\t|"
        ]
    except (csv.Error, KeyError, OSError) as error:
        raise RetroGamerError(
            f"{path} cannot be read as a table.", f"{error}.", "Save it again as CSV or .xlsx."
        ) from error
