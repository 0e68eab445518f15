"""How markers share a gradebook: one writes at a time, and each says which answer they have open."""

import time

from sqlalchemy import Column, Float, Integer, String, Table, delete, insert, or_, select, update

from retro_course.marks.gradebook import ASSIGNMENTS, OUR_TABLES, LessonGradebook

FORMAT = 1
CLAIM_SECONDS = 600
CLAIMS = Table(
    "retro_course_claim",
    OUR_TABLES,
    Column("marker", String(32), primary_key=True),
    Column("format", Integer, nullable=False),
    Column("open", String(32), nullable=False),
    Column("expires", Float, nullable=False),
)


def lock(gradebook: LessonGradebook) -> None:
    """Until the next commit. It is a write that changes nothing, for which any other writer waits."""
    gradebook.db.execute(update(ASSIGNMENTS).filter_by(id=gradebook.id).values(name=gradebook.lesson))


def claim(gradebook: LessonGradebook, marker: str, answer: str) -> None:
    """A claim only sends other markers elsewhere. It stops nobody, so one that is left behind does no harm."""
    now = time.time()
    gradebook.db.execute(delete(CLAIMS).where(or_(CLAIMS.c.marker == marker, CLAIMS.c.expires < now)))
    gradebook.db.execute(
        insert(CLAIMS), {"marker": marker, "format": FORMAT, "open": answer, "expires": now + CLAIM_SECONDS}
    )


def claimed_by_others(gradebook: LessonGradebook, marker: str) -> set[str]:
    query = select(CLAIMS.c.open).where(CLAIMS.c.marker != marker, CLAIMS.c.expires >= time.time())
    return set(gradebook.db.scalars(query.where(CLAIMS.c.format == FORMAT)))
