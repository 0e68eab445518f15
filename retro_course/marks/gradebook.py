"""One lesson's rows in nbgrader's gradebook, and in the tables that we add to it.

This uses the tables directly. Loading one submission as an object adds up the whole class's grades several times,
which would make a batch quadratic. Only `commit` commits, and nothing here writes a manual mark or comment.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from nbgrader import api
from sqlalchemy import Column, DateTime, MetaData, String, Table, Text, bindparam, delete, insert, select, update

from retro_course.marks.due import Due
from retro_course.marks.results import Mark, cell_key
from retro_course.marks.review import Review

STUDENTS = api.Student.__table__
ASSIGNMENTS = api.Assignment.__table__
CELLS = api.BaseCell.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__

# No foreign keys, so that nbgrader can remove a student or a lesson without knowing of these.
OUR_TABLES = MetaData()
REVIEWS = Table(
    "retro_course_review",
    OUR_TABLES,
    Column("assignment_id", String(32), primary_key=True),
    Column("student_id", String(128), primary_key=True),
    Column("submission_id", String(32), nullable=False),
    Column("review", Text, nullable=False),
)
DUE_DATES = Table(
    "retro_course_due",
    OUR_TABLES,
    Column("assignment_id", String(32), primary_key=True),
    Column("utc", DateTime, nullable=False),
    Column("local_time", Text, nullable=False),
)

# Building a statement takes longer than running it, so those that run for each student are built once.
# nbgrader's indexes start with the cell or the notebook, so a query must name those or read the whole class.
LESSON = bindparam("lesson", type_=String)
STUDENT = bindparam("student", type_=String)
SUBMISSION = bindparam("submission", type_=String)
LESSONS_NOTEBOOKS = select(api.Notebook.__table__.c.id).filter_by(assignment_id=LESSON)
LESSONS_CELLS = select(CELLS.c.id).where(CELLS.c.notebook_id.in_(LESSONS_NOTEBOOKS))
FIND_STUDENT = select(STUDENTS).filter_by(id=STUDENT)
FIND_SUBMISSION = select(SUBMISSIONS).filter_by(assignment_id=LESSON, student_id=STUDENT)
FIND_NOTEBOOKS = select(NOTEBOOKS).where(
    NOTEBOOKS.c.notebook_id.in_(LESSONS_NOTEBOOKS), NOTEBOOKS.c.assignment_id == SUBMISSION
)
OWN_NOTEBOOKS = FIND_NOTEBOOKS.with_only_columns(NOTEBOOKS.c.id)
FIND_GRADES = select(GRADES).where(GRADES.c.cell_id.in_(LESSONS_CELLS), GRADES.c.notebook_id.in_(OWN_NOTEBOOKS))
FIND_COMMENTS = select(COMMENTS).where(COMMENTS.c.cell_id.in_(LESSONS_CELLS), COMMENTS.c.notebook_id.in_(OWN_NOTEBOOKS))
FIND_REVIEW = select(REVIEWS.c.review).filter_by(assignment_id=LESSON, student_id=STUDENT, submission_id=SUBMISSION)
DELETE_REVIEW = delete(REVIEWS).filter_by(assignment_id=LESSON, student_id=STUDENT)


@cache
def _insert_into(table: Table) -> Any:
    return insert(table)


@cache
def _update_by_id(table: Table) -> Any:
    return update(table).where(table.c.id == bindparam("row"))


def _by_name(rows: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {name: rows[id_] for id_, name in names.items() if id_ in rows}


@dataclass
class Entry:
    """A student's submission as the gradebook has it now. `grades` and `comments` are its rows, by `Mark.key`."""

    student: str
    submission: Any
    notebooks: dict[str, Any]  # rows, by the notebook's name
    grades: dict[str, Any]
    comments: dict[str, Any]
    review: Review = field(default_factory=Review)

    @property
    def marked_by_hand(self) -> list[str]:
        return [key for key, row in self.grades.items() if row.manual_score is not None or row.extra_credit]


