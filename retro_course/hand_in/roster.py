"""A class list, as a spreadsheet, Canvas or Moodle saves it."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from retro_course.hand_in.names import plain, words
from retro_course.hand_in.table import read_table
from retro_gamer._support.errors import RetroGamerError

# Headings, as `plain` leaves them. Where there are several ids, the first here names a student who is missing.
LOGINS = ["username", "login", "loginid", "userid", "user", "netid", "sisloginid"]
NUMBERS = ["studentid", "id", "idnumber", "studentnumber", "sisuserid"]
CANVAS_IDS = ["lmsuserid", "canvasid", "canvasuserid"]
EMAILS = ["email", "emailaddress"]
IDS = [*LOGINS, *NUMBERS, *CANVAS_IDS, "identifier", *EMAILS]
NAMES = ["name", "fullname", "studentname", "student"]
FIRST = ["firstname", "givenname", "first", "forename"]
LAST = ["lastname", "surname", "familyname", "last"]
SUMMARIES = {"total", "totals", "grandtotal", "average", "overallaverage", "median"}

WORKSHEET = ["identifier", "fullname", "emailaddress", "grade", "maximumgrade", "gradecanbechanged"]
TRANSLATED_WORKSHEETS = [
    ["ID", "Vollständiger Name", "E-Mail-Adresse", "Bewertung", "Bestwertung", "Bewertung kann geändert werden"],
    ["Identifiant", "Nom complet", "Adresse de courriel", "Note", "Note maximale", "La note peut être modifiée"],
    ["Identificador", "Nombre completo", "Dirección de correo", "Calificación", "Calificación máxima", "La calificación puede ser cambiada"],
    ["Identificativo", "Nome", "Indirizzo email", "Valutazione", "Valutazione massima", "La valutazione può essere cambiata"],
    ["Identificador", "Nome completo", "E-mail", "Avaliação", "Nota máxima", "A nota pode ser alterada"],
]  # fmt: skip
HEADINGS = {*IDS, *NAMES, *FIRST, *LAST, *(plain(headings[0]) for headings in TRANSLATED_WORKSHEETS)}


class Kind(Enum):
    LIST = "a class list"
    CANVAS = "Canvas's gradebook export"
    MOODLE = "Moodle's gradebook export"
    WORKSHEET = "Moodle's grading worksheet"  # of one assignment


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

    def __str__(self) -> str:
        return self.name or self.ids[0]

    def could_be_called(self, name: str) -> bool:
        """Whether a name is this person's, give or take its order, spaces and middle names."""
        own = words(self.name)
        written = plain(name)
        if not own or not written:
            return False
        if own[0] in written and own[-1] in written:
            return True
        for word in sorted(own, key=len, reverse=True):
            written = written.replace(word, "", 1)
        return not written


class Index:
    """People by a key. An empty key finds no one."""

    def __init__(self) -> None:
        self._people: dict[str, dict[Person, None]] = defaultdict(dict)

    def add(self, key: str, person: Person) -> None:
        if key:
            self._people[key][person] = None

    def __getitem__(self, key: str) -> list[Person]:
        return list(self._people.get(key, ()))


