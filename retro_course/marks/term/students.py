"""A student in the totals, and the work that is put on them."""

import shlex
from dataclasses import dataclass, field

from retro_course.hand_in.roster import Person
from retro_course.marks.term.lessons import Work

NO_ONE = "no-one"  # after --same, it keeps someone in a row of their own


@dataclass(eq=False)
class Student:
    id: str
    name: str = ""
    person: Person | None = None  # on the term's roster
    label: str = ""  # what --same calls this row, if that is not its id
    work: dict[str, list[Work]] = field(default_factory=dict)  # by lesson; two in one lesson are a doubt
    settled: set[Work] = field(default_factory=set)  # in doubt in its lesson's own grades, but not here
    flagged_absences: set[str] = field(default_factory=set)  # lessons, such as one whose group's marks were not shared
    extensions: set[str] = field(default_factory=set)  # lessons for which they still have time
    doubts: list[str] = field(default_factory=list)  # about whose work is whose; each says how to settle it
    is_held_back: bool = False  # from the import

    @property
    def called(self) -> str:
        return self.label or self.id

    def doubt(self, text: str, holds_back: bool = True) -> None:
        self.is_held_back = self.is_held_back or holds_back
        if text not in self.doubts:
            self.doubts.append(text)

    def all_work(self) -> list[Work]:
        return [work for in_a_lesson in self.work.values() for work in in_a_lesson]


@dataclass(frozen=True)
class Place:
    """The row that a submission, or a person on another roster, belongs in."""

    student: Student
    doubt: str = ""
    label: str = ""  # what --same calls whoever is in doubt
    suggestion: Student | None = None  # whose row it may belong in instead
    is_by_name: bool = False  # it is in that row only because the name fits


def same_command(label: str, stated: str) -> str:
    return shlex.join(["retro-course", "totals", "--same", label, stated])


def doubt_about(label: str, reason: str, suggestion: str = "") -> str:
    """It ends with the command that is most likely to be the right one."""
    if suggestion:
        settle = f"If that is {suggestion} (else end with {NO_ONE}), run: {same_command(label, suggestion)}"
    else:
        settle = f"To say who that is (or end with {NO_ONE}), run: {same_command(label, 'ID')}"
    return f"{label}: {reason} {settle}"
