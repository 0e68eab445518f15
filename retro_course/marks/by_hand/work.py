"""What a marker is shown of one student's work. All of it is plain text, or a picture as a checked data URL."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatch
from functools import cached_property
from pathlib import PurePosixPath

from autograder.notebook.placeholder import with_plain_placeholder
from retro_course.grading import limits
from retro_course.grading.autograded import ADDED, NOT_RUN
from retro_course.grading.code import squeezed
from retro_course.grading.pictures import REFERENCE, pictures_in
from retro_course.grading.pieces import Piece, read_piece, read_pieces
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File
from retro_course.marks.attempts import Attempt
from retro_course.marks.by_hand.questions import Question
from retro_course.marks.changes import text_digest
from retro_course.marks.folders import Folders
from retro_course.marks.results import Mark, Result

FILES_SHOWN = 5


@dataclass
class Exhibit:
    """An answer, a cell or a file."""

    title: str
    text: str = ""
    code: str = ""
    output: str = ""
    pictures: list[str] = field(default_factory=list)


class Work:
    """One student's graded files for a lesson. Stock nbgrader leaves only the notebooks."""

    def __init__(self, folders: Folders, student: str) -> None:
        self.folders = folders
        self.student = student
        self._notebooks: dict[str, list[Piece]] = {}

    @cached_property
    def result(self) -> Result:
        return Result.read(self.folders.autograded(self.student)) or Result(self.student)

    @cached_property
    def handed_in(self) -> list[File]:
        attempt = Attempt.kept(self.folders.attempt(self.student), with_files=True)
        return attempt.files if attempt else []

    def mark(self, key: str) -> Mark | None:
        return next((mark for mark in self.result.marks if mark.key == key), None)

    def answer_text(self, question: Question) -> str:
        mark = self.mark(question.key)
        text = mark.answer if mark else self._piece(question.notebook, question.cell).source
        return REFERENCE.sub("(picture)", with_plain_placeholder(text)).strip()

    def fingerprint(self, question: Question) -> str:
        """It changes when the answer does."""
        mark = self.mark(question.key)
        return text_digest(self.answer_text(question) + (mark.work if mark else ""))

    def answer(self, question: Question) -> Exhibit:
        piece = self._piece(question.notebook, question.cell)
        text = self.answer_text(question)
        if piece.kind == "code":
            return Exhibit("", code=text, output=piece.saved.text, pictures=piece.saved.pictures)
        if not text and not self._pieces(question.notebook):
            return Exhibit("There is no graded copy of this notebook. They may not have handed it in.")
        return Exhibit("", text, pictures=_pasted(piece))

    def cells(self, notebook: str, names: list[str], answer: str = "") -> list[Exhibit]:
        """Those cells, with any that the student added beside one of them, or beside the cell `answer`."""
        exhibits = []
        added: list[Piece] = []
        last_was_wanted = False
        for piece in [*self._pieces(notebook), Piece("markdown", "")]:
            if ADDED in piece.labels:
                added.append(piece)
                continue
            name = next((label for label in piece.labels if label in [*names, answer]), None)
            if name or last_was_wanted:
                exhibits += [_exhibit("A cell that they added", each) for each in added]
            if name and name != answer:
                exhibits.append(_exhibit(name, piece))
            added = []
            last_was_wanted = name is not None
        return [exhibit for exhibit in exhibits if exhibit != Exhibit(exhibit.title)]

    def files(self, patterns: list[str]) -> list[Exhibit]:
        """Their names are left out, since a student's own may be in them."""
        exhibits = []
        for file in self.handed_in if patterns else []:
            name = PurePosixPath(file.path).name
            if any(fnmatch(name, pattern) for pattern in patterns) and ".ipynb_checkpoints" not in file.path:
                code = file.content[: limits.OUTPUT_KEPT].decode("utf-8-sig", "replace")
                exhibits.append(Exhibit("A file that they handed in", code=code))
        return exhibits[:FILES_SHOWN]

    def differences(self, file: File) -> list[Exhibit]:
        """Each answer that another version of their notebook has otherwise: as it was graded, and as it is there."""
        try:
            pieces = read_pieces(file)
        except Refused:
            return []
        exhibits = []
        for mark in self.result.marks:
            graded = self._piece(mark.notebook, mark.cell)
            other = next((piece for piece in pieces if mark.cell in piece.labels), None)
            if other and mark.kind == "answer" and squeezed(other.source) != squeezed(mark.answer or graded.source):
                exhibits.append(_exhibit(f"{mark.cell}, as graded", graded))
                exhibits.append(_exhibit(f"{mark.cell}, in another version", other))
        return exhibits

    def _pieces(self, notebook: str) -> list[Piece]:
        if notebook not in self._notebooks:
            self._notebooks[notebook] = []
            path = self.folders.autograded(self.student) / f"{notebook}.ipynb"
            with suppress(OSError, ValueError, LookupError, TypeError):
                self._notebooks[notebook] = [read_piece(cell) for cell in json.loads(path.read_bytes())["cells"]]
        return self._notebooks[notebook]

    def _piece(self, notebook: str, cell: str) -> Piece:
        return next((piece for piece in self._pieces(notebook) if cell in piece.labels), Piece("markdown", ""))


def _exhibit(title: str, piece: Piece) -> Exhibit:
    if piece.kind != "code":
        return Exhibit(title, REFERENCE.sub("", piece.source).strip(), pictures=_pasted(piece))
    if piece.saved.text.startswith(NOT_RUN):  # its code is the lesson's own
        output = piece.saved.text.removeprefix(NOT_RUN).strip("\n")
        return Exhibit(f"{title}, as they saved it", output=output, pictures=piece.saved.pictures)
    return Exhibit(title, code=piece.source, output=piece.saved.text, pictures=piece.saved.pictures)


def _pasted(piece: Piece) -> list[str]:
    return list(pictures_in(piece.source, piece.pasted, {}).values())
