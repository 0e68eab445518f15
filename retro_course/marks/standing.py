"""Where each student stands: the gradebook's marks, the grader's findings and the roster, put together."""

from collections import Counter
from dataclasses import dataclass, field

from retro_course.hand_in.roster import Person, Roster
from retro_course.marks.gradebook import Entry
from retro_course.marks.results import Result

GRADED, AWAITS, REVIEW, REFUSED, MISSING = "graded", "awaits manual marks", "needs review", "could not grade", "missing"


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

    @property
    def name(self) -> str:
        return self.person.name if self.person else ""


def standing_of(result: Result, entry: Entry | None, lesson_digest: str, roster: Roster | None) -> Standing:
    standing = Standing(result.student, REFUSED, notes=list(result.notes))
    if result.refusal or entry is None:
        standing.flags = [result.refusal or "It is no longer in the gradebook."]
        if entry:
            standing.flags.append(f"The gradebook still has an earlier attempt's {entry.score:g} marks, flagged.")
    else:
        standing.score, standing.penalty = entry.score, entry.penalty
        standing.waiting = sum(score is None for score in entry.scores.values())
        if entry.flagged:  # clearing the flag in Formgrader says that a person has looked
            standing.flags = list(result.flags) or ["It is flagged in Formgrader."]
        else:
            standing.notes += result.flags
        if result.lesson_digest not in ("", lesson_digest):
            standing.flags.append("The tests have changed since it was graded, and it was not among these submissions.")
        if entry.seconds_late:
            standing.notes.append(
                f"It was {entry.seconds_late / 3600:.1f} hours late; the penalty is {entry.penalty:g}."
            )
        standing.status = AWAITS if standing.waiting else GRADED
    if roster:
        people = roster.find(result.student, result.name, result.lms_id)
        standing.person = people[0] if len(people) == 1 else None
        if not standing.person:
            standing.flags.append(
                f"It fits {len(people)} people on the roster." if people else "It is not on the roster."
            )
    return standing


def settle(standings: list[Standing], roster: Roster | None) -> list[Standing]:
    """Add what only the whole class shows: who is missing, and who is there twice."""
    claims = Counter(standing.person for standing in standings if standing.person)
    for standing in standings:
        if standing.person and claims[standing.person] > 1:
            standing.flags.append(f"Another submission also belongs to {standing.name or standing.person.ids[0]}.")
        if standing.flags and standing.status != REFUSED:
            standing.status = REVIEW
    absent = [person for person in roster.people if person not in claims] if roster else []
    return standings + [
        Standing(person.ids[0] if person.ids else person.name, MISSING, person=person) for person in absent
    ]
