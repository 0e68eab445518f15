"""A term whose work is put straight into the gradebook, as `grade` leaves it. Nothing is run."""

import csv
import re
import shlex

from retro_course.hand_in.people import People
from retro_course.hand_in.sorting import label_of
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Mark, Result
from support.classroom import cli

LESSONS = {"01_a": 10, "02_b": 10, "03_c": 20}  # the points of each one's only cell
UNMARKED = None
UNREADABLE = "unreadable"


def canvas(name, user):
    return f"{name}_{user}_900_work.ipynb"


def moodle(name, participant):
    return f"{name}_{participant}_assignsubmission_file"


class Term:
    def __init__(self, course, lessons=LESSONS):
        self.course = course
        self.root = course.top / "course"
        self.csv = self.root / "reports/totals.csv"
        self.settings = self.root / "totals.toml"
        self.points = lessons
        self.said = ""
        with course.gradebook() as database:
            for lesson, points in lessons.items():
                database.add_assignment(lesson)
                database.add_notebook("work", lesson)
                database.add_grade_cell("cell", "work", lesson, max_score=points, cell_type="code")

    def file(self, text, name="roster.csv"):
        (self.course.top / name).write_text(text, encoding="utf-8")
        return name

    def graded(self, lesson, scores, roster=None):
        """`scores` is by the name that the work came under, which says what its source is."""
        if roster:
            People(self.root).roster(self.course.top / self.file(roster, "given.csv"), lesson)
        folders = Folders(self.course.directory(), lesson)
        with self.course.gradebook() as database:
            gradebook = LessonGradebook(database, lesson)
            for name, score in scores.items():
                student, name, lms_id, source = label_of(name, name.endswith(".ipynb"), []).submission().identity
                result = Result(student, name, lms_id, source=source)
                if score == UNREADABLE:
                    result.refusal = "It is not a notebook."
                else:
                    mark = Mark("work", "cell", "test", "", self.points[lesson], score)
                    result.marks = [mark]
                    gradebook.add_submission(student, None)
                    with gradebook.entry(student) as entry:
                        gradebook.write_marks(entry, {mark.key: mark}, [])
                folders.autograded(student).mkdir(parents=True)
                result.write(folders.autograded(student))
            gradebook.commit()

    def totals(self, *options):
        """The rows, by student."""
        self.said = cli("totals", *options)
        with open(self.csv, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        by_student = {row["student"]: row for row in rows}
        assert len(by_student) == len(rows)
        return by_student

    def sums(self, *options):
        """Each student's total, with a question mark if it is provisional."""
        rows = self.totals(*options)
        return {student: row["total"] + "?" * ("provisional" in row["notes"]) for student, row in rows.items()}

    def command_for(self, student):
        """The arguments of the command that their notes end with."""
        return shlex.split(re.findall(r"run: retro-course ([^|]*)", self.totals()[student]["notes"])[-1])

    def imported(self, lms):
        """The last column of the import file."""
        with open(self.csv.with_name(f"totals-for-{lms}.csv"), encoding="utf-8-sig", newline="") as file:
            return [row[-1] for row in csv.reader(file)]
