"""Random sequences of what students and instructors do, against a small model of the marks and flags.

The command, the gradebook and the files are real. So are the lessons and the verdicts, but each is worked out once.
"""

import copy
import os
import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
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
            self.lessons[version] = course, load_lesson(course, "plain")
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

    def load_lesson(self, course, name):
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


class Term(RuleBasedStateMachine):
    def __init__(self, harness):
        super().__init__()
        self.harness = harness
        self.folder = tempfile.TemporaryDirectory()
        self.course = SmallCourse(shutil.copytree(harness.template.top, Path(self.folder.name, "course")))
        os.chdir(self.course.top)
        self.models = {student: Model() for student in STUDENTS}
        self.inboxes = []
        harness.version = VERSIONS[0]
        self.version = VERSIONS[0]  # the one that the gradebook has

    def teardown(self):
        os.chdir(self.harness.template.top)
        self.folder.cleanup()

    @initialize(source=st.sampled_from(list(FILE_NAMES)), answers=st.tuples(*[st.sampled_from(ANSWERS)] * 2))
    def first_submissions(self, source, answers):
        self.source = source
        self.hand_in(dict(zip(STUDENTS, answers, strict=True)))
        self.run(0, kill=None)

    def hand_in(self, answers_of):
        number = 100 + len(self.inboxes)
        files = {}
        for student, answers in answers_of.items():
            notebook = self.course.notebook(answers.code, answers.why)
            if answers.twice:
                notebook = notebook.swap("double", lambda cell: [cell | {"source": WRONG}, cell])
            files[FILE_NAMES[self.source].format(student=student, number=number)] = notebook
        self.inboxes.append((self.course.hand_in(f"inbox-{number}", files), number, answers_of))

    @rule(
        answers_of=st.dictionaries(st.sampled_from(STUDENTS), st.sampled_from(ANSWERS), min_size=1),
        then=st.sampled_from(["grade", "kill", "wait"]),
        writes=st.integers(0, 10),
    )
    def resubmit(self, answers_of, then, writes):
        self.hand_in(answers_of)
        if then != "wait":
            self.run(len(self.inboxes) - 1, writes if then == "kill" else None)

    @rule(inbox=st.none() | st.integers(0, 20), kill=st.none() | st.integers(0, 10))
    def regrade(self, inbox, kill):
        self.run(None if inbox is None else inbox % len(self.inboxes), kill)

    @rule(student=st.sampled_from(STUDENTS), cell=st.sampled_from(["why", "double-test"]), score=st.integers(0, 3))
    def mark_by_hand(self, student, cell, score):
        score = min(score, self.version.why_points) if cell == "why" else score
        self.course.mark(student, cell, score)
        self.models[student].manual[cell] = score

    @rule(student=st.sampled_from(STUDENTS))
    def toggle_the_flag(self, student):
        model = self.models[student]
        model.flagged = not model.flagged
        self.course.set_flag(student, model.flagged)

    @rule()
    def clear_every_flag(self):
        for student, model in self.models.items():
            model.flagged = False
            self.course.set_flag(student, False)

    @rule(version=st.sampled_from(VERSIONS), kill=st.none() | st.integers(0, 10))
    def edit_the_lesson(self, version, kill):
        self.harness.version = version
        self.run(None, kill)

    def run(self, inbox, kill):
        harness = self.harness
        harness.armed = False
        harness.writes_left = kill
        harness.kept.clear()
        harness.recorded.clear()
        path, number, answers_of = (None, 0, {}) if inbox is None else self.inboxes[inbox]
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

    @invariant()
    def the_gradebook_is_as_the_model_says(self):
        with self.course.gradebook() as gradebook:
            for student, model in self.models.items():
                notebook = gradebook.find_submission_notebook("plain", "plain", student)
                grades = {each.name: each for each in notebook.grades}
                manual = {name: each.manual_score for name, each in grades.items() if each.manual_score is not None}
                assert manual == model.manual
                assert grades["double-test"].auto_score == model.automatic
                assert notebook.flagged == model.flagged


def test_the_gradebook_only_moves_forward(small_template, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    harness = Harness(small_template, tmp_path, monkeypatch)
    options = settings(max_examples=12, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Term(harness), settings=options)
