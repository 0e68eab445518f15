"""The extensions that `retro-course extend` gave, in a table of the gradebook that nbgrader ignores.

nbgrader keeps an extension on a submission, so it has nowhere for that of a student who has yet to hand in.
"""

import json
from dataclasses import asdict, dataclass

from sqlalchemy import Column, String, Table, Text, delete, insert, select

from retro_course.marks.gradebook import OUR_TABLES, LessonGradebook
from retro_gamer._support.files import require_version

FORMAT = 1
FORMAT_KEY = "retro_course_extensions"
TABLE = Table(
    FORMAT_KEY,
    OUR_TABLES,
    Column("assignment_id", String(32), primary_key=True),
    Column("extensions", Text, nullable=False),
)


@dataclass
class Grant:
    ids: list[str]  # all that the student had, since the next roster may have only one of them
    name: str
    days: float


class Grants:
    """One lesson's. `save` does not commit, so that they change together with nbgrader's own rows."""

    def __init__(self, gradebook: LessonGradebook) -> None:
        self.db = gradebook.db
        self.assignment = gradebook.id
        self.given: list[Grant] = []  # the oldest first
        # The seconds that we last put on each submission, by its row's id. None once a person has set their own there.
        self.written: dict[str, float | None] = {}
        if saved := self.db.scalar(select(TABLE.c.extensions).filter_by(assignment_id=self.assignment)):
            record = json.loads(saved)
            require_version(record[FORMAT_KEY], FORMAT, "The gradebook's record of extensions")
            self.given = [Grant(**grant) for grant in record["given"]]
            self.written = record["written"]
        self._saved = self._content()

    def save(self) -> None:
        content = self._content()
        if content != self._saved:
            self.db.execute(delete(TABLE).filter_by(assignment_id=self.assignment))
            self.db.execute(insert(TABLE).values(assignment_id=self.assignment, extensions=content))
            self._saved = content

    def _content(self) -> str:
        given = [asdict(grant) for grant in self.given]
        return json.dumps({FORMAT_KEY: FORMAT, "given": given, "written": self.written})
