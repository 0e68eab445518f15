"""A course with one tiny lesson, and what an instructor does to its gradebook."""

import csv
import json
import shutil

from retro_course.release.course import EDITION, Course
from retro_course.release.release import release
from retro_course.student.folder import CONFIG
from support.classroom import DOUBLE, Work, cell, cli, hand_in, write_plain

WRONG = "def double(x):\n    return 0"
NEARLY = "def double(x):\n    return x * x"  # passes the lenient test only
LENIENT = "assert double(2) == 4"
STRICT = "assert double(2) == 4 and double(3) == 6"


def lesson_cells(test=LENIENT, test_points=3, why_points=4):
    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    return [
        cell("# Plain", "markdown"),
        cell(answer, name="double", solution=True),
        cell(test, name="double-test", points=test_points, locked=True),
        cell("Why?", "markdown"),
        cell("### BEGIN SOLUTION\nBecause.\n### END SOLUTION", "markdown", "why", why_points, solution=True),
    ]


class SmallCourse(Course):
    @classmethod
    def make(cls, top):
        course = cls(top)
        course.sources.mkdir(parents=True)
        shutil.copy(EDITION / CONFIG, top)
        course.edit_lesson()
        release(course, "plain")
        return course

    @property
    def database(self):
        return self.top / "course/gradebook.db"

    def edit_lesson(self, **changes):
        write_plain(self, lesson_cells(**changes))

    def blank(self):
        return Work(json.loads((self.released / "plain/plain.ipynb").read_bytes()))

    def notebook(self, code=DOUBLE, why="Since."):
        return self.blank().set("double", code).set("why", why)

    def hand_in(self, folder, files):
        return hand_in(self.top / folder, files)

    def run(self, *arguments, exit_code=0):
        return cli(*arguments, exit_code=exit_code)

    def grade(self, *arguments, exit_code=0):
        return self.run("grade", "plain", *arguments, exit_code=exit_code)

    def rows(self):
        with open(self.top / "course/reports/plain.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def outcomes(self):
        return {student: (row["score"], row["status"]) for student, row in self.rows().items()}

    def mark(self, student, cell, score, extra_credit=None):
        """As Formgrader saves a mark."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, "plain", "plain", student)
            grade.manual_score = score
            grade.extra_credit = extra_credit
            grade.needs_manual_grade = False
            gradebook.db.commit()

    def set_flag(self, student, flagged):
        with self.gradebook() as gradebook:
            gradebook.find_submission_notebook("plain", "plain", student).flagged = flagged
            gradebook.db.commit()

    def is_flagged(self, student):
        with self.gradebook() as gradebook:
            return gradebook.find_submission_notebook("plain", "plain", student).flagged
