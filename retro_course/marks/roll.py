"""Everyone's standing in one lesson, from the gradebook as it is now. Nobody's code is run."""

from collections.abc import Callable
from dataclasses import dataclass

from retro_course.hand_in.people import People
from retro_course.marks.extensions import Extension, Extensions
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.hand_ins import HandIn, find_hand_ins
from retro_course.marks.results import Result
from retro_course.marks.scoring import Scoring
from retro_course.marks.sharing import GROUP, Sharing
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

    It is of the submissions that there are when it is made. With no `lesson_digest`, it does not ask whether the lesson
    has changed since the work was graded.
    """

    def __init__(self, course: Course, gradebook: LessonGradebook, people: People, lesson_digest: str = "") -> None:
        self.gradebook = gradebook
        self.people = people
        self.roster = people.current_roster
        self.folders = Folders(course.directory(), gradebook.lesson)
        self.scoring = Scoring(gradebook, lesson_digest, course.config)
        self.hand_ins = find_hand_ins(self.folders, gradebook, people)
        self.sharing = Sharing(people, self.hand_ins, self.folders.students())
        self.extensions = Extensions(gradebook, people, self.hand_ins, self.sharing)

    def standings(self, on_sheet: Callable[[Sheet], None] | None = None) -> list[Standing]:
        """`on_sheet` is given each graded student's sheet in turn, so that a class's are never all in memory.

        Those who share a group's marks come straight after the member who handed it in.
        """
        self.extensions.apply()
        standings = []
        for hand_in in self.hand_ins.values():
            standings += self._standings_from(hand_in, on_sheet)
        flag_shared_people(standings)
        absent = missing(standings, self.roster) if self.roster else []
        self.sharing.explain(absent)
        for standing in absent:
            _note_extension(standing, self.extensions.of_owner.get(standing.person or ""))
        return standings + absent

    def remarks(self) -> list[str]:
        """About groups and extensions. Call it after `standings`."""
        return self.sharing.remarks() + self.extensions.unmatched()

    def _standings_from(self, hand_in: HandIn, on_sheet: Callable[[Sheet], None] | None) -> list[Standing]:
        student = hand_in.student
        saved = Result.read(self.folders.autograded(student))
        result = saved or Result(student)
        with self.gradebook.entry(student) as entry:
            if entry:
                entry.review.replace(GROUP, self.sharing.doubts(student))
            standing = self.scoring.standing(result, entry)
        self.gradebook.commit()
        standing.person = hand_in.match.person
        standing.doubt = hand_in.match.doubt
        if standing.doubt:
            standing.flag(standing.doubt)
        extension = self.extensions.of_work.get(student) if entry else self.extensions.of_owner.get(hand_in.owner)
        _note_extension(standing, extension)
        standings = [standing, *self.sharing.share(standing)]
        if saved and on_sheet:
            scores = self.gradebook.scores(entry) if entry else {}
            comments = {key: row.manual_comment for key, row in entry.comments.items()} if entry else {}
            for each in standings:
                on_sheet(Sheet(each, result, scores, comments))
        return standings


def _note_extension(standing: Standing, extension: Extension | None) -> None:
    if extension:
        standing.extension = f"There is {extension}."
        standing.notes.append(standing.extension)
