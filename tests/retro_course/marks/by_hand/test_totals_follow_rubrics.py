"""The totals are of the rubric as it is now."""

import pytest
from support.marker import Marker
from support.term import Term


@pytest.mark.slow
def test_an_edit_of_the_teaching_page_reaches_the_totals(graded):
    Marker(graded).go_to("ann").press("1")
    term = Term(graded, {})
    assert term.sums()["ann"] == "6"
    page = graded.top / "course/plain.md"
    page.write_text(page.read_text().replace("| 1 | 3 |", "| 1 | 2 |"))
    assert term.sums()["ann"] == "5"
    assert "re-marked 1 answer" in term.said
