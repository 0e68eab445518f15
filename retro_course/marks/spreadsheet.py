"""Write a CSV file that a spreadsheet opens as it is meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from retro_gamer.files import write_atomically


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return f"{round(value, 4):g}"
        return (
            f"'{value}" if isinstance(value, str) and re.match(r"\s*(?!-$)[=+\-@]", value) else value
        )  # not a formula

    text = io.StringIO()
    csv.writer(text).writerows([map(cell, row) for row in rows])
    content = text.getvalue()
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(
        path, content.encode("utf-8" if content.isascii() else "utf-8-sig")
    )  # Excel needs the mark for accents
