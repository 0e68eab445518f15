"""Canvas's Download Submissions: one flat folder of NAME_[LATE_]USERID_FILEID_FILE.

A group's work has the group's name and one member's id. Anonymous grading puts anon_CODE in place of the name and the
id. A text entry or a link has text.html or link.html in place of the file's id and name.
"""

import re

from retro_course.hand_in.names import looks_like_a_group
from retro_course.hand_in.submission import CANVAS, Label

ANONYMOUS = "anon"
LATE = r"(?P<late>(?i:late)_)?"
FILE = r"(?:(?P<file_id>[1-9]\d{1,19})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
ANONYMOUS_FILE = re.compile(rf"{LATE}{ANONYMOUS}_(?P<code>[A-Za-z0-9]+)_{FILE}")
NAMED_FILE = re.compile(rf"(?P<name>[^_]+(?:_[^_]+)*?)_{LATE}(?P<id>\d+)_{FILE}")
NUMBERED_GROUP_FILE = re.compile(rf"(?P<name>[^_]+(?:_[^_]+)*?_\d{{1,2}})_{LATE}(?P<id>\d+)_{FILE}")


def read(filename: str, lessons: list[str]) -> Label | None:
    if match := ANONYMOUS_FILE.fullmatch(filename):
        return _label(match, f"{ANONYMOUS}_{match['code']}", ANONYMOUS, "")
    match = NAMED_FILE.fullmatch(filename)
    if match is None or _ends_in_a_lesson(match, lessons):
        return None
    numbered = NUMBERED_GROUP_FILE.fullmatch(filename)
    if numbered and _is_a_groups_number(match, numbered, lessons):
        match = numbered
    return _label(match, f"{match['name']}_{match['id']}", match["name"], match["id"])


def is_group(name: str) -> bool:
    """As far as a name shows it. Only a roster can tell that "redpandas" is not a person."""
    return looks_like_a_group(name) or bool(re.search(r"_\d+$", name))


def _ends_in_a_lesson(match: re.Match[str], lessons: list[str]) -> bool:
    """Whether what looks like a file's id is the number of a lesson, as in u_12_10_prediction.ipynb."""
    return f"{match['file_id']}_{match['file']}".startswith(tuple(lessons))


def _is_a_groups_number(first: re.Match[str], numbered: re.Match[str], lessons: list[str]) -> bool:
    """Of three numbers in a row, the first may end a group's name, or the last may start the file's."""
    if numbered["name"] != f"{first['name']}_{first['id']}" or _ends_in_a_lesson(numbered, lessons):
        return False
    if numbered["entry"] or looks_like_a_group(first["name"]):
        return True
    is_a_date = re.fullmatch(r"20\d\d(\d{4})?", numbered["file_id"])
    return len(first["id"]) == 1 and len(numbered["file_id"]) >= 4 and not is_a_date


def _label(match: re.Match[str], student: str, name: str, user_id: str) -> Label:
    return Label(
        student,
        name,
        CANVAS,
        lms_id=user_id,
        file=match["file"] or match["entry"],
        file_id=int(match["file_id"]) if match["file_id"] else None,
        note="Canvas marks it late, but gives no time: no penalty is applied here." if match["late"] else "",
    )
