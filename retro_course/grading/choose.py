"""Of the files that a student handed in, find the notebook to grade, by what is in it."""

import re
from pathlib import PurePosixPath

from retro_course.grading.cells import Notebook
from retro_course.grading.code import squeezed
from retro_course.grading.lesson import Lesson
from retro_course.grading.pieces import read_pieces
from retro_course.grading.repair import Repair, repair
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File

MOST_NOTEBOOKS = 40
SAME_MOMENT = 2  # seconds: copying or unzipping gives files nearly the same time


class OtherLesson(Refused):
    def __init__(self, file: File, ours: str, lesson: str) -> None:
        super().__init__(f"{file.path} is not {ours}: it is the lesson {lesson}.")
        self.lesson = lesson


def is_notebook(file: File) -> bool:
    path = PurePosixPath(file.path.lower())
    named_as_one = path.name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json"))
    return named_as_one or (path.suffix in ("", ".txt", ".json") and b'"cell_type"' in file.content[:5000])


def choose(files: list[File], lesson: Lesson, notebook: Notebook) -> Repair:
    candidates = _notebooks_among(files)
    enough = min(3, 1 + len(notebook.cells) // 4)
    ours: list[Repair] = []
    broken: list[str] = []
    others: list[OtherLesson] = []
    for file in candidates:
        try:
            pieces = read_pieces(file)
        except Refused as refusal:
            if not _is_autosave(file) or len(candidates) == 1:
                broken.append(str(refusal))
            continue
        signs = [sign for piece in pieces for sign in (*piece.labels, squeezed(piece.source))]
        its_lesson, its_notebook = lesson.signs.likeliest(signs, (lesson.name, notebook.name))
        if its_lesson != lesson.name:
            others.append(OtherLesson(file, notebook.name, its_lesson))
        elif its_notebook == notebook.name:
            repaired = repair(file, pieces, notebook, lesson.signs.shared)
            if repaired.recognised >= enough:
                ours.append(repaired)
    if broken and not any(each.answers for each in ours):
        raise Refused(broken[0])
    if others and not ours:
        raise others[0]
    if not ours:
        raise Refused(f"{candidates[0].path} is not {notebook.name}: it has none of that lesson's exercises.")
    rivals = _rivals(ours)
    chosen = _latest(rivals)
    _explain(chosen, rivals, ours, notebook)
    chosen.flags += [f"Another file was left out: {reason}" for reason in broken]
    return chosen


def _notebooks_among(files: list[File]) -> list[File]:
    notebooks = [file for file in files if is_notebook(file)]
    if not notebooks:
        names = [file.path for file in files[:5] if not file.path.endswith(".empty")]
        instead = f", only {', '.join(names)}" if names else ""
        raise Refused(f"There is no notebook in it{instead}. Hand in the .ipynb file.")
    if len(notebooks) > MOST_NOTEBOOKS:
        raise Refused(f"It has more than {MOST_NOTEBOOKS} notebooks. Hand in only this lesson's.")
    return notebooks


def _rivals(ours: list[Repair]) -> list[Repair]:
    """Work comes before a blank copy, and then a saved file before Jupyter's own backup."""
    worked = [each for each in ours if each.answers] or ours
    return [each for each in worked if not _is_autosave(each.file)] or worked


def _latest(rivals: list[Repair]) -> Repair:
    newest = max(each.file.order for each in rivals)
    is_file_id = isinstance(newest, int)  # Canvas's, in place of a time
    latest = [each for each in rivals if each.file.order > newest - (1 if is_file_id else SAME_MOMENT)]
    return max(latest, key=lambda each: (len(each.answers), _copy_number(each.file)))


def _explain(chosen: Repair, rivals: list[Repair], ours: list[Repair], notebook: Notebook) -> None:
    def work(each: Repair) -> list[str]:
        return [squeezed(answer) for answer in each.answers.values()]

    path = chosen.file.path
    different = [each.file.path for each in rivals if work(each) != work(chosen)]
    blank = [each.file.path for each in ours if not each.answers and not _is_autosave(each.file)]
    if different:
        chosen.flags.append(
            f"It has different versions. {path} looks the latest, and was graded; {', '.join(different)} was not."
        )
    elif _is_autosave(chosen.file):
        chosen.flags.append(f"The only work is in Jupyter's own backup, {path}, which was graded.")
    elif blank and chosen.answers:
        chosen.notes.insert(0, f"{path} was graded, because {', '.join(blank)} is untouched.")
    elif PurePosixPath(path).name != f"{notebook.name}.ipynb":
        chosen.notes.insert(0, f"It was saved as {path}.")
    if not chosen.answers and any(cell.role == "answer" for cell in notebook.cells):
        chosen.notes.append("No exercise was attempted. Was it saved before it was handed in?")


def _is_autosave(file: File) -> bool:
    return ".ipynb_checkpoints" in file.path


def _copy_number(file: File) -> int:
    match = re.search(r"(?:\(|copy)(\d{1,6})\)?\.\w+$", file.path, re.IGNORECASE)
    return int(match[1]) if match else 0
