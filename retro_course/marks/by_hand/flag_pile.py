"""The grader's flags, one reason at a time, each with the work that it is about."""

import re
from dataclasses import asdict, dataclass

from sqlalchemy import select, update

from retro_course.marks.by_hand.pile import Pile, Request, Shown, changed_meanwhile
from retro_course.marks.by_hand.rubric import parse_marks
from retro_course.marks.by_hand.work import Exhibit, Work
from retro_course.marks.changes import text_digest
from retro_course.marks.gradebook import GRADES, NOTEBOOKS, REVIEWS, SUBMISSIONS, Entry, LessonGradebook
from retro_course.marks.results import Mark, exercises
from retro_course.marks.review import Doubt, Review
from retro_course.marks.spreadsheet import number
from retro_gamer._support.errors import RetroGamerError

NAME = "flags"
BY_HAND = Doubt("", "A person has flagged it in Formgrader.")


@dataclass
class Flag:
    student: str
    submission: str
    doubt: Doubt

    @property
    def id(self) -> str:
        return text_digest(self.submission + self.doubt.cause)


class FlagPile(Pile):
    name = NAME
    title = "Flags"

    def __init__(self, gradebook: LessonGradebook, known: dict[str, Flag], set_aside: set[str]) -> None:
        """`known` gains every flag that is read, so that a marker can go back to one that is cleared."""
        self.gradebook = gradebook
        self.raised = {flag.id: flag for flag in _flags(gradebook) if flag.student not in set_aside}
        self.known = known
        known.update(self.raised)

    def order(self) -> list[str]:
        return sorted(self.known, key=lambda at: (self.known[at].doubt.text, at))

    def size(self) -> int:
        return len(self.known)

    def waiting(self) -> set[str]:
        return set(self.raised)

    def student(self, at: str) -> str:
        return self.known[at].student

    def state(self, at: str, work: Work) -> Shown:
        entry = self._entry(at)
        marks = [mark for mark in self._marks(at, work) if mark.key in entry.grades]
        scores = self.gradebook.scores(entry)
        return {
            "kind": "flag",
            "seen": {"mark": _revision(entry), "work": work.result.digest},
            "reason": self.known[at].doubt.text,
            "is_cleared": at not in self.raised,
            "marks": [
                {
                    "key": mark.key,
                    "cell": mark.cell,
                    "score": scores[mark.key],
                    "points": self.gradebook.points[mark.key],
                    "by_hand": mark.key in entry.marked_by_hand,
                }
                for mark in marks
            ],
        }

    def exhibits(self, at: str, work: Work) -> Shown:
        result = work.result
        facts = [f"Handed in at {result.time[:16].replace('T', ' ')} UTC."] if result.time else []
        facts += [*filter(None, [result.refusal]), *result.notes]
        exhibits = []
        for file in work.handed_in:
            if file.path in self.known[at].doubt.text:
                exhibits += work.differences(file)
        for mark in self._marks(at, work):
            if mark.kind == "answer":
                exhibits += work.cells(mark.notebook, [mark.cell])
            elif mark.message:
                exhibits.append(Exhibit(mark.cell, output=mark.message))
        if not exhibits:
            exhibits.append(Exhibit("There is no answer to show."))
        return {"facts": facts, "beside": [asdict(exhibit) for exhibit in exhibits]}

    def act(self, request: Request, work: Work) -> str:
        at = request["at"]
        entry = self._entry(at)
        if request["seen"] != {"mark": _revision(entry), "work": work.result.digest}:
            raise changed_meanwhile("This submission")
        match request:
            case {"action": "clear"} if at in self.raised:
                self._require_verdicts(entry, self._marks(at, work))
                self._clear(self.raised[at])
            case {"action": "raise"}:
                self._raise(self.known[at])
            case {"action": "score", "key": key, "marks": marks}:
                self._give(entry, key, marks)
        return ""

    def _entry(self, at: str) -> Entry:
        with self.gradebook.entry(self.known[at].student) as entry:
            if entry is None:
                del self.known[at]
                raise changed_meanwhile("The gradebook")
            return entry

    def _marks(self, at: str, work: Work) -> list[Mark]:
        """The exercises that the flag names or, if it names none, all of them."""
        words = set(re.findall(r"[\w-]+", self.known[at].doubt.text))
        named = [group for group in exercises(work.result.marks) if any(mark.cell in words for mark in group)]
        return [mark for group in named for mark in group] or work.result.marks

    def _require_verdicts(self, entry: Entry, marks: list[Mark]) -> None:
        scores = self.gradebook.scores(entry)
        for mark in marks:
            if mark.kind == "test" and mark.key in scores and scores[mark.key] is None:
                raise RetroGamerError(
                    f"{mark.cell} has no mark.", "Only a person can give it one.", "Press M, type its mark, and Enter."
                )

    def _clear(self, flag: Flag) -> None:
        with self.gradebook.entry(flag.student) as entry:
            assert entry
            review = entry.review
            review.doubts = [doubt for doubt in review.doubts if doubt.cause != flag.doubt.cause]
            if flag.doubt == BY_HAND:
                review.flagged_by_hand = False
            if not review.doubts:
                self.gradebook.let_marks_stand(entry)

    def _raise(self, flag: Flag) -> None:
        with self.gradebook.entry(flag.student) as entry:
            assert entry
            if flag.doubt == BY_HAND:
                entry.review.flagged_by_hand = True
            else:
                entry.review.add(flag.doubt)

    def _give(self, entry: Entry, key: str, marks: str) -> None:
        """With no marks, the automatic mark counts again."""
        row = entry.grades[key]
        points = self.gradebook.points[key]
        score = parse_marks(marks) if marks.strip() else None
        if score is not None and not 0 <= score <= points:
            raise RetroGamerError(
                f"It cannot have {number(score)}.",
                f"It is out of {number(points)}.",
                "Give a mark within that. Formgrader takes extra credit.",
            )
        is_unmarked = score is None and row.auto_score is None
        self.gradebook.db.execute(
            update(GRADES).filter_by(id=row.id).values(manual_score=score, needs_manual_grade=is_unmarked)
        )


def _flags(gradebook: LessonGradebook) -> list[Flag]:
    flagged = select(NOTEBOOKS.c.assignment_id).where(
        NOTEBOOKS.c.flagged, NOTEBOOKS.c.notebook_id.in_(gradebook.notebook_names)
    )
    tables = SUBMISSIONS.outerjoin(REVIEWS, REVIEWS.c.submission_id == SUBMISSIONS.c.id)
    query = select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.id, REVIEWS.c.review).select_from(tables)
    flags = []
    for student, submission, saved in gradebook.db.execute(query.where(SUBMISSIONS.c.id.in_(flagged))):
        review = Review.from_json(saved) if saved else Review()
        review.see_flag(True)
        doubts = [*review.doubts, BY_HAND] if review.flagged_by_hand else review.doubts
        flags += [Flag(student, submission, doubt) for doubt in doubts]
    return flags


def _revision(entry: Entry) -> str:
    return text_digest(repr([row.manual_score for row in entry.grades.values()]))
