"""The class's answers to one question, in the gradebook: nbgrader's mark and comment, and the items that gave them.

What a person changes in Formgrader stays. A mark that is no longer the one that the items gave has no items, and any
part of a comment that the items did not write is the marker's own note.
"""

from dataclasses import dataclass

from sqlalchemy import Column, Float, Integer, String, Table, Text, and_, delete, insert, select, update

from retro_course.marks.by_hand.rubric import Rubric
from retro_course.marks.changes import text_digest
from retro_course.marks.gradebook import COMMENTS, GRADES, NOTEBOOKS, OUR_TABLES, SUBMISSIONS, LessonGradebook
from retro_gamer._support.files import require_version

FORMAT = 1
CHOICES = Table(
    "retro_course_rubric",
    OUR_TABLES,
    Column("grade_id", String(32), primary_key=True),
    Column("format", Integer, nullable=False),
    Column("item_keys", String(16), nullable=False),
    Column("score", Float, nullable=False),  # this and the comment are what those items gave
    Column("comment", Text, nullable=False),
)


@dataclass
class Answer:
    id: str  # of its grade
    student: str
    score: float | None  # given by hand
    automatic_score: float | None  # 0 if it is blank
    needs_marking: bool
    is_flagged: bool
    comment_id: str | None
    comment: str | None
    version: int | None
    chosen_keys: str | None
    items_score: float | None
    items_comment: str | None

    @property
    def keys(self) -> str:
        """Those of the items that it has."""
        return (self.chosen_keys or "") if self.score == self.items_score else ""

    @property
    def note(self) -> str:
        note = self.comment or ""
        for from_an_item in (self.items_comment or "").split("\n\n"):
            note = note.replace(from_an_item, "", 1)
        return note.strip()

    @property
    def is_unmarked(self) -> bool:
        """An answer that has changed since it was marked is unmarked again, until its flag is cleared."""
        if self.score is None:
            return self.automatic_score is None
        return self.needs_marking and self.is_flagged

    @property
    def revision(self) -> str:
        """It changes when a person changes the mark, but not when the rubric does."""
        return text_digest(repr([self.keys or self.score, self.note, self.is_unmarked]))


class Answers:
    """Call `lock` first, so that nobody else writes between what this reads and what it writes."""

    def __init__(self, gradebook: LessonGradebook, key: str) -> None:
        self.db = gradebook.db
        self.points = gradebook.points[key]
        graded_cell = next(cell for cell, name in gradebook.graded_cells.items() if name == key)
        commented_cell = next((cell for cell, name in gradebook.commented_cells.items() if name == key), None)
        its_comment = and_(COMMENTS.c.notebook_id == GRADES.c.notebook_id, COMMENTS.c.cell_id == commented_cell)
        tables = GRADES.join(NOTEBOOKS, GRADES.c.notebook_id == NOTEBOOKS.c.id).join(SUBMISSIONS)
        tables = tables.outerjoin(COMMENTS, its_comment).outerjoin(CHOICES, CHOICES.c.grade_id == GRADES.c.id)
        columns = [GRADES.c.id, SUBMISSIONS.c.student_id, GRADES.c.manual_score, GRADES.c.auto_score]
        columns += [GRADES.c.needs_manual_grade, NOTEBOOKS.c.flagged, COMMENTS.c.id, COMMENTS.c.manual_comment]
        columns += [CHOICES.c.format, CHOICES.c.item_keys, CHOICES.c.score, CHOICES.c.comment]
        rows = self.db.execute(select(*columns).select_from(tables).where(GRADES.c.cell_id == graded_cell))
        self.by_id = {row[0]: Answer(*row) for row in rows}
        for version in {answer.version for answer in self.by_id.values()} - {None}:
            require_version(version, FORMAT, "The gradebook's record of rubric items")

    def give(self, answer: Answer, keys: str, rubric: Rubric) -> None:
        """A person has chosen these items. With none, the answer has no mark by hand."""
        self._write(answer, keys, rubric)
        answer.needs_marking = not keys and answer.automatic_score is None
        self.db.execute(update(GRADES).filter_by(id=answer.id).values(needs_manual_grade=answer.needs_marking))

    def write_note(self, answer: Answer, note: str) -> None:
        self._write_comment(answer, answer.items_comment or "", note.strip())

    def follow(self, rubric: Rubric) -> int:
        """Re-mark whoever has an item that has changed, and return how many that is. A lost item changes nothing."""
        outcomes = {}
        for keys in {answer.keys for answer in self.by_id.values()}:
            if keys and not rubric.lacks(keys):
                outcomes[keys] = (rubric.score(keys, self.points), rubric.comment(keys))
        count = 0
        for answer in self.by_id.values():
            if answer.keys in outcomes and outcomes[answer.keys] != (answer.items_score, answer.items_comment):
                self._write(answer, answer.keys, rubric)
                count += 1
        return count

    def take_away(self, key: str, rubric: Rubric) -> int:
        """From everyone who has it. An answer that had no other item is unmarked again."""
        having = [answer for answer in self.by_id.values() if key in answer.keys]
        for answer in having:
            if others := answer.keys.replace(key, ""):
                self._write(answer, others, rubric)
            else:
                self.give(answer, "", rubric)
        return len(having)

    def _write(self, answer: Answer, keys: str, rubric: Rubric) -> None:
        score = rubric.score(keys, self.points) if keys else None
        comment = rubric.comment(keys)
        self._write_comment(answer, comment, answer.note)
        self.db.execute(update(GRADES).filter_by(id=answer.id).values(manual_score=score))
        self.db.execute(delete(CHOICES).filter_by(grade_id=answer.id))
        if keys:
            choice = {"grade_id": answer.id, "format": FORMAT, "item_keys": keys, "score": score, "comment": comment}
            self.db.execute(insert(CHOICES), choice)
        answer.score = score
        answer.chosen_keys = keys
        answer.items_score = score
        answer.items_comment = comment

    def _write_comment(self, answer: Answer, from_items: str, note: str) -> None:
        answer.comment = "\n\n".join(filter(None, [from_items, note])) or None
        self.db.execute(update(COMMENTS).filter_by(id=answer.comment_id).values(manual_comment=answer.comment))
