"""The gradebook through regrading, resubmissions and interruptions."""

from datetime import datetime

import pytest
from support.classroom import cell, grade, hand_in, plain_cells, with_plain, write_plain

from retro_course import batch

pytestmark = pytest.mark.slow


def test_regrading_keeps_manual_marks_through_new_tests_and_resubmissions(course):
    _, right = with_plain(course)
    folder = hand_in(course.top / "class", {"a.ipynb": right, "b.ipynb": right})
    grade(course, "plain", folder)
    with course.gradebook() as gradebook:
        gradebook.find_grade("why", "plain", "plain", "a").manual_score = 3
        gradebook.find_comment("why", "plain", "plain", "a").manual_comment = "Well put."
        gradebook.db.commit()
    rows, said = grade(course, "plain", folder)
    assert "graded 0 new" in said and (rows["a"]["score"], rows["a"]["status"]) == ("9", "graded")

    write_plain(course, [*plain_cells(), cell("assert half(0) == 0", name="added", points=5, locked=True)])
    rows, _ = grade(course, "plain", folder)
    assert (rows["a"]["score"], rows["a"]["max_score"], rows["a"]["status"]) == ("14", "15", "graded")
    assert "Well put." in (course.top / "course/feedback/a/plain/plain.html").read_text()

    hand_in(folder, {"a.ipynb": right.set("why", "Another reason."), "b.ipynb": b"{"})
    rows, _ = grade(course, "plain", folder)
    assert (rows["a"]["score"], rows["a"]["status"]) == ("14", "needs review")
    assert rows["b"]["score"] == "" and "earlier attempt's 11 marks" in rows["b"]["notes"]


def test_an_interrupted_batch_resumes(course, monkeypatch):
    _, right = with_plain(course)
    folder, record = hand_in(course.top / "class", {f"{name}.ipynb": right for name in "abc"}), batch.Batch.record

    def record_one(*arguments):
        record(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batch.Batch, "record", record_one)
        batch.Batch(course, "plain", folder).run(workers=1)
    rows, said = grade(course, "plain", folder)
    assert "graded 2 new" in said and len(rows) == 3


def test_the_latest_attempt_in_the_exchange_counts_with_nbgraders_late_penalty(course):
    blank, right = with_plain(course)
    with open(course.top / "nbgrader_config.py", "a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("plain", duedate=datetime(2030, 1, 2))
    attempts = {"a+plain+2030-01-01 09:00:00.1 UTC+x": blank, "a+plain+2030-01-01 10:00:00.1 UTC+y": right}
    attempts |= {"b+plain+2030-01-02 03:00:00.0 UTC+z": right, "c+02_bellman+2030-01-01 09:00:00.0 UTC": right}
    hand_in(course.top / "course/exchange/rl/inbound", {f"{name}/plain.ipynb": work for name, work in attempts.items()})
    rows, _ = grade(course, "plain", "course/exchange")
    assert {student: (row["score"], row["late_penalty"]) for student, row in rows.items()} == {
        "a": ("6", ""),
        "b": ("0", "6"),
    }
