"""The grade command, step by step: back up, grade what is new or out of date, then write up the class."""

import compileall
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from retro_course.class_grader import ClassGrader, WrongLesson
from retro_course.grading import sandbox
from retro_course.grading.lesson import load_lesson
from retro_course.hand_in.inbox import Submission, open_inbox
from retro_course.hand_in.people import People
from retro_course.marks import grades_csv, lms_files
from retro_course.marks.by_hand.notebook import marking_notebook
from retro_course.marks.by_hand.rubrics import follow_rubrics
from retro_course.marks.folders import Folders
from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.upgrade import take_over
from retro_course.marks.write_up import Summary, WriteUp
from retro_course.options import Options
from retro_course.release.course import Course
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically


def grade_class(course: Course, name: str, options: Options) -> Summary:
    folders = Folders(course.directory(), name)
    csv = options.csv or folders.root / "reports" / f"{name}.csv"
    grades_csv.refuse_to_replace(csv)
    with course.only_writer(), _put_back_if_wrong_lesson(folders.root / "people"):
        remarks = course.back_up()
        take_over(course, [name])
        people = People(folders.root, folders.directory.autograded_directory)
        roster = people.roster(options.roster, name)
        lms_files.check_column(roster, options.column)
        with _inbox(course, folders, people, options) as submissions:
            lesson = load_lesson(course, name, max(options.timeout or 0, course.cell_timeout()))
            for package in sandbox.PACKAGES:  # the sandbox cannot write bytecode, and would compile for every student
                compileall.compile_dir(package, quiet=2)
            with course.gradebook() as database:
                gradebook = LessonGradebook(database, name)
                grader = ClassGrader(course, lesson, gradebook, people, options)
                grader.grade_inbox(submissions)
                grader.regrade_kept()
                people.look_again()
                remarks += follow_rubrics(course, gradebook)
                write_up = WriteUp(course, lesson, gradebook, people, roster)
                summary = write_up.write(csv, options.column, options.out_of, grader.passed_over)
    summary.files["To mark"] = marking_notebook(course, name)
    summary.graded_now = len(grader.recorded)
    summary.remarks = remarks + lesson.remarks + summary.remarks
    return summary


@contextmanager
def _put_back_if_wrong_lesson(folder: Path) -> Iterator[None]:
    """A roster and aliases are remembered as soon as they are given, before the inbox shows whose lesson it is."""
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    try:
        yield
    except WrongLesson:
        for path, content in before.items():
            write_atomically(path, content)
        for path in list(folder.rglob("*")):
            if path.is_file() and path not in before:
                path.unlink()
        raise


def _inbox(
    course: Course, folders: Folders, people: People, options: Options
) -> AbstractContextManager[list[Submission]]:
    name = folders.lesson
    if options.path:
        course_id = folders.directory.course_id
        return open_inbox(
            options.path, name, course.lessons(), course_id=course_id, people=people, student=options.student
        )
    if options.student:
        raise RetroGamerError(
            "--student needs a PATH.",
            "It says whose a file is.",
            f"Run `retro-course grade {name} FILE --student {options.student}`.",
        )
    if not folders.students():
        raise RetroGamerError(
            f"Nothing of {name} has been graded yet.",
            "With no PATH, the command refreshes what was graded before.",
            f"Give the submissions' folder or zip: `retro-course grade {name} PATH`.",
        )
    return nullcontext([])
