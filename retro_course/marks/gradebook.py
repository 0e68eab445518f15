"""One lesson's rows in nbgrader's gradebook, and in the two tables that we add to it.

This uses the tables directly. Loading one submission as an object adds up the whole class's grades several times,
which would make a batch quadratic. Nothing here commits, and nothing writes a manual mark or comment.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from nbgrader import api
from sqlalchemy import Column, DateTime, MetaData, String, Table, Text, bindparam, delete, insert, select, update

from retro_course.marks.due import Due
from retro_course.marks.results import Mark, cell_key
from retro_course.marks.review import Review

STUDENTS = api.Student.__table__
ASSIGNMENTS = api.Assignment.__table__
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
        row = self.db.execute(select(STUDENTS).filter_by(id=student)).first()
        if row is None:
            self.db.execute(insert(STUDENTS), {"id": student, **names})
        elif any(getattr(row, column) != name for column, name in names.items()):
            self.db.execute(update(STUDENTS).filter_by(id=student).values(**names))

    def add_submission(self, student: str, time: datetime | None) -> None:
        """Add whichever of its rows are missing. With no time, it keeps that of the attempt before."""
        self.name_student(student)
        key = {"assignment_id": self.id, "student_id": student}
        submission = self.db.scalar(select(SUBMISSIONS.c.id).filter_by(**key))
        if submission is None:
            submission = api.new_uuid()
            self.db.execute(insert(SUBMISSIONS), {"id": submission, "timestamp": time, **key})
        else:  # always a write, so that no mark can be made by hand between what is read next and the commit
            timestamp = time or SUBMISSIONS.c.timestamp
            self.db.execute(update(SUBMISSIONS).filter_by(id=submission).values(timestamp=timestamp))
        notebooks = {name: row.id for name, row in self._notebooks(submission).items()}
        for notebook, name in self.notebook_names.items():
            if name not in notebooks:
                notebooks[name] = api.new_uuid()
                row = {"id": notebooks[name], "notebook_id": notebook, "assignment_id": submission}
                self.db.execute(insert(NOTEBOOKS), row)
        for table, cells in [(GRADES, self.graded_cells), (COMMENTS, self.commented_cells)]:
            present = self._cells(table, cells, list(notebooks.values()))
            missing = [
                {"cell_id": cell, "notebook_id": notebooks[key.partition("/")[0]]}
                for cell, key in cells.items()
                if key not in present
            ]
            if missing:
                self.db.execute(insert(table), missing)

    @contextmanager
    def entry(self, student: str) -> Iterator[Entry | None]:
        """A student's rows, if they have any. Changes to its review are saved, and Formgrader's flag follows them."""
        key = {"assignment_id": self.id, "student_id": student}
        submission = self.db.execute(select(SUBMISSIONS).filter_by(**key)).first()
        if submission is None:
            yield None
            return
        notebooks = self._notebooks(submission.id)
        ids = [row.id for row in notebooks.values()]
        grades = self._cells(GRADES, self.graded_cells, ids)
        entry = Entry(student, submission, notebooks, grades, self._cells(COMMENTS, self.commented_cells, ids))
        saved = self.db.scalar(select(REVIEWS.c.review).filter_by(submission_id=submission.id, **key))
        if saved:
            entry.review = Review.from_json(saved)
        flagged = any(row.flagged for row in notebooks.values())
        if entry.review.doubts and not flagged:  # a person has looked, and lets their marks stand
            by_hand = [grades[key].id for key in entry.marked_by_hand if grades[key].manual_score is not None]
            self.db.execute(update(GRADES).where(GRADES.c.id.in_(by_hand)).values(needs_manual_grade=False))
        entry.review.see_flag(flagged)
        yield entry
        review = entry.review.to_json()
        if review != saved:
            self.db.execute(delete(REVIEWS).filter_by(**key))
            self.db.execute(insert(REVIEWS), {"submission_id": submission.id, "review": review, **key})
        if entry.review.flagged != flagged:
            self.db.execute(update(NOTEBOOKS).where(NOTEBOOKS.c.id.in_(ids)).values(flagged=entry.review.flagged))

    def _notebooks(self, submission: str) -> dict[str, Any]:
        query = select(NOTEBOOKS).where(NOTEBOOKS.c.notebook_id.in_(self.notebook_names))
        rows = self.db.execute(query.filter_by(assignment_id=submission))
        return {self.notebook_names[row.notebook_id]: row for row in rows}

    def _cells(self, table: Table, cells: dict[str, str], notebooks: list[str]) -> dict[str, Any]:
        """nbgrader's only index on these tables starts with the cell, so the query has to name the cells."""
        query = select(table).where(table.c.cell_id.in_(cells), table.c.notebook_id.in_(notebooks))
        rows = {row.cell_id: row for row in self.db.execute(query)}
        return {key: rows[cell] for cell, key in cells.items() if cell in rows}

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
        for table, rows in [(GRADES, grades), (COMMENTS, comments)]:
            if rows:
                self.db.execute(update(table).where(table.c.id == bindparam("row")), rows)

    def write_penalty(self, notebook: Any, penalty: float | None) -> None:
        if penalty != notebook.late_submission_penalty:
            self.db.execute(update(NOTEBOOKS).filter_by(id=notebook.id).values(late_submission_penalty=penalty))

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
