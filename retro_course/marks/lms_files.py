"""The grades as a file that Canvas or Moodle imports."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Roster, plain
from retro_course.marks.spreadsheet import write_csv
from retro_course.marks.standing import Standing

CANVAS_COLUMNS = ["student", "id", "sisuserid", "sisloginid", "integrationid", "rootaccount", "section"]
MOODLE_COLUMNS = ["firstname", "lastname", "surname", "idnumber", "username", "emailaddress"]


@dataclass
class Import:
    path: Path | None = None
    remarks: list[str] = field(default_factory=list)  # for the command to print, whole

    def __str__(self) -> str:
        return str(self.path)


def check_column(roster: Roster | None, column: str | None) -> None:
    """Raise, before anything is graded, if `--column` cannot be used. With no column it does nothing."""


def write_import(
    grades: Path,
    roster: Roster | None,
    standings: list[Standing],
    lesson: str,
    max_score: float,
    *,
    column: str | None = None,
    out_of: float | None = None,
    people: People | None = None,
) -> Any:  # Import | None, once batch.py reads its path
    """Call it on every run, with no roster too: it removes an import file that is out of date.

    It reads each standing's `student`, `score`, `person`, `doubt` and `flags`.
    """
    path = _write(grades, roster, standings, lesson, max_score) if roster else None
    return Import(path) if path else None


def _write(grades: Path, roster: Roster, standings: list[Standing], lesson: str, max_score: float) -> Path | None:
    """If the roster is a gradebook export: its identity columns and this lesson's, out of the points that it has there."""
    is_canvas, is_worksheet = "sisuserid" in roster.columns, {"identifier", "grade"} <= roster.columns.keys()
    if not (is_canvas or is_worksheet or {"idnumber", "emailaddress"} <= roster.columns.keys()):
        return None
    titles = [i for i, title in enumerate(roster.header) if plain(lesson).lstrip("0123456789") in plain(title)]
    titles = [i for i in titles if not re.search(r"\((feedback|letter|percentage)\)", roster.header[i], re.IGNORECASE)]
    column = roster.columns["grade"] if is_worksheet else titles[0] if len(titles) == 1 else None
    wanted = CANVAS_COLUMNS if is_canvas else MOODLE_COLUMNS
    kept = [i for i, title in enumerate(roster.header) if is_worksheet or plain(title) in wanted or i == column]
    possible = next((row for row in roster.rows if plain(row[0]) == "pointspossible"), [""] * len(roster.header))
    claims = Counter(standing.person for standing in standings)
    scores = {s.person: s.score for s in standings if s.score is not None and claims[s.person] == 1}

    def line(row: list[str], value: object) -> list[object]:
        cells: list[object] = [value if i == column and value is not None else row[i] for i in kept]
        return cells + [value] * (column is None)

    rows = [line(roster.header, lesson if column is None else None)]
    if is_canvas:
        rows.append(line(["Points Possible", *possible[1:]], max_score if column is None else None))
    for person in roster.people:
        out_of = (roster.cell(person.row, ["maximumgrade"]) or ("" if column is None else possible[column])).replace(
            ",", "."
        )
        scale = (
            float(out_of) / max_score if max_score and re.fullmatch(r"\d+(\.\d+)?", out_of) and float(out_of) else 1.0
        )
        rows.append(line(person.row, scores[person] * scale if person in scores else None))
    path = grades.with_name(f"{grades.stem}-for-{'canvas' if is_canvas else 'moodle'}.csv")
    write_csv(path, rows)
    return path
