"""What grading found for one student. It is kept as result.json beside their autograded notebook."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from retro_gamer.files import require_version, write_atomically

FORMAT = 1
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

    def write(self, folder: Path) -> None:
        write_atomically(folder / NAME, json.dumps({"retro_course_result": FORMAT, **asdict(self)}, indent=1).encode())

    @classmethod
    def read(cls, folder: Path) -> "Result | None":
        """None if there is none, or it is damaged: grading again makes a new one."""
        try:
            record = json.loads((folder / NAME).read_bytes())
            version = record.pop("retro_course_result")
        except (OSError, ValueError, KeyError):
            return None
        require_version(version, FORMAT, folder / NAME)
        return cls(**record | {"marks": [Mark(**mark) for mark in record["marks"]]})
