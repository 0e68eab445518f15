"""Downloads that are recognised, but not trusted to say whose they are. A person confirms each of them."""

import re

from retro_course.hand_in.submission import Label

BLACKBOARD = "blackboard"
BRIGHTSPACE = "brightspace"
GRADESCOPE = "gradescope"
CLASSROOM = "classroom"
TITLES = {
    BLACKBOARD: "Blackboard",
    BRIGHTSPACE: "Brightspace",
    GRADESCOPE: "Gradescope",
    CLASSROOM: "Google Classroom",
}

# TITLE_USER_attempt_TIME_FILE. Both the title and the user's name may hold underscores.
BLACKBOARD_NAME = re.compile(r"(?P<student>.+_(?P<name>[^_]+))_attempt_\d{4}(?:-\d\d){5}.*")
# USERID-FOLDERID - NAME - TIME, as a folder or before " - FILE".
BRIGHTSPACE_NAME = re.compile(r"(?P<student>\d+(?:-\d+)? - (?P<name>.+?)) ?- .*\d{4}.*")
GRADESCOPE_NAME = re.compile(r"submission_\d+")
GRADESCOPE_EXPORT = re.compile(r"assignment_\d+_export")
DRIVE_DOWNLOAD = re.compile(r".*-\d{8}T\d{6}Z(?:-\d+)+|Classroom")
PAPERWORK = {"index.html", "submission_metadata.yml"}


def read(name: str) -> Label | None:
    if match := BLACKBOARD_NAME.fullmatch(name):
        return Label(match["student"], match["name"], BLACKBOARD)
    if match := BRIGHTSPACE_NAME.fullmatch(name):
        return Label(match["student"], match["name"], BRIGHTSPACE)
    if match := GRADESCOPE_NAME.fullmatch(name.removesuffix(".zip")):
        return Label(match[0], match[0], GRADESCOPE)
    return None


def is_from_drive(folders: list[str]) -> bool:
    """Classroom hands over a Google Drive folder, in which files keep the names that students gave them."""
    return any(DRIVE_DOWNLOAD.fullmatch(name.removesuffix(".zip")) for name in folders)


def is_classrooms_copy(stem: str) -> bool:
    """Classroom calls its copy of a file for each student "NAME - TITLE"."""
    return " - " in stem
