"""Random sequences of what students and instructors do, against a small model of the marks and flags.

The command, the gradebook and the files are real. So are the lessons and the verdicts, but each is worked out once.
"""

import copy
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st
from support.classroom import DOUBLE
from support.small_course import LENIENT, NEARLY, STRICT, WRONG, SmallCourse

from retro_course import batch, class_grader
from retro_course.grading.lesson import load_lesson
from retro_course.grading.marking import grade
from retro_course.marks import recording
from retro_course.marks.assignment import copy_lesson
from retro_course.marks.attempts import Attempt
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result

pytestmark = pytest.mark.slow


class Version(NamedTuple):
    test: str
    why_points: int


class Answers(NamedTuple):
    code: str
    why: str
    twice: bool = False  # the code has a rival version, which the grader flags


VERSIONS = [Version(LENIENT, 4), Version(STRICT, 4), Version(LENIENT, 1)]
ANSWERS = [
    Answers(NEARLY, "Since."),
    Answers(NEARLY, "Another reason."),
    Answers(DOUBLE, "Since."),
    Answers(WRONG, "Another reason."),
    Answers(DOUBLE, "Since.", twice=True),
]
STUDENTS = ["onefirst_11", "twosecond_22"]
FILE_NAMES = {
    "folder": "{student}/plain.ipynb",
    "canvas": "{student}_{number}_plain.ipynb",
    "exchange": "{student}+plain+2030-01-01 00:00:00.{number} UTC+x/plain.ipynb",
}


@dataclass
class Model:
    """One student."""

    seen: list[Answers] = field(default_factory=list)  # the last is the newest
    number: int = 0
    marked: Answers | None = None
    automatic: int = 0
    manual: dict[str, int] = field(default_factory=dict)
    flagged: bool = False

    def receive(self, answers, number, source):
        is_newer = answers not in self.seen if source == "folder" else number > self.number
        if is_newer:
            self.seen.append(answers)
            self.number = number

    def record(self, version):
        new = self.seen[-1]
        old = self.marked
        passes = new.code == DOUBLE or (new.code == NEARLY and version.test == LENIENT)
        automatic = 3 if passes else 0
        doubts = [new.twice and new != old]
        if old:
            code_changed = (new.code, new.twice) != (old.code, old.twice)
            doubts.append("why" in self.manual and new.why != old.why)
            doubts.append("double-test" in self.manual and (code_changed or automatic != self.automatic))
            doubts.append(automatic < self.automatic and not code_changed)
        self.flagged = self.flagged or any(doubts)
        self.marked = new
        self.automatic = automatic

    def outcome(self, version):
        score = self.manual.get("double-test", self.automatic) + min(self.manual.get("why", 0), version.why_points)
        if self.flagged:
            return str(score), "needs review"
        return str(score), "graded" if "why" in self.manual else "awaits manual marks"


class Killed(BaseException):
    pass


class Harness:
    """Remembers the slow parts' answers, and kills the command before a chosen write."""

    def __init__(self, template, folder, patch):
        self.template = template
        self.version = VERSIONS[0]
        self.lessons = {}
        self.verdicts = {}
        self.armed = False  # kills come once the lesson is in the gradebook
        self.writes_left = None
        self.kept = []
        self.recorded = []
        for number, version in enumerate(VERSIONS):
            course = SmallCourse(shutil.copytree(template.top, folder / f"version-{number}"))
            course.edit_lesson(**version._asdict())
            self.lessons[version] = course, load_lesson(course, "plain", course.cell_timeout())
        patch.setattr(batch, "load_lesson", self.load_lesson)
        patch.setattr(class_grader, "grade", self.grade)
        patch.setattr(Attempt, "keep", self.mortal(Attempt.keep, lambda attempt, _: self.kept.append(attempt.student)))
        patch.setattr(Folders, "write_notebooks", self.mortal(Folders.write_notebooks))
        patch.setattr(Result, "write", self.mortal(Result.write))
        patch.setattr(LessonGradebook, "commit", self.mortal(LessonGradebook.commit))
        record = self.mortal(recording.record, lambda _, attempt, result: self.recorded.append(attempt.student))
        patch.setattr(recording, "record", record)

    def mortal(self, write, when_done=None):
        def write_or_die(*arguments):
            if self.armed and self.writes_left is not None:
                if self.writes_left == 0:
                    raise Killed
                self.writes_left -= 1
            write(*arguments)
            if when_done:
                when_done(*arguments)

        return write_or_die

    def load_lesson(self, course, name, seconds):
        source, lesson = self.lessons[self.version]
        with source.gradebook() as scratch, course.gradebook() as gradebook:
            copy_lesson(scratch, gradebook, name)
        self.armed = True
        return lesson

    def grade(self, job):
        key = job.lesson.digest, job.files[0].content
        if key not in self.verdicts:
            self.verdicts[key] = grade(replace(job, result=Result("anyone", digest="any")))
        graded = copy.deepcopy(self.verdicts[key])
        graded.result = replace(job.result, marks=graded.result.marks, flags=graded.result.flags)
        return graded


