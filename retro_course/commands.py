"""The instructor's commands. Each imports what it needs, because nbgrader is slow to load."""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retro_course.options import Options
from retro_course.release.course import Course, find_lesson, unpack
from retro_gamer._support.errors import RetroGamerError
from retro_gamer.cli.common import COUNT

if TYPE_CHECKING:
    from retro_course.marks.write_up import Summary

POINTS = click.FloatRange(0, 1e6, min_open=True)
STUDENTS_SHOWN = 10
HOW_TO_UPLOAD = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle, open the submissions and choose Upload multiple feedback files in a zip.",
}


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a course folder that is ready to grade. Files already there are kept."""
    from retro_course.release.offering import has_exchange
    from retro_course.release.setting_up import init

    _say(init(folder))
    course = Course(folder)
    parts = "lessons, a gradebook and an exchange" if has_exchange() else "lessons and a gradebook"
    click.echo(f"{course.top} has {len(course.lessons())} {parts}.")
    click.echo("Change to that folder, then run `retro-course lab`.")


@click.command()
@click.argument("lessons", metavar="[LESSON]...", nargs=-1)
def upgrade(lessons: tuple[str, ...]) -> None:
    """Take this package's newer lessons. One that you wrote or changed is left as it is."""
    from retro_course.release.setting_up import upgrade

    course = Course.here()
    with course.only_writer():
        _say(upgrade(course, list(lessons)))


@click.command()
@click.argument("lesson", required=False)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a student version is out of date.")
def release(lesson: str | None, check: bool) -> None:
    """Make the student version of LESSON, or of every lesson, and offer it in the exchange."""
    from retro_course.release.release import is_stale, release

    course = Course.here()
    lessons = [course.lesson(lesson)] if lesson else course.lessons()
    if check:
        if stale := [name for name in lessons if is_stale(course, name)]:
            raise RetroGamerError(
                "notebooks/ is out of date.",
                f"These differ from their source: {', '.join(stale)}.",
                "Run `retro-course release`.",
            )
        click.echo("notebooks/ is up to date.")
        return
    _say(course.back_up())
    for name in lessons:
        _say(release(course, name))
        click.echo(f"Released {name}.")


@click.command()
@click.argument("lesson")
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), help="[default: course/reports/LESSON.csv]")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A class list, or a gradebook export. It is remembered.",
)
@click.option("--column", metavar="TITLE", help="This lesson's column in that export.")
@click.option("--out-of", type=POINTS, metavar="N", help="That column's maximum, where the export does not give it.")
@click.option("--student", metavar="ID", help="Whose work PATH is. It is remembered.")
@click.option("--jobs", "workers", type=COUNT, help="How many to grade at once.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option(
    "--timeout", type=COUNT, help="Seconds of processor time for one cell.  [default: nbgrader's Execute.timeout, 30]"
)
def grade(lesson: str, **options: Any) -> None:
    """Grade the submissions in a folder or a zip, and write grades, feedback and a class report.

    With no PATH, refresh those files, and regrade whatever the lesson or the library has left out of date.
    """
    course = Course.here()
    _grade(course, course.lesson(lesson), Options(**options))


@click.command("return")
@click.argument("lesson")
def return_(lesson: str) -> None:
    """Return feedback: to the exchange, and as a zip for Canvas or Moodle."""
    from retro_course.marks.returning import return_feedback

    course = Course.here()
    name = course.lesson(lesson)
    summary = _graded(course, name, Options())
    returned = return_feedback(course, name, summary.pages)
    _say(summary.remarks)
    if returned.in_exchange:
        click.echo(f"{_students(returned.in_exchange)} can now fetch their feedback in Assignment List.")
    for lms, students in returned.for_lms.items():
        click.echo(f"{returned.zip} has the feedback of {_students(students)}. {HOW_TO_UPLOAD[lms]}")
    if not returned.for_lms:
        click.echo(f"{returned.zip} has the feedback of {_students(summary.pages)}.")
    if returned.by_hand:
        click.echo("Send these pages yourself, since no LMS or exchange can take them:")
        _say(_printable(f"  {page}") for page in returned.by_hand.values())
    _warn_of_unfinished(summary, name)


def _warn_of_unfinished(summary: "Summary", lesson: str) -> None:
    unmarked = [each.student for each in summary.standings if each.waiting]
    flagged = [each.student for each in summary.standings if each.flags]
    for students, what in [(unmarked, "unmarked answers"), (flagged, "a flag, whose marks may change")]:
        if students:
            names = textwrap.shorten(", ".join(students), 300)
            click.echo(_printable(f"Warning: {_students(students)} with {what}: {names}"))
    if unmarked or flagged:
        click.echo(f"Settle those in Formgrader, then run `retro-course return {lesson}` again.")


def _students(students: Sized) -> str:
    return "1 student" if len(students) == 1 else f"{len(students)} students"


