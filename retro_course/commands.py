"""The instructor's commands. Each imports what it needs, because nbgrader is slow to load."""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from retro_course.options import Options
from retro_course.release.course import Course, unpack
from retro_gamer.cli.common import COUNT
from retro_gamer.errors import RetroGamerError

POINTS = click.FloatRange(0, 1e6, min_open=True)
STUDENTS_SHOWN = 10


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a course folder that is ready to grade. Files already there are kept."""
    from retro_course.release.release import release

    course = unpack(folder)
    for lesson in course.lessons():
        _say(release(course, lesson))
    click.echo(f"{course.top} has {len(course.lessons())} lessons, a gradebook and an exchange.")
    click.echo("Change to that folder, then run `retro-course lab`.")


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
@click.option("--repo", metavar="URL", required=True, help="Where you will push it. The links are made from this.")
@click.option(
    "--lesson", "lessons", multiple=True, help="A lesson's name or number. Repeat it for more.  [default: all]"
)
@click.option("--hub", metavar="URL", help="Your JupyterHub, for its links.")
@click.option("--branch", default="main")
def publish(folder: Path, repo: str, lessons: tuple[str, ...], hub: str | None, branch: str) -> None:
    """Write a repository for students, with no solutions. Run it again to update one."""
    from retro_course.release.links import Repository
    from retro_course.release.publish import publish

    course = Course.here()
    repository = Repository(repo, branch, hub)
    names = " ".join(lessons).replace(",", " ").split()
    chosen = sorted({course.lesson(name) for name in names}) or course.lessons()
    _say(publish(course, folder, repository, chosen))
    click.echo(f"{folder} has {', '.join(chosen)}.")
    click.echo(f"Commit that folder, and push it to the branch {branch} of {repository.url}.")


def _grade(course: Course, lesson: str, options: Options) -> None:
    from retro_course.batch import grade_class

    try:
        summary = grade_class(course, lesson, options)
    except KeyboardInterrupt:
        click.echo("Stopped. What was graded is kept, and the same command goes on from there.", err=True)
        sys.exit(130)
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
    """A text can quote a student's file names, which must not reach the terminal as control codes."""
    for student in sorted(texts)[:STUDENTS_SHOWN]:
        click.echo(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", f"{student}: {texts[student]}"))
    if len(texts) > STUDENTS_SHOWN:
        click.echo(f"The report has {len(texts) - STUDENTS_SHOWN} more.")


COMMANDS = [init, release, publish, grade, due, demo]
