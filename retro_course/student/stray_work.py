"""Move work that was done in a published lesson, in notebooks/, to where it is handed in from."""

import json
import subprocess
from datetime import datetime
from pathlib import Path

from autograder.notebook.copies import LessonCopy
from autograder.notebook.stamp import KEY, digest, read_notebook
from retro_course.student.folder import PUBLISHED, Folder, copy_missing, lessons_in
from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import write_atomically


def rescue_stray_work(course: Folder) -> list[str]:
    """Only git can put the published notebook back, so without it nothing moves. Returns remarks."""
    if not course.is_student_edition():
        return []
    remarks = []
    for path in _changed_notebooks(course):
        try:
            original = _as_pulled(course, path)
            if digest(original) != digest(path.read_bytes()):
                remarks.append(_move(LessonCopy(course.top, path.parent.name), path))
                write_atomically(path, original)
        except (OSError, subprocess.CalledProcessError, RetroGamerError):
            continue
    return remarks


def _changed_notebooks(course: Folder) -> list[Path]:
    try:
        published = json.loads((course.top / PUBLISHED).read_bytes())["files"]
    except (ValueError, KeyError):
        return []
    changed = []
    for lesson in lessons_in(course.released):
        for path in sorted((course.released / lesson).glob("*.ipynb")):
            if published.get(path.relative_to(course.top).as_posix()) != digest(path.read_bytes()):
                changed.append(path)
    return changed


def _as_pulled(course: Folder, path: Path) -> bytes:
    def git(*arguments: str) -> bytes:
        return subprocess.check_output(["git", *arguments], cwd=course.top, stderr=subprocess.DEVNULL)

    pulled = git("merge-base", "HEAD", "@{upstream}").decode().strip()
    return git("show", f"{pulled}:./{path.relative_to(course.top).as_posix()}")


def _move(copy: LessonCopy, path: Path) -> str:
    notebook = read_notebook(path)
    notebook["metadata"].pop(KEY, None)  # git may have merged in a new stamp without the cells that it describes
    target = copy.own / path.name
    if target.exists() and not copy.is_untouched(path.name):
        target = target.with_stem(f"{path.stem} (from notebooks, {datetime.now():%Y%m%d-%H%M%S})")
    copy_missing(copy.published, copy.own)
    write_atomically(target, json.dumps(notebook, indent=1).encode())
    moved = f"Your work in notebooks/{copy.lesson} is now {target.relative_to(copy.top).as_posix()}."
    if target.name == path.name:
        return moved
    return f"{moved} You have two copies there: delete the one that you do not want marked."
