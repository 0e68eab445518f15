"""A lesson's questions that a person marks, as its source notebooks put them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autograder.notebook.stamp import Cell, label_of, read_notebook
from retro_course.marks.results import cell_key

HEADING = re.compile(r"^#+ +(.*)", re.MULTILINE)
SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


@dataclass
class Question:
    notebook: str
    cell: str
    heading: str = ""  # the last one above it, unless an earlier question has that too
    text: str = ""  # Markdown
    model_answer: str = ""  # Markdown
    cells_above: list[str] = field(default_factory=list)  # of code: the last answer above it, and what follows that
    has_namesake: bool = False  # another of the lesson's notebooks has a question with this cell's id

    @property
    def key(self) -> str:
        return cell_key(self.notebook, self.cell)

    @property
    def name(self) -> str:
        """What the teaching page calls its cell."""
        return self.key if self.has_namesake else self.cell

    @property
    def title(self) -> str:
        return self.heading or self.name


def read_questions(folder: Path) -> list[Question]:
    questions = []
    for path in sorted(folder.glob("*.ipynb")):
        questions += _questions_in(path)
    cells = Counter(question.cell for question in questions)
    headings = set()
    for question in questions:
        question.has_namesake = cells[question.cell] > 1
        if question.heading in headings:
            question.heading = ""
        headings.add(question.heading)
    return questions


def _questions_in(path: Path) -> list[Question]:
    questions = []
    heading = ""
    prose: list[str] = []  # since that heading, or the last question
    code: list[str] = []
    for cell in read_notebook(path)["cells"]:
        role = cell["metadata"].get("nbgrader", {})
        if role.get("task") or (role.get("solution") and role.get("grade")):
            question = Question(path.stem, label_of(cell), heading, cells_above=list(code))
            if role.get("task"):
                prose.append(cell["source"])
            else:
                question.model_answer = _model_answer(cell)
            question.text = "\n\n".join(prose).strip()
            questions.append(question)
            prose = []
        elif cell["cell_type"] == "markdown":
            *earlier, last = HEADING.split(cell["source"])
            if earlier:
                heading = earlier[-1].replace("`", "").strip()
                prose = []
            prose.append(last)
        elif role.get("solution"):
            code = [label_of(cell)]
        elif cell["cell_type"] == "code" and not role.get("grade"):
            code.append(label_of(cell))
    return questions


def _model_answer(cell: Cell) -> str:
    text = SOLUTION_MARKER.sub("", cell["source"]).strip("\n")
    return f"```\n{text}\n```" if cell["cell_type"] == "code" else text
