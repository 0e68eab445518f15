"""Canvas's gradebook. Its import reads who a row is by position, and finds an assignment by the id in its heading."""

import re

from retro_course.hand_in.names import plain
from retro_course.hand_in.roster import Person
from retro_course.marks.lms.export import Export, Row, positive_number

ASSIGNMENT = re.compile(r"(?P<title>.*?)\s*\((?P<id>\d+)\)")
TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)", re.IGNORECASE)
SIS_HEADINGS = ["SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
IDENTITY = {plain(heading) for heading in ["Student", "LastName", "FirstName", "ID", *SIS_HEADINGS, "Section"]}
LOCKED = {"EX": "excused in Canvas", "N/A": "not given this assignment in Canvas"}


class CanvasGradebook(Export):
    lms = "canvas"
    for_excel = False  # the import compares the first heading with "LastName", which a byte-order mark would spoil

    def titles(self) -> dict[int, str]:
        titles = {}
        for column in range(len(self.roster.header)):
            heading = self.heading(column)
            if plain(heading) in IDENTITY or TOTAL.search(heading):
                continue
            if match := ASSIGNMENT.fullmatch(heading):
                titles[column] = match["title"]
            elif self.maximum(column):  # a custom column has no points
                titles[column] = heading
        return titles

    def called(self, text: str) -> list[int]:
        """An assignment keeps its id when it is renamed."""
        if columns := super().called(text):
            return columns
        stated = ASSIGNMENT.fullmatch(text)
        return [column for column in self.titles() if stated and self.heading(column).endswith(f"({stated['id']})")]

    def maximum(self, column: int) -> float | None:
        points = self.roster.points_possible
        return positive_number(points[column]) if points else None

    def why_locked(self, person: Person, column: int) -> str:
        return LOCKED.get(person.row[column].strip().upper(), "")

    def rows(self, column: int | None, lesson: str, out_of: float, scores: dict[Person, float]) -> list[Row]:
        headings = self._identity_headings()
        points: Row = ["Points Possible", *[""] * (len(headings) - 1), out_of]
        if column is not None and self.roster.points_possible and self.maximum(column):
            points[-1] = self.roster.points_possible[column].strip()
        rows: list[Row] = [[*headings, lesson if column is None else self.heading(column)], points]
        for person in self.roster.people:
            exported = "" if column is None else person.row[column].strip()
            rows.append([*(self._identity(person, heading) for heading in headings), scores.get(person, exported)])
        return rows

    def _identity_headings(self) -> list[str]:
        """In the one order that the import accepts. It takes the other SIS columns only beside these two."""
        columns = self.roster.columns
        names = ["LastName", "FirstName"] if "lastname" in columns and "student" not in columns else ["Student"]
        sis = [heading for heading in SIS_HEADINGS if plain(heading) in columns]
        if "SIS User ID" in sis:
            sis = [*SIS_HEADINGS[:2], *(heading for heading in sis if heading in SIS_HEADINGS[2:])]
        else:
            sis = [heading for heading in sis if heading == "SIS Login ID"]
        return [*names, "ID", *sis, "Section"]

    def _identity(self, person: Person, heading: str) -> str:
        text = self.roster.cell(person.row, [plain(heading)])
        if heading == "ID":
            return self.roster.lms_id(person) or text
        if heading == "Student":
            return text or person.name
        return text
