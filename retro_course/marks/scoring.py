"""A student's score and status, from the gradebook as it is now: manual marks, lateness and flags included."""

from typing import Any

from nbgrader.preprocessors import AssignLatePenalties

from retro_course.marks.gradebook import Entry, LessonGradebook, seconds_late
from retro_course.marks.results import Result
from retro_course.marks.review import DUE_DATE, NOT_REGRADED, Doubt, points_doubt
from retro_course.marks.standing import AWAITS, GRADED, REFUSED, Standing
from retro_course.release.course import QUIET


class Scoring:
    def __init__(self, gradebook: LessonGradebook, lesson_digest: str, config: Any) -> None:
        self.gradebook = gradebook
        self.lesson_digest = lesson_digest
        self.due = gradebook.due()
        penalties = AssignLatePenalties(config=config, log=QUIET)
        penalties.init_plugin()
        self.late_policy = penalties.plugin_inst

    def standing(self, result: Result, entry: Entry | None) -> Standing:
        """This also brings the entry's late penalty and doubts up to date."""
        standing = Standing(result.student, REFUSED, notes=list(result.notes))
        if entry is None:
            standing.flag(result.refusal or "It is no longer in the gradebook.")
            return standing
        review = entry.review
        scores = self.gradebook.scores(entry)
        late = seconds_late(entry, self.due)
        penalty = self._apply_penalty(entry, scores, late)
        score = max(0.0, sum(score or 0 for score in scores.values()) - penalty)
        self._doubt_points(entry)
        review.replace(DUE_DATE, self._due_date_doubts(entry, late))
        refusal = review.refusal(result.refusal)
        if result.refusal and not review.is_cleared(refusal):
            standing.flag(result.refusal)
            standing.flag(
                f"The gradebook still has an earlier attempt's {score:g} marks. Clear its flag to let them stand."
            )
        else:
            if self.lesson_digest:
                review.replace(NOT_REGRADED, self._staleness(entry, result))
            standing.score = score
            standing.penalty = penalty
            standing.waiting = list(scores.values()).count(None)
            standing.status = AWAITS if standing.waiting else GRADED
            if result.refusal:
                standing.notes.append(f"{refusal.text} These marks are an earlier attempt's.")
            if late:
                standing.notes.append(f"It was {_duration(late)} late; the penalty is {penalty:g}.")
            if self.due and entry.submission.timestamp and result.digest and not result.time:
                standing.notes.append("It came with no time, so its lateness is that of the attempt before it.")
        for doubt in review.doubts:
            if doubt.cause != refusal.cause:
                standing.flag(doubt.text)
        if review.flagged and not standing.flags:
            standing.flag("It is flagged in Formgrader.")
        standing.notes += [text for text in result.flags if text not in standing.flags]
        return standing

    def _apply_penalty(self, entry: Entry, scores: dict[str, float | None], late: float) -> float:
        """nbgrader's policy gives each notebook a penalty of its own."""
        total = 0.0
        for name, notebook in entry.notebooks.items():
            score = sum(score or 0 for key, score in scores.items() if key.startswith(f"{name}/"))
            penalty = self.late_policy.late_submission_penalty(entry.student, score, late) if late else None
            if penalty is not None:
                penalty = min(max(penalty, 0), score)
                total += penalty
            self.gradebook.write_penalty(notebook, penalty)
        return total

    def _doubt_points(self, entry: Entry) -> None:
        for key, row in entry.grades.items():
            points = self.gradebook.points[key]
            if row.manual_score is not None and row.manual_score > points:
                entry.review.add_once(points_doubt(key, row.manual_score, points))

    def _due_date_doubts(self, entry: Entry, late: float) -> list[Doubt]:
        if self.due is None or not self.due.may_be_wrong_by(late):
            return []
        text = (
            f"It is late only if the due date is really {self.due}. nbgrader can lose a date's time zone: "
            f'set it with `retro-course due {self.gradebook.lesson} "DATE TIME ZONE"`.'
        )
        return [Doubt(f"due {self.due.utc}, handed in {entry.submission.timestamp}", text, DUE_DATE)]

    def _staleness(self, entry: Entry, result: Result) -> list[Doubt]:
        automatic = {key: row.auto_score for key, row in entry.grades.items() if row.auto_score is not None}
        if not result.refusal and not result.gave(automatic):
            text = (
                "Its automatic marks are another program's, such as `nbgrader autograde`, and could be forged. "
                "There is no copy to grade again. Grade the files that were handed in."
            )
            return [Doubt(f"not ours: {sorted(automatic.items())}", text, NOT_REGRADED)]
        work = entry.review.work
        tests_changed = work is not None and work.lesson_digest not in ("", self.lesson_digest)
        unrecorded = result.digest not in ("", entry.review.digest)
        if not tests_changed and not unrecorded:
            return []
        text = (
            "The tests or the library have changed since it was graded, and it could not be graded again from a "
            "kept copy. Grade the files that were handed in."
        )
        return [Doubt(f"not regraded for {self.lesson_digest}", text, NOT_REGRADED)]


def _duration(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 3600:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} hours"
