"""Marking by question beside Formgrader, in Chromium, on a generated class.

    python benchmarks/marking.py [--students 1000] [--answers 100] [--keep FOLDER]

Each time is from the key that asks for the next answer until that answer is drawn. It needs the tests' packages.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import expect

from retro_course.batch import grade_class
from retro_course.demo.hand_ins import WEEK_3, notebook_of
from retro_course.options import Options
from retro_course.release.course import EDITION, Course, unpack

sys.path.append(str(EDITION / "tests"))
from support.browser import jupyterlab  # noqa: E402

FORMGRADER_PAGES = 10
TIME_EACH_KEY = """() => {
  window.times = [];
  let pressed;
  const screen = document.querySelector(".rc-marking");
  screen.addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const drawn = () => requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - pressed)));
  new MutationObserver(drawn).observe(screen, { attributeFilter: ["data-at"] });
}"""
NEEDS_SCROLLING = """() => [".rc-question", ".rc-work", ".rc-right"].some((part) => {
  const element = document.querySelector(part);
  return element.scrollHeight > element.clientHeight + 1 || element.getBoundingClientRect().bottom > innerHeight;
})"""


def make_class(top: Path, students: int) -> Course:
    course = unpack(top)
    for number in range(students):
        notebook = notebook_of(course, number, WEEK_3)
        for cell in notebook["cells"]:
            if cell["id"] in ("values-spread", "explain-curves") and "YOUR ANSWER" not in cell["source"]:
                cell["source"] += f" I ran it {number} times."  # so that no two are the same
        folder = top / "class" / f"s{number:04}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{WEEK_3}.ipynb").write_text(json.dumps(notebook))
    grade_class(course, WEEK_3, Options(top / "class"))
    return course


def press(page: Any, key: str) -> None:
    count = page.evaluate("times.length")
    page.keyboard.press(key)
    page.wait_for_function("(count) => times.length > count", arg=count)


def our_screen(lab: Any, answers: int) -> float:
    """Returns the median seconds to the next answer."""
    page = lab.page
    lab.wait_for_kernel()
    start = time.perf_counter()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".rc-score")).to_be_visible()
    print(f"The screen opens in {time.perf_counter() - start:.1f} s.")
    page.evaluate(TIME_EACH_KEY)
    press(page, "]")  # the question that has a picture
    scrolled = 0
    for _ in range(answers):
        press(page, "1")
        press(page, "Enter")
        scrolled += page.evaluate(NEEDS_SCROLLING)
    times = page.evaluate("times")[1:]
    for what, each in [("A mark is saved", times[0::2]), ("The next answer is drawn", times[1::2])]:
        print(f"{what} in {statistics.median(each):.0f} ms (median), and {max(each):.0f} ms at worst.")
    print(f"{scrolled} of {answers} answers needed scrolling.")
    return statistics.median(times[1::2]) / 1000


def formgrader(lab: Any, course: Course) -> float:
    """Returns the median seconds until the next notebook has loaded. Scrolling to the answer is not counted."""
    page = lab.page
    page.route(
        lambda url: not url.startswith(lab.url), lambda route: route.abort()
    )  # MathJax, which would only slow it
    with course.gradebook() as gradebook:
        notebooks = [each.id for each in gradebook.notebook_submissions(WEEK_3, WEEK_3)[: FORMGRADER_PAGES + 1]]
    times = []
    for notebook in notebooks:
        start = time.perf_counter()
        page.goto(f"{lab.url}/formgrader/submissions/{notebook}/", wait_until="domcontentloaded", timeout=600_000)
        expect(page.locator("#explain-curves")).to_be_attached()
        times.append(time.perf_counter() - start)
    height = page.evaluate("document.documentElement.scrollHeight")
    seconds = statistics.median(times[1:])
    print(f"Formgrader's next notebook loads in {seconds:.2f} s (median), and is {height:,} pixels long.")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="A folder for the class, so that another run need not grade it.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        course = make_class(options.keep or Path(scratch), options.students)
        with jupyterlab(course.top, command=f"{Path(sys.executable).with_name('retro-course')} mark 3 {{}}") as lab:
            ours = our_screen(lab, options.answers)
            theirs = formgrader(lab, course)
    print(f"In a class of {options.students:,}, the next answer comes {theirs / ours:.0f}× as quickly.")


if __name__ == "__main__":
    main()
