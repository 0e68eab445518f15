"""Moodle's two ways in: the gradebook's import, and one assignment's grading worksheet."""

import re

from retro_course.hand_in.roster import EMAILS, FIRST, LAST, LOGINS, Person
from retro_course.marks.lms.export import Export, Row, positive_number
from retro_course.marks.spreadsheet import could_run, number

ITEM = re.compile(r"(?P<title>.*?)\s*\(Real\)", re.IGNORECASE)  # not its Percentage, Letter or Feedback
IDENTITY = [*FIRST, *LAST, "idnumber", *LOGINS, *EMAILS]
NO = {"no", "nein", "non", "não"}


class MoodleGradebook(Export):
    """The export does not say what an item is out of. The import asks which item each column is for."""

    lms = "moodle"

    def titles(self) -> dict[int, str]:
        titles = {}
        for column in range(len(self.roster.header)):
            match = ITEM.fullmatch(self.heading(column))
            if match and not match["title"].lower().endswith(" total"):
                titles[column] = re.sub(r"^Assignment\s*:\s*", "", match["title"], flags=re.IGNORECASE)
        return titles

    def called(self, text: str) -> list[int]:
        """With or without "(Real)", and the kind of activity before the title."""
        columns = super().called(text) or super().called(f"{text} (Real)")
        return columns or [
            column for column, title in self.titles().items() if title.partition(": ")[2].lower() == text.lower()
        ]

    def maximum(self, column: int) -> float | None:
        return None

    def advice_for_a_new_column(self, out_of: float) -> str:
        return f"Moodle does not scale what it imports: give the item a maximum of {number(out_of)}, or add --out-of N."

    def rows(self, column: int | None, lesson: str, out_of: float, scores: dict[Person, float]) -> list[Row]:
        kept = sorted(self.roster.columns[heading] for heading in IDENTITY if heading in self.roster.columns)
        rows: list[Row] = [[*map(self.heading, kept), lesson if column is None else self.heading(column)]]
        for person in self.roster.people:
            exported = "" if column is None else person.row[column].strip()
            rows.append([*(person.row[position].strip() for position in kept), scores.get(person, exported)])
        return rows


class MoodleWorksheet(Export):
    """Moodle reads back the comments as well as the grade, so every other cell is written just as it came."""

    lms = "moodle"

    def titles(self) -> dict[int, str]:
        grade = self.roster.columns["grade"]
        return {grade: self.heading(grade)}

    def for_lesson(self, lesson: str) -> list[int]:
        return list(self.titles())

    def maximum(self, column: int) -> float | None:
        maxima = (positive_number(self.roster.cell(person.row, ["maximumgrade"])) for person in self.roster.people)
        return next(filter(None, maxima), None)

    def why_locked(self, person: Person, column: int) -> str:
        return "locked in Moodle" if self.roster.cell(person.row, ["gradecanbechanged"]).lower() in NO else ""

    def rows(self, column: int | None, lesson: str, out_of: float, scores: dict[Person, float]) -> list[Row]:
        kept = [position for position in range(len(self.roster.header)) if self._can_be_written_back(position)]
        rows: list[Row] = [[self.heading(position) for position in kept]]
        for person in self.roster.people:
            row: Row = list(person.row)
            if column is not None and person in scores:
                row[column] = scores[person]
            rows.append([row[position] for position in kept])
        return rows

    def _can_be_written_back(self, column: int) -> bool:
        """An apostrophe would change a comment in Moodle. Moodle leaves alone a column that is not there."""
        needed = [self.roster.columns.get(heading) for heading in ("identifier", "fullname", "grade")]
        if column in needed or not any(could_run(person.row[column]) for person in self.roster.people):
            return True
        heading = self.heading(column)
        self.remarks.append(f'"{heading}" is left out, since a spreadsheet would run a cell of it. Moodle keeps it.')
        return False
