"""The grades as CSV."""

import codecs
from pathlib import Path

from retro_course.marks.spreadsheet import write_csv
from retro_course.marks.standing import Standing
from retro_gamer._support.errors import RetroGamerError

HEADER = ["student", "name", "score", "max_score", "status", "late_penalty", "cells_to_mark", "notes"]


def refuse_to_replace(path: Path) -> None:
    content = path.read_bytes() if path.exists() else b""
    if content and not content.removeprefix(codecs.BOM_UTF8).startswith(b"student,name,score,"):
        raise RetroGamerError(
            f"{path} is not a grades file.", "Writing the grades there would replace it.", "Give --csv another name."
        )


def write_grades(path: Path, standings: list[Standing], max_score: float) -> None:
    write_csv(path, [HEADER, *(_row(standing, max_score) for standing in standings)])


def _row(standing: Standing, max_score: float) -> list[object]:
    return [
        standing.student,
        standing.name,
        standing.score,
        max_score,
        standing.status,
        standing.penalty or None,
        standing.waiting or None,
        " | ".join(standing.flags + standing.notes),  # a flag may end with a command to copy
    ]
