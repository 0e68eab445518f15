"""Write the feedback, the class report and the grades, for everyone who has been graded in this run or before."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from retro_course.grading.lesson import Lesson
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Roster
from retro_course.marks import grades_csv, lms_files, pages
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result
from retro_course.marks.scoring import Scoring
from retro_course.marks.standing import Standing, flag_shared_people, missing
from retro_course.release.course import Course
from retro_gamer._support.files import write_atomically

DEMO = ".demo"  # marks a course folder whose class is generated


@dataclass
class Summary:
    standings: list[Standing] = field(default_factory=list)
    graded_now: int = 0
    no_sandbox: str = ""
    remarks: list[str] = field(default_factory=list)
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by student
    files: dict[str, Path] = field(default_factory=dict)
    pages: dict[str, Path] = field(default_factory=dict)  # of feedback, by student


class WriteUp:
    def __init__(
        self, course: Course, lesson: Lesson, gradebook: LessonGradebook, people: People, roster: Roster | None
    ) -> None:
        self.course = course
        self.lesson = lesson
        self.gradebook = gradebook
        self.people = people
        self.roster = roster
        self.folders = Folders(course.directory(), lesson.name)
        self.scoring = Scoring(gradebook, lesson.digest, course.config)
        self.report = pages.ClassReport(self.folders.root / "reports" / f"{lesson.name}.html")
        self.feedback_pages: dict[str, Path] = {}

    def write(self, csv: Path, column: str | None, out_of: float | None, passed_over: dict[str, str]) -> Summary:
        standings = []
        for student in sorted(self.folders.students() | self.gradebook.times().keys()):
            if not self.people.replaced(student) and (standing := self._student(student, passed_over.get(student))):
                standings.append(standing)
        self._name_students(standings)
        flag_shared_people(standings)
        if self.roster:
            standings += missing(standings, self.roster)
        name = self.lesson.name
        max_score = self.gradebook.max_score
        page = self.report.page(name, standings, max_score, self.scoring.due, (self.course.top / DEMO).exists())
        self.report.path.parent.mkdir(exist_ok=True)
        write_atomically(self.report.path, page.encode(errors="replace"))
        grades_csv.write_grades(csv, standings, max_score)
        feedback = self.folders.root / self.folders.directory.feedback_directory
        summary = Summary(
            standings, no_sandbox=self.report.no_sandbox, passed_over=passed_over, pages=self.feedback_pages
        )
        summary.files = {"Report": self.report.path, "Grades": csv, "Feedback": feedback}
        to_import = lms_files.write_import(
            csv, self.roster, standings, name, max_score, column=column, out_of=out_of, people=self.people
        )
        if to_import:
            summary.remarks += to_import.remarks
            if to_import.path:
                summary.files["To import"] = to_import.path
        return summary

    def _student(self, student: str, note: str | None) -> Standing | None:
        saved = Result.read(self.folders.autograded(student))
        result = saved or Result(student)
        with self.gradebook.entry(student) as entry:
            if saved is None and entry is None:
                return None
            standing = self.scoring.standing(result, entry)
        self.gradebook.commit()
        if note:
            standing.notes.append(note)
        match = self.people.identify(self.roster, student, result.name, result.lms_id, result.source)
        standing.person = match.person
        standing.doubt = match.doubt
        if match.doubt:
            standing.flag(match.doubt)
        if saved:
            scores = self.gradebook.scores(entry) if entry else {}
            comments = {key: row.manual_comment for key, row in entry.comments.items()} if entry else {}
            name = self.lesson.name
            marks = pages.marks_and_comments(name, standing, result, scores, comments, self.gradebook.max_score)
            page = self.folders.feedback(student) / f"{self.lesson.notebooks[0].name}.html"
            page.parent.mkdir(parents=True, exist_ok=True)
            page.write_text(pages.feedback_page(name, marks), encoding="utf-8", errors="replace")
            self.feedback_pages[student] = page
            self.report.add(standing, result, marks)
        return standing

    def _name_students(self, standings: list[Standing]) -> None:
        for standing in standings:
            if person := standing.person:
                self.gradebook.name_student(
                    standing.student,
                    first_name=_harmless(person.first),
                    last_name=_harmless(person.last),
                    email=_harmless(person.email),
                )
        self.gradebook.commit()


def _harmless(text: str) -> str:
    """Formgrader's pages do not escape names."""
    return re.sub(r'[<>"&`\\]', "", text)