@click.command(context_settings={"ignore_unknown_options": True})  # an offset such as -0500 is no option
@click.argument("lesson")
@click.argument("when", nargs=-1)
def due(lesson: str, when: tuple[str, ...]) -> None:
    """Set a lesson's due date, such as "2027-01-15 23:59 America/New_York" or "2027-01-15 23:59 -05:00".

    With no WHEN, show it.
    """
    from retro_course.marks.due import parse_due
    from retro_course.marks.gradebook import LessonGradebook

    course = Course.here()
    name = course.lesson(lesson)
    date = parse_due(" ".join(when)) if when else None
    with course.only_writer():
        _say(course.back_up())
        with course.gradebook() as database:
            database.update_or_create_assignment(name)
            gradebook = LessonGradebook(database, name)
            if date:
                gradebook.set_due(date)
                gradebook.commit()
            current = gradebook.due()
            click.echo(f"{name} is due {current}." if current else f"{name} has no due date.")
            if date and gradebook.times():
                click.echo(f"Run `retro-course grade {name}` to apply it to the work that is already graded.")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="demo-course")
def demo(folder: Path) -> None:
    """Grade a generated class, in a course folder of its own."""
    from retro_course.demo import LESSON, write_class
    from retro_course.marks.write_up import DEMO

    if folder.exists() and any(folder.iterdir()) and not (folder / DEMO).exists():
        raise RetroGamerError(
            f"{folder} is not empty.", "Generated students must not mix with real ones.", "Give a new folder."
        )
    course = unpack(folder)
    (folder / DEMO).touch()
    click.echo(f"Grading a generated class, in {folder / 'submissions'}.")
    roster = write_class(course, folder / "submissions")
    _grade(course, LESSON, Options(folder / "submissions", roster=roster))


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--repo", metavar="URL", help="Where you will push it. The links are made from this.")
@click.option(
    "--lesson", "lessons", multiple=True, help="A lesson to add or correct. Repeat it for more.  [default: all]"
)
@click.option("--remove", metavar="LESSON", multiple=True, help="A lesson to take out.")
@click.option("--hub", metavar="URL", help="Your JupyterHub, for its links.")
@click.option("--branch", help="[default: main]")
def publish(folder: Path, lessons: tuple[str, ...], remove: tuple[str, ...], **settings: str | None) -> None:
    """Write a repository for students, with no solutions. Run it again to add lessons, or to correct them.

    --repo, --hub and --branch are remembered.
    """
    from retro_course.release.publish import StudentEdition

    course = Course.here()
    given = {name: value for name, value in settings.items() if value is not None}
    edition = StudentEdition(course, folder, given)
    chosen = sorted({course.lesson(name) for name in _words(lessons)})
    removed = [find_lesson(name, edition.lessons(), folder) for name in _words(remove)]
    if not chosen and not removed:
        chosen = course.lessons()
    _say(edition.publish(chosen, removed))
    click.echo(f"{folder} has {', '.join(edition.lessons()) or 'no lessons'}.")
    click.echo(
        f"Commit that folder, and push it to the branch {edition.repository.branch} of {edition.repository.url}."
    )


def _words(options: Iterable[str]) -> list[str]:
    return " ".join(options).replace(",", " ").split()


def _graded(course: Course, lesson: str, options: Options) -> "Summary":
    from retro_course.batch import grade_class
    from retro_course.grading.sandbox import no_sandbox_warning

    if not options.scheduler and (warning := no_sandbox_warning()):
        click.echo(f"{warning}\n", err=True)
        if sys.stdin.isatty():
            click.confirm("Go on without a sandbox?", abort=True, err=True)
    try:
        return grade_class(course, lesson, options)
    except KeyboardInterrupt:
        click.echo("Stopped. What was graded is kept, and the same command goes on from there.", err=True)
        sys.exit(130)


def _grade(course: Course, lesson: str, options: Options) -> None:
    summary = _graded(course, lesson, options)
    _say(summary.remarks)
    _say_of_students(summary.passed_over)
    click.echo(f"{lesson}: graded {summary.graded_now} new or changed submissions.")
    statuses = Counter(standing.status for standing in summary.standings)
    _say(f"{count:>6}  {status}" for status, count in statuses.most_common())
    flagged = [standing for standing in summary.standings if standing.flags]
    _say_of_students({each.student: each.doubt or textwrap.shorten(each.flags[0], 300) for each in flagged})
    if summary.no_sandbox:
        click.echo(f"There was no sandbox: {summary.no_sandbox}. Student code could reach your files and the network.")
    _say(f"{label + ':':<11}{file}" for label, file in summary.files.items())


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def _say_of_students(texts: dict[str, str]) -> None:
    for student in sorted(texts)[:STUDENTS_SHOWN]:
        click.echo(_printable(f"{student}: {texts[student]}"))
    if len(texts) > STUDENTS_SHOWN:
        click.echo(f"The report has {len(texts) - STUDENTS_SHOWN} more.")


def _printable(text: str) -> str:
    """A text can quote a student's file names, which must not reach the terminal as control codes."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


COMMANDS = [init, upgrade, release, publish, grade, return_, due, demo]
