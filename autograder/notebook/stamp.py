"""A released notebook carries a digest of each of its cells, and of the files beside it.

So any copy of it can tell what the student has changed from what the teacher has corrected since.
"""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from retro_gamer._support.errors import RetroGamerError
from retro_gamer._support.files import require_version

KEY = "retro_course_lesson"  # in the notebook's metadata
FORMAT = 1

Notebook = dict[str, Any]
Cell = dict[str, Any]


@dataclass
class Stamp:
    cells: dict[str, str] = field(default_factory=dict)  # by `label_of`
    files: dict[str, str] = field(default_factory=dict)  # by path, from the notebook's folder

    @classmethod
    def of(cls, notebook: Notebook) -> "Stamp | None":
        """None for a notebook that was released without one, or has lost it."""
        record = notebook.get("metadata", {}).get(KEY)
        if record is None:
            return None
        require_version(record.get("format"), FORMAT, "This lesson")
        return cls(record["cells"], record["files"])

    def put_on(self, notebook: Notebook) -> None:
        notebook["metadata"][KEY] = {"format": FORMAT, "cells": self.cells, "files": self.files}

    def has(self, cell: Cell) -> bool:
        """Whether the cell reads as it did when it was released."""
        released = self.cells.get(label_of(cell))
        if released is None:
            return cell_digest(cell) in self.cells.values()
        return cell_digest(cell) == released


def read_notebook(path: Path) -> Notebook:
    try:
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"] = "".join(cell["source"])
            cell.setdefault("metadata", {})
    except (ValueError, KeyError, TypeError) as error:
        raise RetroGamerError(
            f"{path.name} cannot be read as a notebook.",
            "It is damaged, or was cut short. It has not been changed.",
            "Save it again from JupyterLab.",
        ) from error
    return notebook


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]  # git may change line ends


def cell_digest(cell: Cell) -> str:
    return digest(cell["source"].strip().encode(errors="replace"))


def label_of(cell: Cell) -> str:
    """A name that stays with the cell. In the oldest notebooks, only its text is one."""
    return _nbgrader(cell).get("grade_id") or cell.get("id") or cell_digest(cell)


def is_answer(cell: Cell) -> bool:
    return bool(_nbgrader(cell).get("solution"))


def is_test(cell: Cell) -> bool:
    return bool(_nbgrader(cell).get("grade")) and not is_answer(cell)


def is_read_only(cell: Cell) -> bool:
    return bool(_nbgrader(cell).get("locked")) or is_test(cell)


def _nbgrader(cell: Cell) -> dict[str, Any]:
    return cell["metadata"].get("nbgrader", {})
