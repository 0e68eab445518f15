"""Start a gradebook's file as nbgrader would, without the seconds that it spends on starting `alembic`."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path


def start_gradebook(path: Path) -> None:
    """nbgrader adds its own tables when it opens the file. One that has anything in it is left alone."""
    if not path.parent.is_dir() or (path.exists() and path.stat().st_size):
        return
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("BEGIN")
        database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        database.execute("INSERT INTO alembic_version VALUES (?)", [_newest_migration()])


@cache
def _newest_migration() -> str | None:
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()
