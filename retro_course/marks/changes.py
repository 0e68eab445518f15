"""Compare a new result with the work that the gradebook's marks were given for."""

import hashlib
import math
from dataclasses import dataclass, field

from retro_course.marks.results import Mark, Result, exercises


@dataclass
class MarkedWork:
    """Enough of a result to tell what has changed. Each dictionary is by `Mark.key`."""

    content: str = ""  # the attempt's; empty if the files that were handed in are not known
    lesson_digest: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each answer's text, unless it is blank
    work: dict[str, str] = field(default_factory=dict)  # Mark.work
    scores: dict[str, float] = field(default_factory=dict)  # the automatic ones
    points: dict[str, float] = field(default_factory=dict)  # what each of those was out of

    @classmethod
    def of(cls, result: Result, content: str) -> "MarkedWork":
        marked = cls(content, result.lesson_digest)
        for mark in result.marks:
            if mark.answer:
                marked.answers[mark.key] = text_digest(mark.answer)
            if mark.work and content:
                marked.work[mark.key] = mark.work
            if mark.score is not None and mark.points is not None:
                marked.scores[mark.key] = mark.score
                marked.points[mark.key] = mark.points
        return marked


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def changed_since_marked(key: str) -> str:
    return f"{key.partition('/')[2]} has changed since it was marked by hand. That mark is kept."


class Changes:
    def __init__(self, old: MarkedWork, result: Result, content: str) -> None:
        self.old = old
        self.new = MarkedWork.of(result, content)
        self.marks = {mark.key: mark for mark in result.marks}
        self.answer_of = {mark.key: group[0] for group in exercises(result.marks) for mark in group}

    def same_files(self) -> bool:
        return bool(self.old.content) and self.old.content == self.new.content

    def same_answers(self) -> bool:
        """An answer to a question that has since been taken out of the lesson does not count."""
        return all(self.old.answers.get(key) == self.new.answers.get(key) for key in self.marks)

    def work_changed(self, key: str) -> bool:
        if key not in self.marks:  # its notebook is missing from this attempt
            return key in self.old.answers or key in self.old.scores
        if key in self.old.work and key in self.new.work and not self.same_files():
            return self.old.work[key] != self.new.work[key]
        answer = self.answer_of[key]
        if answer.kind == "test":
            return not self.same_answers()
        return self.old.answers.get(answer.key) != self.new.answers.get(answer.key)

    def verdict_changed(self, key: str) -> bool:
        """Giving a test more or fewer points changes its score, but not its verdict."""
        if key not in self.old.scores or key not in self.new.scores:
            return False
        before = self.old.scores[key]
        after = self.new.scores[key]
        same_share = math.isclose(before * self.new.points[key], after * self.old.points[key])
        return not same_share and not math.isclose(before, after)

    def is_lower(self, key: str) -> bool:
        return self.verdict_changed(key) and self.new.scores[key] < self.old.scores[key]

    def loses_marks(self) -> bool:
        unjudged = [key for key in self.old.scores if key in self.marks and key not in self.new.scores]
        return bool(unjudged) or any(self.is_lower(key) for key in self.marks)

    def reasons_to_look(self, marked_by_hand: list[str]) -> list[str]:
        reasons = []
        for key in marked_by_hand:
            cell = key.partition("/")[2]
            if self.work_changed(key):
                reasons.append(changed_since_marked(key))
            elif self.verdict_changed(key):
                reasons.append(f"{cell}'s automatic mark has changed since it was marked by hand. That mark is kept.")
        for key, mark in self.marks.items():
            if key not in marked_by_hand and self.is_lower(key) and not self.work_changed(key):
                reasons.append(self._lower(mark))
        if self.old.answers and not self.new.answers and not self.same_answers():
            reasons.append("A blank notebook has replaced one that had answers. Ask whether that was meant.")
        return reasons

    def _lower(self, mark: Mark) -> str:
        return (
            f"{mark.cell} has a lower mark for unchanged work: {mark.score:g}, where it had "
            f"{self.old.scores[mark.key]:g}. Check the test, or give a mark by hand."
        )

    def to_remember(self) -> MarkedWork:
        """A test that was not judged this time keeps its last score here, for the next verdict to be compared with."""
        for key in self.old.scores.keys() - self.new.scores.keys():
            if key in self.marks and not self.work_changed(key):
                self.new.scores[key] = self.old.scores[key]
                self.new.points[key] = self.old.points[key]
        return self.new
