"""Of the files that a student handed in, find the notebook to grade, by what is in it."""

import re
from pathlib import PurePosixPath

from retro_course.grading.code import squeezed
from retro_course.grading.lesson import Notebook
from retro_course.grading.repair import Repair, repair
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File

MOST_NOTEBOOKS = 40
SAME_MOMENT = 2  # seconds: copying or unzipping gives files nearly the same time


def is_notebook(file: File) -> bool:
    path = PurePosixPath(file.path.lower())
    named_as_one = path.name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))
    return named_as_one or (path.suffix in ("", ".txt", ".json") and b'"cell_type"' in file.content[:5000])


def choose(files: list[File], notebook: Notebook) -> Repair:
    candidates = [file for file in files if is_notebook(file)]
    if not candidates:
        names = ", ".join(file.path for file in files[:5] if not file.path.endswith(".empty"))
        raise Refused(f"There is no notebook in it{', only ' * bool(names)}{names}. Hand in the .ipynb file.")
    if len(candidates) > MOST_NOTEBOOKS:
        raise Refused(f"It has more than {MOST_NOTEBOOKS} notebooks. Hand in only this lesson's.")
    repairs, broken = [], []
    for file in candidates:
        try:
            repairs.append(repair(file, notebook))
        except Refused as refusal:
            broken += [] if _is_autosave(file) and len(candidates) > 1 else [str(refusal)]
    enough = min(3, 1 + len(notebook.cells) // 4)
    ours = [each for each in repairs if each.recognised >= enough]
    worked = [each for each in ours if each.answers]
    if not worked and broken:
        raise Refused(broken[0])
    if not ours:
        raise Refused(f"{candidates[0].path} is not {notebook.name}: it has none of that lesson's exercises.")
    saved = [each for each in worked if not _is_autosave(each.file)]
    rivals = saved or worked or [each for each in ours if not _is_autosave(each.file)] or ours
    newest = max(each.file.order for each in rivals)
    latest = [each for each in rivals if each.file.order > newest - (0.5 if isinstance(newest, int) else SAME_MOMENT)]
    chosen = max(latest, key=lambda each: (len(each.answers), _copy_number(each.file)))
    _explain(chosen, rivals, ours, notebook)
    chosen.flags += [f"Another file was left out: {reason}" for reason in broken]
    return chosen


def _explain(chosen: Repair, rivals: list[Repair], ours: list[Repair], notebook: Notebook) -> None:
    def work(each: Repair) -> list[str]:
        return [squeezed(answer) for answer in each.answers.values()]

    path = chosen.file.path
    if different := [each.file.path for each in rivals if work(each) != work(chosen)]:
        chosen.flags.append(
            f"It has different versions. {path} looks the latest, and was graded; {', '.join(different)} was not."
        )
    elif _is_autosave(chosen.file):
        chosen.flags.append(f"The only work is in Jupyter's own backup, {path}, which was graded.")
    elif blank := [
        each.file.path for each in ours if chosen.answers and not each.answers and not _is_autosave(each.file)
    ]:
        chosen.notes.insert(0, f"{path} was graded, because {', '.join(blank)} is untouched.")
    elif PurePosixPath(path).name != f"{notebook.name}.ipynb":
        chosen.notes.insert(0, f"It was saved as {path}.")
    if not chosen.answers and any(cell.role == "answer" for cell in notebook.cells):
        chosen.notes.append("No exercise was attempted. Was it saved before it was handed in?")


def _is_autosave(file: File) -> bool:
    return ".ipynb_checkpoints" in file.path


def _copy_number(file: File) -> int:
    return int(match[1]) if (match := re.search(r"(?:\(|copy)(\d{1,6})\)?\.\w+$", file.path, re.IGNORECASE)) else 0
