"""What grading found for one student. It is kept as result.json beside their autograded notebook."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from retro_gamer._support.files import require_version, write_atomically

FORMAT = 2
NAME = "result.json"


@dataclass
class Mark:
    notebook: str
    cell: str
    kind: str  # "test", "answer" or "task"
    heading: str
    points: float | None  # None for an answer that only its tests mark
    score: float | None = None  # None until a person marks it
    message: str = ""  # safe to show to the student
    answer: str = ""
    hidden: bool = False
    exercise: str = ""
    mistake: str = ""
    says: str = ""
    hint: str = ""
    work: str = ""  # a digest of the student's own text, code and pictures that this mark depends on

    @property
    def key(self) -> str:
        return cell_key(self.notebook, self.cell)


@dataclass
class Result:
    student: str
    name: str = ""
    lms_id: str = ""
    time: str | None = None
    digest: str = ""  # of the files, the tests and the limits: while it stays the same, there is nothing to regrade
    lesson_digest: str = ""
    refusal: str = ""
    no_sandbox: str = ""
    notes: list[str] = field(default_factory=list)  # repairs
    flags: list[str] = field(default_factory=list)  # reasons for a person to look
    marks: list[Mark] = field(default_factory=list)
    source: str = ""  # how it was handed in
    timeout: float | None = None  # the --timeout that it was graded with
    version: int = FORMAT  # of the file that it was read from

    @property
    def has_answers(self) -> bool:
        return any(mark.answer for mark in self.marks)

    def gave(self, scores: dict[str, float]) -> bool:
        """Whether each of these automatic marks is this result's, and not one that another program wrote."""
        ours = {mark.key: mark.score for mark in self.marks}
        return all(ours.get(key) == score for key, score in scores.items())

    def write(self, folder: Path) -> None:
        record = {"retro_course_result": FORMAT, **vars(self)}
        del record["version"]
        write_atomically(folder / NAME, json.dumps(record, indent=1, default=vars).encode())

    @classmethod
    def read(cls, folder: Path) -> "Result | None":
        """None if there is none, or it is damaged: grading again makes a new one."""
        try:
            record = json.loads((folder / NAME).read_bytes())
            version = record["retro_course_result"]
        except (OSError, ValueError, KeyError, TypeError):
            return None
        require_version(version, FORMAT, folder / NAME)
        del record["retro_course_result"]
        try:
            record["marks"] = [Mark(**mark) for mark in record["marks"]]
            return cls(**record, version=version)  # format 2 only adds fields, and each has a default
        except (KeyError, TypeError):
            return None


def cell_key(notebook: str, cell: str) -> str:
    return f"{notebook}/{cell}"


def exercises(marks: list[Mark]) -> list[list[Mark]]:
    """An answer and the tests that follow it belong together."""
    groups: list[list[Mark]] = []
    for mark in marks:
        first = groups[-1][0] if groups else None
        if mark.kind == "test" and first and first.notebook == mark.notebook and not first.points:
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups
