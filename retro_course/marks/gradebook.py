"""One lesson's rows in nbgrader's gradebook.

This uses its tables directly. Loading one submission as an object adds up the whole class's grades several times,
which would make a batch quadratic.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import insert, select, update

from retro_course.marks.results import Result
from retro_course.release.course import QUIET

STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = (
    model.__table__ for model in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
)
Key = tuple[str, str]  # a notebook's name and a cell's


@dataclass
class Entry:
    """A student's marks as the gradebook has them now, manual ones included."""

    scores: dict[Key, float | None] = field(default_factory=dict)
    comments: dict[Key, str] = field(default_factory=dict)
    penalty: float = 0.0
    seconds_late: float = 0.0
    flagged: bool = False

    @property
    def score(self) -> float:
        return max(0.0, sum(score or 0 for score in self.scores.values()) - self.penalty)


class Ledger:
    def __init__(self, gradebook: api.Gradebook, lesson: str) -> None:
        self.db, assignment = gradebook.db, gradebook.find_assignment(lesson)
        self.id, self.due, self.max_score = assignment.id, assignment.duedate, assignment.max_score
        self.notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self.graded = {(n.name, c.name): c.id for n in assignment.notebooks for c in n.grade_cells + n.task_cells}
        self.commented = {(n.name, c.name): c.id for n in assignment.notebooks for c in n.solution_cells + n.task_cells}

    def _put(self, table: Any, key: dict[str, Any], **values: Any) -> Any:
        """Update the row with this key, or add it. Returns it as it was, or as it is when new."""
        where = [table.c[name] == value for name, value in key.items()]
        row = self.db.execute(select(table).where(*where)).first()
        if row is None:
            self.db.execute(insert(table).values(**key, **values))
            return self.db.execute(select(table).where(*where)).one()
        if values:
            self.db.execute(update(table).where(*where).values(**values))
        return row

    def students(self) -> set[str]:
        return set(self.db.scalars(select(SUBMISSIONS.c.student_id).where(SUBMISSIONS.c.assignment_id == self.id)))

    def name_student(self, student: str, **names: str) -> None:
        self._put(STUDENTS, {"id": student}, **names)

    def record(self, result: Result, previous: Result | None) -> None:
        """Write the automatic marks, in one transaction. Manual marks and comments are never touched."""
        key = {"assignment_id": self.id, "student_id": result.student}
        if result.refusal:  # an earlier attempt keeps its marks, flagged; with none there is no row, so no zero
            earlier = select(SUBMISSIONS.c.id).filter_by(**key).scalar_subquery()
            self.db.execute(update(NOTEBOOKS).where(NOTEBOOKS.c.assignment_id == earlier).values(flagged=True))
            self.db.commit()
            result.marks = previous.marks if previous else []
            return
        self._put(STUDENTS, {"id": result.student})
        time = {"timestamp": datetime.fromisoformat(result.time)} if result.time else {}
        submission = self._put(SUBMISSIONS, key, **time)
        keys = {name: {"notebook_id": id_, "assignment_id": submission.id} for name, id_ in self.notebooks.items()}
        notebooks = {name: self._put(NOTEBOOKS, key).id for name, key in keys.items()}
        marks = {(mark.notebook, mark.cell): mark for mark in result.marks}
        earlier_answers = {(mark.notebook, mark.cell): mark.answer for mark in previous.marks} if previous else {}
        for cell, cell_id in self.graded.items():
            where, mark = {"cell_id": cell_id, "notebook_id": notebooks[cell[0]]}, marks.get(cell)
            score, row = mark.score if mark else None, self._put(GRADES, where)
            changed = mark is not None and (
                earlier_answers.get(cell, mark.answer) != mark.answer or row.auto_score != score
            )
            if row.manual_score is not None and changed:
                result.flags.append(f"{cell[1]} has changed since it was marked by hand. That mark is kept.")
            self._put(
                GRADES,
                where,
                auto_score=score,
                needs_manual_grade=score is None if row.manual_score is None else changed,
            )
        for cell, cell_id in self.commented.items():
            blank = cell in marks and marks[cell].kind == "answer" and not marks[cell].answer
            self._put(
                COMMENTS,
                {"cell_id": cell_id, "notebook_id": notebooks[cell[0]]},
                auto_comment="No response." if blank else None,
            )
        had_flags = previous is not None and bool(previous.flags or previous.refusal)
        if result.flags or had_flags:  # otherwise a flag that is there was the instructor's own
            for key in keys.values():
                self._put(NOTEBOOKS, key, flagged=bool(result.flags))
        self.db.commit()

    def entries(self, config: Any) -> dict[str, Entry]:
        """Everyone's marks, after applying nbgrader's late penalties to them as they now stand."""
        mine = SUBMISSIONS.c.assignment_id == self.id
        joined = NOTEBOOKS.join(SUBMISSIONS, NOTEBOOKS.c.assignment_id == SUBMISSIONS.c.id)
        columns = [NOTEBOOKS.c.id, NOTEBOOKS.c.flagged, NOTEBOOKS.c.late_submission_penalty]
        columns += [SUBMISSIONS.c.student_id, SUBMISSIONS.c.timestamp, SUBMISSIONS.c.extension]
        notebooks = {row.id: row for row in self.db.execute(select(*columns).select_from(joined).where(mine))}
        entries: dict[str, Entry] = {row.student_id: Entry() for row in notebooks.values()}
        totals: dict[str, float] = defaultdict(float)
        for cell, cell_id in self.graded.items():
            for row in self.db.execute(select(GRADES).where(GRADES.c.cell_id == cell_id)):
                score = row.auto_score if row.manual_score is None else row.manual_score
                entry = entries[notebooks[row.notebook_id].student_id]
                entry.scores[cell] = None if score is None else score + (row.extra_credit or 0)
                totals[row.notebook_id] += entry.scores[cell] or 0
        for cell, cell_id in self.commented.items():
            for row in self.db.execute(
                select(COMMENTS).where(COMMENTS.c.cell_id == cell_id, COMMENTS.c.manual_comment != "")
            ):
                entries[notebooks[row.notebook_id].student_id].comments[cell] = row.manual_comment
        penalties = AssignLatePenalties(config=config, log=QUIET)
        penalties.init_plugin()
        for row in notebooks.values():
            entry, penalty = entries[row.student_id], None
            entry.flagged |= bool(row.flagged)
            if self.due and row.timestamp:
                entry.seconds_late = max(
                    0,
                    (row.timestamp - self.due).total_seconds()
                    - (row.extension.total_seconds() if row.extension else 0),
                )
            if entry.seconds_late:
                penalty = penalties.plugin_inst.late_submission_penalty(
                    row.student_id, totals[row.id], entry.seconds_late
                )
                penalty = None if penalty is None else min(max(penalty, 0), totals[row.id])
            if penalty != row.late_submission_penalty:
                self._put(NOTEBOOKS, {"id": row.id}, late_submission_penalty=penalty)
            entry.penalty += penalty or 0
        self.db.commit()
        return entries
