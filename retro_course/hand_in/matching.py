"""Who on a roster a submission belongs to, going only by what its source says."""

import re
from dataclasses import dataclass
from enum import Enum

from retro_course.hand_in.names import looks_like_a_group
from retro_course.hand_in.roster import IDS, LOGINS, Kind, Person, Roster
from retro_course.hand_in.sources import canvas, moodle, others
from retro_course.hand_in.submission import CANVAS, MOODLE, UNNAMED, Identity

MOODLE_NAME_ONLY = "Moodle's download and its gradebook export have only the name in common"
NOT_THERE = "It is not on the roster."


class Certainty(Enum):
    SURE = "sure"
    LIKELY = "likely"  # shown under the person's name, and flagged
    POSSIBLE = "possible"  # put on no one, until `--student by-name` confirms it
    UNKNOWN = "unknown"  # put on no one; a person is at most a suggestion


@dataclass(frozen=True)
class Finding:
    certainty: Certainty
    person: Person | None = None
    reason: str = ""  # for the doubt

    @property
    def is_sure(self) -> bool:
        return self.certainty is Certainty.SURE


def find(roster: Roster | None, identity: Identity) -> Finding:
    if identity.source == UNNAMED:
        return _unknown(f"The name {identity.name} does not say whose it is.")
    if identity.source == CANVAS:
        return _from_canvas(roster, identity)
    if identity.source == MOODLE:
        return _from_moodle(roster, identity)
    if identity.source in others.TITLES:
        return _from_elsewhere(roster, identity)
    return _by_id_or_name(roster, identity.name) if roster else Finding(Certainty.SURE)


def with_stated_id(roster: Roster, text: str) -> list[Person]:
    """Those whom `--student` could mean: by an id, an id that Canvas's files give them, or a whole name."""
    people = roster.with_id(text) or roster.with_mailbox(text) or roster.with_number(text) or roster.with_name(text)
    if not people and (match := re.fullmatch(r"(.+)_(\d+)", text)):
        return [person for person in roster.with_lms_id(match[2]) if person.could_be_called(match[1])]
    return people


def _unknown(reason: str, suggestion: Person | None = None) -> Finding:
    return Finding(Certainty.UNKNOWN, suggestion, reason)


def _one_of(people: list[Person], doubt: str = "") -> Finding:
    """`doubt` is why one person is still not sure."""
    if not people:
        return _unknown(NOT_THERE)
    if len(people) > 1:
        return _unknown(f"It fits {len(people)} people on the roster.")
    if doubt:
        return Finding(Certainty.LIKELY, people[0], f"{doubt}: it looks like {people[0]}'s.")
    return Finding(Certainty.SURE, people[0])


def by_name(roster: Roster, name: str) -> Finding:
    return _one_of(roster.with_name(name), "It is matched by name only")


def _by_id_or_name(roster: Roster, name: str) -> Finding:
    if people := roster.with_id(name):
        return _one_of(people)
    if people := roster.with_mailbox(name):
        return _one_of(people, "It is matched by the start of an email address only" if roster.has(LOGINS) else "")
    if people := roster.with_number(name):
        return _one_of(people, "Its number and the roster's differ in their leading zeros, which spreadsheets drop")
    if not roster.has(IDS):  # names are all that this class goes by
        return _one_of(roster.with_name(name))
    return by_name(roster, name)


def _from_canvas(roster: Roster | None, identity: Identity) -> Finding:
    name = identity.name
    if name == canvas.ANONYMOUS:
        return _unknown("Canvas graded it anonymously, so the download does not say whose it is.")
    group = f"{name} may be a group, whose work Canvas files under one member's id"
    if roster is None:
        return _unknown(f"{group}.") if canvas.is_group(name) else Finding(Certainty.SURE)
    if roster.lists_canvas_ids:
        people = roster.with_lms_id(identity.lms_id)
        if not people:
            return _not_listed(roster, name, f"Canvas's user id {identity.lms_id} is not on the roster.")
        if people[0].name and not people[0].could_be_called(name):
            return _unknown(f"{group}: this id is {people[0]}'s.", people[0])
        return _one_of(people)
    # This roster's ids may or may not be Canvas's. They are, where the name agrees too.
    if both_agree := [person for person in roster.with_id(identity.lms_id) if person.could_be_called(name)]:
        return _one_of(both_agree)
    if named := roster.with_name(name) or roster.with_id(name):
        return _one_of(named, "The roster has no column of Canvas's ids, so it is matched by name only")
    return _unknown(f"{group}." if canvas.is_group(name) else NOT_THERE)


def _from_moodle(roster: Roster | None, identity: Identity) -> Finding:
    name = identity.name
    is_anonymous = moodle.is_anonymous(name)
    if roster and roster.kind is Kind.WORKSHEET:
        listed = roster.with_lms_id(identity.lms_id)
        if people := [person for person in listed if is_anonymous or _is_named_in_moodle(person, name)]:
            return _one_of(people)
    if is_anonymous:
        return _unknown("Moodle hid the name. This assignment's grading worksheet, as --roster, would match it.")
    is_a_persons_name = roster is not None and bool(roster.with_name(name))
    if not identity.lms_id or (looks_like_a_group(name) and not is_a_persons_name):
        return _unknown(f"{name} may be a group: then the number after it is the group's, and no one's own.")
    if roster is None:
        return Finding(Certainty.SURE)
    if roster.kind is Kind.WORKSHEET:
        reason = f"The worksheet has no participant {identity.lms_id} called {name}."
        return _not_listed(roster, name, f"{reason} It is a group's, or the worksheet is another assignment's.")
    if roster.kind is Kind.MOODLE:
        return _one_of(roster.with_name(name), MOODLE_NAME_ONLY)
    return by_name(roster, name)


def _is_named_in_moodle(person: Person, name: str) -> bool:
    """A group's id can equal a participant's, so the name must agree too. Before 4.1 it was GROUP-FULL NAME."""
    return len(name.split()) >= min(2, len(person.name.split())) and person.could_be_called(name)


def _not_listed(roster: Roster, name: str, reason: str) -> Finding:
    namesakes = roster.with_name(name)
    if len(namesakes) == 1:
        return _unknown(f"{reason} {namesakes[0]} has that name, but another id.", namesakes[0])
    return _unknown(reason)


def _from_elsewhere(roster: Roster | None, identity: Identity) -> Finding:
    reason = f"It looks like a download from {others.TITLES[identity.source]}, whose names are not relied on."
    if roster is None or identity.source == others.GRADESCOPE:
        return _unknown(reason)
    finding = _by_id_or_name(roster, identity.name)
    if finding.person is None:
        return _unknown(reason)
    if finding.is_sure and identity.source == others.CLASSROOM and identity.student == identity.name:
        return finding  # the student put their id in the file's name
    return Finding(Certainty.POSSIBLE, finding.person, f"{reason} It may be {finding.person}'s.")
