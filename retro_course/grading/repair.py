"""Lay a student's cells over the instructor's notebook, whatever editing did to them.

The result always has the instructor's cells, in the instructor's order. From the student it takes only the text
of answers, and cells that they added: never their metadata, tags, outputs or tests.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from retro_course.grading import limits
from retro_course.grading.code import bound_names, definitions, squeezed
from retro_course.grading.lesson import Cell, Notebook
from retro_course.hand_in.limits import MB, Refused
from retro_course.hand_in.uploads import File


@dataclass(eq=False)
class Piece:
    """A cell of the student's notebook, or of the repaired one. `cell` is the instructor's cell that it stands for."""

    kind: str
    source: str
    labels: tuple[str, ...] = ()
    cell: Cell | None = None


@dataclass
class Repair:
    file: File
    pieces: list[Piece] = field(default_factory=list)
    recognised: int = 0  # cells that show this to be the right lesson
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def answers(self) -> dict[str, str]:
        """The answers that were worked on."""
        return {p.cell.id: p.source for p in self.pieces if p.cell and p.cell.role == "answer" and is_edited(p)}


def is_edited(piece: Piece) -> bool:
    return piece.cell is None or squeezed(piece.source) not in ("", squeezed(piece.cell.released.source))


def read_pieces(file: File) -> list[Piece]:
    if len(file.content) > limits.NOTEBOOK_BYTES:
        raise Refused(
            f"{file.path} is larger than {limits.NOTEBOOK_BYTES // MB} MB. Clear its outputs, and save it again."
        )
    try:
        notebook = json.loads(file.content, strict=False)
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        pieces = [_piece(cell) for cell in cells[: limits.NOTEBOOK_CELLS + 1]]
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


def _piece(cell: dict[str, Any]) -> Piece:
    source = "".join(cell.get("source") or cell.get("input") or "").encode(errors="replace").decode()
    metadata = cell["metadata"] if isinstance(cell.get("metadata"), dict) else {}
    nbgrader = metadata["nbgrader"] if isinstance(metadata.get("nbgrader"), dict) else {}
    labels = tuple(
        label for label in (nbgrader.get("grade_id"), cell.get("id"), metadata.get("id")) if isinstance(label, str)
    )
    return Piece("code" if cell.get("cell_type") == "code" else "markdown", source.replace("\r\n", "\n"), labels)


def repair(file: File, notebook: Notebook) -> Repair:
    pieces, result = read_pieces(file), Repair(file)
    _identify(pieces, notebook, result)
    pieces = _separate_edits(_rejoin(pieces, result), result)
    for cell in notebook.cells:
        if cell.role == "answer" and cell.names:
            _find_code_answer(pieces, cell, notebook, result)
    _find_answers_by_place(pieces, notebook, result)
    _assemble(pieces, notebook, result)
    return result


def _identify(pieces: list[Piece], notebook: Notebook, result: Repair) -> None:
    by_label = {cell.released.get("id"): cell for cell in notebook.cells} | {cell.id: cell for cell in notebook.cells}
    by_text = defaultdict(list)
    for i, cell in enumerate(notebook.cells):
        for text in {squeezed(cell.released.source), squeezed(cell.source)}:
            by_text[text].append(i)
    place, last, unlabelled = {cell.id: i for i, cell in enumerate(notebook.cells)}, -1, 0
    for piece in pieces:
        piece.cell = next((by_label[label] for label in piece.labels if label in by_label), None)
        if piece.cell is None and squeezed(piece.source) and (same := by_text.get(squeezed(piece.source))):
            piece.cell = notebook.cells[next((i for i in same if i > last), same[-1])]  # stubs all read alike
            unlabelled += 1
        last = place[piece.cell.id] if piece.cell else last
    # Lessons share labels such as "setup", and their closing words. Tests, answers and whole cells of text are their own.
    own = {p.cell.id for p in pieces if p.cell and (p.cell.role in ("test", "answer") or not is_edited(p))}
    result.recognised = len(own)
    if unlabelled > 1:
        result.notes.append(f"{unlabelled} cells had lost their labels, and were recognised by their text.")


def _rejoin(pieces: list[Piece], result: Repair) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        continues = piece.kind == "code" and piece.source.lstrip("\n")[:1] in (" ", "\t") and piece.source.strip()
        if last and last.cell and last.cell.names and continues and piece.cell in (None, last.cell):
            last.source += "\n" + piece.source
            result.notes.append(f"The answer {last.cell.id} was split across two cells, which were joined.")
        else:
            joined.append(piece)
    return joined


def _separate_edits(pieces: list[Piece], result: Repair) -> list[Piece]:
    """What the student wrote into one of the instructor's cells becomes a cell of their own."""
    separated = []
    for piece in pieces:
        separated.append(piece)
        cell = piece.cell
        if (
            cell is None
            or cell.role in ("answer", "given")
            or not is_edited(piece)
            or squeezed(piece.source) == squeezed(cell.source)
        ):
            continue
        if cell.role == "prose":
            if squeezed(piece.source).startswith(squeezed(cell.source)) or piece.kind == "code":
                separated.append(Piece(piece.kind, piece.source.removeprefix(cell.source).strip()))
            continue
        if cell.role != "skipped":
            result.notes.append(f"The cell {cell.id} differed from the instructor's, which was put back.")
        if own := definitions(piece.source, unlike=cell.source):
            separated.insert(-1, Piece("code", own))
    return separated


