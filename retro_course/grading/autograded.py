"""The notebook that Formgrader shows. Formgrader trusts what it renders, so nothing of a student's is left alive."""

import json
import re
import textwrap
from typing import Any

from retro_course.grading.cells import Notebook
from retro_course.grading.pictures import pictures_in
from retro_course.grading.pieces import Piece, is_edited
from retro_course.grading.saved_output import SavedOutput
from retro_course.grading.task import Ran

ADDED = "added-by-the-student"  # the label of such a cell; any other has the id that it has in the lesson
NOT_RUN = "The grader does not run this cell. What the student saved of it:"
COULD_BE_ALIVE = re.compile(r"<|\]\s*[(:]|\\(href|url|style|class|cssId|unicode|require|def|newcommand)|```|~~~")


def autograded_notebook(
    notebook: Notebook, pieces: list[Piece], results: dict[Piece, Ran], files: dict[str, bytes]
) -> str:
    cells = []
    for position, piece in enumerate(pieces):
        metadata = {**piece.cell.released.metadata, "id": piece.cell.id} if piece.cell else {"id": ADDED}
        cell: dict[str, Any] = {"cell_type": piece.kind, "id": f"cell-{position}", "metadata": metadata}
        cell["source"] = piece.source
        if piece.cell and piece.cell.role == "skipped":
            cell |= {"execution_count": None, "outputs": _saved_outputs(piece.saved)}
        elif piece.kind == "code":
            cell |= {"execution_count": None, "outputs": _outputs(results.get(piece, Ran()))}
        elif piece.cell is None or (piece.cell.role == "answer" and is_edited(piece)):
            cell["source"] = _text_then_pictures(piece, files)
        elif "attachments" in piece.cell.released:
            cell["attachments"] = piece.cell.released.attachments
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1)


def _text_then_pictures(piece: Piece, files: dict[str, bytes]) -> str:
    text = piece.source
    images = []
    for number, (reference, url) in enumerate(pictures_in(text, piece.pasted, files).items(), start=1):
        text = text.replace(reference, f"(picture {number})")
        images.append(_image(number, url))
    return "\n\n".join([as_text(text), *images])


def _image(number: int, url: str) -> str:
    return f'<img alt="picture {number}" style="max-width: 100%" src="{url}">'


def as_text(markdown: str) -> str:
    """Plain Markdown stays as it is. Anything that could hold HTML or a link is shown as it was typed."""
    if not COULD_BE_ALIVE.search(markdown):
        return markdown
    lines = (wrapped for line in markdown.splitlines() for wrapped in textwrap.wrap(line, 100) or [""])
    return "\n".join(f"    {line}" for line in lines)


def _saved_outputs(saved: SavedOutput) -> list[dict[str, Any]]:
    text = "Nothing." if saved == SavedOutput() else saved.text
    outputs: list[dict[str, Any]] = [{"output_type": "stream", "name": "stdout", "text": f"{NOT_RUN}\n{text}"}]
    for number, url in enumerate(saved.pictures, start=1):
        outputs.append({"output_type": "display_data", "metadata": {}, "data": {"text/html": _image(number, url)}})
    return outputs


def _outputs(ran: Ran) -> list[dict[str, Any]]:
    outputs: list[dict[str, Any]] = [{"output_type": "stream", "name": "stdout", "text": ran.text}] if ran.text else []
    for picture in ran.pictures:
        if isinstance(picture, str) and re.fullmatch(r"[A-Za-z0-9+/=\s]+", picture):
            outputs.append({"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}})
    if ran.error:
        outputs.append({"output_type": "error", "ename": "Error", "evalue": "", "traceback": ran.error.splitlines()})
    return outputs
