"""Write a CSV file that a spreadsheet opens as it is meant."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from retro_gamer._support.files import write_atomically


def looks_like_a_formula(text: str) -> bool:
    return bool(re.match(r"\s*(?!-$)[=+\-@]", text))


def could_run(text: str) -> bool:
    """Whether it is a formula that could do something. "- well done" calls no function, program or other file."""
    return bool(re.match(r"\s*(?:[=@]|[+-].*[(|\[\\])", text, re.DOTALL))


def number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def write_csv(
    path: Path,
    rows: Iterable[Sequence[object]],
    *,
    needs_quoting: Callable[[str], bool] = looks_like_a_formula,
    for_excel: bool = True,
) -> None:
    """Text that `needs_quoting` gets an apostrophe. Excel needs a byte-order mark to read accents."""

    def cell(value: object) -> object:
        if isinstance(value, float):
            return number(value)
        if isinstance(value, str) and needs_quoting(value):
            return f"'{value}"
        return value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    content = text.getvalue()
    encoding = "utf-8-sig" if for_excel and not content.isascii() else "utf-8"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content.encode(encoding, errors="replace"))
