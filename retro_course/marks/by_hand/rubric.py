"""A question's rubric: its items, and the mark and the comment that a choice of them gives."""

import math
import re
from dataclasses import dataclass, field

from retro_course.marks.spreadsheet import number
from retro_gamer._support.errors import RetroGamerError

KEYS = "123456789"
NO_MARKS = "0"  # these two stand for a mark that was given with no item
FULL_MARKS = "A"
MARKS = re.compile(r"(?P<number>[+-]?(\d{1,4}([.,]\d{1,2})?|\.\d{1,2}))( marks?)?", re.IGNORECASE)
LONGEST_COMMENT = 2_000


@dataclass(frozen=True)
class Item:
    key: str
    marks: float
    comment: str

    @classmethod
    def parse(cls, key: str, marks: str, comment: str) -> "Item":
        if key not in list(KEYS):
            raise RetroGamerError(
                f"A rubric item cannot have the key {key!r}.", "Its key is what a marker presses.", "Use 1 to 9."
            )
        if len(comment) > LONGEST_COMMENT:
            raise RetroGamerError(
                "That comment is too long.", f"An item may have {LONGEST_COMMENT:,} characters.", "Shorten it."
            )
        return cls(key, parse_marks(marks), " ".join(comment.split()))

    def paragraph(self) -> str:
        """As a student reads it."""
        sign = "+" if self.marks > 0 else ""
        return f"{self.comment} ({sign}{number(self.marks)})" if self.marks else self.comment


@dataclass
class Rubric:
    items: list[Item] = field(default_factory=list)
    shown_with: list[str] | None = None  # cells and files; None if the page does not say
    advice: str = ""  # for the marker: the Markdown below the items
    has_keys: bool = True  # in a plain list, an item's key is only its place

    def item(self, key: str) -> Item | None:
        return next((item for item in self.items if item.key == key), None)

    def lacks(self, keys: str) -> list[str]:
        return [key for key in keys if key in KEYS and self.item(key) is None]

    def score(self, keys: str, points: float) -> float:
        total = sum(item.marks for item in self.items if item.key in keys)
        if FULL_MARKS in keys:
            total += points
        return float(round(min(max(total, 0), points), 4))

    def comment(self, keys: str) -> str:
        return "\n\n".join(item.paragraph() for item in self.items if item.key in keys and item.comment)

    def full_marks(self, points: float) -> str:
        """The first items that add up to the points. Any after those are other ways to earn a part."""
        keys = ""
        total = 0.0
        for item in self.items:
            if item.marks > 0:
                keys += item.key
                total += item.marks
                if math.isclose(total, points):
                    return keys
        return FULL_MARKS

    def after_pressing(self, key: str, keys: str, points: float) -> str:
        """An item's key gives it, or takes it back."""
        if key == NO_MARKS:
            return NO_MARKS
        if key == FULL_MARKS:
            return self.full_marks(points)
        chosen = set(keys) ^ {key}
        return "".join(sorted(chosen - {NO_MARKS, *self.lacks(keys)}))


def parse_marks(text: str) -> float:
    match = MARKS.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    if match is None:
        raise RetroGamerError(
            f"{text.strip()[:40]!r} is not a number of marks.",
            "It may have two decimals.",
            "Write it as 1, 0.5 or -1.",
        )
    return float(match["number"].replace(",", "."))
