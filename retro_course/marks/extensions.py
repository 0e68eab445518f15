"""Put each extension on its student's work, whenever that comes and whatever its id. Leave nbgrader's own alone."""

import shlex
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update

from retro_course.hand_in import matching
from retro_course.hand_in.people import Owner, People
from retro_course.hand_in.roster import Person
from retro_course.hand_in.submission import CANVAS, FOLDER, Identity
from retro_course.marks.due import Due
from retro_course.marks.gradebook import SUBMISSIONS, LessonGradebook
from retro_course.marks.grants import Grant, Grants
from retro_course.marks.hand_ins import HandIn
from retro_course.marks.sharing import Sharing

DAY = timedelta(days=1)


@dataclass
class Extension:
    days: float
    until: Due | None
    is_nbgraders: bool = False  # set with its API, and not with `extend`
    in_place_of: float = 0.0  # the days that `extend` gave

    def __str__(self) -> str:
        until = f", until {self.until}" if self.until else ""
        text = f"an extension of {count_days(self.days)}{until}" if self.days else "no extension"
        if self.in_place_of:
            return f"{text}. That was set in nbgrader, in place of an extension of {count_days(self.in_place_of)}"
        return text


class Extensions:
    def __init__(
        self, gradebook: LessonGradebook, people: People, hand_ins: dict[str, HandIn], sharing: Sharing
    ) -> None:
        self.gradebook = gradebook
        self.people = people
        self.hand_ins = hand_ins
        self.sharing = sharing
        self.due = gradebook.due()
        self.grants = Grants(gradebook)
        self.of_owner: dict[Owner, Extension] = {}  # `apply` fills these two
        self.of_work: dict[str, Extension] = {}  # by stored id
        self._owners = {hand_in.owner for hand_in in hand_ins.values()}
        self._by_other_name: dict[str, set[Owner]] = defaultdict(set)
        for hand_in in hand_ins.values():
            for name in _other_names(hand_in):
                self._by_other_name[name.casefold()].add(hand_in.owner)

    def owners_of(self, grant: Grant) -> list[Owner]:
        """Those whom it could be for, as things stand: by the roster, or else by the work that has come."""
        for text in grant.ids:
            person = self._listed(text)
            if person and (not grant.name or not person.name or person.could_be_called(grant.name)):
                return [person]
        stated = grant.ids[0]
        if stated in self.hand_ins:
            return [self.hand_ins[stated].owner]
        if alias := self.people.alias(Identity(stated, stated, "", FOLDER)):
            return [self._listed(alias) or alias]
        if stated in self._owners:
            return [stated]
        return list({owner for text in grant.ids for owner in self._by_other_name[text.casefold()]})

    def owner_of(self, grant: Grant) -> Owner:
        owners = self.owners_of(grant)
        return owners[0] if len(owners) == 1 else grant.ids[0]

    def is_known(self, owner: Owner) -> bool:
        return isinstance(owner, Person) or owner in self._owners

    def _listed(self, text: str) -> Person | None:
        roster = self.people.current_roster
        people = matching.with_stated_id(roster, text) if roster else []
        return people[0] if len(people) == 1 else None

    def apply(self, overwrite: Collection[str] = ()) -> None:
        """Bring nbgrader's rows into line. One that a person has changed there is kept, unless it is to `overwrite`."""
        self.of_owner = {self.owner_of(grant): self._extension(grant.days) for grant in self.grants.given}
        self.of_work = {}
        rows = self.gradebook.db.execute(select(SUBMISSIONS).filter_by(assignment_id=self.gradebook.id)).all()
        for row in rows:
            if row.student_id in self.hand_ins:
                self._apply_to(row, row.student_id in overwrite)
        self.grants.save()
        self.gradebook.commit()

    def _apply_to(self, submission: Any, overwrite: bool) -> None:
        student = submission.student_id
        days = self._days_for(student)
        wanted = self._length(days)
        current = submission.extension or timedelta()
        is_as_we_left_it = current.total_seconds() == self.grants.written.get(submission.id, 0)
        if current != wanted and not is_as_we_left_it and not overwrite:
            self.grants.written[submission.id] = None
            until = self.due.after(current) if self.due else None
            self.of_work[student] = Extension(current / DAY, until, is_nbgraders=True, in_place_of=days)
            return
        if current != wanted:
            self.gradebook.db.execute(update(SUBMISSIONS).filter_by(id=submission.id).values(extension=wanted or None))
        if wanted:
            self.grants.written[submission.id] = wanted.total_seconds()
            self.of_work[student] = self._extension(days)
        else:
            self.grants.written.pop(submission.id, None)

    def _days_for(self, student: str) -> float:
        """A group's work is one submission, so it has the longest extension of any member."""
        owners = [self.hand_ins[student].owner, *self.sharing.partners(student)]
        return max((self.of_owner[owner].days for owner in owners if owner in self.of_owner), default=0)

    def _length(self, days: float) -> timedelta:
        return self.due.length_of(days) if self.due and days else timedelta(days=days)

    def _extension(self, days: float) -> Extension:
        return Extension(days, self.due.after(self._length(days)) if self.due else None)

    def unmatched(self) -> list[str]:
        """A remark on each extension that is for nobody who is known."""
        return [
            f"The extension for {owner} matches nobody so far. If that id is wrong, take it away with "
            f"`{self.command(owner, 0)}`."
            for owner in self.of_owner
            if not self.is_known(owner)
        ]

    def command(self, owner: Owner, days: float) -> str:
        student = self.people.id_of(owner)
        return shlex.join(["retro-course", "extend", self.gradebook.lesson, student, "--days", f"{days:g}"])


def _other_names(hand_in: HandIn) -> list[str]:
    """What an instructor with no roster may have called its student."""
    identity = hand_in.identity
    names = [identity.student, identity.name]
    if identity.source == CANVAS:
        names.append(identity.lms_id)
    return names


def count_days(days: float) -> str:
    return "1 day" if days == 1 else f"{round(days, 3):g} days"
