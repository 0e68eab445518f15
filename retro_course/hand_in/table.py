"""Find the table in a CSV file or a workbook, as people save them."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import ParseError

import charset_normalizer

from retro_course.hand_in import limits
from retro_course.hand_in.names import plain
from retro_gamer._support.errors import RetroGamerError

Rows = list[list[str]]
SEPARATORS = ",;\t|"
TITLE_ROWS = 20  # how far down the header may be
OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read_table(path: Path, headings: set[str]) -> Rows:
    """The header that has most of these headings, then its rows that are not empty, all of its length.

    A workbook's sheets that have the same header, such as one for each section, are read as one.
    """
    if path.stat().st_size > limits.ROSTER_BYTES:
        raise _too_large(path)
    is_workbook = zipfile.is_zipfile(path)
    readings = _sheets(path) if is_workbook else _under_each_separator(path)
    tables = [_from_the_header(rows, headings) for rows in readings]
    best = max(tables, key=lambda table: _likeness(table, headings), default=[])
    if not best:
        raise RetroGamerError(
            f"{path} has no header that names its students.",
            "No row near the top has a heading such as id, username, email, name, or first name and last name. "
            "Headings are read in English, so a gradebook that Moodle exported in another language is not.",
            "Add a header row or translate it, or export it again in English, as CSV or .xlsx.",
        )
    header, *rows = best
    if is_workbook:
        rows = [row for table in tables if table and _same(table[0], header) for row in table[1:]]
    return [header, *[(row + [""] * len(header))[: len(header)] for row in rows]]


def _same(header: list[str], other: list[str]) -> bool:
    return [plain(heading) for heading in header] == [plain(heading) for heading in other]


def _known(row: list[str], headings: set[str]) -> int:
    if any(re.search(r"\w@\w", cell) for cell in row):  # an email address: this row is a person's
        return 0
    return len(headings.intersection(map(plain, row)))


def _likeness(table: Rows, headings: set[str]) -> tuple[int, int, int]:
    """How like a class list it is."""
    if not table:
        return 0, 0, 0
    return _known(table[0], headings), len(table[0]), len(table)


def _from_the_header(rows: Rows, headings: set[str]) -> Rows:
    """Empty if there is no header."""
    rows = [row for row in rows if any(c.isalnum() for cell in row for c in cell)]
    known = [_known(row, headings) for row in rows[:TITLE_ROWS]]
    return rows[known.index(max(known)) :] if any(known) else []


def _within_the_limit(rows: Iterable[list[str]], path: Path) -> Rows:
    kept = list(itertools.islice(filter(any, rows), limits.ROSTER_ROWS + 1))
    if len(kept) > limits.ROSTER_ROWS:
        raise _too_large(path)
    return kept


def _under_each_separator(path: Path) -> list[Rows]:
    content = path.read_bytes()
    if content.startswith(OLD_EXCEL):
        raise _unreadable(path, "It is an .xls file, or has a password")
    decodings = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    text = min(decodings, key=lambda each: each.encoding == "cp1252", default="")  # nearly any bytes pass as that
    readings = []
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(str(text), newline=""), delimiter=separator, skipinitialspace=True)
        try:
            readings.append(_within_the_limit(reader, path))
        except csv.Error as error:
            raise _unreadable(path, str(error)) from error
    return readings


def _sheets(path: Path) -> list[Rows]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise _too_large(path)
            if "xl/workbook.xml" not in archive.namelist():
                raise _unreadable(path, "It is a zip, but not an .xlsx workbook")
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        sheets = []
        for sheet in workbook.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs write the wrong size
                rows = (["" if value is None else str(value) for value in row] for row in sheet.values)
                sheets.append(_within_the_limit(rows, path))
        return sheets
    except (zipfile.BadZipFile, ParseError, KeyError, OSError) as error:
        raise _unreadable(path, str(error)) from error


def _too_large(path: Path) -> RetroGamerError:
    return RetroGamerError(
        f"{path} is too large.",
        f"A roster may have {limits.ROSTER_BYTES // limits.MB} MB and {limits.ROSTER_ROWS:,} rows.",
        "Save only the class list.",
    )


def _unreadable(path: Path, why: str) -> RetroGamerError:
    return RetroGamerError(f"{path} cannot be read as a table.", f"{why}.", "Save it again as CSV or .xlsx.")
