"""What a judge is given for one notebook, and what it gives back."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["answer", "added", "locked", "given", "test"]


@dataclass
class Step:
    """A code cell, as each side sees it."""

    role: Role
    for_worker: str  # never with a rule or a hidden test in it
    for_judge: str = ""
    names: frozenset[str] = frozenset()  # what an answer is meant to define
    in_full: str = ""  # the instructor's cell, for a test that has to run beside the student's code
    only_checks: bool = False  # a test that does nothing with an answer but hand it to one of the course's checks
    in_worker: bool = False  # a test that needs more than stand-ins can give
    solution_fails: bool = False  # a test that the instructor's own solution should pass, and does not
    may_fail: bool = False  # it is tagged raises-exception


@dataclass
class Task:
    steps: list[Step]
    student_files: dict[str, bytes]
    lesson_files: dict[str, bytes]
    worker_files: dict[str, bytes]  # the lesson's files, with no rule or case left in them
    imports: tuple[str, ...]  # the lesson's import statements, which are run once for all students
    hidden: list[str]  # paths that the sandbox must cover
    seconds: float  # of processor time, for one cell
    wait_seconds: float


@dataclass
class Ran:
    """What happened to one cell. A test has passed only if `passed` says so."""

    passed: bool = False
    credit: float | None = None
    error: str = ""
    line: int = 0
    text: str = ""
    pictures: list[str] = field(default_factory=list)
    exercise: str = ""  # these four come from a failed `check`
    mistake: str = ""
    says: str = ""
    hint: str = ""
    stopped: str = ""  # why it was stopped, if it was: a reason from time_limit, or DIED
    rescued: bool = False  # it failed, and the definitions further down in it were run
    missing_name: str = ""
    inexact: bool = False  # stand-ins may not have done the answer justice
    unjudged: str = ""  # why a test has no verdict
    doubt: str = ""  # why a person should look at its verdict


DIED = "died"


class NotTheStudents(Exception):
    """Grading failed for a reason of ours. The text says which."""
