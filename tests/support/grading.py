"""Grade one notebook at a time, in the real sandbox, with no gradebook."""

import json
import shutil
from functools import cache

from retro_course.demo.notebooks import worked_notebook
from retro_course.grading.lesson import read_lesson
from retro_course.grading.marking import Job, grade
from retro_course.hand_in.uploads import File
from retro_course.marks.results import Result
from retro_course.release.course import EDITION, Course
from retro_course.release.generate import generated
from retro_course.student.folder import CONFIG
from support.classroom import Work, cell, hand_in, write_plain


class Grader:
    def __init__(self, course, name):
        self.course = course
        with generated(course, name) as (folder, scratch):
            self.lesson = read_lesson(course, folder, scratch, course.cell_timeout())
            self.blank = Work(json.loads((folder / f"{name}.ipynb").read_bytes()))

    @property
    def solved(self):
        return Work(worked_notebook(self.course, self.lesson.name))

    def graded(self, work, files=None, seconds=30):
        files = {f"{self.lesson.name}.ipynb": bytes(work)} | (files or {})
        uploads = [File(name, content, 0.0) for name, content in files.items()]
        return grade(Job(self.lesson, Result("a", digest="a"), uploads, seconds, [str(self.course.top)]))

    def grade(self, work, **options):
        return self.graded(work, **options).result


@cache
def course_lesson(name):
    course = Course(EDITION)
    return Grader(course, course.lesson(name))


def own_lesson(top, solution, *tests, setup="pass", files=None, given=None):
    """A lesson of one answer, with a test cell worth 1 for each of `tests`."""
    course = Course(top)
    course.sources.mkdir(parents=True)
    shutil.copy(EDITION / CONFIG, top)
    cells = [cell(setup, name="setup", locked=True), *([cell(given)] if given else [])]
    cells.append(cell(f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION", name="answer", solution=True))
    cells += [cell(test, name=f"test-{n}", points=1, locked=True) for n, test in enumerate(tests)]
    write_plain(course, cells)
    hand_in(course.sources / "plain", {name: text.encode() for name, text in (files or {}).items()})
    return Grader(course, "plain")


def scores(result):
    assert not result.refusal, result.refusal
    return [mark.score for mark in result.marks if mark.kind == "test"]


def mark_of(result, name):
    return next(mark for mark in result.marks if mark.cell == name)