class Roster:
    """`header` and `rows` are as the file has them, so that they can be written back."""

    def __init__(self, path: Path) -> None:
        self.header, *self.rows = read_table(path, HEADINGS)
        self.columns = _columns(self.header)
        self.points_possible = next((row for row in self.rows if "pointspossible" in map(plain, row)), None)
        self.kind = self._kind()
        if self.kind in (Kind.LIST, Kind.MOODLE) and self._is_a_translated_export():
            raise RetroGamerError(
                f"{path} looks like a file from Moodle whose headings are translated.",
                "Its columns cannot be told apart, so marks could go to the wrong one.",
                "Set your language in Moodle to English, and download it again.",
            )
        self._rows_by_person = self._people()
        self.people = list(self._rows_by_person)
        if not self.people:
            raise RetroGamerError(
                f"{path} lists no students.", "It has a header, but no names or ids below it.", "Give the whole list."
            )
        self._by_id = Index()
        self._by_id_in_any_case = Index()
        self._by_number = Index()
        self._by_mailbox = Index()
        self._by_name = Index()
        self._by_lms_id = Index()
        for person in self.people:
            self._index(person)

    def cell(self, row: list[str], headings: list[str]) -> str:
        """The first of these cells that holds something."""
        cells = (_tidy(row[self.columns[heading]]) for heading in headings if heading in self.columns)
        return next(filter(None, cells), "")

    def has(self, headings: list[str]) -> bool:
        return any(heading in self.columns for heading in headings)

    def rows_of(self, person: Person) -> list[list[str]]:
        """More than one, if they are listed again."""
        return self._rows_by_person[person]

    def with_id(self, text: str) -> list[Person]:
        """Those who have this id, in any column of ids."""
        key = bare(text)
        return self._by_id[key] or self._by_id_in_any_case[key.casefold()]

    def with_number(self, text: str) -> list[Person]:
        """Those whose id is this one, but for leading zeros."""
        return self._by_number[_number(text)]

    def with_mailbox(self, text: str) -> list[Person]:
        """Those whose email address starts with this, up to its @."""
        return self._by_mailbox[bare(text).casefold()]

    def with_name(self, text: str) -> list[Person]:
        return self._by_name[plain(text)]

    def with_lms_id(self, text: str) -> list[Person]:
        """By the one column that holds Canvas's user ids, or a worksheet's participants."""
        return self._by_lms_id[text]

    def lms_id(self, person: Person) -> str:
        if self.kind is Kind.WORKSHEET:
            return re.sub(r"\D", "", self.cell(person.row, ["identifier"]))
        return _number(self.cell(person.row, ["id"] if self.kind is Kind.CANVAS else CANVAS_IDS))

    @property
    def lists_canvas_ids(self) -> bool:
        return self.kind is Kind.CANVAS or self.has(CANVAS_IDS)

    @property
    def is_export(self) -> bool:
        """Also true of a gradebook from Moodle that has no ids, and so is read as a class list."""
        return self.kind is not Kind.LIST or self._has_grade_items()

    def id_of(self, person: Person) -> str:
        """An id that is this person's alone. A worksheet's identifier comes last: it is for one assignment."""
        ids = sorted(person.ids, key=lambda text: text == self.cell(person.row, ["identifier"]))
        return next((text for text in ids if self.with_id(text) == [person]), person.name)

    def _kind(self) -> Kind:
        has_assignments = any(re.search(r"\(\d+\)\s*$", heading) for heading in self.header)
        from_canvas = self.points_possible or self.has(["sisloginid"]) or (has_assignments and self.has(["section"]))
        if self.has(["sisuserid"]) or (self.has(["id"]) and from_canvas):
            return Kind.CANVAS
        if self.has(["identifier"]) and self.has(["grade"]):
            return Kind.WORKSHEET
        if self._has_grade_items() or (self.has(["idnumber"]) and self.has(["emailaddress"])):
            return Kind.MOODLE if self.has([*LOGINS, "idnumber", *EMAILS]) else Kind.LIST
        return Kind.LIST

    def _has_grade_items(self) -> bool:
        return any(re.search(r"\((real|percentage|letter)\)\s*$", h, re.IGNORECASE) for h in self.header)

    def _is_a_translated_export(self) -> bool:
        """By its shape, which is the same in every language. A list that has names can be used as it is."""
        if self.has([*NAMES, *FIRST, *LAST]) or len(self.header) < 6 or not self.rows:
            return False
        row = self.rows[0]
        has_a_maximum = any(re.fullmatch(r"\d+[.,]\d\d", cell) for cell in row)
        is_worksheet = has_a_maximum and re.fullmatch(r"\D{7,}\d+", row[0])
        displays = Counter(re.findall(r" \(\w+\)$", "\n".join(self.header), re.MULTILINE))
        return bool(is_worksheet) or max(displays.values(), default=0) > 1

    def _people(self) -> dict[Person, list[list[str]]]:
        people: dict[tuple[str, ...], Person] = {}
        rows: dict[Person, list[list[str]]] = defaultdict(list)
        for row in self.rows:
            person = self._person(row)
            if row in (self.header, self.points_possible) or not self._is_a_student(person):
                continue
            same_person = (person.name, *person.ids) if person.ids else tuple(row)  # listed again for a second section
            person = people.setdefault(same_person, person)
            rows[person].append(row)
        return dict(rows)

    def _is_a_student(self, person: Person) -> bool:
        """Rather than a row of totals, or the student that Canvas adds for trying a course out."""
        called = {plain(text) for text in [person.name, *person.ids]} - {""}
        if called <= SUMMARIES or (plain(person.row[0]) in SUMMARIES and not person.email):
            return False
        return not (self.kind is Kind.CANVAS and "teststudent" in called)

    def _person(self, row: list[str]) -> Person:
        ids = [value for heading in IDS if (value := bare(self.cell(row, [heading])))]
        first = self.cell(row, FIRST)
        last = self.cell(row, LAST)
        name = self.cell(row, NAMES)
        if name and name == self.cell(row, ["student"]) and self.kind is Kind.LIST and not re.search("[ ,]", name):
            ids.append(bare(name))  # a column headed Student holds either names or ids
        elif name and not (first and last):
            first, last = _split(name, first, last)
        return Person(row, ids, first, last, self.cell(row, EMAILS))

    def _index(self, person: Person) -> None:
        for text in person.ids:
            self._by_id.add(text, person)
            self._by_id_in_any_case.add(text.casefold(), person)
            self._by_number.add(_number(text), person)
        self._by_mailbox.add(person.email.partition("@")[0].casefold(), person)
        self._by_name.add(plain(person.first + person.last), person)
        self._by_name.add(plain(person.last + person.first), person)
        self._by_lms_id.add(self.lms_id(person), person)


def _columns(header: list[str]) -> dict[str, int]:
    """Where each heading first is. A translated worksheet's are given their English names."""
    columns: dict[str, int] = {}
    for position, heading in enumerate(header):
        columns.setdefault(plain(heading), position)
    for headings in TRANSLATED_WORKSHEETS:
        english = dict(zip(map(plain, headings), WORKSHEET, strict=True))
        translated = {english.get(heading, heading): position for heading, position in columns.items()}
        if "maximumgrade" not in columns and {"identifier", "grade", "maximumgrade"} <= translated.keys():
            return translated
    return columns


def _split(name: str, first: str, last: str) -> tuple[str, str]:
    """A first name and a last. Beside a column for just one of them, Name is the other."""
    if last and not name.endswith(last):
        return name, last
    if first and not name.startswith(first):
        return first, name
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def _tidy(cell: str) -> str:
    text = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", cell)).split())
    kept_as_text = re.fullmatch(r'="(.*)"', text)
    return kept_as_text[1] if kept_as_text else text


def bare(text: str) -> str:
    """Less what a spreadsheet adds: an apostrophe before it, or .0 after it."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", _tidy(text).removeprefix("'"))


def _number(text: str) -> str:
    """A whole number without its leading zeros or its separators of thousands. Empty for anything else."""
    text = bare(text)
    if not re.fullmatch(r"\d+|\d{1,3}([,. ]\d{3})+", text):
        return ""
    return re.sub(r"\D", "", text).lstrip("0") or "0"
