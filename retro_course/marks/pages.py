"""A feedback page for each student, and one report for the class. The templates escape all but rendered comments."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from retro_course.marks.markdown import render_markdown
from retro_course.marks.results import Mark, Result, exercises
from retro_course.marks.roll import Roll, Sheet
from retro_course.marks.standing import MISSING, Standing

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("retro_course.marks"), autoescape=True, trim_blocks=True)
TEMPLATES.filters["marks"] = lambda value: f"{round(value, 2):g}"
BINS = 10


def feedback_page(lesson: str, marks: Markup) -> str:
    return TEMPLATES.get_template("feedback.html").render(lesson=lesson, marks=marks)


def marks_and_comments(
    lesson: str,
    standing: Standing,
    result: Result,
    scores: dict[str, float | None],
    comments: dict[str, str | None],
    max_score: float,
) -> Markup:
    """`scores` and `comments` are the gradebook's, by `Mark.key`."""
    groups = [] if standing.score is None else exercises(result.marks)
    parts = [_part(group, scores, comments) for group in groups]
    template = TEMPLATES.get_template("marks.html")
    return Markup(template.render(lesson=lesson, standing=standing, result=result, parts=parts, max_score=max_score))


def _part(group: list[Mark], scores: dict[str, float | None], comments: dict[str, str | None]) -> dict[str, Any]:
    graded = [mark for mark in group if mark.points is not None]
    is_marked = all(scores.get(mark.key) is not None for mark in graded)
    written = [comments.get(mark.key) for mark in group]
    return {
        "title": _title(group),
        "answer": group[0].answer if group[0].kind == "answer" else None,
        "score": sum(scores[mark.key] or 0 for mark in graded) if is_marked else None,
        "points": sum(mark.points or 0 for mark in graded),
        "tests": [(mark, scores.get(mark.key)) for mark in graded if mark.kind == "test"],
        "messages": list(dict.fromkeys(mark.message for mark in group if mark.message)),
        "comments": [render_markdown(text, keep_line_breaks=True) for text in written if text],
    }


def _title(group: list[Mark]) -> str:
    first = group[0]
    return first.heading if first.heading.lower().startswith(("exercise", "question")) else first.cell


@dataclass
class Mistake:
    exercise: str
    slug: str
    says: str
    hint: str = ""
    students: list[Standing] = field(default_factory=list)

    @classmethod
    def of(cls, title: str, mark: Mark) -> "Mistake":
        if mark.score is None or mark.score == mark.points:
            return cls(title, "", "it was marked down by hand.")
        first_line = mark.message.partition("\n")[0]
        if mark.mistake:
            return cls(title, mark.mistake, mark.says or first_line, mark.hint.partition(" There is a second")[0])
        return cls(title, "", "it fails, and no known mistake fits." if mark.exercise else first_line)


class ClassReport:
    """Takes one student at a time, and keeps only the tallies and their page."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tried: Counter[str] = Counter()
        self.passed: Counter[str] = Counter()
        self.mistakes: dict[tuple[str, str], Mistake] = {}
        self.unwritten: dict[str, list[Standing]] = defaultdict(list)
        self.ids: dict[str, str] = {}
        self.marks: dict[str, Markup] = {}
        self.no_sandbox = ""

    def add(self, sheet: Sheet, marks: Markup) -> None:
        standing = sheet.standing
        result = sheet.result
        self.ids[standing.student] = f"student-{len(self.ids)}"
        self.marks[standing.student] = marks
        self.no_sandbox = self.no_sandbox or result.no_sandbox
        if standing.score is None or standing.shared_from:
            return
        for group in exercises(result.marks):
            judged = [mark for mark in group if mark.kind == "test" and sheet.scores.get(mark.key) is not None]
            if judged:
                self._tally(_title(group), judged, sheet)

    def _tally(self, title: str, tests: list[Mark], sheet: Sheet) -> None:
        """By the marks that count, which a person may have overridden."""
        self.tried[title] += 1
        failed = next((mark for mark in tests if (sheet.scores[mark.key] or 0) < (mark.points or 0)), None)
        if failed is None:
            self.passed[title] += 1
        elif failed.mistake == "not-written":
            self.unwritten[title].append(sheet.standing)
        else:
            mistake = Mistake.of(title, failed)
            self.mistakes.setdefault((title, mistake.slug or mistake.says), mistake).students.append(sheet.standing)

    def page(self, roll: Roll, standings: list[Standing], demo: bool) -> str:
        max_score = roll.gradebook.max_score
        scores = [standing.score for standing in standings if standing.score is not None]
        return TEMPLATES.get_template("report.html").render(
            report=self,
            lesson=roll.gradebook.lesson,
            due=roll.gradebook.due(),
            demo=demo,
            max_score=max_score,
            statuses=Counter(standing.status for standing in standings),
            median=statistics.median(scores) if scores else None,
            bars=_histogram(scores, int(max_score)),
            mistakes=sorted(self.mistakes.values(), key=lambda mistake: len(mistake.students), reverse=True),
            flagged=[standing for standing in standings if standing.flags],
            missing=[standing for standing in standings if standing.status == MISSING],
            repaired=[standing for standing in standings if standing.notes],
            waiting=sum(standing.waiting for standing in standings if not standing.shared_from),
            standings=standings,
            sharing=roll.sharing,
            extended=[standing for standing in standings if standing.extension],
            unmatched=roll.extensions.unmatched(),
        )


def _histogram(scores: list[float], top: int) -> list[tuple[str, int]]:
    """Each bar's label and count."""
    width = math.ceil((top + 1) / BINS)
    counts = Counter(min(int(score), top) // width for score in scores)
    bars = []
    for low in range(0, top + 1, width):
        high = min(low + width - 1, top)
        label = str(low) if low == high else f"{low}–{high}"
        bars.append((label, counts[low // width]))
    return bars
