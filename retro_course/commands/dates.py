"""The commands that say when work is due."""

from pathlib import Path

import click

from retro_course.commands.output import printable, say
from retro_course.release.course import Course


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
        say(course.back_up())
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
@click.argument("lesson")
@click.argument("student")
@click.option("--days", type=float, required=True, metavar="N", help="Days after the due date. 0 takes it away.")
def extend(lesson: str, student: str, days: float) -> None:
    """Give a student an extension, before or after they hand in. It replaces any that they have.

    STUDENT is an id in the grades, or an id, email address or name on the roster.
    """
    from retro_course.hand_in.people import People
    from retro_course.marks.extending import check_days, give_extension
    from retro_course.marks.gradebook import LessonGradebook
    from retro_course.marks.roll import Roll

    course = Course.here()
    name = course.lesson(lesson)
    check_days(days)
    directory = course.directory()
    with course.only_writer():
        say(course.back_up())
        people = People(Path(directory.root), directory.autograded_directory)
        people.roster(None, name)
        with course.gradebook() as database:
            database.update_or_create_assignment(name)
            roll = Roll(course, LessonGradebook(database, name), people)
            say(printable(line) for line in give_extension(roll, student, days))


COMMANDS = [due, extend]
