"""The marking screen, started by `retro-course mark`, in Chromium."""

import pytest
from playwright.sync_api import expect
from support.browser import jupyterlab

from retro_course.marks.gradebook import LessonGradebook
from retro_course.marks.results import Result

pytestmark = pytest.mark.slow
CLASS_SIZE = 1_000


def fill_the_class(course):
    """With copies of ann's work, each with an answer of its own."""
    graded = course.top / "course/autograded"
    result = Result.read(graded / "ann/plain")
    notebook = (graded / "ann/plain/plain.ipynb").read_bytes()
    with course.gradebook() as database:
        gradebook = LessonGradebook(database, "plain")
        for number in range(CLASS_SIZE - 6):
            folder = graded / f"s{number}/plain"
            folder.mkdir(parents=True)
            (folder / "plain.ipynb").write_bytes(notebook)
            result.marks[-1].answer = f"Reason {number} is that doubling a number adds it to itself. " * 5
            result.write(folder)
            gradebook.add_submission(f"s{number}", None)
        gradebook.commit()


def scores(course):
    with course.gradebook() as gradebook:
        grades = gradebook.find_grade_cell("why", "plain", "plain").grades
        return {grade.id: grade.manual_score for grade in grades if grade.manual_score is not None}


def test_an_evening_of_marking(graded):
    with jupyterlab(graded.top, command="retro-course mark plain {}") as lab:
        page = lab.page
        screen = page.locator(".rc-marking")
        lab.wait_for_kernel()
        page.keyboard.press("Shift+Enter")
        expect(page.locator(".rc-tab").first).to_contain_text("5 of 6 left")

        # What a student wrote stays text, and their name is hidden.
        while "onerror" not in page.locator(".rc-answer").inner_text():
            at = screen.get_attribute("data-at")
            page.keyboard.press("Enter")
            expect(screen).not_to_have_attribute("data-at", at)
        assert page.locator(".rc-answer").locator("img, script, strong, a").count() == 0
        assert page.evaluate("window.hacked") is None and "bob" not in screen.inner_html()
        page.keyboard.press("n")
        expect(page.locator(".rc-heading")).to_contain_text("bob")

        # Letters in a note are not keys, here or for JupyterLab.
        page.keyboard.press("c")
        page.keyboard.type("a 1 x")
        page.locator(".rc-answer").click()
        page.keyboard.type("a dd")
        page.get_by_role("button", name="next").click()
        expect(page.locator(".rc-message")).to_contain_text("Save or cancel")
        page.keyboard.press("Enter")
        expect(page.locator(".rc-note")).to_have_text("a 1 x dd")
        assert scores(graded) == {}

        page.keyboard.press("]")
        expect(page.locator(".rc-question")).to_contain_text("different answers to double")
        page.keyboard.press("m")
        page.keyboard.type("0.5")
        page.get_by_role("button", name="Clear it").click()
        expect(page.locator(".rc-tab").last).to_have_text("Flags ✓")
        assert not graded.is_flagged("fay")
        with graded.gradebook() as gradebook:
            assert gradebook.find_grade("double-test", "plain", "plain", "fay").manual_score == 0.5

        # In a class of 1,000, an answer takes two keys, and all that it needs is in the window.
        fill_the_class(graded)
        lab.run_cell(0)
        expect(page.locator(".rc-tab").first).to_contain_text("999 of 1000 left")
        expected = {}
        for key, score in [("a", 4), ("1", 3), ("s", 3), ("0", 0), ("2", 1)]:
            at = screen.get_attribute("data-at")
            for part in (".rc-question", ".rc-answer", ".rc-code", ".rc-rubric", ".rc-model", ".rc-keys"):
                expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
            page.keyboard.press(key)
            page.keyboard.press("Enter")
            expect(screen).not_to_have_attribute("data-at", at)
            expected[at] = score
        assert scores(graded) == expected

        page.keyboard.press("ArrowLeft")
        expect(screen).to_have_attribute("data-at", at)
        page.locator(".rc-edit").first.click()
        page.get_by_label("Its marks").fill("2")
        page.keyboard.press("Enter")
        expect(page.locator(".rc-message")).to_contain_text("Re-marked 3 answers")
        assert sorted(scores(graded).values()) == [0, 1, 2, 2, 3]

        lab.save()
        assert "Reason" not in (graded.top / "course/marking/plain.ipynb").read_text()
