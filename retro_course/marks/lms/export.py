"""What every LMS's export has in common: columns of marks, one of which may be this lesson's."""

import re
import unicodedata
from abc import ABC, abstractmethod

from retro_course.hand_in.names import plain
from retro_course.hand_in.roster import Person, Roster

Row = list[object]


class Export(ABC):
    """A column is its position in the roster, and None is a new one."""

    lms: str  # in the import file's name
    for_excel = True

    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.remarks: list[str] = []

    @abstractmethod
    def titles(self) -> dict[int, str]:
        """The columns that can take marks, each with its title less what the LMS adds to it."""

    @abstractmethod
    def maximum(self, column: int) -> float | None:
        """What the column is out of, if the export says."""

    @abstractmethod
    def rows(self, column: int | None, lesson: str, out_of: float, scores: dict[Person, float]) -> list[Row]:
        """The file to import. A cell with no score keeps what the export has in it."""

    def why_locked(self, person: Person, column: int) -> str:
        """Why this cell must stay as it is, if it must."""
        return ""

    def advice_for_a_new_column(self, out_of: float) -> str:
        return ""

    def heading(self, column: int) -> str:
        return unicodedata.normalize("NFKC", self.roster.header[column]).strip()

    def for_lesson(self, lesson: str) -> list[int]:
        """The columns whose title is the lesson's name, but for case, spaces and punctuation."""
        return [column for column, title in self.titles().items() if plain(title) == plain(lesson)]

    def called(self, text: str) -> list[int]:
        """The columns that --column could mean: by a whole heading, or else by a title."""
        titles = self.titles()
        by_heading = [column for column in titles if _tidy(self.heading(column)) == _tidy(text)]
        return by_heading or [column for column, title in titles.items() if _tidy(title) == _tidy(text)]


def _tidy(title: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", title).casefold().split())


def positive_number(text: str) -> float | None:
    """With a point or a comma before the decimals. None for 1,000, which could be one or a thousand."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[,.\s]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", text.strip())
    if match is None:
        return None
    whole = re.sub(r"\D", "", match[1])
    return float(f"{whole}.{match[2] or 0}") or None
