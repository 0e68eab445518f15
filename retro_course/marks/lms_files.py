"""The grades as a file that Canvas or Moodle imports: in the right column, for those whose work it surely is."""

import hashlib
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from retro_course.hand_in.matching import MOODLE_NAME_ONLY
from retro_course.hand_in.memory import LessonMemory
from retro_course.hand_in.people import People
from retro_course.hand_in.roster import Kind, Person, Roster
from retro_course.marks.lms.canvas import CanvasGradebook
from retro_course.marks.lms.export import Export
from retro_course.marks.lms.moodle import MoodleGradebook, MoodleWorksheet
from retro_course.marks.spreadsheet import could_run, number, write_csv
from retro_course.marks.standing import Standing
from retro_gamer._support.errors import RetroGamerError, did_you_mean

EXPORTS: dict[Kind, type[Export]] = {
    Kind.CANVAS: CanvasGradebook,
    Kind.MOODLE: MoodleGradebook,
    Kind.WORKSHEET: MoodleWorksheet,
}
LISTED = 10  # the most names in one remark


@dataclass
class Import:
    path: Path | None = None
    remarks: list[str] = field(default_factory=list)  # for the command to print, whole


@dataclass(frozen=True)
class Wording:
    """How the remarks introduce those whose marks are not simply imported."""

    left_out: str = "Left out of it, until --student says whose they are"
    not_final: str = "In it, but flagged or not fully marked"


OF_A_LESSON = Wording()


def check_out_of(out_of: float | None) -> None:
    if out_of is not None and not (math.isfinite(out_of) and out_of > 0):
        raise RetroGamerError(f"--out-of cannot be {out_of}.", "It is a column's maximum.", "Give a number above 0.")


def check_column(roster: Roster | None, column: str | None) -> None:
    """Raise, before anything is graded, if `--column` cannot be used. With no column it does nothing."""
    if column is None:
        return
    if roster is None or roster.kind not in EXPORTS:
        raise RetroGamerError(
            "--column needs a gradebook export.",
            "It names a column of a file that Canvas or Moodle exported, and the roster is not one.",
            "Export the gradebook, and give that file as --roster.",
        )
    _stated_column(EXPORTS[roster.kind](roster), column)


def refuse_to_replace_imports(grades: Path, said: LessonMemory, roster: Path | None) -> None:
    """Raise if a file beside `grades` has an import file's name, but is the roster or was never written for it."""
    for path in {_path(grades, export.lms) for export in EXPORTS.values()}:
        if not path.exists():
            continue
        is_ours = grades.exists() or _digest(path) == said.import_digest
        if not is_ours or (roster and path.samefile(roster)):
            raise RetroGamerError(
                f"{path} is in the way.", "The import file has that name.", "Rename it, or give --csv another name."
            )


def write_import(
    grades: Path,
    roster: Roster | None,
    standings: list[Standing],
    lesson: str,
    max_score: float,
    *,
    column: str | None = None,
    out_of: float | None = None,
    people: People | None = None,
    wording: Wording = OF_A_LESSON,
) -> Import | None:
    """Call it on every run, with no roster too: it puts aside an import file that is out of date.

    It reads each standing's `student`, `score`, `person`, `doubt`, `flags` and `waiting`.
    """
    check_column(roster, column)
    said = people.memory.lesson(lesson) if people else LessonMemory()
    result = Import()
    if roster and roster.kind in EXPORTS:
        export = EXPORTS[roster.kind](roster)
        _take_in(said, export, column, out_of)
        path = _path(grades, export.lms)
        try:
            _write(path, export, said, standings, lesson, max_score, wording)
            result.path = path
        except RetroGamerError as error:
            export.remarks.append(f"There is no file to import. {error.heading} {error.explanation} {error.fix}")
        result.remarks = export.remarks
        if people and result.path:
            result.remarks += _about_what_is_remembered(people, export, lesson)
    elif out_of is not None:
        result.remarks.append(
            "--out-of is not used: it scales an import file, which needs an LMS's export as --roster."
        )
    result.remarks += _put_aside_old_files(grades, result.path, said, people.root if people else grades.parent)
    if people:
        people.memory.save()
    return result if result.path or result.remarks else None


def lessons_column(export: Export, said: LessonMemory, lesson: str) -> int | None:
    """The column that the export already has for a lesson, if it is clear which that is."""
    columns = export.called(said.column) if said.column else export.for_lesson(lesson)
    return columns[0] if len(columns) == 1 else None


def _path(grades: Path, lms: str) -> Path:
    return grades.with_name(f"{grades.stem}-for-{lms}.csv")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more


def _take_in(said: LessonMemory, export: Export, column: str | None, out_of: float | None) -> None:
    check_out_of(out_of)
    if column is not None and export.roster.kind is not Kind.WORKSHEET:
        heading = export.heading(_stated_column(export, column))
        if heading != said.column and said.column:
            said.out_of = None  # that was the other column's
        said.column = heading
    if out_of is not None:
        said.out_of = out_of