class Term:
    """A course, what happens in it, and what the model says of each student."""

    def __init__(self, harness, course, source, luck):
        self.harness = harness
        self.course = course
        self.source = source
        self.luck = luck
        self.models = {student: Model() for student in STUDENTS}
        self.inboxes = []
        harness.version = VERSIONS[0]
        self.version = VERSIONS[0]  # the one that the gradebook has
        self.hand_in(STUDENTS)
        self.run(self.inboxes[0], kill=None)

    def hand_in(self, students):
        number = 1000 + len(self.inboxes)
        answers_of = {student: self.luck.choice(ANSWERS) for student in students}
        files = {}
        for student, answers in answers_of.items():
            notebook = self.course.notebook(answers.code, answers.why)
            if answers.twice:
                notebook = notebook.swap("double", lambda cell: [cell | {"source": WRONG}, cell])
            files[FILE_NAMES[self.source].format(student=student, number=number)] = notebook
        self.inboxes.append((self.course.hand_in(f"inbox-{number}", files), number, answers_of))

    def maybe_kill(self):
        """How many writes the command lives for. A student takes five."""
        return self.luck.randrange(10) if self.luck.random() < 0.4 else None

    def submit_and_wait(self):
        self.hand_in(STUDENTS)

    def resubmit(self):
        self.hand_in(self.luck.sample(STUDENTS, self.luck.randint(1, 2)))
        self.run(self.inboxes[-1], self.maybe_kill())

    def grade_any_inbox(self):
        self.run(self.luck.choice(self.inboxes), self.maybe_kill())

    def refresh(self):
        self.run((None, 0, {}), kill=None)

    def edit_the_lesson(self):
        self.harness.version = self.luck.choice(VERSIONS)
        self.run((None, 0, {}), self.maybe_kill())

    def mark_by_hand(self):
        for student, model in self.models.items():
            cell, points = self.luck.choice([("why", self.version.why_points), ("double-test", 3)])
            score = self.luck.choice([None, 0, 1, points])
            self.course.mark(student, cell, score)
            model.manual.pop(cell, None)
            if score is not None:
                model.manual[cell] = score

    def flag_by_hand(self):
        student = self.luck.choice(STUDENTS)
        self.models[student].flagged = True
        self.course.set_flag(student, True)

    def clear_the_flags(self):
        for student, model in self.models.items():
            model.flagged = False
            self.course.set_flag(student, False)

    def run(self, inbox, kill):
        harness = self.harness
        harness.armed = False
        harness.writes_left = kill
        harness.kept.clear()
        harness.recorded.clear()
        path, number, answers_of = inbox
        note(f"  {harness.version}, inbox {number}: {answers_of}, killed after {kill} writes")
        killed = False
        try:
            self.course.grade(*filter(None, [path]), "--jobs", 1)
        except Killed:
            killed = True
        for student, model in self.models.items():
            if harness.version.why_points != self.version.why_points and model.manual.get("why"):
                model.flagged = True
            if student in answers_of and (student in harness.kept or not killed):
                model.receive(answers_of[student], number, self.source)
            if student in harness.recorded or not killed:
                model.record(harness.version)
        self.version = harness.version
        if not killed:
            expected = {student: model.outcome(self.version) for student, model in self.models.items()}
            assert self.course.outcomes() == expected
            for student, model in self.models.items():
                result = Result.read(self.course.top / "course/autograded" / student / "plain")
                assert result.marks[-1].answer == model.marked.why

    def check_the_gradebook(self):
        with self.course.gradebook() as gradebook:
            for student, model in self.models.items():
                notebook = gradebook.find_submission_notebook("plain", "plain", student)
                grades = {each.name: each for each in notebook.grades}
                manual = {name: each.manual_score for name, each in grades.items() if each.manual_score is not None}
                assert manual == model.manual
                assert grades["double-test"].auto_score == model.automatic
                assert notebook.flagged == model.flagged


EVENTS = {
    Term.submit_and_wait: 1,
    Term.resubmit: 5,
    Term.grade_any_inbox: 3,
    Term.refresh: 1,
    Term.edit_the_lesson: 3,
    Term.mark_by_hand: 4,
    Term.flag_by_hand: 1,
    Term.clear_the_flags: 7,
}  # and how common each is


def test_the_gradebook_only_moves_forward(small_template, tmp_path, monkeypatch):
    harness = Harness(small_template, tmp_path, monkeypatch)

    @settings(max_examples=2, phases=[Phase.generate])
    @given(luck=st.randoms(use_true_random=True))
    def a_term(source, luck):
        top = shutil.copytree(small_template.top, tempfile.mkdtemp(dir=tmp_path), dirs_exist_ok=True)
        monkeypatch.chdir(top)
        term = Term(harness, SmallCourse(Path(top)), source, luck)
        for event in luck.choices(list(EVENTS), list(EVENTS.values()), k=60):
            note(event.__name__)
            event(term)
            term.check_the_gradebook()

    for source in FILE_NAMES:
        a_term(source)
