"""Who has handed in a lesson, as far as that is known."""

from dataclasses import dataclass

from retro_course.hand_in.people import Match, Owner, People
from retro_course.hand_in.roster import Person
from retro_course.hand_in.submission import Identity
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result


@dataclass
class HandIn:
    identity: Identity
    match: Match
    owner: Owner
    likeliest: Person | None  # even where that is only a suggestion

    @property
    def student(self) -> str:
        return self.identity.student


def find_hand_ins(folders: Folders, gradebook: LessonGradebook, people: People) -> dict[str, HandIn]:
    """The submissions that count, by their stored ids, in order."""
    recorded = gradebook.times()
    hand_ins = {}
    for student in sorted(folders.students() | recorded.keys()):
        if people.replaced(student):
            continue
        if student not in recorded and Result.read(folders.autograded(student)) is None:
            continue
        identity = people.identity_of(student)
        match = people.identify(people.current_roster, *identity)
        finding = people.find(identity)
        hand_ins[student] = HandIn(identity, match, people.owner(identity, finding), finding.person)
    return hand_ins
