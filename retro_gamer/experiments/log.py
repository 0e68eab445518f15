"""The experiment log: one JSON record a line, only ever added to. docs/formats.md describes it."""

import os
import warnings
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import append_records, read_records, require_version

FORMAT = 1
KEY = "retro_gamer_experiment"


def read_log(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """Every record, oldest first. A log that does not exist yet is empty."""
    path = Path(path)
    records = read_records(path)
    if (
        not records
        and path.exists()
        and (start := path.read_bytes()[:100].strip())
        and not start.startswith(b'{"retro')
    ):
        raise RetroGamerError(
            f"{path} is not an experiment log.", "It has not been changed.", "Give the log another name."
        )
    for record in records:
        require_version(record.get(KEY), FORMAT, path)
    if records and (damaged := sum(bool(line.strip()) for line in path.read_bytes().splitlines()) - len(records)):
        warnings.warn(
            f"{path} has {damaged} lines that are not whole records. They are kept, but not read.", stacklevel=2
        )
    return records


def append_to_log(path: str | os.PathLike[str], record: dict[str, Any]) -> None:
    read_log(path)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    append_records(Path(path), [{KEY: FORMAT, "time": datetime.now(UTC).isoformat(timespec="seconds"), **record}])