class LessonGradebook:
    def __init__(self, gradebook: api.Gradebook, lesson: str) -> None:
        self.db = gradebook.db
        OUR_TABLES.create_all(self.db.connection())
        assignment = gradebook.find_assignment(lesson)
        self.lesson = lesson
        self.id = assignment.id
        self.max_score = assignment.max_score
        self.notebook_names: dict[str, str] = {}  # each of these three is by the row's id
        self.graded_cells: dict[str, str] = {}
        self.commented_cells: dict[str, str] = {}
        self.points: dict[str, float] = {}
        for notebook in assignment.notebooks:
            self.notebook_names[notebook.id] = notebook.name
            for cell in notebook.grade_cells + notebook.task_cells:
                self.graded_cells[cell.id] = cell_key(notebook.name, cell.name)
                self.points[cell_key(notebook.name, cell.name)] = cell.max_score
            for cell in notebook.solution_cells + notebook.task_cells:
                self.commented_cells[cell.id] = cell_key(notebook.name, cell.name)

    def commit(self) -> None:
        self.db.commit()

    def due(self) -> Due | None:
        utc = self.db.scalar(select(ASSIGNMENTS.c.duedate).filter_by(id=self.id))
        if utc is None:
            return None
        return Due(utc, self.db.scalar(select(DUE_DATES.c.local_time).filter_by(assignment_id=self.id, utc=utc)) or "")

    def set_due(self, due: Due) -> None:
        self.db.execute(update(ASSIGNMENTS).filter_by(id=self.id).values(duedate=due.utc))
        self.db.execute(delete(DUE_DATES).filter_by(assignment_id=self.id))
        self.db.execute(insert(DUE_DATES).values(assignment_id=self.id, utc=due.utc, local_time=due.local))

    def times(self) -> dict[str, datetime | None]:
        """Everyone who has a submission, and when it was handed in."""
        query = select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.timestamp).filter_by(assignment_id=self.id)
        return {row.student_id: row.timestamp for row in self.db.execute(query)}

    def automatic_scores(self) -> dict[str, dict[str, float]]:
        """By student, and then by `Mark.key`."""
        joined = GRADES.join(NOTEBOOKS, GRADES.c.notebook_id == NOTEBOOKS.c.id).join(SUBMISSIONS)
        query = select(SUBMISSIONS.c.student_id, GRADES.c.cell_id, GRADES.c.auto_score).select_from(joined)
        query = query.where(GRADES.c.cell_id.in_(self.graded_cells), GRADES.c.auto_score.is_not(None))
        scores: dict[str, dict[str, float]] = {}
        for student, cell, score in self.db.execute(query):
            scores.setdefault(student, {})[self.graded_cells[cell]] = score
        return scores

    def reviews(self) -> Iterator[tuple[str, Review]]:
        """Those of the submissions that are in the gradebook now."""
        joined = REVIEWS.join(SUBMISSIONS, REVIEWS.c.submission_id == SUBMISSIONS.c.id)
        query = select(REVIEWS).select_from(joined).where(REVIEWS.c.assignment_id == self.id)
        for row in self.db.execute(query):
            yield row.student_id, Review.from_json(row.review)

    def removed(self) -> set[str]:
        """Those whose submission a person has taken out of the gradebook."""
        reviewed = self.db.scalars(select(REVIEWS.c.student_id).filter_by(assignment_id=self.id))
        return set(reviewed) - self.times().keys()

    def name_student(self, student: str, **names: str) -> None:
        row = self.db.execute(FIND_STUDENT, {"student": student}).first()
        if row is None:
            self._insert(STUDENTS, [{"id": student, **names}])
        elif any(getattr(row, column) != name for column, name in names.items()):
            self._update(STUDENTS, [{"row": student, **names}])

    def add_submission(self, student: str, time: datetime | None) -> None:
        """With no time, one that is there keeps the time of the attempt before."""
        self.name_student(student)
        submission = self._submission(student)
        if submission:  # always a write, so that no mark can be made by hand between what is read next and the commit
            self._update(SUBMISSIONS, [{"row": submission.id, "timestamp": time or submission.timestamp}])
            self._add_missing_rows(self._rows(submission))
            return
        self._insert(SUBMISSIONS, [{"assignment_id": self.id, "student_id": student, "timestamp": time}])
        self._add_missing_rows(Entry(student, self._submission(student), {}, {}, {}))

    def _add_missing_rows(self, entry: Entry) -> None:
        notebooks = {name: row.id for name, row in entry.notebooks.items()}
        for notebook, name in self.notebook_names.items():
            if name not in notebooks:
                notebooks[name] = api.new_uuid()
                row = {"id": notebooks[name], "notebook_id": notebook, "assignment_id": entry.submission.id}
                self._insert(NOTEBOOKS, [row])

        def missing(cells: dict[str, str], present: dict[str, Any]) -> list[dict[str, Any]]:
            absent = {cell: key.partition("/")[0] for cell, key in cells.items() if key not in present}
            return [{"cell_id": cell, "notebook_id": notebooks[name]} for cell, name in absent.items()]

        self._insert(GRADES, missing(self.graded_cells, entry.grades))
        self._insert(COMMENTS, missing(self.commented_cells, entry.comments))

    @contextmanager
    def entry(self, student: str) -> Iterator[Entry | None]:
        """A student's rows, if they have any. Changes to its review are saved, and Formgrader's flag follows them."""
        submission = self._submission(student)
        if submission is None:
            yield None
            return
        entry = self._rows(submission)
        key = {"lesson": self.id, "student": student}
        saved = self.db.scalar(FIND_REVIEW, key | {"submission": submission.id})
        if saved:
            entry.review = Review.from_json(saved)
        flagged = any(row.flagged for row in entry.notebooks.values())
        if entry.review.doubts and not flagged:  # a person has looked, and lets their marks stand
            self.let_marks_stand(entry)
        entry.review.see_flag(flagged)
        yield entry
        review = entry.review.to_json()
        if review != saved:
            self.db.execute(DELETE_REVIEW, key)
            row = {"assignment_id": self.id, "student_id": student, "submission_id": submission.id, "review": review}
            self._insert(REVIEWS, [row])
        if entry.review.flagged != flagged:
            self._update(NOTEBOOKS, [{"row": row.id, "flagged": not flagged} for row in entry.notebooks.values()])

    def let_marks_stand(self, entry: Entry) -> None:
        """None of its marks by hand needs giving again."""
        by_hand = [row for row in entry.grades.values() if row.manual_score is not None]
        self._update(GRADES, [{"row": row.id, "needs_manual_grade": False} for row in by_hand])

    def _submission(self, student: str) -> Any:
        return self.db.execute(FIND_SUBMISSION, {"lesson": self.id, "student": student}).first()

    def _rows(self, submission: Any) -> Entry:
        key = {"lesson": self.id, "submission": submission.id}
        notebooks = {row.notebook_id: row for row in self.db.execute(FIND_NOTEBOOKS, key)}
        grades = {row.cell_id: row for row in self.db.execute(FIND_GRADES, key)}
        comments = {row.cell_id: row for row in self.db.execute(FIND_COMMENTS, key)}
        return Entry(
            submission.student_id,
            submission,
            _by_name(notebooks, self.notebook_names),
            _by_name(grades, self.graded_cells),
            _by_name(comments, self.commented_cells),
        )

    def _insert(self, table: Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self.db.execute(_insert_into(table), rows)

    def _update(self, table: Table, rows: list[dict[str, Any]]) -> None:
        """In each, "row" is the id."""
        if rows:
            self.db.execute(_update_by_id(table), rows)

    def write_marks(self, entry: Entry, marks: dict[str, Mark], to_mark_again: list[str]) -> None:
        grades = []
        for key, row in entry.grades.items():
            score = marks[key].score if key in marks else None
            unmarked = score is None
            if row.manual_score is not None:
                unmarked = key in to_mark_again or (row.needs_manual_grade and entry.review.flagged)
            grades.append({"row": row.id, "auto_score": score, "needs_manual_grade": unmarked})
        comments = []
        for key, row in entry.comments.items():
            blank = key in marks and marks[key].kind == "answer" and not marks[key].answer
            comments.append({"row": row.id, "auto_comment": "No response." if blank else None})
        self._update(GRADES, grades)
        self._update(COMMENTS, comments)

    def write_penalty(self, notebook: Any, penalty: float | None) -> None:
        if penalty != notebook.late_submission_penalty:
            self._update(NOTEBOOKS, [{"row": notebook.id, "late_submission_penalty": penalty}])

    def scores(self, entry: Entry) -> dict[str, float | None]:
        """None for a cell that has no mark yet. Only extra credit takes a cell above its points."""
        scores: dict[str, float | None] = {}
        for key, row in entry.grades.items():
            score = row.auto_score if row.manual_score is None else row.manual_score
            scores[key] = None if score is None else min(score, self.points[key]) + (row.extra_credit or 0)
        return scores


def seconds_late(entry: Entry, due: Due | None) -> float:
    time = entry.submission.timestamp
    if due is None or time is None:
        return 0.0
    extension = entry.submission.extension or timedelta()
    return max(0.0, (time - due.utc - extension).total_seconds())