def _find_code_answer(pieces: list[Piece], cell: Cell, notebook: Notebook, result: Repair) -> None:
    """Where the answer's own cell is gone or untouched, take the last added cell that defines what it should."""
    if any(piece.cell is cell and is_edited(piece) for piece in pieces):
        return
    wanted = bound_names(cell.released.source) or cell.names
    for piece in reversed(pieces):
        if piece.kind == "code" and wanted & bound_names(piece.source):
            if piece.cell is None:
                piece.cell = cell
            elif (
                piece.cell.role == "answer"
                and piece.cell is not cell
                and is_edited(piece)
                and not wanted & piece.cell.names
            ):
                pieces.append(Piece("code", definitions(piece.source), cell=cell))  # two answers in one cell
            else:
                continue
            result.recognised += 2
            result.notes.append(f"The answer {cell.id} was found in another cell, by what it defines.")
            return


def _find_answers_by_place(pieces: list[Piece], notebook: Notebook, result: Repair) -> None:
    """An answer that is still missing is whatever was added between its neighbours."""
    place = {cell.id: i for i, cell in enumerate(notebook.cells)}
    answered = {piece.cell.id for piece in pieces if piece.cell and is_edited(piece)}
    before, added = -1, list[Piece]()
    for piece in [*pieces, None]:
        if piece and piece.cell is None:
            added.append(piece)
        elif piece is None or (piece.cell and (piece.cell.role != "answer" or piece.cell.id in answered)):
            after = place[piece.cell.id] if piece and piece.cell else len(place)
            open_cells = [c for c in notebook.cells[before + 1 : after] if c.role == "answer" and c.id not in answered]
            for kind in ("markdown", "code"):
                cells = [
                    cell for cell in open_cells if cell.released.cell_type == kind and (cell.points or not cell.names)
                ]
                found = [each for each in added if each.kind == kind and each.source.strip()]
                if found and len(cells) == 1:
                    for each in found:
                        each.cell = cells[0]
                    result.notes.append(f"The answer {cells[0].id} was found by its place in the notebook.")
                elif found and cells:
                    result.flags.append(f"An added cell may answer one of: {', '.join(cell.id for cell in cells)}.")
            before, added = after, []


def _assemble(pieces: list[Piece], notebook: Notebook, result: Repair) -> None:
    own, following, anchor = defaultdict(list), defaultdict(list), None
    for piece in pieces:
        if piece.cell:
            own[anchor := piece.cell.id].append(piece)
        elif piece.source.strip():
            following[anchor].append(piece)
    result.pieces += following[None]
    for cell in notebook.cells:
        kind, source = cell.released.cell_type, cell.source
        versions = list({squeezed(p.source): p for p in own[cell.id] if is_edited(p)}.values())
        if cell.role == "answer" and len(own[cell.id]) > 1 and len({p.labels[:1] for p in own[cell.id]}) == 1:
            result.notes.append(f"The answer {cell.id} was in {len(own[cell.id])} cells.")
        if cell.role in ("answer", "given") and versions:
            if cell.role == "answer" and any(piece.kind != kind for piece in versions):
                result.notes.append(f"The answer {cell.id} was changed back to a {kind} cell.")
            if sum(bool(cell.names & bound_names(piece.source)) for piece in versions) > 1:
                result.flags.append(
                    f"There are different answers to {cell.id}. They ran in order, so the last one counts."
                )
            if kind == "code":
                result.pieces += [Piece(kind, piece.source) for piece in versions[:-1]]
            source = versions[-1].source if kind == "code" else "\n\n".join(piece.source for piece in versions)
        elif not own[cell.id] and cell.role in ("test", "answer", "locked"):
            result.notes.append(f"The cell {cell.id} was missing, and the instructor's was put in.")
        result.pieces += [Piece(kind, source, cell=cell), *following[cell.id]]