def _stated_column(export: Export, text: str) -> int:
    columns = export.called(text.strip())
    if len(columns) == 1:
        return columns[0]
    headings = [export.heading(column) for column in columns or export.titles()]
    quoted = _listed([f'"{heading}"' for heading in headings]) or "none"
    if columns:
        raise RetroGamerError(
            f'{len(columns)} columns are called "{text}".', f"They are {quoted}.", "Give --column one whole heading."
        )
    raise RetroGamerError(
        f'The export has no column for marks called "{text}".',
        f"It has {quoted}.",
        f"{did_you_mean(text, headings)}Give --column one of its headings, or a newer export as --roster.",
    )


def _column(export: Export, stated: str, lesson: str) -> int | None:
    """None for a new one."""
    if stated and export.roster.kind is not Kind.WORKSHEET:
        return _stated_column(export, stated)
    columns = export.for_lesson(lesson)
    if len(columns) > 1:
        quoted = _listed([f'"{export.heading(column)}"' for column in columns])
        raise RetroGamerError(f"{len(columns)} columns are called {lesson}.", f"They are {quoted}.", "Add --column.")
    return columns[0] if columns else None


def _maximum(export: Export, column: int | None, stated: float | None, max_score: float) -> float:
    if column is None:
        return stated or max_score
    exported = export.maximum(column)
    if exported and stated and exported != stated:
        export.remarks.append(f"--out-of {number(stated)} is not used: the export says {number(exported)}.")
    if maximum := exported or stated:
        return maximum
    raise RetroGamerError(
        f'The export does not say what "{export.heading(column)}" is out of.',
        f"The marks are out of {number(max_score)}, and are scaled to the column's maximum.",
        "Run the command again with --out-of N, such as --out-of 100.",
    )


def _write(
    path: Path,
    export: Export,
    said: LessonMemory,
    standings: list[Standing],
    lesson: str,
    max_score: float,
    wording: Wording,
) -> None:
    column = _column(export, said.column, lesson)
    out_of = _maximum(export, column, said.out_of, max_score)
    if column is None:
        remark = f'No column is called {lesson}, so the import file has a new one, "{lesson}", out of {number(out_of)}.'
        advice = export.advice_for_a_new_column(out_of)
        export.remarks.append(f"{remark} To fill one that exists, add --column TITLE. {advice}".strip())
    else:
        export.remarks.append(f'The import file fills the column "{export.heading(column)}", out of {number(out_of)}.')
    scale = out_of / max_score if max_score else 1.0
    scores = {person: score * scale for person, score in _scores(export, column, standings, wording).items()}
    rows = export.rows(column, lesson, out_of, scores)
    write_csv(path, rows, needs_quoting=could_run, for_excel=export.for_excel)


def _scores(export: Export, column: int | None, standings: list[Standing], wording: Wording) -> dict[Person, float]:
    """The marks that may be imported. The remarks say which are left out, and which are not final."""
    claims = Counter(standing.person for standing in standings)
    scores: dict[Person, float] = {}
    students: dict[str, list[str]] = defaultdict(list)
    for standing in standings:
        person = standing.person
        if standing.score is None:
            continue
        by_moodles_name = standing.doubt.startswith(MOODLE_NAME_ONLY)
        if person is None or claims[person] > 1 or (standing.doubt and not by_moodles_name):
            students[wording.left_out].append(standing.student)
        elif column is not None and (why := export.why_locked(person, column)):
            students[f"Left as exported, being {why}"].append(standing.student)
        else:
            scores[person] = standing.score
            if by_moodles_name:
                students["In it, but matched by name only, so check them first"].append(standing.student)
            elif standing.flags or standing.waiting:
                students[wording.not_final].append(standing.student)
    export.remarks += [f"{what}: {_listed(ids)}." for what, ids in students.items()]
    return scores


def _about_what_is_remembered(people: People, export: Export, lesson: str) -> list[str]:
    remarks = []
    if people.roster_is_remembered:
        remarks.append("It is made from the export that you gave earlier. If marks have changed there, give a new one.")
    column = people.memory.lesson(lesson).column
    for name, other in people.memory.lessons.items():
        if column and other.column == column and name != lesson:
            remarks.append(f'{name} fills "{column}" too, so one import would replace the other.')
    return remarks


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _from(root: Path, path: Path) -> str:
    """Relative if it is in the course, so that a copy of the course leaves the original's files alone."""
    path = path.resolve()
    root = root.resolve()
    return str(path.relative_to(root) if path.is_relative_to(root) else path)


def _put_aside_old_files(grades: Path, current: Path | None, said: LessonMemory, root: Path) -> list[str]:
    """Rename this lesson's earlier import files, so that none is taken for today's."""
    old = {_path(grades, export.lms).resolve() for export in EXPORTS.values()}
    last = (root / said.import_file).resolve()
    if last.is_file() and _digest(last) == said.import_digest:  # else it is no longer the one that was written
        old.add(last)
    said.import_file = _from(root, current) if current else ""
    said.import_digest = _digest(current) if current else ""
    remarks = []
    for path in sorted(old - {(root / said.import_file).resolve()}):
        if path.is_file():
            renamed = path.replace(path.with_name(f"{path.name}.out-of-date"))
            remarks.append(f"The earlier import file is now {renamed}.")
    return remarks
