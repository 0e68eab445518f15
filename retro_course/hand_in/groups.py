"""A roster's column of groups: who is with whom, and whether the column can be relied on."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from retro_course.hand_in.names import plain
from retro_course.hand_in.roster import Person, Roster, bare

HEADING = "group"
# Moodle's list of participants has Groups, and Canvas's list of groups has group_name. Both pass for class lists.
OTHER_HEADINGS = ["groups", "groupname", "team", "pair"]
NO_GROUP = {
    *("", "na", "nan", "nil", "no", "none", "null", "false"),
    *("nogroup", "notinagroup", "notassigned", "unassigned", "ungrouped", "unknown", "tba", "tbc", "tbd"),
    *("alone", "individual", "single", "solo"),
}
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#ERROR|Err:\d+")  # such as #REF!, which a failed look-up leaves


@dataclass
class Group:
    name: str  # as the roster first writes it
    members: list[Person] = field(default_factory=list)
    listed_twice: list[Person] = field(default_factory=list)  # members who may not belong here


def group_heading(roster: Roster) -> str:
    """As `plain` leaves it. Empty if the roster has no such column."""
    return next((heading for heading in [HEADING, *OTHER_HEADINGS] if roster.has([heading])), "")


def why_not_for_sharing(roster: Roster) -> str:
    """Empty if its groups may share marks."""
    heading = group_heading(roster)
    if roster.is_export:
        return "the roster is an LMS's export, whose groups are often tutorial sections"
    if heading != HEADING:
        return f'the roster\'s column is headed "{roster.header[roster.columns[heading]].strip()}", and not "group"'
    if [plain(each) for each in roster.header].count(HEADING) > 1:
        return 'the roster has more than one column headed "group"'
    return ""


def read_groups(roster: Roster) -> list[Group]:
    heading = group_heading(roster)
    cells = {person: _cells(roster, person, heading) for person in roster.people}
    known = {_key(cell) for written in cells.values() for cell in written}
    groups: dict[str, Group] = {}
    namesakes = Counter(_called(person) for person in roster.people)
    for person, written in cells.items():
        names = {_key(name): name for cell in written for name in _names_in(cell, known)}
        for key, name in names.items():
            group = groups.setdefault(key, Group(name))
            group.members.append(person)
            if len(names) > 1 or namesakes[_called(person)] > 1:
                group.listed_twice.append(person)
    return list(groups.values())


def _cells(roster: Roster, person: Person, heading: str) -> list[str]:
    cells = [bare(roster.cell(row, [heading])) for row in roster.rows_of(person)]
    return [cell for cell in cells if plain(cell) not in NO_GROUP and not SPREADSHEET_ERROR.fullmatch(cell)]


def _names_in(cell: str, known: set[str]) -> list[str]:
    """A cell such as "A, B" names two groups, if other rows have them."""
    parts = [part.strip() for part in re.split("[,;]", cell)]
    return parts if all(_key(part) in known for part in parts) else [cell]


def _key(name: str) -> str:
    """Case, spaces and a number's leading zeros make no difference. Punctuation does: 1.2 is not 12."""
    key = unicodedata.normalize("NFKC", name).casefold().replace(" ", "")
    return key.lstrip("0") if key.isdecimal() else key


def _called(person: Person) -> str:
    return person.ids[0].casefold() if person.ids else plain(person.name)
