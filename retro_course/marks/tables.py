"""The grades as CSV."""

from pathlib import Path

from retro_course.marks.spreadsheet import write_csv
from retro_course.marks.standing import Standing
from retro_gamer.errors import RetroGamerError

HEADER = ["student", "name", "score", "max_score", "status", "late_penalty", "cells_to_mark", "notes"]


def refuse_to_replace(path: Path) -> None:
    if (
        path.exists()
        and path.stat().st_size
        and not path.read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(b"student,name,score,")
    ):
        raise RetroGamerError(
            f"{path} is not a grades file.", "Writing the grades there would replace it.", "Give --csv another name."
        )


def write_grades(path: Path, standings: list[Standing], max_score: float) -> None:
    rows = [
        [
            s.student,
            s.name,
            s.score,
            max_score,
            s.status,
            s.penalty or None,
            s.waiting or None,
            " ".join(s.flags + s.notes),
        ]
        for s in standings
    ]
    write_csv(path, [HEADER, *rows])
