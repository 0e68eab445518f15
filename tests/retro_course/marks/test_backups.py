"""A gradebook that is lost, damaged, locked or on a full disk, and the backups that make up for it."""

import shlex
import sqlite3
import subprocess
from contextlib import closing

import pytest
from nbgrader.api import Gradebook
from sqlalchemy import text
from support.small_course import WRONG

from retro_course.marks.backups import KEPT
from retro_gamer._support.errors import RetroGamerError

pytestmark = pytest.mark.slow


def execute(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def made_again_by_nbgrader(path):
    path.unlink()
    execute(path, "CREATE TABLE alembic_version (version_num)")  # spares the wait for alembic
    with Gradebook(f"sqlite:///{path}", "rl") as gradebook:
        gradebook.add_assignment("plain")


def damage_a_page(path):
    ((page,),) = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'source_cell'")
    ((size,),) = execute(path, "PRAGMA page_size")
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.mark.parametrize(
    ("lose", "words"),
    [
        (lambda path: path.unlink(), "emptied or deleted"),
        (lambda path: path.write_bytes(b""), "emptied or deleted"),
        (made_again_by_nbgrader, "emptied or deleted"),
        (lambda path: path.write_text("not a database" * 100), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
        (damage_a_page, "is damaged"),
    ],
)
def test_a_bad_gradebook_is_left_alone_and_the_backup_is_offered(small, lose, words):
    small.back_up()
    (backup,) = small.backups().oldest_first()
    lose(small.database)
    left = small.database.exists() and small.database.read_bytes()
    for command in (["grade", "plain", "."], ["release", "plain"], ["due", "plain", "2030-01-01 10:00 UTC"]):
        said = small.run(*command, exit_code=1)
        assert words in said and str(backup) in said
    assert left == (small.database.exists() and small.database.read_bytes())
    assert small.backups().oldest_first() == [backup]


def test_restoring_as_told_keeps_manual_marks_and_catches_up_with_later_work(small):
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook(WRONG)}))
    small.mark("a", "why", 4)
    small.grade(small.hand_in("class", {"a.ipynb": small.notebook(why="Changed."), "b.ipynb": small.notebook()}))
    small.database.unlink()
    (command,) = (line for line in small.grade(exit_code=1).splitlines() if line.startswith("  cp "))
    subprocess.run(shlex.split(command), check=True)
    small.grade()
    assert small.outcomes() == {"a": ("7", "needs review"), "b": ("3", "awaits manual marks")}


def test_a_gradebook_lost_before_any_backup_is_not_rebuilt(small):
    small.hand_in("course/autograded", {"a/plain/plain.ipynb": small.notebook()})
    small.database.unlink()
    assert "There is no backup" in small.grade(exit_code=1)
    assert not small.database.exists()


def test_backups_are_bounded_and_the_last_with_lost_manual_marks_stays(small):
    with small.gradebook() as gradebook:
        gradebook.add_student("a")
        gradebook.add_submission("plain", "a")
    small.mark("a", "why", 4)
    small.back_up()
    small.back_up()
    (with_marks,) = small.backups().oldest_first()
    execute(small.database, "DELETE FROM grade")
    assert str(with_marks) in small.back_up()[0]
    for number in range(KEPT + 5):
        execute(small.database, f"UPDATE student SET email = '{number}'")
        small.back_up()
    backups = small.backups().oldest_first()
    assert len(backups) == KEPT + 1 and backups[0] == with_marks
    assert execute(backups[-1], "SELECT email FROM student") == [(str(KEPT + 4),)]


def test_a_locked_gradebook_is_an_error_with_a_fix(small):
    with closing(sqlite3.connect(small.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "The gradebook is locked" in small.grade(".", exit_code=1)


def test_a_disk_that_fills_during_a_write_is_an_error_with_a_fix(small):
    with small.gradebook() as gradebook, pytest.raises(RetroGamerError, match="Free some space"):
        gradebook.db.execute(text("PRAGMA max_page_count = 1"))
        gradebook.add_student("a", email="x" * 100_000)
