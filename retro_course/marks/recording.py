"""Put one result in the gradebook, with whatever doubts it raises, in one transaction."""

from datetime import datetime

from retro_course.marks.attempts import Attempt
from retro_course.marks.changes import Changes, MarkedWork
from retro_course.marks.gradebook import Entry, LessonGradebook
from retro_course.marks.results import Result
from retro_course.marks.review import OUR_FAILURE, Doubt, Review


def record(gradebook: LessonGradebook, attempt: Attempt, result: Result) -> None:
    """A refusal leaves an earlier attempt's marks, flagged. With none, it adds no row, and so no zero."""
    if not result.refusal:
        gradebook.add_submission(result.student, datetime.fromisoformat(result.time) if result.time else None)
    with gradebook.entry(result.student) as entry:
        if entry:
            changes = Changes(entry.review.work or MarkedWork(), result, attempt.stamp.content)
            _add_findings(entry.review, attempt, result, changes)
            if not result.refusal:
                _replace_marks(gradebook, entry, attempt, changes)
            entry.review.digest = result.digest
    gradebook.commit()


def would_lose_work(gradebook: LessonGradebook, result: Result) -> bool:
    """Whether a result has less in it than the one that the gradebook's marks came from."""
    with gradebook.entry(result.student) as entry:
        work = entry.review.work if entry else None
    gradebook.commit()
    if work is None:
        return False
    changes = Changes(work, result, "")
    return bool(result.refusal) or changes.loses_marks() or not changes.same_answers()


def _add_findings(review: Review, attempt: Attempt, result: Result, changes: Changes) -> None:
    content = attempt.stamp.content
    is_new = content != review.content if review.content else not changes.same_answers()
    if is_new:
        review.attempt += 1
    review.content = content
    failed = not result.digest
    kind = OUR_FAILURE if failed else ""
    findings = [review.finding(text, kind) for text in result.flags]
    if result.refusal:
        findings.append(review.refusal(result.refusal, kind))
    review.replace(OUR_FAILURE, findings if failed else [])
    for finding in findings:
        review.add_once(finding)


def _replace_marks(gradebook: LessonGradebook, entry: Entry, attempt: Attempt, changes: Changes) -> None:
    review = entry.review
    changed = [key for key in entry.marked_by_hand if changes.work_changed(key) or changes.verdict_changed(key)]
    gradebook.write_marks(entry, changes.marks, changed)
    reasons = changes.reasons_to_look(entry.marked_by_hand)
    if attempt.order_doubt and review.work and not changes.same_answers():
        reasons.append(f"{attempt.order_doubt} Check that this is the newer attempt.")
    for reason in reasons:
        review.add(Doubt(reason, reason))
    review.work = changes.to_remember()
