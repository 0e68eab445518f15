"""A student's scores, their total, and notes that say how far it can be relied on."""

from collections import defaultdict
from dataclasses import dataclass, field

from retro_course.marks.spreadsheet import number
from retro_course.marks.standing import REFUSED, Standing
from retro_course.marks.term.formula import Formula
from retro_course.marks.term.lessons import Grades, Work
from retro_course.marks.term.students import Student

MISSING = "missing"
NOT_YET_DUE = "missing, but not yet due"
MAY_BE_UNOWNED = "missing, unless a submission with no owner is theirs"
MISSING_AND_FLAGGED = "missing, and flagged"
UNMARKED = "unmarked"
FLAGGED = "flagged"
MAY_CHANGE = {NOT_YET_DUE, MAY_BE_UNOWNED, MISSING_AND_FLAGGED, UNMARKED, FLAGGED, REFUSED}


@dataclass
class Row:
    student: Student
    scores: dict[str, float | None] = field(default_factory=dict)  # by lesson
    total: float | None = None
    states: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the lessons that are in each

    @property
    def is_provisional(self) -> bool:
        return bool(self.student.doubts or MAY_CHANGE & self.states.keys())


def make_row(student: Student, term: list[Grades], formula: Formula, excused: dict[str, str], unowned: set[str]) -> Row:
    """`excused` says why, by lesson. `unowned` has the lessons with a submission that could be anyone's."""
    row = Row(student)
    for grades in term:
        lesson = grades.lesson
        work = max(student.work.get(lesson, []), key=_rank, default=None)
        row.scores[lesson] = work.standing.score if work else None
        if lesson in excused:
            row.states[excused[lesson]].append(lesson)
        elif work:
            _note_work(row, work)
        else:
            row.states[_how_missing(student, grades, unowned)].append(lesson)
    counted = {lesson: score or 0.0 for lesson, score in row.scores.items() if lesson not in excused}
    row.total, dropped = formula.total(counted)
    if dropped:
        row.states["dropped"] = dropped
    return row


def _how_missing(student: Student, grades: Grades, unowned: set[str]) -> str:
    if grades.lesson in student.flagged_absences:
        return MISSING_AND_FLAGGED
    if grades.is_not_yet_due or grades.lesson in student.extensions:
        return NOT_YET_DUE
    return MAY_BE_UNOWNED if grades.lesson in unowned else MISSING


def _rank(work: Work) -> float:
    return -1 if work.standing.score is None else work.standing.score


def _note_work(row: Row, work: Work) -> None:
    standing = work.standing
    if standing.score is None:
        row.states[REFUSED].append(work.lesson)
        return
    if standing.waiting:
        row.states[UNMARKED].append(work.lesson)
    if _has_another_flag(standing):
        row.states[FLAGGED].append(work.lesson)
    if len(row.student.work[work.lesson]) > 1:
        row.states["the highest of several submissions"].append(work.lesson)
    if standing.penalty:
        row.states["late"].append(f"{work.lesson} (less {number(standing.penalty)})")
    if work in row.student.settled:
        row.states["matched here, but not in its own grades"].append(work.lesson)
    if standing.shared_from:
        row.states["their group's marks"].append(work.lesson)


def _has_another_flag(standing: Standing) -> bool:
    """Other than the doubt about whose it is, which has a note of its own."""
    return any(flag != standing.doubt for flag in standing.flags)
