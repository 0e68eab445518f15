"""What the grade command was asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Options:
    path: Path | None = None
    timeout: float | None = None
    csv: Path | None = None
    roster: Path | None = None
    column: str | None = None
    out_of: float | None = None
    student: str | None = None
    workers: int | None = None
    scheduler: str | None = None
