"""What the class report and the feedback make of marks and comments that were given by hand."""

import re

import pytest
from support.small_course import WRONG

pytestmark = pytest.mark.slow


def report(course):
    """Less the students' own pages."""
    return (course.top / "course/reports/plain.html").read_text().partition("<article")[0]


def test_the_report_counts_overrides_and_lists_the_scores(small):
    work = {"right": small.notebook(), "wrong": small.notebook(WRONG), "also": small.notebook(WRONG)}
    small.grade(small.hand_in("class", {f"{student}.ipynb": notebook for student, notebook in work.items()}))
    assert ">33%<" in report(small)

    small.mark("wrong", "double-test", 3)
    small.mark("also", "double-test", 3)
    small.mark("right", "double-test", 1)
    small.mark("right", "why", 3.5)
    small.grade()
    page = report(small)
    mistakes = page.partition("most common mistakes")[2].partition("Needs a human")[0]
    assert ">67%<" in page and "marked down by hand" in mistakes
    assert re.findall(r"<button[^>]*>(\w+)", mistakes) == ["right"]
    scores = re.sub(r"\s*(<[^>]*>\s*)+", " ", page.partition("Each student")[2])
    assert "right 4.5 graded" in scores and "wrong 3 awaits manual marks 1" in scores


def test_a_comment_is_markdown_with_nothing_alive_in_it(small):
    small.grade(small.hand_in("class", {"u1.ipynb": small.notebook(why="**Mine** <i>as typed</i>")}))
    comment = "Names `gamma`. (+1)\n\n**Nearly**\nright. <script>alert(1)</script> [More](javascript:alert(1))"
    with small.gradebook() as gradebook:
        gradebook.find_comment("why", "plain", "plain", "u1").manual_comment = comment
        gradebook.db.commit()
    small.grade()
    for path in ("feedback/u1/plain/plain.html", "reports/plain.html"):
        page = (small.top / "course" / path).read_text()
        assert "<p>Names <code>gamma</code>. (+1)</p>" in page and "<strong>Nearly</strong><br />" in page
        assert "<script" not in page and 'href="javascript' not in page
        assert "**Mine** &lt;i&gt;as typed" in page
