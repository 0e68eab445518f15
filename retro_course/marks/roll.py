"""Everyone's standing in one lesson, from the gradebook as it is now. Nobody's code is run."""

from collections.abc import Callable
from dataclasses import dataclass

from retro_course.hand_in.people import People
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result
from retro_course.marks.scoring import Scoring
from retro_course.marks.standing import Standing, flag_shared_people, missing
from retro_course.release.course import Course


@dataclass
class Sheet:
    """What one student's feedback is made from. `scores` and `comments` are the gradebook's, by `Mark.key`."""

    standing: Standing
    result: Result
    scores: dict[str, float | None]
    comments: dict[str, str | None]


class Roll:
    """Make one only while holding the grading lock, and after `people.roster` has said which lesson it is about.

    With no `lesson_digest`, it does not ask whether the lesson has changed since the work was graded.
    """

    def __init__(self, course: Course, gradebook: LessonGradebook, people: People, lesson_digest: str = "") -> None:
        self.gradebook = gradebook
        self.people = people
        self.roster = people.current_roster
        self.folders = Folders(course.directory(), gradebook.lesson)
        self.scoring = Scoring(gradebook, lesson_digest, course.config)

    def standings(self, on_sheet: Callable[[Sheet], None] | None = None) -> list[Standing]:
        """`on_sheet` is given each graded student's sheet in turn, so that a class's are never all in memory."""
        standings = []
        for student in sorted(self.folders.students() | self.gradebook.times().keys()):
            if not self.people.replaced(student) and (standing := self._standing(student, on_sheet)):
                standings.append(standing)
        flag_shared_people(standings)
        if self.roster:
            standings += missing(standings, self.roster)
        return standings

    def _standing(self, student: str, on_sheet: Callable[[Sheet], None] | None) -> Standing | None:
        saved = Result.read(self.folders.autograded(student))
        result = saved or Result(student)
        with self.gradebook.entry(student) as entry:
            if saved is None and entry is None:
                return None
            standing = self.scoring.standing(result, entry)
        self.gradebook.commit()
        match = self.people.identify(self.roster, student, result.name, result.lms_id, result.source)
        standing.person = match.person
        standing.doubt = match.doubt
        if match.doubt:
            standing.flag(match.doubt)
        if saved and on_sheet:
            scores = self.gradebook.scores(entry) if entry else {}
            comments = {key: row.manual_comment for key, row in entry.comments.items()} if entry else {}
            on_sheet(Sheet(standing, result, scores, comments))
        return standing
