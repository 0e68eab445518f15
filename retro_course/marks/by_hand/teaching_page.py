"""A lesson's teaching page, course/LESSON.md, which is the one place where its rubrics are kept.

A rubric is a table in a section that names the question's cell. A page with no such names has a list of marks under the
question's heading instead. That is read too, and becomes a table when it is written.
"""

import re
from pathlib import Path

from retro_course.marks.by_hand.questions import Question
from retro_course.marks.by_hand.rubric import Item, Rubric
from retro_course.marks.spreadsheet import number
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically

SECTION_START = re.compile(r"^(?=##+ )", re.MULTILINE)  # a line with one # may be a comment, in code
CELL = re.compile(r"^Cell: *`([^`\n]+)`", re.MULTILINE | re.IGNORECASE)
SHOWN_WITH = re.compile(r"Shown with:(.*(?:\n.+)*)", re.IGNORECASE)
ROW = r".*\|.*\n|\s*^\|.*\n"  # after an empty line, only one that starts with | is still a row
TABLE = re.compile(rf"^(?P<header>(.*\|)? *Key *\|.*)\n(?P<rows>({ROW})*)", re.MULTILINE | re.IGNORECASE)
COLUMN_BREAK = re.compile(r"(?<!\\)\|")
LIST_ITEM = re.compile(r"^[-*] (\S+) marks?: (.*\n(?: +\S.*\n)*)", re.MULTILINE | re.IGNORECASE)
HEADER = "| Key | Marks | Comment |\n|---|---|---|\n"


class TeachingPage:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        except UnicodeDecodeError as error:
            raise self._wrong("It is not UTF-8 text.", "Save it again as UTF-8.") from error
        self.sections = _sections(f"{text.rstrip()}\n" if text else "")

    def rubric(self, question: Question) -> Rubric:
        """It has no items if the page has none for this question."""
        place = self._place(question)
        if place is None:
            return Rubric()
        section = self.sections[place]
        try:
            rubric = _read_rubric(section)
        except RetroGamerError as error:
            raise self._wrong(f"Under {question.title}: {error.heading} {error.explanation}", error.fix) from error
        if shown_with := SHOWN_WITH.search(section):
            rubric.shown_with = re.findall(r"`([^`]+)`", shown_with[1])
        return rubric

    def write(self, question: Question, items: list[Item]) -> None:
        """The rest of the page stays as it is."""
        place = self._place(question)
        if place is None:
            place = len(self.sections)
            gap = "\n" if any(self.sections) else ""
            self.sections[-1] += gap
            self.sections.append(f"### {question.title}\n")
        section = self.sections[place]
        if not CELL.search(section):
            heading, _, rest = section.partition("\n")
            section = f"{heading}\n\nCell: `{question.name}`.\n{rest}"
        self.sections[place] = _with_table(section, HEADER + "".join(map(_row, items)))
        write_atomically(self.path, "".join(self.sections).encode(errors="replace"))

    def _place(self, question: Question) -> int | None:
        places = [place for place, section in enumerate(self.sections) if question.name in CELL.findall(section)]
        if len(places) > 1:
            raise self._wrong(f"{len(places)} sections name the cell {question.name}.", "Keep one of them.")
        if places and len(CELL.findall(self.sections[places[0]])) > 1:
            raise self._wrong(f"The section for {question.name} names another cell too.", "Give each a ### heading.")
        if places:
            return places[0]
        heading = re.compile(rf"#+ +{re.escape(question.heading)} *(\(.*\))? *\n", re.IGNORECASE)
        for place, section in enumerate(self.sections):
            if question.heading and heading.match(section) and not CELL.search(section):
                return place
        return None

    def _wrong(self, why: str, fix: str) -> RetroGamerError:
        return RetroGamerError(f"The rubric in {self.path} cannot be read.", f"{why} No mark has been changed.", fix)


def _sections(text: str) -> list[str]:
    """A smaller heading inside a question's section is part of it, unless it names a cell of its own."""
    sections: list[str] = []
    for part in SECTION_START.split(text):
        last = sections[-1] if sections else ""
        if CELL.search(last) and _level(part) > _level(last) > 1 and not CELL.search(part):
            sections[-1] += part
        else:
            sections.append(part)
    return sections


def _level(section: str) -> int:
    return len(section) - len(section.lstrip("#"))


def _read_rubric(section: str) -> Rubric:
    table = TABLE.search(section)
    if table is None:
        listed = enumerate(LIST_ITEM.findall(section), start=1)
        items = [Item.parse(str(place), marks, comment) for place, (marks, comment) in listed]
        return Rubric(items, has_keys=not items)
    if re.findall(r"\w+", table["header"].lower()) != ["key", "marks", "comment"]:
        raise RetroGamerError("The table has other columns.", "They could be misread.", "Use Key, Marks and Comment.")
    rubric = Rubric(advice=section[table.end() :].strip())
    for line in table["rows"].splitlines():
        if not line.strip("|-: \t"):
            continue
        item = _item(line)
        if rubric.item(item.key):
            raise RetroGamerError(
                f"Two items have the key {item.key}.", "A key means one item.", "Give the newer one another."
            )
        rubric.items.append(item)
    return rubric


def _item(line: str) -> Item:
    columns = COLUMN_BREAK.split(line.strip().removeprefix("|"))
    if columns[-1] == "":
        columns.pop()
    if len(columns) != 3:
        raise RetroGamerError(
            f"The row {line.strip()[:60]!r} has {len(columns)} columns.",
            "An item has a key, its marks and its comment.",
            "Correct that row. In a comment, write | as \\|.",
        )
    key, marks, comment = columns
    return Item.parse(key.strip(), marks, comment.replace("\\|", "|"))


def _row(item: Item) -> str:
    comment = item.comment.replace("|", "\\|")
    return f"| {item.key} | {number(item.marks)} | {comment} |\n"


def _with_table(section: str, table: str) -> str:
    if old := TABLE.search(section):
        return section[: old.start()] + table + section[old.end() :]
    if first := LIST_ITEM.search(section):
        return section[: first.start()] + table + LIST_ITEM.sub("", section[first.start() :])
    ending = "\n" if section.endswith("\n\n") else ""
    return f"{section.rstrip()}\n\n{table}{ending}"
