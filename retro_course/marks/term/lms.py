"""The totals and an LMS's export: whom it excuses, and the file that it imports."""

from collections import defaultdict
from pathlib import Path

from retro_course.hand_in.matching import MOODLE_NAME_ONLY
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Kind, Person, Roster
from retro_course.marks import lms_files
from retro_course.marks.lms.canvas import CanvasGradebook
from retro_course.marks.standing import GRADED, Standing
from retro_course.marks.term.lessons import Grades
from retro_course.marks.term.rows import Row
from retro_gamer._support.errors import RetroGamerError

TERM = "All lessons"  # the title of a new column in an LMS, and what the totals' options are remembered under
WORDING = lms_files.Wording(
    left_out="Left out of it, being in doubt or not on the roster",
    not_final="In it, but provisional",
)


def refuse_a_lessons_column(people: People, roster: Roster | None, column: str | None, lessons: list[str]) -> None:
    if roster is None or column is None:
        return
    export = lms_files.EXPORTS[roster.kind](roster)
    for lesson in lessons:
        if lms_files.lessons_column(export, people.memory.lesson(lesson), lesson) in export.called(column.strip()):
            raise RetroGamerError(
                f'"{column}" is the column of {lesson}.',
                "The totals would replace that lesson's marks.",
                "Give --column another, or leave it out for a new one.",
            )


def find_excused(people: People, roster: Roster | None, term: list[Grades]) -> dict[Person | None, dict[str, str]]:
    """Why, by person and then by lesson. Only Canvas's export says."""
    excused: dict[Person | None, dict[str, str]] = defaultdict(dict)
    if roster is None or roster.kind is not Kind.CANVAS:
        return excused
    export = CanvasGradebook(roster)
    for grades in term:
        column = lms_files.lessons_column(export, people.memory.lesson(grades.lesson), grades.lesson)
        if column is None:
            continue
        for person in roster.people:
            if why := export.why_locked(person, column):
                excused[person][grades.lesson] = why
    return excused


def write_import(
    csv: Path,
    roster: Roster | None,
    rows: list[Row],
    max_total: float,
    people: People,
    column: str | None,
    out_of: float | None,
) -> lms_files.Import:
    """This also saves what `people` has been told."""
    standings = [_for_import(row) for row in rows]
    made = lms_files.write_import(
        csv, roster, standings, TERM, max_total, column=column, out_of=out_of, people=people, wording=WORDING
    )
    return made or lms_files.Import()


def _for_import(row: Row) -> Standing:
    standing = Standing(row.student.id, GRADED, row.total, row.student.person)
    if row.is_provisional:
        standing.flag("It is provisional.")
    if row.student.doubts:
        standing.doubt = "It is in doubt." if row.student.is_held_back else MOODLE_NAME_ONLY
    return standing
