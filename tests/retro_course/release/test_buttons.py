"""Formgrader's buttons, and the class report's links, in Chromium."""

import pytest
from playwright.sync_api import expect
from support.browser import jupyterlab
from support.classroom import DOUBLE, set_cell
from support.pages import shell

BUTTONS = {
    "assign": "retro-course release plain",
    "collect": "retro-course grade plain",
    "generate-feedback": "retro-course return plain",
    "release-feedback": "retro-course return plain",
}


def contents(course):
    folders = [course.released, *(course.top / "course" / name for name in ("submitted", "autograded", "feedback"))]
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def press(page, button):
    """Returns what Formgrader then says."""
    page.locator(f"td.{button} a").first.click()
    dialog = page.locator(".modal:visible .modal-body")
    expect(dialog).to_be_visible()
    said = dialog.inner_text()
    page.reload()
    return said


@pytest.mark.slow
def test_no_button_leaks_or_deletes_and_each_that_refuses_names_our_command(small):
    small.grade(small.hand_in("class", {"u1.ipynb": small.notebook(code="def double(x): return 0", why="My reason.")}))
    before = contents(small)
    with jupyterlab(small.top) as lab:
        page = lab.page
        set_cell(small.work / "plain/plain.ipynb", "double", DOUBLE)
        lab.wait_for_kernel()  # or the welcome page could open over the list
        lab.choose("Nbgrader", "Assignment List")
        page.get_by_role("button", name="Submit").click()
        expect(page.locator("#submitted_assignments_list")).to_contain_text("plain")

        page.goto(f"{lab.url}/lab/tree/course/reports/plain.html")
        report = page.frame_locator(".jp-HTMLViewer iframe")
        expect(report.get_by_text("My reason.")).to_be_hidden()
        report.get_by_role("button", name="u1").first.click()
        expect(report.get_by_text("My reason.")).to_be_visible()
        report.get_by_role("button", name="Back to the class").click()
        expect(report.get_by_text("My reason.")).to_be_hidden()

        page.goto(f"{lab.url}/formgrader/manage_submissions/plain")
        assert "retro-course grade plain" in press(page, "autograde")
        assert "retro-course return plain" in press(page, "generate-feedback")
        assert "retro-course return plain" in press(page, "release-feedback")
        page.goto(f"{lab.url}/formgrader/manage_assignments")
        for button, command in BUTTONS.items():
            assert command in press(page, button)
        page.locator("td.release a").click()
        expect(page.locator("td.status")).to_have_text("draft")
    assert contents(small) == before
    assert list(small.top.glob("course/withdrawn/plain-*/plain.ipynb"))
    shell("nbgrader collect plain && nbgrader autograde plain && nbgrader generate_feedback plain --force")
    assert len(list(small.top.glob("course/feedback/*/plain/plain.html"))) == 2
