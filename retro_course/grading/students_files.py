"""Tell a file that students are to hand in, which the instructor's solution lacks, from a slip in that solution."""

import re
from pathlib import PurePath

from retro_course.grading.cells import Cell, Notebook

NEEDS_FILES = "needs-students-files"  # the tag for a test of which this cannot be told
LOOKS_FOR_A_FILE = re.compile(r"\b(exists|is_?file|is_?dir|r?glob|listdir|iterdir)\(")
NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")
NO_FILE = re.compile(r"FileNotFoundError: (?:.*'(.+)')?")


def looks_for_students_file(test: Cell, failing_line: str) -> bool:
    is_tagged = NEEDS_FILES in test.released.metadata.get("tags", [])
    return is_tagged or bool(LOOKS_FOR_A_FILE.search(failing_line))


def is_missing_students_file(error: str, notebook: Notebook) -> bool:
    """A module must be one that the prose or a test asks for. So must a file, if the solution names it."""
    asked = "\n".join(cell.source for cell in notebook.cells if cell.role in ("prose", "test"))
    if module := NO_MODULE.search(error):
        return module[1] in re.findall(r"\w+", asked)
    if file := NO_FILE.search(error):
        name = PurePath(file[1] or "").name
        return name in asked or not any(name in cell.solution for cell in notebook.cells)
    return False
