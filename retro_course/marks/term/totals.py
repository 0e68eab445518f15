"""The totals command, step by step. It reads the gradebook as it is, and runs nobody's code."""

from dataclasses import dataclass, field
from pathlib import Path

from nbgrader import api
from sqlalchemy import select

from retro_course.hand_in.groups import group_heading
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Kind, Roster
from retro_course.marks import lms_files
from retro_course.marks.gradebook import ASSIGNMENTS, STUDENTS, SUBMISSIONS
from retro_course.marks.term import counting, lms, totals_csv
from retro_course.marks.term.formula import Formula
from retro_course.marks.term.lessons import Grades, read_grades
from retro_course.marks.term.lms import TERM
from retro_course.marks.term.register import Register
from retro_course.marks.term.rows import Row, make_row
from retro_course.marks.term.same import take_in
from retro_course.marks.term.settings import NAME, Settings, read_settings, write_starter
from retro_course.marks.term.students import Student
from retro_course.marks.upgrade import take_over
from retro_course.release.course import Course
from retro_gamer._support.errors import RetroGamerError


@dataclass
class TotalsOptions:
    csv: Path | None = None
    roster: Path | None = None
    column: str | None = None
    out_of: float | None = None
    same: tuple[tuple[str, str], ...] = ()


@dataclass
class Totals:
    settings: Settings
    term: list[Grades]  # the lessons that count
    not_counted: dict[str, str]  # why, by lesson
    formula: Formula
    rows: list[Row]
    remarks: list[str] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)


def add_up(course: Course, options: TotalsOptions) -> Totals:
    """Nothing is remembered, and no file is replaced, until all that could refuse the run has been checked."""
    directory = course.directory()
    root = Path(directory.root)
    csv = options.csv or root / "reports" / "totals.csv"
    inputs = [root / NAME, options.roster] if options.roster else [root / NAME]
    totals_csv.refuse_to_replace(csv, inputs)
    with course.only_writer():
        remarks = course.back_up()
        people = People(root, directory.autograded_directory)
        roster = _terms_roster(people, options.roster)
        lms_files.check_column(roster, options.column)
        lms_files.check_out_of(options.out_of)
        lms_files.refuse_to_replace_imports(csv, people.memory.lesson(TERM), options.roster)
        totals = _work_out(course, people, roster, options)
        totals.remarks = remarks + totals.remarks
        totals_csv.write_totals(csv, list(totals.formula.points), totals.rows, has_roster=roster is not None)
        totals.files = {"Settings": totals.settings.path, "Totals": csv}
        if options.roster:  # for the totals alone: as the course's latest, it could change a lesson's own grades
            people.memory.lesson(TERM).roster = people.memory.keep_roster(options.roster)
        people.roster_is_remembered = options.roster is None
        out_of = totals.formula.out_of
        to_import = lms.write_import(csv, roster, totals.rows, out_of, people, options.column, options.out_of)
        totals.remarks += to_import.remarks
        if to_import.path:
            totals.files["To import"] = to_import.path
        if not totals.settings.path.exists():
            write_starter(totals.settings.path, sorted([*totals.formula.points, *totals.not_counted]))
    return totals


def _terms_roster(people: People, path: Path | None) -> Roster | None:
    roster = people.read_roster(path) if path else people.roster(None, TERM)
    if roster and roster.kind is Kind.WORKSHEET:
        raise RetroGamerError(
            f"{path} is Moodle's grading worksheet, of one assignment.",
            "Totals that were imported through it would replace that assignment's grades.",
            "Give the course's gradebook export (Grades, then Export), or a class list.",
        )
    return roster


def _work_out(course: Course, people: People, roster: Roster | None, options: TotalsOptions) -> Totals:
    with course.gradebook() as database:
        released = sorted(database.db.scalars(select(ASSIGNMENTS.c.name)))
        handed_in = set(database.db.scalars(select(ASSIGNMENTS.c.name).join(SUBMISSIONS).distinct()))
    lessons = sorted({*course.lessons(), *released})
    settings = read_settings(Path(course.directory().root, NAME), lessons, course.sources)
    wanted = [lesson for lesson in released if lesson in handed_in or lesson in (settings.lessons or [])]
    take_over(course, wanted)
    with course.gradebook() as database:
        grades = {lesson: read_grades(course, database, people, lesson) for lesson in wanted}
        names = _names_in(database)
    reasons = {lesson: counting.why_not_counted(lesson, grades.get(lesson), settings) for lesson in lessons}
    not_counted = {lesson: reason for lesson, reason in reasons.items() if reason}
    term = [grades[lesson] for lesson in lessons if lesson not in not_counted]
    lms.refuse_a_lessons_column(people, roster, options.column, lessons)
    formula = counting.make_formula(term, not_counted, settings)
    register = take_in(options.same, people.memory.lesson(TERM).aliases, roster, term)
    excused = lms.find_excused(people, roster, term)
    rows = []
    for student in register.students():
        _name(student, names)
        rows.append(make_row(student, term, formula, excused[student.person], register.unowned))
    return Totals(settings, term, not_counted, formula, rows, _remarks(register, term))


def _names_in(database: api.Gradebook) -> dict[str, str]:
    """Stock nbgrader keeps its class list there."""
    rows = database.db.execute(select(STUDENTS))
    return {row.id: f"{row.first_name or ''} {row.last_name or ''}".strip() for row in rows}


def _name(student: Student, names: dict[str, str]) -> None:
    if not student.name and student.person is None:
        student.name = names.get(student.id, "")


def _remarks(register: Register, term: list[Grades]) -> list[str]:
    remarks = [remark for grades in term for remark in grades.remarks]
    if lessons := sorted({work.lesson for student in register.students() for work in student.settled}):
        remarks.append(
            f"The grades of {', '.join(lessons)} are in doubt about whose some work is. Another roster, or --same, "
            "settles that here, and leaves those grades as they are."
        )
    roster = register.roster
    if roster and group_heading(roster) and all(grades.roster is not roster for grades in term):
        remarks.append(
            "This roster's groups share no marks. For that, give it to `retro-course grade LESSON --roster`."
        )
    sources = {work.identity.source for grades in term for work in grades.work}
    if not register.rosters and len(sources) > 1:
        remarks.append(
            "With no roster, a student whose work came by two routes may have two rows. Add --roster FILE, or join "
            "them with --same NAME ID."
        )
    if register.by_name:
        remarks.append(
            f"Likely matches: {len(register.by_name)}. Read them in the notes; then "
            "`retro-course totals --same all by-name` confirms them all."
        )
    return remarks
