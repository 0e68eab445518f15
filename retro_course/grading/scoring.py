"""Turn what happened to a notebook's cells into marks, notes and flags."""

import hashlib
import math
from dataclasses import dataclass
from functools import cached_property

from autograder.driven import USES_LIBRARY
from autograder.exercise import NOT_WRITTEN
from retro_course.grading.cells import Cell
from retro_course.grading.code import module_names, names_in, squeezed, statements
from retro_course.grading.pictures import pictures_in
from retro_course.grading.pieces import Piece, is_edited
from retro_course.grading.repair import Repair
from retro_course.grading.task import Ran, Step
from retro_course.marks.results import Mark
from retro_gamer._support.time_limit import WAITING

BY_HAND = "Mark it by hand."


@dataclass
class Scorer:
    notebook: str
    repair: Repair  # which takes the notes and flags
    steps: dict[Piece, Step]
    ran: dict[Piece, Ran]
    files: dict[str, bytes]  # the student's own

    def marks(self) -> list[Mark]:
        marks = []
        for piece in self.repair.pieces:
            cell = piece.cell
            self.remark_on(piece)
            if cell and cell.role == "answer":
                marks.append(self.answer_mark(cell, piece))
            elif cell and cell.role == "test":
                marks.append(self.test_mark(cell, piece))
            elif cell and cell.points is not None:
                marks.append(Mark(self.notebook, cell.id, "task", cell.heading, cell.points))
        return marks

    def remark_on(self, piece: Piece) -> None:
        if piece not in self.ran:
            return
        step = self.steps[piece]
        ran = self.ran[piece]
        name = f"The cell {piece.cell.id}" if piece.cell else "An added cell"
        first_line = ran.error.partition("\n")[0]
        if ran.stopped == WAITING and step.role != "test":
            self.repair.flags.append(f"{name}: {ran.error} See whether a test needed it.")
        elif ran.stopped and not ran.exercise:  # a check's own report says so
            self.repair.notes.append(f"{name}: {first_line}")
        if ran.rescued and step.role in ("answer", "added") and "NotImplementedError" not in first_line:
            self.repair.notes.append(f"{name} failed ({first_line:.100}). What it defines after that was still graded.")
        if step.role == "locked" and ran.error and not step.may_fail and not self.may_be_students_fault(piece):
            self.repair.flags.append(f"The instructor's cell {piece.cell and piece.cell.id} failed: {first_line:.200}")

    def may_be_students_fault(self, locked: Piece) -> bool:
        """A read-only cell that tries an answer out fails when the answer does."""
        if "ModuleNotFoundError" in self.ran[locked].error:
            return False
        earlier = self.repair.pieces[: self.repair.pieces.index(locked)]
        return any(piece in self.steps and self.steps[piece].role == "answer" for piece in earlier)

    def answer_mark(self, cell: Cell, piece: Piece) -> Mark:
        answer = self.repair.answers.get(cell.id, "")
        mark = Mark(self.notebook, cell.id, "answer", cell.heading, cell.points, answer=answer)
        if cell.points is not None and not answer:
            mark.score = 0.0
        error = self.ran.get(piece, Ran()).error
        if "NotImplementedError" not in error:
            mark.message = error
        pictures = pictures_in(answer, piece.pasted, self.files)
        mark.work = _digest([answer.strip() if piece.kind == "code" else squeezed(answer), *pictures.values()])
        return mark

    def test_mark(self, cell: Cell, piece: Piece) -> Mark:
        ran = self.ran[piece]
        points = cell.points or 0.0
        mark = Mark(self.notebook, cell.id, "test", cell.heading, points, 0.0, ran.error)
        mark.hidden = cell.source.strip() != cell.released.source.strip()
        mark.exercise = ran.exercise
        mark.mistake = ran.mistake
        mark.says = ran.says
        mark.hint = ran.hint
        mark.work = self.work_behind(cell)
        if ran.passed:
            mark.score = self.credit(cell, ran)
            return mark
        if not ran.exercise and not ran.stopped:  # a check's own report never shows a hidden case, but an error may
            _hide_hidden_tests(mark, cell, ran)
        if any(ran.missing_name in step.names for step in self.steps.values()):
            self.say_not_defined(mark, ran.missing_name)
        if ran.unjudged:
            mark.score = None
            self.repair.flags.append(f"The test {cell.id} has no verdict: {ran.unjudged}. {BY_HAND}")
        elif ran.doubt:
            self.repair.flags.append(f"The test {cell.id} is in doubt. {ran.doubt}. Read the answer.")
        elif ran.mistake == USES_LIBRARY and not mark.hidden:
            self.repair.flags.append(f"{ran.exercise} is the library's work, not the student's, and has no marks.")
        elif self.steps[piece].solution_fails:
            self.repair.flags.append(f"It fails the test {cell.id}, but so does your own solution. Check that test.")
        return mark

    def say_not_defined(self, mark: Mark, name: str) -> None:
        is_blank = any(name in self.steps[piece].names and not is_edited(piece) for piece in self.steps)
        mark.mistake = NOT_WRITTEN.slug if is_blank else "not-defined"
        mark.says = NOT_WRITTEN.says if is_blank else f"its cell does not define {name}."
        mark.hint = "The cell has an error, or the name was changed. Run the whole notebook before handing it in."

    def credit(self, cell: Cell, ran: Ran) -> float | None:
        points = cell.points or 0.0
        if ran.credit is None:
            return points
        if math.isfinite(ran.credit) and 0 <= ran.credit <= points:
            return ran.credit
        self.repair.flags.append(
            f"The test {cell.id} ends with {ran.credit:g}, which is not a mark from 0 to {points:g}. {BY_HAND}"
        )
        return None

    def work_behind(self, test: Cell) -> str:
        """A digest of the student's cells that define what a test uses, however indirectly, and of their scripts."""
        used = names_in(statements(test.source))
        left = dict(self.names_by_piece)
        behind: set[Piece] = set()
        while found := [piece for piece, (sets, _) in left.items() if sets & used]:
            for piece in found:
                used |= left.pop(piece)[1]
                behind.add(piece)
        own = [piece for piece, step in self.steps.items() if piece in behind and step.role in ("answer", "added")]
        scripts = [content for name, content in sorted(self.files.items()) if name.endswith((".py", ".toml"))]
        return _digest([*(piece.source.strip() for piece in own), *scripts])

    @cached_property
    def names_by_piece(self) -> dict[Piece, tuple[set[str], set[str]]]:
        """The names that each cell sets, and those that it uses."""
        return {
            piece: (module_names(piece.source) | step.names, names_in(statements(piece.source)))
            for piece, step in self.steps.items()
            if step.role != "test"
        }


def _digest(parts: list[str | bytes]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _hide_hidden_tests(mark: Mark, cell: Cell, ran: Ran) -> None:
    lines = cell.source.splitlines()
    line = lines[ran.line - 1] if 0 < ran.line <= len(lines) else None
    is_after_hidden = "BEGIN HIDDEN TESTS" in "\n".join(lines[: ran.line])
    if "NotImplementedError" in ran.error.partition("\n")[0]:
        mark.message = "Not written yet."
        mark.mistake = "not-written"
        mark.says = "not written yet."
    elif ran.unjudged:
        mark.message = "This test could not be run. Your teacher will look at it."
    elif mark.hidden and (is_after_hidden or line not in cell.released.source.splitlines()):
        mark.message = "A hidden test failed."
    elif line:
        mark.message = f"{line.strip()}\n{ran.error}"
