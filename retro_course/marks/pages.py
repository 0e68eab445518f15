"""A feedback page for each student, and one report for the class. The templates escape everything."""

import os
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from retro_course.marks.gradebook import Entry
from retro_course.marks.results import Mark, Result
from retro_course.marks.standing import MISSING, Standing

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("retro_course.marks"), autoescape=True, trim_blocks=True)
TEMPLATES.filters["marks"] = lambda value: f"{round(value, 2):g}"
BINS = 10


def exercises(marks: list[Mark]) -> list[list[Mark]]:
    """An answer and the tests that follow it belong together."""
    groups: list[list[Mark]] = []
    for mark in marks:
        if (
            mark.kind == "test"
            and groups
            and groups[-1][-1].notebook == mark.notebook
            and groups[-1][0].points in (None, 0)
        ):
            groups[-1].append(mark)
        else:
            groups.append([mark])
    return groups


def _title(group: list[Mark]) -> str:
    heading, cell = group[0].heading, group[0].cell
    return heading if heading.lower().startswith(("exercise", "question")) else cell


def feedback_page(lesson: str, standing: Standing, result: Result, entry: Entry | None, max_score: float) -> str:
    parts = []
    for group in exercises(result.marks) if entry and not result.refusal else []:
        assert entry
        graded = [(mark, entry.scores.get((mark.notebook, mark.cell))) for mark in group if mark.points is not None]
        parts.append({
            "title": _title(group),
            "answer": group[0].answer if group[0].kind == "answer" else None,
            "score": None if any(score is None for _, score in graded) else sum(score or 0 for _, score in graded),
            "points": sum(mark.points or 0 for mark, _ in graded),
            "tests": [(mark, score) for mark, score in graded if mark.kind == "test"],
            "messages": list(dict.fromkeys(mark.message for mark in group if mark.message)),
            "comments": [entry.comments[key] for mark in group if (key := (mark.notebook, mark.cell)) in entry.comments],
        })  # fmt: skip
    template = TEMPLATES.get_template("feedback.html")
    return template.render(lesson=lesson, standing=standing, result=result, parts=parts, max_score=max_score)


class ClassReport:
    """Takes one student at a time, and keeps only the tallies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tried: Counter[str] = Counter()
        self.passed: Counter[str] = Counter()
        self.mistakes: dict[tuple[str, str], dict[str, Any]] = {}
        self.unwritten: dict[str, list[Standing]] = defaultdict(list)
        self.links: dict[str, str] = {}
        self.no_sandbox = ""

    def add(self, standing: Standing, result: Result, feedback: Path) -> None:
        self.links[standing.student] = quote(Path(os.path.relpath(feedback, self.path.parent)).as_posix())
        self.no_sandbox = self.no_sandbox or result.no_sandbox
        for group in [] if result.refusal else exercises(result.marks):
            if not (tests := [mark for mark in group if mark.kind == "test"]):
                continue
            title, failed = _title(group), [mark for mark in tests if mark.score != mark.points]
            self.tried[title] += 1
            self.passed[title] += not failed
            if failed and failed[0].mistake == "not-written":
                self.unwritten[title].append(standing)
            elif failed:
                mark = failed[0]
                says = mark.says if mark.mistake else "it fails, and no known mistake fits." if mark.exercise else ""
                found: dict[str, Any] = {
                    "exercise": title,
                    "slug": mark.mistake,
                    "says": says or mark.message.partition("\n")[0],
                    "students": [],
                }
                found["hint"] = mark.hint.partition(" There is a second")[0] if mark.mistake else ""
                self.mistakes.setdefault((title, mark.mistake or found["says"]), found)["students"].append(standing)

    def page(self, lesson: str, standings: list[Standing], max_score: float, demo: bool) -> str:
        scores = [standing.score for standing in standings if standing.score is not None]
        width = max(1, -(-int(max_score + 1) // BINS))
        counts = Counter(min(int(score), int(max_score)) // width for score in scores)
        bins = [(low, min(low + width - 1, int(max_score))) for low in range(0, int(max_score) + 1, width)]
        labels = [str(low) if low == high else f"{low}–{high}" for low, high in bins]
        return TEMPLATES.get_template("report.html").render(
            report=self,
            lesson=lesson,
            demo=demo,
            max_score=max_score,
            statuses=Counter(standing.status for standing in standings),
            median=statistics.median(scores) if scores else None,
            bars=[(label, counts[i]) for i, label in enumerate(labels)],
            mistakes=sorted(self.mistakes.values(), key=lambda mistake: -len(mistake["students"])),
            flagged=[standing for standing in standings if standing.flags],
            missing=[standing for standing in standings if standing.status == MISSING],
            repaired=[standing for standing in standings if standing.notes],
            waiting=sum(standing.waiting for standing in standings),
        )
