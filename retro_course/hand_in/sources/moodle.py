"""Moodle's Download all submissions: FULL NAME_ID_assignsubmission_PLUGIN, as a folder or before each file's name.

The id is the participant's in this one assignment, and only its grading worksheet lists it. From Moodle 4.1, a group's
work has the group's name and the group's id in the same places, and the default group has no id.
"""

import re

from retro_course.hand_in.names import plain
from retro_course.hand_in.submission import MOODLE, Label

NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)")
PARTICIPANT = ("participant", "participante", "partecipante", "teilnehmerin")  # in place of a name, when it is hidden


def read(name: str) -> Label | None:
    match = NAME.fullmatch(name)
    if match is None:
        return None
    student = f"{match['name']}_{match['id']}" if match["id"] else match["name"]
    return Label(student, match["name"], MOODLE, lms_id=match["id"] or "", file=match["file"])


def is_anonymous(name: str) -> bool:
    return plain(name).endswith(PARTICIPANT)
