"""Read a student's notebook, however it was saved. Only text, labels and pictures are taken."""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.notebook.placeholder import with_plain_placeholder
from retro_course.grading import limits
from retro_course.grading.cells import Cell
from retro_course.grading.code import squeezed
from retro_course.grading.pictures import pasted_pictures
from retro_course.grading.saved_output import SavedOutput, saved_output
from retro_course.hand_in.limits import Refused
from retro_course.hand_in.uploads import File


@dataclass(eq=False)
class Piece:
    """A cell of the student's notebook, or of the repaired one. `cell` is the instructor's cell that it stands for."""

    kind: str
    source: str
    labels: tuple[str, ...] = ()
    cell: Cell | None = None
    pasted: dict[str, str] = field(default_factory=dict)
    saved: SavedOutput = field(default_factory=SavedOutput)


def is_edited(piece: Piece) -> bool:
    if piece.cell is None:
        return True
    theirs = squeezed(with_plain_placeholder(piece.source))
    released = squeezed(with_plain_placeholder(piece.cell.released.source))
    return theirs not in ("", released)


def read_pieces(file: File) -> list[Piece]:
    if len(file.content) > limits.NOTEBOOK_BYTES:
        megabytes = limits.NOTEBOOK_BYTES // limits.MB
        raise Refused(f"{file.path} is larger than {megabytes} MB. Clear its outputs, and save it again.")
    try:
        notebook = json.loads(file.content, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        pieces = [read_piece(cell) for cell in cells[: limits.NOTEBOOK_CELLS + 1]]
    except UnicodeDecodeError as error:
        raise Refused(f"{file.path} is not UTF-8 text. Save it again from Jupyter.") from error
    except (ValueError, RecursionError) as error:
        raise Refused(f"{file.path} is cut short or damaged: it is not valid JSON ({error}).") from error
    except (LookupError, TypeError, AttributeError) as error:
        raise Refused(f"{file.path} is not a notebook: it has no list of cells.") from error
    if len(pieces) > limits.NOTEBOOK_CELLS or sum(len(piece.source) for piece in pieces) > limits.CODE_CHARACTERS:
        raise Refused(
            f"{file.path} has more than {limits.NOTEBOOK_CELLS:,} cells or {limits.CODE_CHARACTERS:,} characters in them."
        )
    return pieces


def read_piece(cell: dict[str, Any]) -> Piece:
    source = "".join(cell.get("source") or cell.get("input") or "").encode(errors="replace").decode()
    metadata = cell["metadata"] if isinstance(cell.get("metadata"), dict) else {}
    nbgrader = metadata["nbgrader"] if isinstance(metadata.get("nbgrader"), dict) else {}
    labels = [nbgrader.get("grade_id"), cell.get("id"), metadata.get("id")]
    return Piece(
        "code" if cell.get("cell_type") == "code" else "markdown",
        source.replace("\r\n", "\n"),
        tuple(label for label in labels if isinstance(label, str)),
        pasted=pasted_pictures(cell.get("attachments")),
        saved=saved_output(cell),
    )
