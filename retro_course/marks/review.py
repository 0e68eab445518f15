"""The doubts about one student's marks, and whether a person has looked at them.

nbgrader has one flag for a submission. This holds the reasons for it, and is saved in the gradebook in the same
transaction as the marks, so that no interruption and no restored backup can part the two.
"""

import json
from dataclasses import dataclass, field

from retro_course.marks.changes import MarkedWork, changed_since_marked
from retro_gamer._support.files import require_version

FORMAT = 1
# Doubts about the course, and not about the work. Each is withdrawn when what caused it is put right.
OUR_FAILURE = "our failure"
NOT_REGRADED = "not regraded"
DUE_DATE = "due date"


@dataclass
class Doubt:
    cause: str  # the same cause is raised only once
    text: str
    kind: str = ""  # one of the kinds above; with none, only a person can clear it


@dataclass
class Review:
    doubts: list[Doubt] = field(default_factory=list)  # those that no person has cleared
    causes: list[str] = field(default_factory=list)  # of every doubt so far, cleared or not
    flagged_by_hand: bool = False
    attempt: int = 0  # how many different attempts have been recorded
    content: str = ""  # of the last of those, even if it could not be graded
    digest: str = ""  # of the result that was last recorded
    work: MarkedWork | None = None  # what the gradebook's marks were given for

    @property
    def flagged(self) -> bool:
        return self.flagged_by_hand or bool(self.doubts)

    def see_flag(self, flagged: bool) -> None:
        """Take in what a person has done to Formgrader's flag since this was saved."""
        if not flagged:
            self.doubts = []
            self.flagged_by_hand = False
        elif not self.doubts:
            self.flagged_by_hand = True

    def add(self, doubt: Doubt) -> None:
        """For something that has just happened, which is a new cause even if the like has happened before."""
        if doubt not in self.doubts:
            self.doubts.append(doubt)
        if doubt.cause not in self.causes:
            self.causes.append(doubt.cause)

    def add_once(self, doubt: Doubt) -> None:
        """For something that every run finds again."""
        if doubt.cause not in self.causes:
            self.add(doubt)

    def replace(self, kind: str, doubts: list[Doubt]) -> None:
        """Make these the only doubts of their kind."""
        current = {doubt.cause for doubt in doubts}
        withdrawn = {doubt.cause for doubt in self.doubts if doubt.kind == kind} - current
        self.doubts = [doubt for doubt in self.doubts if doubt.cause not in withdrawn]
        self.causes = [cause for cause in self.causes if cause not in withdrawn]
        for doubt in doubts:
            self.add_once(doubt)

    def settle_mark(self, key: str) -> None:
        """A person has marked this cell again, so the doubts about its earlier mark are cleared."""
        about_it = (f"{key}: ", changed_since_marked(key))
        self.doubts = [doubt for doubt in self.doubts if not doubt.cause.startswith(about_it)]

    def finding(self, text: str, kind: str = "") -> Doubt:
        """What the grader says of this attempt. Said of another attempt, it has a new cause."""
        return Doubt(f"attempt {self.attempt}: {text}", text, kind)

    def refusal(self, reason: str, kind: str = "") -> Doubt:
        return self.finding(f"An attempt could not be graded: {reason}", kind)

    def is_cleared(self, doubt: Doubt) -> bool:
        return doubt.cause in self.causes and all(each.cause != doubt.cause for each in self.doubts)

    def to_json(self) -> str:
        return json.dumps({"retro_course_review": FORMAT, **vars(self)}, default=vars)

    @classmethod
    def from_json(cls, text: str) -> "Review":
        fields = json.loads(text)
        require_version(fields.pop("retro_course_review"), FORMAT, "The gradebook's record of flags")
        fields["doubts"] = [Doubt(**doubt) for doubt in fields["doubts"]]
        fields["work"] = MarkedWork(**fields["work"]) if fields["work"] else None
        return cls(**fields)


def points_doubt(key: str, manual_score: float, points: float) -> Doubt:
    """A manual mark that was not given out of the points that its cell has now."""
    text = f"{key.partition('/')[2]} was marked {manual_score:g} by hand, and is now out of {points:g}."
    if manual_score > points:
        text += f" It counts as {points:g}. Mark it again, or give the rest as extra credit."
    else:
        text += " Check that mark."
    return Doubt(f"{key}: {manual_score:g} of {points:g}", text)
