"""Each lesson's grades as they stand, with what the lesson knows of whose each submission is."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from nbgrader import api

from retro_course.hand_in.matching import Finding
from retro_course.hand_in.names import plain
from retro_course.hand_in.people import Owner, People
from retro_course.hand_in.roster import Person, Roster
from retro_course.hand_in.submission import MOODLE, Identity
from retro_course.marks.by_hand.rubrics import follow_rubrics
from retro_course.marks.due import Due
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.roll import Roll
from retro_course.marks.standing import MISSING, Standing
from retro_course.release.course import Course


@dataclass(eq=False)
class Work:
    """One row of a lesson's grades, other than a missing one."""

    lesson: str
    standing: Standing
    roster: Roster | None  # the lesson's own
    identity: Identity
    finding: Finding  # who on that roster it is
    stated: str = ""  # whose --student said it is
    lasting_name: str = ""  # what other lessons' work is called if it is the same person's; empty if nothing is sure
    has_its_own_alias: bool = False  # that was said of this very submission, and not only of its name

    @property
    def label(self) -> str:
        """What --same calls it, if no roster says whose it is."""
        return self.lasting_name or f"{self.lesson}/{self.standing.student}"

    @property
    def listed(self) -> Person | None:
        """Whom the lesson's own grades put it on, if that is someone on its roster."""
        person = self.standing.person
        return person if person and person.row else None

    @property
    def is_moodles_name(self) -> bool:
        """Whether a name, which no one has vouched for, is all that it has in common with other lessons' work."""
        return self.identity.source == MOODLE and not self.stated


@dataclass
class Grades:
    lesson: str
    points: float
    roster: Roster | None
    work: list[Work]
    absent: list[Standing]
    is_not_yet_due: bool
    extended: list[Owner]  # those whose extension has yet to run out
    remarks: list[str]

    @property
    def graded(self) -> int:
        return len([work for work in self.work if work.standing.score is not None])


def read_grades(course: Course, database: api.Gradebook, people: People, lesson: str) -> Grades:
    """Call it only while holding the grading lock."""
    roster = people.roster(None, lesson)
    gradebook = LessonGradebook(database, lesson)
    remarks = follow_rubrics(course, gradebook)
    roll = Roll(course, gradebook, people)
    standings = roll.standings()
    work = [_work(people, standing) for standing in standings if standing.status != MISSING]
    absent = [standing for standing in standings if standing.status == MISSING]
    extended = [owner for owner, extension in roll.extensions.of_owner.items() if _is_to_come(extension.until)]
    return Grades(lesson, gradebook.max_score, roster, work, absent, _is_to_come(gradebook.due()), extended, remarks)


def _is_to_come(due: Due | None) -> bool:
    return due is not None and due.utc > datetime.now(UTC).replace(tzinfo=None)


def set_namesakes_apart(term: list[Grades]) -> None:
    """A name that two of Moodle's participants have in any one lesson says nothing in the others either."""
    shared: set[str] = set()
    for grades in term:
        names = Counter(plain(work.identity.name) for work in grades.work if work.identity.source == MOODLE)
        shared.update(name for name, count in names.items() if count > 1)
    for grades in term:
        for work in grades.work:
            is_shared = work.identity.source == MOODLE and plain(work.identity.name) in shared
            if is_shared and not work.has_its_own_alias:
                work.stated = ""
                work.lasting_name = ""


def _work(people: People, standing: Standing) -> Work:
    identity = people.identity_of(standing.student)
    work = Work(people.lesson, standing, people.current_roster, identity, people.find(identity))
    work.stated = people.alias(identity)
    work.has_its_own_alias = standing.student in people.said.aliases
    if work.stated:
        work.lasting_name = work.stated
    elif people.lasting_name(identity) and standing.student not in people.said.shared_names:
        work.lasting_name = identity.name if identity.source == MOODLE else standing.student
    return work
