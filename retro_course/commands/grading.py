"""The commands that grade a class, and return its feedback."""

import sys
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retro_course.commands.output import STUDENTS_SHOWN, count_students, printable, say, say_files, say_of_students
from retro_course.options import Options
from retro_course.release.course import Course
from retro_gamer.cli.common import COUNT

if TYPE_CHECKING:
    from retro_course.marks.write_up import Summary

POINTS = click.FloatRange(0, 1e6, min_open=True)
out_of_option = click.option(
    "--out-of", type=POINTS, metavar="N", help="That column's maximum, where the export does not give it."
)
HOW_TO_UPLOAD = {
    "canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "moodle": "In Moodle, open the submissions and choose Upload multiple feedback files in a zip.",
}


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
@out_of_option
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


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("lesson")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def mark(lesson: str, options: tuple[str, ...]) -> None:
    """Mark the written answers, and go through the flags, in JupyterLab. OPTIONS go to `jupyter lab`.

    If JupyterLab is running already, as on a hub, open course/marking/LESSON.ipynb there instead.
    """
    from retro_course.marks.by_hand.notebook import marking_notebook, require_graded
    from retro_course.student.lab import open_in_jupyterlab

    course = Course.here()
    name = course.lesson(lesson)
    require_graded(course, name)
    open_in_jupyterlab(course, marking_notebook(course, name), options)


@click.command("return")
@click.argument("lesson")
def return_(lesson: str) -> None:
    """Return feedback: to the exchange, and as a zip for Canvas or Moodle."""
    from retro_course.marks.returning import return_feedback

    course = Course.here()
    name = course.lesson(lesson)
    summary = _graded(course, name, Options())
    returned = return_feedback(course, name, summary.pages)
    say(summary.remarks)
    if returned.in_exchange:
        click.echo(f"{count_students(returned.in_exchange)} can now fetch their feedback in Assignment List.")
    for lms, students in returned.for_lms.items():
        click.echo(f"{returned.zip} has the feedback of {count_students(students)}. {HOW_TO_UPLOAD[lms]}")
    if not returned.for_lms:
        click.echo(f"{returned.zip} has the feedback of {count_students(summary.pages)}.")
    if len(returned.by_hand) > STUDENTS_SHOWN and not returned.for_lms and not returned.in_exchange:
        click.echo("No LMS or exchange can take it, so send each student the page in their folder.")
    elif returned.by_hand:
        click.echo("Send these pages yourself, since no LMS or exchange can take them:")
        say(printable(f"  {page}") for page in returned.by_hand.values())
    _warn_of_unfinished(summary, name)


def _warn_of_unfinished(summary: "Summary", lesson: str) -> None:
    unmarked = [each.student for each in summary.standings if each.waiting]
    flagged = [each.student for each in summary.standings if each.flags]
    for students, what in [(unmarked, "unmarked answers"), (flagged, "a flag, whose marks may change")]:
        if students:
            names = textwrap.shorten(", ".join(students), 300)
            click.echo(printable(f"Warning: {count_students(students)} with {what}: {names}"))
    if unmarked or flagged:
        click.echo(f"Settle those with `retro-course mark {lesson}`, then run `retro-course return {lesson}` again.")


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
    say(summary.remarks)
    say_of_students(summary.passed_over)
    click.echo(f"{lesson}: graded {summary.graded_now} new or changed submissions.")
    statuses = Counter(standing.status for standing in summary.standings)
    say(f"{count:>6}  {status}" for status, count in statuses.most_common())
    flagged = [standing for standing in summary.standings if standing.flags]
    say_of_students({each.student: each.doubt or textwrap.shorten(each.flags[0], 300) for each in flagged})
    if summary.no_sandbox:
        click.echo(f"There was no sandbox: {summary.no_sandbox}. Student code could reach your files and the network.")
    say_files(summary.files)


COMMANDS = [grade, mark, return_]
