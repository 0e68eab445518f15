"""Write the feedback, the class report and the grades, for everyone who has been graded in this run or before."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from retro_course.grading.lesson import Lesson
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Roster
from retro_course.marks import grades_csv, lms_files, pages, shared_pages
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.roll import Roll, Sheet
from retro_course.marks.sharing import keep_groups
from retro_course.marks.standing import MISSING, Standing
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
        self.report = pages.ClassReport(self.folders.root / "reports" / f"{lesson.name}.html")
        self.page_name = f"{lesson.notebooks[0].name}.html"
        self.feedback_pages: dict[str, Path] = {}
        if self._is_the_first():
            keep_groups(people)
        self.roll = Roll(course, gradebook, people, lesson.digest)

    def _is_the_first(self) -> bool:
        """Whether this lesson has never been written up."""
        earlier = [self.folders.feedback(student) / self.page_name for student in self.people.stored()]
        return not any(path.exists() for path in [self.report.path, *earlier])

    def write(self, csv: Path, column: str | None, out_of: float | None, passed_over: dict[str, str]) -> Summary:
        standings = self.roll.standings(lambda sheet: self._write_feedback(sheet, passed_over))
        self._name_students(standings)
        name = self.lesson.name
        max_score = self.gradebook.max_score
        page = self.report.page(self.roll, standings, (self.course.top / DEMO).exists())
        self.report.path.parent.mkdir(exist_ok=True)
        write_atomically(self.report.path, page.encode(errors="replace"))
        grades_csv.write_grades(csv, standings, max_score)
        feedback = self.folders.root / self.folders.directory.feedback_directory
        summary = Summary(
            standings, no_sandbox=self.report.no_sandbox, passed_over=passed_over, pages=self.feedback_pages
        )
        summary.files = {"Report": self.report.path, "Grades": csv, "Feedback": feedback}
        summary.remarks = self.roll.remarks() + self._withdraw_shared_pages(standings)
        to_import = lms_files.write_import(
            csv, self.roster, standings, name, max_score, column=column, out_of=out_of, people=self.people
        )
        if to_import:
            summary.remarks += to_import.remarks
            if to_import.path:
                summary.files["To import"] = to_import.path
        return summary

    def _write_feedback(self, sheet: Sheet, passed_over: dict[str, str]) -> None:
        standing = sheet.standing
        student = standing.student
        if student in passed_over:
            standing.notes.append(passed_over[student])
        name = self.lesson.name
        max_score = self.gradebook.max_score
        marks = pages.marks_and_comments(name, standing, sheet.result, sheet.scores, sheet.comments, max_score)
        page = self.folders.feedback(student) / self.page_name
        page.parent.mkdir(parents=True, exist_ok=True)
        if standing.shared_from:
            shared_pages.mark_as_shared(page)
        page.write_text(pages.feedback_page(name, marks), encoding="utf-8", errors="replace")
        self.feedback_pages[student] = page
        self.report.add(sheet, marks)

    def _withdraw_shared_pages(self, standings: list[Standing]) -> list[str]:
        partners = [standing.student for standing in standings if standing.shared_from]
        removed = shared_pages.withdraw_pages(self.folders, self.page_name, self.feedback_pages, partners)
        if not removed:
            return []
        students = textwrap.shorten(", ".join(page.parent.parent.name for page in removed), 300)
        return [f"These students had a group's marks, and no longer do, so that feedback is removed: {students}"]

    def _name_students(self, standings: list[Standing]) -> None:
        for standing in standings:
            if (person := standing.person) and standing.status != MISSING and not standing.shared_from:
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
