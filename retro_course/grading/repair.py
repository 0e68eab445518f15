"""Lay a student's cells over the instructor's notebook, whatever editing did to them.

The result always has the instructor's cells, in the instructor's order. From the student it takes only the text
of answers, cells that they added, and what they saw in the cells that are not run: never their metadata, tags or tests.
"""

from collections import defaultdict
from dataclasses import dataclass, field

from retro_course.grading.cells import Cell, Notebook
from retro_course.grading.code import bound_names, definitions, squeezed
from retro_course.grading.pieces import Piece, is_edited
from retro_course.hand_in.uploads import File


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


def repair(file: File, pieces: list[Piece], notebook: Notebook, shared: set[str]) -> Repair:
    """`shared` is text that other lessons have too."""
    result = Repair(file)
    _identify(pieces, notebook, result)
    result.recognised = len({piece.cell.id for piece in pieces if piece.cell and _is_this_lessons(piece, shared)})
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
    place = {cell.id: i for i, cell in enumerate(notebook.cells)}
    last = -1
    unlabelled = 0
    for piece in pieces:
        piece.cell = next((by_label[label] for label in piece.labels if label in by_label), None)
        text = squeezed(piece.source)
        if piece.cell is None and text and text in by_text:
            later = [i for i in by_text[text] if i > last]  # stubs all read alike
            piece.cell = notebook.cells[later[0] if later else by_text[text][-1]]
            unlabelled += 1
        if piece.cell:
            last = place[piece.cell.id]
    if unlabelled > 1:
        result.notes.append(f"{unlabelled} cells had lost their labels, and were recognised by their text.")


def _is_this_lessons(piece: Piece, shared: set[str]) -> bool:
    """Lessons share labels such as "setup", their stubs and their closing words."""
    assert piece.cell
    if piece.cell.role in ("test", "answer") and piece.cell.id in piece.labels:
        return True
    return not is_edited(piece) and squeezed(piece.source) not in shared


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
                separated.append(Piece(piece.kind, piece.source.removeprefix(cell.source).strip(), pasted=piece.pasted))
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
    before = -1
    added: list[Piece] = []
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
            before = after
            added = []


def _assemble(pieces: list[Piece], notebook: Notebook, result: Repair) -> None:
    own = defaultdict(list)
    following = defaultdict(list)  # the added cells, by the instructor's cell that they come after
    anchor = None
    for piece in pieces:
        if piece.cell:
            anchor = piece.cell.id
            own[anchor].append(piece)
        elif piece.source.strip():
            following[anchor].append(piece)
    result.pieces += following[None]
    for cell in notebook.cells:
        _remark_on_count(cell, own[cell.id], result)
        result.pieces += _merged(cell, own[cell.id], result)
        result.pieces += following[cell.id]
    _flag_unseen_questions(notebook, {name for name, found in own.items() if found}, result)


def _remark_on_count(cell: Cell, pieces: list[Piece], result: Repair) -> None:
    are_copies = len(pieces) > 1 and len({piece.labels[:1] for piece in pieces}) == 1
    if cell.role == "answer" and are_copies:
        result.notes.append(f"The answer {cell.id} was in {len(pieces)} cells.")
    if not pieces and cell.role in ("test", "answer", "locked"):
        result.notes.append(f"The cell {cell.id} was missing, and the instructor's was put in.")


def _merged(cell: Cell, pieces: list[Piece], result: Repair) -> list[Piece]:
    """The instructor's cell, with the student's text where they were meant to write."""
    kind = cell.released.cell_type
    versions = list({squeezed(piece.source): piece for piece in pieces if is_edited(piece)}.values())
    if cell.role == "skipped" and pieces:
        return [Piece(kind, cell.source, cell=cell, saved=pieces[-1].saved)]
    if cell.role not in ("answer", "given") or not versions:
        return [Piece(kind, cell.source, cell=cell)]
    if cell.role == "answer" and any(piece.kind != kind for piece in versions):
        result.notes.append(f"The answer {cell.id} was changed back to a {kind} cell.")
    if kind != "code":
        pasted = {address: url for piece in versions for address, url in piece.pasted.items()}
        return [Piece(kind, "\n\n".join(piece.source for piece in versions), cell=cell, pasted=pasted)]
    if len([piece for piece in versions if cell.names & bound_names(piece.source)]) > 1:
        result.flags.append(f"There are different answers to {cell.id}. They ran in order, so the last one counts.")
    earlier = [Piece(kind, piece.source) for piece in versions[:-1]]
    return [*earlier, Piece(kind, versions[-1].source, cell=cell)]


def _flag_unseen_questions(notebook: Notebook, present: set[str], result: Repair) -> None:
    defined = {name for piece in result.pieces if is_edited(piece) for name in bound_names(piece.source)}
    for cell in notebook.cells:
        is_question = cell.role == "answer" or (cell.role == "prose" and cell.points is not None)
        if is_question and cell.id not in present and not cell.names & defined:
            result.flags.append(
                f"The question {cell.id} is not in this notebook: the student never saw it, or deleted it. "
                "If it was added after they began, mark it by hand."
            )
