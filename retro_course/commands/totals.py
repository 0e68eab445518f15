"""The command that adds up the term."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retro_course.commands.grading import out_of_option
from retro_course.commands.output import STUDENTS_SHOWN, count_students, printable, say, say_files
from retro_course.marks.spreadsheet import number
from retro_course.release.course import Course

if TYPE_CHECKING:
    from retro_course.marks.term.totals import Totals


@click.command()
@click.option("--csv", type=click.Path(dir_okay=False, path_type=Path), help="[default: course/reports/totals.csv]")
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A class list, or a gradebook export. It is remembered, for the totals only.",
)
@click.option("--column", metavar="TITLE", help="The total's column in that export.")
@out_of_option
@click.option(
    "--same", nargs=2, multiple=True, metavar="NAME ID", help="Who someone is, as a note asks. It is remembered."
)
def totals(**options: Any) -> None:
    """Write one row for each student, across all lessons.

    Weights and "drop the lowest" are in course/totals.toml, which the first run writes.
    """
    from retro_course.marks.term.totals import TotalsOptions, add_up

    report_totals(add_up(Course.here(), TotalsOptions(**options)))


def report_totals(totals: "Totals") -> None:
    _say_lessons(totals)
    click.echo(_how_it_is_added(totals))
    _say_students(totals)
    say(map(printable, totals.remarks))
    say_files(totals.files)


def _say_lessons(totals: "Totals") -> None:
    weights = totals.formula.weights
    width = max(len("Counted"), *map(len, weights))
    click.echo(f"{'Counted':<{width}}  graded  points   share")
    for grades in totals.term:
        share = weights[grades.lesson] / sum(weights.values())
        click.echo(f"{grades.lesson:<{width}}  {grades.graded:>6}  {number(grades.points):>6}  {share:>6.1%}")
    by_reason = defaultdict(list)
    for lesson, reason in totals.not_counted.items():
        by_reason[reason].append(lesson)
    say(f"Not counted ({reason}): {', '.join(lessons)}." for reason, lessons in by_reason.items())
    unweighted = [lesson for lesson in weights if lesson not in totals.settings.weights]
    if totals.settings.is_weighted and unweighted:
        click.echo(f"With no weight of their own, these have 1: {', '.join(unweighted)}.")


def _how_it_is_added(totals: "Totals") -> str:
    settings = totals.settings
    out_of = number(totals.formula.out_of)
    if settings.drop_lowest:
        return f"The total is out of {out_of}, after dropping each student's lowest {settings.drop_lowest}."
    if settings.is_weighted:
        return f"The total is out of {out_of}."
    return f"The total is the sum of the marks, out of {out_of}."


def _say_students(totals: "Totals") -> None:
    provisional = len([row for row in totals.rows if row.is_provisional])
    why = f", {provisional} provisional (the notes say why)" if provisional else ""
    click.echo(f"{count_students(totals.rows)}: {len(totals.rows) - provisional} final{why}.")
    doubts = list(dict.fromkeys(row.student.doubts[0] for row in totals.rows if row.student.doubts))
    say(map(printable, doubts[:STUDENTS_SHOWN]))
    if len(doubts) > STUDENTS_SHOWN:
        click.echo(f"The notes have {len(doubts) - STUDENTS_SHOWN} more.")


COMMANDS = [totals]
