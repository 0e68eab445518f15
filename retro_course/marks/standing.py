"""Where a student stands in one lesson: a row of the grades."""

from collections import Counter
from dataclasses import dataclass, field

from retro_course.hand_in.roster import Person, Roster

GRADED = "graded"
AWAITS = "awaits manual marks"
REVIEW = "needs review"
REFUSED = "could not grade"
MISSING = "missing"


@dataclass
class Standing:
    student: str
    status: str
    score: float | None = None
    person: Person | None = None
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    penalty: float = 0.0
    waiting: int = 0  # cells that a person has yet to mark
    doubt: str = ""  # why it is not certain that this is that person's work
    shared_from: str = ""  # the stored id of their group's work, if they handed in none of their own
    extension: str = ""  # the note that tells of one

    @property
    def name(self) -> str:
        return self.person.name if self.person else ""

    def flag(self, text: str) -> None:
        if text not in self.flags:
            self.flags.append(text)
        if self.status not in (REFUSED, MISSING):
            self.status = REVIEW


def flag_shared_people(standings: list[Standing]) -> None:
    claims = Counter(standing.person for standing in standings if standing.person)
    for standing in standings:
        if standing.person and claims[standing.person] > 1:
            standing.flag(f"Another submission also belongs to {standing.name or standing.person.ids[0]}.")


def missing(standings: list[Standing], roster: Roster) -> list[Standing]:
    present = {standing.person for standing in standings}
    absent = [person for person in roster.people if person not in present]
    return [Standing(listed_as(person), MISSING, person=person) for person in absent]


def listed_as(person: Person) -> str:
    """Their id in the grades, while they have no work of their own."""
    return person.ids[0] if person.ids else person.name
