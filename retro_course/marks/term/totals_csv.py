"""The totals as CSV."""

import re
from pathlib import Path

from retro_course.marks.spreadsheet import write_csv
from retro_course.marks.term.rows import Row
from retro_gamer._support.errors import RetroGamerError

HEADER = re.compile(r"student,name,.+,total,notes\s*")
LONGEST_HEADER = 100_000
DOUBTS_SHOWN = 3


def refuse_to_replace(path: Path, inputs: list[Path]) -> None:
    """`inputs` are the files that the command reads, whether or not they are there yet."""
    is_an_input = any(path.resolve() == each.resolve() for each in inputs)
    if is_an_input or (path.exists() and not _is_totals(path)):
        raise RetroGamerError(
            f"{path} is not a totals file, or has been given other columns.",
            "Writing the totals there would replace it.",
            "Give --csv another name.",
        )


def _is_totals(path: Path) -> bool:
    if not path.is_file():
        return False
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        header = file.readline(LONGEST_HEADER)
    return not header or bool(HEADER.fullmatch(header))


def write_totals(path: Path, lessons: list[str], rows: list[Row], has_roster: bool) -> None:
    table: list[list[object]] = [["student", "name", *lessons, "total", "notes"]]
    for row in rows:
        scores = [row.scores[lesson] for lesson in lessons]
        table.append([row.student.id, row.student.name, *scores, row.total, _notes(row, has_roster)])
    write_csv(path, table)


def _notes(row: Row, has_roster: bool) -> str:
    notes = ["provisional"] if row.is_provisional else []
    if has_roster and row.student.person is None:
        notes.append("not on the roster")
    notes += [f"{state}: {', '.join(lessons)}" for state, lessons in row.states.items()]
    doubts = row.student.doubts
    if len(doubts) > DOUBTS_SHOWN:
        notes.append(f"{len(doubts)} doubts, of which these are the first")
    return " | ".join(notes + doubts[:DOUBTS_SHOWN])  # a doubt ends with a command to copy
